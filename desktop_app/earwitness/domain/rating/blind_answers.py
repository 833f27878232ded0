"""When an answer counts as blind.

An answer is blind if the rater gave it before seeing anyone else's answer to that item. If the rater changes an
answer afterwards, the blind one still counts in the statistics and the later one is set aside. Where there is no blind
one, see `ratings_table.given_after_discussion`.

- "Before" does not depend on a clock. Each reveal lists the ratings that the rater had already given.
- A rater who works in several copies of a project must have given the answer before the reveal in every copy.
- A choice between two blind answers is blind too, whenever it was made. So are the passages of both together.
- In an assisted study raters are meant to see the judge, so only seeing other people's answers sets an answer aside.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from earwitness.domain.passages.passage import in_order, passages_in
from earwitness.domain.rating.rating import REMARK, RETRACTED, Answer, Rating, Slot, standing
from earwitness.domain.studies.study import RevealPolicy

# Whose answers a reveal can show.
PEERS = "peers"
JUDGE = "judge"


class Reveal(NamedTuple):
    """A record that a rater was shown others' answers to an item.

    `known` lists the rater's own ratings of the item at that moment. They provably came first, whatever any
    clock says.
    """

    item: str
    rater: str
    shown: str
    known: frozenset[str]


def is_spoiled(saw: str, policy: str) -> bool:
    """Says whether an answer is set aside under a reveal policy. `saw` is "", "peers", "judge" or both words."""
    if policy == RevealPolicy.FROM_START:
        return any(shown != JUDGE for shown in saw.split())
    return bool(saw.split())


def spoiling_reveals(reveals: Iterable[Reveal], policy: str) -> list[Reveal]:
    """Returns the reveals after which answers are set aside."""
    return [reveal for reveal in reveals if is_spoiled(reveal.shown, policy)]


def given_blind(ratings: Sequence[Rating], reveals: Collection[Reveal]) -> list[Rating]:
    """Returns those of one rater's ratings of an item that are blind, given the reveals that spoil an answer."""
    blind = {}
    for rating in ratings:
        if all(rating.id in reveal.known for reveal in reveals):
            blind[rating.id] = rating
    if len(reveals) > 1:
        for rating in _same_in_every_copy(ratings, reveals):
            blind[rating.id] = rating
    for rating in ratings:
        choices = [blind[earlier].answer for earlier in rating.supersedes if earlier in blind]
        together = in_order(passage for choice in choices for passage in passages_in(choice.value))
        is_chosen = rating.answer in choices or (together and rating.answer.value == together)
        if 1 < len(choices) == len(rating.supersedes) and is_chosen:
            blind[rating.id] = rating
    return list(blind.values())


def _same_in_every_copy(ratings: Sequence[Rating], reveals: Collection[Reveal]) -> Iterator[Rating]:
    """Yields the answers that were given alike in several copies, each before its own reveal.

    Such an answer was blind in whichever copy came first.
    """
    before_each = []
    for reveal in reveals:
        before_each.append(standing([rating for rating in ratings if rating.id in reveal.known]))
    first, *others = before_each
    alike = set()
    for slot, answers in first.items():
        if all(other.get(slot) == answers for other in others):
            alike.add(slot)
    for rating in ratings:
        if rating.slot in alike and any(rating.id in reveal.known for reveal in reveals):
            yield rating


def blind_then_current(
    history: Sequence[Rating], current: Mapping[Slot, list[Answer]], reveals: Sequence[Reveal], policy: str
) -> Iterator[tuple[Slot, list[Answer], str]]:
    """Yields each slot's blind answers, then its current ones where they differ, with what the rater had seen."""
    spoiling = spoiling_reveals(reveals, policy)
    blind = standing(given_blind(history, spoiling)) if spoiling else current
    saw_at_first = JUDGE if len(spoiling) < len(reveals) else ""
    saw_in_the_end = " ".join(sorted({reveal.shown for reveal in reveals}))
    for slot in {**blind, **current}:
        if slot == REMARK:
            continue
        yield slot, blind.get(slot, []), saw_at_first
        if current.get(slot) != blind.get(slot):
            yield slot, current.get(slot, [RETRACTED]), saw_in_the_end
