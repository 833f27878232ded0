"""A document's tables as LaTeX, to paste or input into a paper."""

import re
from collections.abc import Iterator, Sequence

from earwitness.domain.document import Document, Table

_PREAMBLE = "% Needs \\usepackage{booktabs,tabularx}. For text in scripts other than Latin, use XeLaTeX or LuaLaTeX."
_MOST_ROWS = 15
_SPELLINGS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "′": "$'$", "≥": r"$\geq$", "≤": r"$\leq$"}
)
_SYMBOLS = {"α": "alpha", "δ": "delta", "ε": "varepsilon", "κ": "kappa", "λ": "lambda", "ρ": "rho"}
_LONE_SYMBOL = re.compile(rf"(?<!\w)[{''.join(_SYMBOLS)}](?!\w)")


def _text(text: str) -> str:
    plain = "".join(filter(str.isprintable, " ".join(text.split()))).translate(_SPELLINGS)
    return _LONE_SYMBOL.sub(lambda match: f"$\\{_SYMBOLS[match[0]]}$", re.sub("-(?=-)", "-{}", plain))


def _pages(table: Table, title: str) -> Iterator[Table]:
    """Splits a long table, since a float cannot break across pages."""
    for start in range(0, len(table.rows), _MOST_ROWS):
        caption = table.caption or title
        if start:
            caption += ", continued"
        yield Table(caption, table.header, table.rows[start : start + _MOST_ROWS])


def _width(column: Sequence[str]) -> float:
    """Returns the letters that a column wants: enough for its longest word, and for most of a short cell."""
    longest_word = max(map(len, " ".join(column).split()), default=0)
    longest_cell = max(map(len, column))
    return max(longest_word + 4, min(longest_cell, 22) * 0.8)


def _lines(table: Table) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_text, cells)) + r" \\"

    # Each column takes a share of the line, so that no table runs into the margin.
    wanted = [_width(column) for column in zip(*table.rows_with_header, strict=True)]
    shares = (width * len(wanted) / sum(wanted) for width in wanted)
    columns = "".join(rf">{{\raggedright\arraybackslash\hsize={share:.3f}\hsize}}X" for share in shares)
    size = r"\small" if len(wanted) < 6 else r"\scriptsize\setlength{\tabcolsep}{3pt}"
    yield from (r"\begin{table}[!ht]", rf"\centering{size}", rf"\caption{{{_text(table.caption)}}}")
    yield from (rf"\begin{{tabularx}}{{\linewidth}}{{{columns}}}", r"\toprule")
    if table.header:
        yield from (line(table.header), r"\midrule")
    yield from map(line, table.rows)
    yield from (r"\bottomrule", r"\end{tabularx}", r"\end{table}", "")


def latex(document: Document) -> str:
    """Returns the tables as floats, under comments that say where they come from and what they need."""
    lines = [f"% {' '.join(text.split())}" for text in (document.title, document.subtitle, document.notice) if text]
    lines += [_PREAMBLE, ""]
    for title, table in document.each(Table):
        for page in _pages(table, title):
            lines += _lines(page)
    return "\n".join(lines)
