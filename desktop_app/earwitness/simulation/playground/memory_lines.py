"""A participant's memories as lines of text, for editing."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from earwitness.domain.simulation.setting import Memory, Participant

_MARK = re.compile(
    r"\[(?:insight (?P<insight>\d{1,4})|(?P<private>private)|(?P<reflection>reflection))\]$", re.IGNORECASE
)


def as_lines(memories: Sequence[Memory]) -> str:
    """Returns a line for each memory, which ends in marks such as [insight 2], [private] and [reflection]."""
    lines = []
    for memory in memories:
        words = memory.content.split()
        words += [f"[insight {place + 1}]" for place in memory.insights]
        if memory.sensitive:
            words.append("[private]")
        if memory.reflexive:
            words.append("[reflection]")
        lines.append(" ".join(words))
    return "\n".join(lines)


def from_lines(text: str) -> tuple[Memory, ...]:
    """Reads memories from lines as `as_lines` writes them. A line with no words is skipped."""
    found = []
    for line in text.splitlines():
        marks: list[re.Match[str]] = []
        rest = line.strip()
        while mark := _MARK.search(rest):
            marks.insert(0, mark)
            rest = rest[: mark.start()].rstrip()
        if rest:
            insights = tuple(int(mark["insight"]) - 1 for mark in marks if mark["insight"])
            reflexive = any(mark["reflection"] for mark in marks)
            sensitive = any(mark["private"] for mark in marks)
            found.append(Memory(rest, insights, reflexive, sensitive))
    return tuple(found)


def renumbered(people: Sequence[Participant], before: Sequence[str], after: Sequence[str]) -> tuple[Participant, ...]:
    """Returns the participants with their memories pointing into the edited list of insights.

    A memory keeps its insight when that moves in the list or is reworded in place, and loses it when it goes.
    """
    places: dict[int, int | None] = {}
    for _, old_start, old_end, new_start, new_end in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        for old in range(old_start, old_end):
            new = new_start + old - old_start
            if before[old] in after:
                places[old] = after.index(before[old])
            elif old_end - old_start == new_end - new_start and after[new] not in before:
                places[old] = new
            else:
                places[old] = None

    def moved(memory: Memory) -> Memory:
        insights = [places.get(old, old) for old in memory.insights]
        return memory._replace(insights=tuple(place for place in insights if place is not None))

    return tuple(replace(each, memories=tuple(map(moved, each.memories))) for each in people)
