"""Setting a quotation among the words around it. Nothing here is parsed as markup."""

import re

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QTextBlockFormat, QTextCharFormat, QTextCursor

from earwitness.domain.characters import from_the_left, isolated, legible, one_line, runs_right_to_left
from earwitness.domain.passages.retrieved import Quotation
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.words import cut_at_a_word, shortened
from earwitness.ui.widgets.document_view import text_format
from earwitness.ui.widgets.theme import colours
from earwitness.workflows.passages.retrieval import Retrieved

# In characters: the words on either side, and the most of the quotation itself, in brief and with more context
_AROUND = {False: 90, True: 900}
_LONGEST = {False: 600, True: 2400}
_MOST_MEMOS = 4
_NO_TEXT = "Its text is not in the project."
_LINE_ENDS = re.compile(r"\n+")


def start_block(cursor: QTextCursor, above: int, from_the_right: bool = False, spacing: int = 100) -> None:
    """Starts a paragraph, unless the document is still empty."""
    block = QTextBlockFormat()
    block.setTopMargin(above)
    block.setLineHeight(spacing, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
    block.setLayoutDirection(Qt.LayoutDirection.RightToLeft if from_the_right else Qt.LayoutDirection.LeftToRight)
    if not cursor.document().isEmpty():
        cursor.insertBlock()
    cursor.setBlockFormat(block)


def insert(cursor: QTextCursor, text: str, style: QTextCharFormat) -> None:
    """Adds text to the paragraph, with its line breaks inside it."""
    cursor.insertText(_LINE_ENDS.sub("\u2028", legible(text)), style)


def marked_format(size: int) -> QTextCharFormat:
    """Returns the look of quoted words, which differ from their context in weight as well as colour."""
    style = text_format(size, colours().ink, 500)
    style.setBackground(QColor(colours().caution_tint))
    return style


def write_quotation(cursor: QTextCursor, found: Retrieved, quotation: Quotation, size: int, has_more: bool) -> None:
    """Writes a quotation's source, its words in their context, who gave it which code, and their memos."""
    tokens = colours()
    small = max(12, size - 4)
    source = found.sources[quotation.source]
    about = [source.place(quotation.turn)]
    if quotation.turn:
        about.append(source.view.turns[quotation.turn - 1].role.label)
    about += [value for field, value in source.groups if field == found.study.plan.compare != "dataset"]
    start_block(cursor, 0)
    insert(cursor, _label(" · ".join(filter(None, [*about, quotation.facet]))), text_format(small, tokens.muted))

    if has_more:
        _write_neighbour(cursor, source.view, quotation.turn - 1, size, is_before=True)
    text = source.view.rated_text(quotation.turn)
    start_block(cursor, 4, runs_right_to_left(text[max(quotation.start - 2000, 0) : quotation.end + 2000]), 120)
    words = text[quotation.start : quotation.end]
    context = text_format(size, tokens.muted)
    style = marked_format(size) if found.criterion.marks_passages else text_format(size, tokens.ink)
    insert(cursor, _last(text[: quotation.start], _AROUND[has_more]), context)
    insert(cursor, _first(words, _LONGEST[has_more]) if words else _NO_TEXT, style)
    if len(words) <= _LONGEST[has_more]:
        insert(cursor, _first(text[quotation.end :], _AROUND[has_more]), context)
    if has_more and quotation.turn:
        _write_neighbour(cursor, source.view, quotation.turn + 1, size, is_before=False)

    start_block(cursor, 3)
    given = {mark.code for mark in quotation.marks}
    for code in found.codes:
        if code.value in given:
            insert(cursor, _label(shortened(code.label, 60)), text_format(small, tokens.people, 600))
            insert(cursor, f"  {_label(quotation.raters(code.value))}     ", text_format(small, tokens.muted))
    memos = quotation.memos
    for memo in memos if has_more else memos[:_MOST_MEMOS]:
        start_block(cursor, 3)
        insert(cursor, _label(cut_at_a_word(memo, _LONGEST[has_more])), text_format(small + 1, tokens.ink))
    if not has_more and len(memos) > _MOST_MEMOS:
        start_block(cursor, 3)
        insert(cursor, f"and {len(memos) - _MOST_MEMOS:,} more", text_format(small, tokens.muted))


def _write_neighbour(cursor: QTextCursor, view: BlindView, turn: int, size: int, is_before: bool) -> None:
    if 1 <= turn <= len(view.turns):
        role, text = view.turns[turn - 1]
        text = _last(text, 300) if is_before else _first(text, 300)
        start_block(cursor, 6)
        insert(cursor, f"{role.label}, {'before' if is_before else 'after'}", text_format(12, colours().muted, 600))
        start_block(cursor, 0, runs_right_to_left(text), 120)
        insert(cursor, text, text_format(size - 2, colours().muted))


def _label(text: str) -> str:
    return isolated(from_the_left(one_line(text)))


def _first(text: str, most: int) -> str:
    """Returns the start of a text, cut between words if it has spaces."""
    if len(text) <= most:
        return text
    space = text.rfind(" ", most // 2, most)
    return f"{text[: space if space > 0 else most]} …"


def _last(text: str, most: int) -> str:
    """Returns the end of a text, cut between words if it has spaces."""
    if len(text) <= most:
        return text
    space = text.find(" ", len(text) - most, len(text) - most // 2)
    return f"… {text[space + 1 if space > 0 else -most :]}"


def for_the_clipboard(found: Retrieved, quotation: Quotation) -> str:
    """Returns a quotation as a paper would cite it."""
    return f"“{found.words(quotation)}” ({found.sources[quotation.source].place(quotation.turn)})"
