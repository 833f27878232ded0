"""Where coders' passages differ, and which of them are final."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from earwitness.domain.passages.passage import Passage, joined
from earwitness.domain.passages.text_shape import TextShape

RULE = (
    "A passage is final if every coder of the item gave the same words the same code, or if the adjudicator kept it. "
    "Until it has been ruled on, it is final if over half of them did."
)


class Ruling(NamedTuple):
    """Whether an adjudicator kept a passage."""

    is_kept: bool
    adjudicator: str


@dataclass(frozen=True)
class Spot:
    """Overlapping passages that not every coder marked. They are on whole words, and have no memos."""

    passages: tuple[Passage, ...]

    @property
    def turn(self) -> int:
        return self.passages[0].turn

    @property
    def start(self) -> int:
        return self.passages[0].start

    @property
    def end(self) -> int:
        return max(passage.end for passage in self.passages)


class Version(NamedTuple):
    """What some raters marked at a spot. With no raters, it is what was kept from one who no longer counts."""

    raters: tuple[str, ...]
    passages: tuple[Passage, ...]
    is_judges: bool = False


def comparable(passages: Iterable[Passage], shape: TextShape) -> dict[Passage, str]:
    """Returns one coder's passages on whole words, joined where they overlap, each with its memo beside it."""
    whole = joined(filter(None, map(shape.on_whole_words, passages)))
    return {replace(passage, memo=""): passage.memo for passage in whole}


@dataclass(frozen=True)
class Codings:
    """What everyone marked in one item, for one question. Each coder's passages are as `comparable` gives them."""

    item: str
    facet: str
    people: Mapping[str, Mapping[Passage, str]]
    judges: Mapping[str, Mapping[Passage, str]]
    rulings: Mapping[Passage, Ruling]

    @cached_property
    def _votes(self) -> dict[Passage, int]:
        votes: dict[Passage, int] = defaultdict(int)
        for own in self.people.values():
            for passage in own:
                votes[passage] += 1
        return votes

    def _is_unanimous(self, passage: Passage) -> bool:
        return self._votes.get(passage) == len(self.people)

    def spots(self) -> list[Spot]:
        """Returns the places where the people differ from each other, or from a ruling, in reading order."""
        groups: list[list[Passage]] = []
        reach = (0, 0)
        kept = (passage for passage, ruling in self.rulings.items() if ruling.is_kept)
        for passage in sorted(each for each in {*self._votes, *kept} if not self._is_unanimous(each)):
            if (passage.turn, passage.start) >= reach:
                groups.append([])
            groups[-1].append(passage)
            reach = max(reach, (passage.turn, passage.end))
        return [Spot(tuple(group)) for group in groups]

    def versions(self, spot: Spot) -> list[Version]:
        """Returns the different things that were marked at a spot: by the people, commonest first, then by judges."""
        around = Passage(spot.turn, spot.start, spot.end, "")
        alike = defaultdict(list)
        for name, own in self.people.items():
            alike[tuple(passage for passage in spot.passages if passage in own)].append(name)
        found = [Version(tuple(names), passages) for passages, names in alike.items()]
        found.sort(key=lambda version: -len(version.raters))
        elsewhere = self._votes.keys() - spot.passages
        for name, own in self.judges.items():
            theirs = tuple(passage for passage in own if passage.overlaps(around) and passage not in elsewhere)
            found.append(Version((name,), theirs, is_judges=True))
        if nobodys := tuple(each for each in spot.passages if not any(each in own.passages for own in found)):
            found.append(Version((), nobodys))
        return found

    def is_settled(self, spot: Spot) -> bool:
        """Says whether an adjudicator has ruled on every passage of a spot."""
        return all(passage in self.rulings for passage in spot.passages)

    def kept(self, among: Sequence[Passage]) -> tuple[Passage, ...]:
        """Returns those of these passages that are final under `RULE`."""
        found = []
        for passage in among:
            ruling = self.rulings.get(passage)
            has_majority = 2 * self._votes.get(passage, 0) > len(self.people)
            if self._is_unanimous(passage) or (ruling.is_kept if ruling else has_majority):
                found.append(passage)
        return tuple(found)

    def final(self) -> tuple[Passage, ...]:
        """Returns the item's final passages. Two of one code that were both kept, and overlap, become one."""
        return joined(self.kept(list({*self._votes, *self.rulings})))
