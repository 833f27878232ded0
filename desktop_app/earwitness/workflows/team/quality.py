"""How each rater of a study is doing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from statistics import median

from earwitness.domain.estimate import Estimate
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import given_blind
from earwitness.domain.rating.rating import ANSWER_KEY, Answer, RaterKind, Slot, undisputed
from earwitness.domain.rating.ratings_table import RatingRow
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Drawn, Study, Tally
from earwitness.domain.team.rater_quality import Matches, Member
from earwitness.domain.words import count_words
from earwitness.stats.judge import against_the_rest
from earwitness.store.rating import queues, raters, ratings
from earwitness.store.studies import studies
from earwitness.store.team import exclusions
from earwitness.workflows.agreement import analysing
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export

_FASTEST = 15  # words a second: 900 a minute, about four times the usual pace of reading
_FEWEST_TIMED, _RUSHED_SHARE, _PACE_OF_OTHERS = 5, 0.25, 1 / 3
_FEWEST_ANSWERS, _SAME_SHARE, _OTHERS_VARY = 10, 0.95, 0.8


def of(project: Project, study: Study, progress: Progress = QUIETLY) -> list[Member]:
    db = project.db
    with db.reading():
        rows = [r.readmitted for r in ratings_export.rows(project, study, progress) if r.rater_kind != RaterKind.JUDGE]
        tallies, named = queues.tallies(db, study.id), {row.rater for row in rows}
        people = [
            r for r in raters.all_raters(db) if (r.id in tallies or r.name in named) and r.kind is not RaterKind.KEY
        ]
        sources = studies.sources(db, study.id, checks_too=True)
        excluded = exclusions.standing(db, study.id)
        times = _times(project, study, sources)
        paces = {rater: median(own.values()) for rater, own in times.items()}
        compared = _against_the_rest(study, rows, {r.name for r in people if r.id in excluded}, progress)
        found = signs(project, study, rows)
        return [
            Member(
                rater.name,
                tallies.get(rater.id, Tally()),
                paces.get(rater.id),
                *_matches(project, study, rater.id, sources),
                {name: found["alpha"] for name, found in compared[rater.name].items()},
                {name: found["leniency"] for name, found in compared[rater.name].items() if "leniency" in found},
                found.get(rater.name, ()),
                excluded.get(rater.id, ""),
            )
            for rater in people
        ]


def _times(project: Project, study: Study, sources: Mapping[str, ItemSource]) -> dict[str, dict[str, float]]:
    """By the rater's id, and then the item."""
    times: dict[str, dict[str, float]] = defaultdict(dict)
    for rater, item, seconds in ratings.times(project.db, study.id):
        if item in sources and sources[item].drawn is not Drawn.PRACTICE:
            times[rater][item] = seconds
    return times


def signs(project: Project, study: Study, rows: Sequence[RatingRow]) -> dict[str, tuple[str, ...]]:
    """Of careless rating, by the rater's name."""
    db = project.db
    times = _times(project, study, studies.sources(db, study.id, checks_too=True))
    people = [rater for rater in raters.all_raters(db) if rater.kind not in (RaterKind.KEY, RaterKind.JUDGE)]
    paces = {rater.id: median(times[rater.id].values()) for rater in people if rater.id in times}
    words = cache(lambda item: sum(count_words(turn.text) for turn in studies.item(db, item).view.turns))
    answers = _answers([row.readmitted for row in rows if row.rater_kind != RaterKind.JUDGE])
    return {
        rater.name: (
            *_speeding([s * _FASTEST < words(item) for item, s in times[rater.id].items()], paces, rater.id),
            *_sameness(study, answers, rater.name),
        )
        for rater in people
    }


def _against_the_rest(
    study: Study, rows: Sequence[RatingRow], excluded: set[str], progress: Progress
) -> dict[str, dict[str, dict[str, Estimate]]]:
    found: dict[str, dict[str, dict[str, Estimate]]] = defaultdict(dict)
    for criterion in (each for each in study.rubric.criteria if each.level):
        people = analysing.people_of(rows, criterion)
        values = people.only_measure()
        for index, name in enumerate(people.names):
            progress.report("Comparing raters")
            found[name][criterion.name] = against_the_rest(
                people.ratings, index, values, [at for at, other in enumerate(people.names) if other in excluded]
            )
    return found


def _matches(project: Project, study: Study, rater: str, sources: Mapping[str, ItemSource]) -> tuple[Matches, Matches]:
    """With the key on gold items, and with their own first answers on repeats."""
    db = project.db
    key = raters.find(project.db, ANSWER_KEY)
    scaled = {c.name for c in study.rubric.criteria if c.level}

    def given(item: str, who: str) -> dict[Slot, Answer]:
        reveals = [r for r in ratings.reveals_of_item(db, study.id, item, who) if study.plan.reveal.spoils(r.shown)]
        answers = undisputed(given_blind(ratings.of_item(db, study.id, item, who), reveals))
        return {slot: answer for slot, answer in answers.items() if answer.settles and slot.criterion in scaled}

    same: dict[Drawn, list[bool]] = {Drawn.GOLD: [], Drawn.REPEAT: []}
    for item, source in sources.items():
        if source.drawn in same and (own := given(item, rater)):
            other = given(source.key, rater) if source.drawn is Drawn.REPEAT else given(item, key.id) if key else {}
            same[source.drawn] += [own[slot][:2] == other[slot][:2] for slot in own.keys() & other.keys()]
    gold, repeats = (Matches(sum(found), len(found)) for found in same.values())
    return gold, repeats


def _speeding(rushed: Sequence[bool], paces: Mapping[str, float], rater: str) -> Iterator[str]:
    others = [pace for who, pace in paces.items() if who != rater]
    if len(rushed) >= _FEWEST_TIMED and sum(rushed) >= _RUSHED_SHARE * len(rushed):
        yield f"Speeding: {sum(rushed):,} of {len(rushed):,} items were submitted faster than they can be read."
    elif len(rushed) >= _FEWEST_TIMED and others and paces[rater] < _PACE_OF_OTHERS * median(others):
        yield f"Speeding: {paces[rater]:.0f} s an item, where the others take {median(others):.0f} s."


def _answers(rows: Sequence[RatingRow]) -> dict[str, dict[str, Counter[str]]]:
    found: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in rows:
        if row.counts:
            found[row.criterion][row.rater][row.value] += 1
    return found


def _sameness(study: Study, answers: Mapping[str, Mapping[str, Counter[str]]], name: str) -> Iterator[str]:
    """It is no sign where the others give that answer nearly as often."""
    for criterion in study.rubric.criteria:
        by_rater = answers.get(criterion.name, {})
        if criterion.level and (own := by_rater.get(name, Counter())).total() >= _FEWEST_ANSWERS:
            ((value, count),) = own.most_common(1)
            others = sum((counts for who, counts in by_rater.items() if who != name), Counter[str]())
            if count >= _SAME_SHARE * own.total() and not others[value] >= _OTHERS_VARY * others.total() > 0:
                # Which answer is not said: it would unblind a reader who has yet to rate.
                yield f"One answer throughout: the same on {criterion.label}, {count:,} times in {own.total():,}."
