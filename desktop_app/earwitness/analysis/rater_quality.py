"""How each rater compares with the others and with the answer key, and the signs of careless rating."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from statistics import median

from earwitness.analysis.criterion_answers import by_criterion
from earwitness.domain.estimate import Estimate
from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import Answer, RaterKind, Slot
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.team.rater_quality import Matches
from earwitness.stats import judge

_FASTEST = 15  # words a second: 900 a minute, about four times the usual pace of reading
_FEWEST_TIMED = 5
_RUSHED_SHARE = 0.25
_PACE_OF_OTHERS = 1 / 3
_FEWEST_ANSWERS = 10
_SAME_SHARE = 0.95
_OTHERS_VARY = 0.8

Times = Mapping[str, Mapping[str, float]]  # seconds, by the rater's id and then the item
Figures = dict[str, dict[str, Estimate]]  # by the rater's name and then the criterion
Answers = Mapping[Slot, Answer]


def paces(times: Times) -> dict[str, float]:
    """Returns each rater's median seconds for an item."""
    return {rater: median(own.values()) for rater, own in times.items()}


def against_the_rest(table: RatingsTable, excluded: set[str], progress: Progress) -> tuple[Figures, Figures]:
    """Returns each rater's alpha with the others, and how much higher they rate. The excluded are nobody's others."""
    agreement: Figures = defaultdict(dict)
    leniency: Figures = defaultdict(dict)
    for criterion in by_criterion(table, []):
        people = criterion.people
        values = people.only_measure()
        left_out = [index for index, name in enumerate(people.names) if name in excluded]
        for index, name in enumerate(people.names):
            progress.report("Comparing raters")
            found = judge.against_the_rest(people.ratings, index, values, left_out)
            agreement[name][criterion.name] = found["alpha"]
            if "leniency" in found:
                leniency[name][criterion.name] = found["leniency"]
    return agreement, leniency


def matches(pairs: Iterable[tuple[Answers, Answers]]) -> Matches:
    """Counts the questions that both sides of each pair answered, and those that they answered alike."""
    same = []
    for own, other in pairs:
        for slot in own.keys() & other.keys():
            same.append(own[slot].status == other[slot].status and own[slot].value == other[slot].value)
    return Matches(sum(same), len(same))


def signs(
    names: Mapping[str, str],
    criteria: Sequence[Criterion],
    rows: Sequence[RatingRow],
    times: Times,
    words_in: Callable[[str], int],
) -> dict[str, tuple[str, ...]]:
    """Returns the signs of careless rating, by the rater's name.

    `names` has the people to look at, by id, and `words_in` counts an item's words.
    """
    pace_of = paces({rater: times[rater] for rater in names if rater in times})
    counts = _answer_counts([row.readmitted for row in rows if row.rater_kind != RaterKind.JUDGE])
    found = {}
    for rater, name in names.items():
        rushed = [seconds * _FASTEST < words_in(item) for item, seconds in times.get(rater, {}).items()]
        found[name] = (*_speeding(rushed, pace_of, rater), *_sameness(criteria, counts, name))
    return found


def _speeding(rushed: Sequence[bool], pace_of: Mapping[str, float], rater: str) -> Iterator[str]:
    if len(rushed) < _FEWEST_TIMED:
        return
    others = [pace for who, pace in pace_of.items() if who != rater]
    if sum(rushed) >= _RUSHED_SHARE * len(rushed):
        yield f"Speeding: {sum(rushed):,} of {len(rushed):,} items were submitted faster than they can be read."
    elif others and pace_of[rater] < _PACE_OF_OTHERS * median(others):
        yield f"Speeding: {pace_of[rater]:.0f} s an item, where the others take {median(others):.0f} s."


def _answer_counts(rows: Sequence[RatingRow]) -> dict[str, dict[str, Counter[str]]]:
    """Counts each value, by criterion and then by rater."""
    found: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows:
        if row.counts:
            found[row.criterion][row.rater][row.value] += 1
    return found


def _sameness(
    criteria: Sequence[Criterion], counts: Mapping[str, Mapping[str, Counter[str]]], name: str
) -> Iterator[str]:
    """Yields a sign where the rater nearly always gives one answer, unless the others give it nearly as often."""
    for criterion in criteria:
        by_rater = counts.get(criterion.name, {})
        own = by_rater.get(name, Counter())
        if not criterion.level or own.total() < _FEWEST_ANSWERS:
            continue
        ((value, count),) = own.most_common(1)
        others = sum((given for who, given in by_rater.items() if who != name), Counter[str]())
        others_do_too = others.total() > 0 and others[value] >= _OTHERS_VARY * others.total()
        if count >= _SAME_SHARE * own.total() and not others_do_too:
            # Which answer is not said: it would unblind a reader who has yet to rate.
            yield f"One answer throughout: the same on {criterion.label}, {count:,} times in {own.total():,}."
