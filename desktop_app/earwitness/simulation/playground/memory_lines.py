"""A participant's memories as lines of text, for editing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from earwitness.domain.simulation.setting import Memory, Participant

_MARK = re.compile(r"\[(?:insight (\d{1,4})|(private)|(reflection))\]$", re.IGNORECASE)


def as_lines(memories: Sequence[Memory]) -> str:
    def line(memory: Memory) -> str:
        marks = [
            *(f"insight {n + 1}" for n in memory.insights),
            *["private"] * memory.sensitive,
            *["reflection"] * memory.reflexive,
        ]
        return " ".join([*memory.content.split(), *(f"[{mark}]" for mark in marks)])

    return "\n".join(map(line, memories))


def from_lines(text: str) -> tuple[Memory, ...]:
    found = []
    for line in text.splitlines():
        marks, rest = list[re.Match[str]](), line.strip()
        while mark := _MARK.search(rest):
            marks.insert(0, mark)
            rest = rest[: mark.start()].rstrip()
        if rest:
            insights = tuple(int(mark[1]) - 1 for mark in marks if mark[1])
            found.append(Memory(rest, insights, any(mark[3] for mark in marks), any(mark[2] for mark in marks)))
    return tuple(found)


def renumbered(people: Sequence[Participant], before: Sequence[str], after: Sequence[str]) -> tuple[Participant, ...]:
    """A memory keeps its insight when that moves in the list or is reworded in place, and loses it when it goes."""
    places: dict[int, int | None] = {}
    for kind, i, i_end, j, j_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        for old in range(i, i_end):
            is_in_place = kind == "equal" or (i_end - i == j_end - j and after[j + old - i] not in before)
            places[old] = after.index(before[old]) if before[old] in after else j + old - i if is_in_place else None

    def moved(memory: Memory) -> Memory:
        return memory._replace(insights=tuple(n for old in memory.insights if (n := places.get(old, old)) is not None))

    return tuple(replace(each, memories=tuple(map(moved, each.memories))) for each in people)
