"""A passage, which is part of an answer on the scale `passages`."""

from collections.abc import Callable, Iterable

import msgspec
from msgspec.structs import replace

from earwitness.domain.errors import InputError
from earwitness.domain.words import quoted

PROPOSED = "proposed: "  # It starts the code of a passage whose rater made the code up.
_EXAMPLE = '[{"turn": 2, "start": 0, "end": 14, "code": "cost"}]'


class Passage(msgspec.Struct, frozen=True, order=True, omit_defaults=True, forbid_unknown_fields=True):
    """Some words of one turn, with a code. Offsets count code points in the item's own copy of the turn."""

    turn: int  # counted from 1 in the item
    start: int
    end: int  # exclusive
    code: str
    memo: str = ""

    @property
    def proposal(self) -> str:
        """The name that its rater proposed for the code, or "" if the code is from the codebook."""
        return self.code.removeprefix(PROPOSED) if self.code.startswith(PROPOSED) else ""

    def overlaps(self, other: "Passage") -> bool:
        """Says whether the two share a character, whatever their codes."""
        return self.turn == other.turn and self.start < other.end and other.start < self.end


def passages_in(value: object) -> tuple[Passage, ...]:
    """Returns the passages of an answer's value. Any other kind of value has none."""
    if not isinstance(value, tuple):
        return ()
    return tuple(member for member in value if isinstance(member, Passage))


def in_order(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    """Returns passages as an answer holds them: in reading order, and each once.

    Two that differ only in their memos become one with both.
    """
    found: list[Passage] = []
    for passage in sorted(set(passages)):
        if found and replace(found[-1], memo=passage.memo) == passage:
            found[-1] = replace(passage, memo=_both(found[-1].memo, passage.memo))
        else:
            found.append(passage)
    return tuple(found)


def joined(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    """Joins the passages of one code that overlap. It is for one rater's passages."""
    found: list[Passage] = []
    for passage in sorted(passages, key=lambda each: (each.code, each.turn, each.start)):
        if found and found[-1].code == passage.code and found[-1].overlaps(passage):
            last = found[-1]
            found[-1] = replace(last, end=max(last.end, passage.end), memo=_both(last.memo, passage.memo))
        else:
            found.append(passage)
    return tuple(sorted(found))


def _both(first: str, second: str) -> str:
    return " / ".join(dict.fromkeys(filter(None, (first, second))))


def reworded(passage: Passage, change: Callable[[str], str]) -> Passage:
    """Passes what its rater wrote through `change`: the memo, and the name of a proposed code."""
    code = PROPOSED + change(passage.proposal) if passage.proposal else passage.code
    return replace(passage, code=code, memo=passage.memo and change(passage.memo))


def read_passages(text: str) -> tuple[Passage, ...]:
    """Returns the passages in a table's cell, with their codes as written. Raises `InputError` if it has none."""
    try:
        passages = msgspec.json.decode(text, type=list[Passage])
    except (msgspec.DecodeError, UnicodeError) as error:
        raise InputError(f"{quoted(text)} is not a list of passages, such as {_EXAMPLE}: {error}.") from None
    for passage in passages:
        if passage.turn < 1 or not 0 <= passage.start < passage.end:
            raise InputError(
                f"a passage cannot run from {passage.start} to {passage.end} in turn {passage.turn}. Turns are counted "
                "from 1 and characters from 0, and a passage ends after it starts."
            )
    return in_order(passages)
