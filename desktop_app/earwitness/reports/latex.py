"""A document's tables as LaTeX, to paste or input into a paper."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace

from earwitness.domain.characters import breadth, one_line
from earwitness.domain.document import Document, Table
from earwitness.domain.words import shortened

_PREAMBLE = "% Needs \\usepackage{booktabs,tabularx}."
_OTHER_SCRIPTS = (
    "% Some of the text needs XeLaTeX or LuaLaTeX, with a font that has its script. pdfLaTeX sets [?] in its place."
)
_MOST_ROWS = 15
_MOST_LINES = 36
_MOST_LETTERS = 130  # across a page, in the smallest type
_LETTERS_ON_A_LINE = 70  # in the usual type
_LONGEST_WORD = 20
_LONGEST_CELL = 200
_LONGEST_HEADING = 120
_LONGEST_CAPTION = 600
_LONG_WORD = re.compile(rf"[!-~¡-ž]{{{_LONGEST_WORD + 1},}}")
_BREAK = "\u200b"
_SPELLINGS = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\textasciigrave{}"}
    | {"−": "$-$", "±": r"$\pm$", "×": r"$\times$", "′": "$'$", "≥": r"$\geq$", "≤": r"$\leq$"}
    | {_BREAK: r"\allowbreak{}"}
)
_SYMBOLS = {"α": "alpha", "δ": "delta", "ε": "varepsilon", "κ": "kappa", "λ": "lambda", "ρ": "rho"}
_LONE_SYMBOL = re.compile(rf"(?<!\w)[{''.join(_SYMBOLS)}](?!\w)")
# Any other character stops pdfLaTeX, unless the paper happens to load a package for it.
_BEYOND_PDFLATEX = re.compile("[^ -~¡-ª¬®-º¼-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭİ-ķĹ-ľŁ-ňŌ-ťŨ-űŴ-žȘ-ț‐-―‘’“”†-•…‰€№™←-↓]+")


def _text(text: str) -> str:
    plain = "".join(filter(str.isprintable, unicodedata.normalize("NFC", one_line(text))))
    plain = _LONG_WORD.sub(lambda word: _BREAK.join(textwrap.wrap(word[0], 5)), plain)
    spelled = re.sub("-(?=-)", "-{}", plain.translate(_SPELLINGS))
    spelled = _LONE_SYMBOL.sub(lambda match: f"$\\{_SYMBOLS[match[0]]}$", spelled)
    return _BEYOND_PDFLATEX.sub(r"{\\ifdefined\\Umathchar{}\g<0>\\else[?]\\fi}", spelled)


def _floats(whole: Table, title: str) -> Iterator[Table]:
    """Splits a long or a wide table, since a float cannot break across pages."""
    caption = shortened(whole.caption or title, _LONGEST_CAPTION)
    whole = replace(whole, header=tuple(shortened(heading, _LONGEST_HEADING) for heading in whole.header))
    whole = whole.with_cells_split(lambda cell: textwrap.wrap(cell, _LONGEST_CELL) or [""])
    follows = ""
    for columns in whole.column_groups(_widths(whole), _MOST_LETTERS):
        table = whole.with_columns(columns)
        for rows in _pagefuls(table):
            yield Table(caption + follows, table.header, rows)
            follows = ", continued"


def _pagefuls(table: Table) -> Iterator[tuple[tuple[str, ...], ...]]:
    widths = _widths(table)
    letters = [width * _LETTERS_ON_A_LINE / sum(widths) for width in widths]
    start = 0
    used = 0
    for at, row in enumerate(table.rows):
        lines = 1 + max(int(breadth(cell) / room) for cell, room in zip(row, letters, strict=True))
        if at > start and (at - start == _MOST_ROWS or used + lines > _MOST_LINES):
            yield table.rows[start:at]
            start = at
            used = 0
        used += lines
    yield table.rows[start:]


def _widths(table: Table) -> list[float]:
    return [_width(column) for column in zip(*table.rows_with_header, strict=True)]


def _width(column: Sequence[str]) -> float:
    """Returns the letters that a column wants: enough for its longest word, and for most of a short cell."""
    longest_word = max(map(breadth, " ".join(column).split()), default=0)
    longest_cell = max(map(breadth, column))
    return max(min(longest_word, _LONGEST_WORD) + 4, min(longest_cell, 22) * 0.8)


def _lines(table: Table) -> Iterator[str]:
    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(_text, cells)) + r" \\"

    # Each column takes a share of the line, so that no table runs into the margin.
    wanted = _widths(table)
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
    tables: list[str] = []
    for title, table in document.each(Table):
        if table.rows:
            for part in _floats(table, title):
                tables += _lines(part)
    about = filter(None, (document.title, document.subtitle, document.notice))
    lines = [*(f"% {shortened(one_line(text), _LONGEST_CAPTION)}" for text in about), _PREAMBLE]
    if any(r"\Umathchar" in line for line in tables):
        lines.append(_OTHER_SCRIPTS)
    return "\n".join([*lines, "", *tables])
