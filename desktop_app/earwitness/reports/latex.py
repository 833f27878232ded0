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
    """A float cannot break across pages."""
    for start in range(0, len(table.rows), _MOST_ROWS):
        yield Table(
            (table.caption or title) + ", continued" * bool(start), table.header, table.rows[start : start + _MOST_ROWS]
        )


def _lines(table: Table) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_text, cells)) + r" \\"

    # Each column takes a share of the line, so that no table runs into the margin.
    wanted = [
        max(*(len(word) + 4 for cell in column for word in cell.split() or [""]), min(max(map(len, column)), 22) * 0.8)
        for column in zip(*([table.header, *table.rows] if table.header else table.rows), strict=True)
    ]
    shares = (width * len(wanted) / sum(wanted) for width in wanted)
    columns = "".join(rf">{{\raggedright\arraybackslash\hsize={share:.3f}\hsize}}X" for share in shares)
    size = r"\small" if len(wanted) < 6 else r"\scriptsize\setlength{\tabcolsep}{3pt}"
    yield from (r"\begin{table}[!ht]", rf"\centering{size}", rf"\caption{{{_text(table.caption)}}}")
    yield from (rf"\begin{{tabularx}}{{\linewidth}}{{{columns}}}", r"\toprule")
    yield from (line(table.header), r"\midrule") if table.header else ()
    yield from (*map(line, table.rows), r"\bottomrule", r"\end{tabularx}", r"\end{table}", "")


def latex(document: Document) -> str:
    about = (f"% {' '.join(text.split())}" for text in (document.title, document.subtitle, document.notice) if text)
    tables = (line for title, table in document.each(Table) for part in _pages(table, title) for line in _lines(part))
    return "\n".join([*about, _PREAMBLE, "", *tables])
