"""What changed between two revisions."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from earwitness.domain.edits import REDACTED
from earwitness.domain.transcript import Turn

_WORDS = re.compile(r"\[redacted\]|\w+|\s+|.", re.DOTALL)
_MOST_WORDS_COMPARED = 6000


class Piece(NamedTuple):
    before: str
    after: str  # equal where nothing changed


class TurnChange(NamedTuple):
    number: int  # in the newer revision
    speaker: Piece
    text: tuple[Piece, ...]


def _name(turn: Turn | None) -> str:
    if turn is None or turn.speaker.casefold() == turn.role:
        return turn.speaker if turn else ""
    return f"{turn.speaker} ({turn.role})" if turn.speaker else "Unassigned"


def pieces(before: str, after: str) -> tuple[Piece, ...]:
    old, new = _WORDS.findall(before), _WORDS.findall(after)
    if before == after or len(old) + len(new) > _MOST_WORDS_COMPARED:
        return (Piece(before, after),)
    found: list[Piece] = []
    for _, i, i_end, j, j_end in SequenceMatcher(None, old, new, autojunk=len(new) > 1000).get_opcodes():
        piece = Piece("".join(old[i:i_end]), "".join(new[j:j_end]))
        if piece.before != piece.after and len(found) > 1 and found[-1].before.isspace():  # One change, not two.
            gap, earlier = found.pop(), found.pop()
            piece = Piece(earlier.before + gap.before + piece.before, earlier.after + gap.after + piece.after)
        found.append(piece)
    return tuple(found)


def changes(old: Sequence[Turn], new: Sequence[Turn]) -> Iterator[TurnChange]:
    matcher = SequenceMatcher(None, [turn.text for turn in old], [turn.text for turn in new], autojunk=False)
    for _, i, i_end, j, j_end in matcher.get_opcodes():
        for step, (was, now) in enumerate(zip_longest(old[i:i_end], new[j:j_end])):
            if not (was and now and was[:3] == now[:3]):
                text = pieces(was.text if was else "", now.text if now else "")
                yield TurnChange(min(j + step, j_end) + 1, Piece(_name(was), _name(now)), text)


def redacted_phrases(old: Sequence[Turn], new: Sequence[Turn]) -> Iterator[str]:
    """What one edit replaced by the mark of redaction, however it was made."""
    for was, now in zip(old, new, strict=True) if len(old) == len(new) else ():
        for before, after in ((was.speaker, now.speaker), (was.text, now.text)):
            if after.count(REDACTED) > before.count(REDACTED):
                yield from (
                    p.before.strip()
                    for p in _trimmed(before, after)
                    if REDACTED in p.after and p.before.strip() not in ("", REDACTED)
                )


def _trimmed(before: str, after: str) -> tuple[Piece, ...]:
    """Where all but one stretch is the same, that stretch; it may hold words that a diff would pair up."""
    for at in (found.start() for found in re.finditer(re.escape(REDACTED), after)):
        head, tail = after[:at], after[at + len(REDACTED) :]
        if len(before) > len(head) + len(tail) and before.startswith(head) and before.endswith(tail):
            return (Piece(before[len(head) : len(before) - len(tail)], REDACTED),)
    return tuple(piece for piece in pieces(before, after) if piece.before != piece.after)
