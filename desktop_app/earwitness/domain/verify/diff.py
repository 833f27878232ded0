"""What changed between two revisions."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.verify.edits import REDACTED

_WORDS = re.compile(r"\[redacted\]|\w+|\s+|.", re.DOTALL)
_SPACED = re.compile(r"\S+")
_MOST_WORDS_COMPARED = 6000


class Piece(NamedTuple):
    before: str
    after: str  # equal where nothing changed


class TurnChange(NamedTuple):
    number: int  # in the newer revision
    speaker: Piece
    text: tuple[Piece, ...]
    is_regrouped: bool = False  # joined from, or split off, others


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
        if i < i_end and j < j_end and i_end - i != j_end - j:
            yield from _regrouped(old[i:i_end], new[j:j_end], j + 1)
            continue
        for step, (was, now) in enumerate(zip_longest(old[i:i_end], new[j:j_end])):
            if not (was and now and was[:3] == now[:3]):
                text = pieces(was.text if was else "", now.text if now else "")
                yield TurnChange(min(j + step, j_end) + 1, Piece(_name(was), _name(now)), text)


def _regrouped(old: Sequence[Turn], new: Sequence[Turn], first: int) -> Iterator[TurnChange]:
    """Word by word across the turns, so that words which only moved into another are not shown as changed."""
    was, now = ([(word, at) for at, turn in enumerate(side) for word in turn.text.split()] for side in (old, new))
    before, after = [word for word, _ in was], [word for word, _ in now]
    sources: list[list[int]] = [[] for _ in new]  # for each new turn, the old words that it stands for
    blocks = (
        SequenceMatcher(None, before, after).get_opcodes() if before != after else [("equal", 0, len(was), 0, len(now))]
    )
    for tag, i, i_end, j, _ in blocks if now else ():
        for step, place in enumerate(range(i, i_end)):
            sources[now[min(j + step * (tag == "equal"), len(now) - 1)][1]].append(place)
    for at, (turn, places) in enumerate(zip(new, sources, strict=True)):
        text = pieces(" ".join(before[place] for place in places), " ".join(turn.text.split()))
        yield TurnChange(first + at, Piece(_name(old[was[places[0]][1]] if places else None), _name(turn)), text, True)


def redacted_since(old: Sequence[Turn], new: Sequence[Turn]) -> Iterator[str]:
    """What stood in an earlier revision where a later one has the mark, whatever was edited in between."""
    before, after = [turn.text for turn in old], [turn.text for turn in new]
    for tag, i, i_end, j, j_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        was, now = (_SPACED.findall(" ".join(side)) for side in (before[i:i_end], after[j:j_end]))
        if tag == "replace" and any(REDACTED in word for word in now):
            for _, a, a_end, b, b_end in SequenceMatcher(None, was, now, autojunk=len(now) > 3000).get_opcodes():
                gone, come = " ".join(was[a:a_end]), " ".join(now[b:b_end])
                if REDACTED in come and gone != come:
                    yield from _around_marks(gone)


def _around_marks(text: str) -> Iterator[str]:
    return filter(None, (part.strip(' \n.,;:!?"“”') for part in text.split(REDACTED)))


def redacted_phrases(old: Sequence[Turn], new: Sequence[Turn]) -> Iterator[str]:
    """What one edit replaced by the mark of redaction, however it was made."""
    for was, now in zip(old, new, strict=True) if len(old) == len(new) else ():
        for before, after in ((was.speaker, now.speaker), (was.text, now.text)):
            if REDACTED in after and after != before:
                yield from (
                    part for p in _trimmed(before, after) if REDACTED in p.after for part in _around_marks(p.before)
                )


def _trimmed(before: str, after: str) -> tuple[Piece, ...]:
    """Where all but one stretch is the same, that stretch; it may hold words that a diff would pair up."""
    for at in (found.start() for found in re.finditer(re.escape(REDACTED), after)):
        head, tail = after[:at], after[at + len(REDACTED) :]
        if len(before) > len(head) + len(tail) and before.startswith(head) and before.endswith(tail):
            return (Piece(before[len(head) : len(before) - len(tail)], REDACTED),)
    return tuple(piece for piece in pieces(before, after) if piece.before != piece.after)
