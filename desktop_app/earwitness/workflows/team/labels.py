"""A study's final labels, and adjudicating those on which people differ."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import msgspec

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS, is_spoiled
from earwitness.domain.rating.questions import questions_for
from earwitness.domain.rating.rating import RaterKind, Slot
from earwitness.domain.rating.rating_row import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.rating.values import Value
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.study import Drawn, Study
from earwitness.domain.team.final_labels import Basis, Label, Opinion, consensus, spread
from earwitness.domain.words import listed, quoted, shortened
from earwitness.formats.transcripts.writing import write_records
from earwitness.store.judges import judges
from earwitness.store.studies import studies
from earwitness.store.team import adjudications
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.passages import adjudicating, marked
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.studies import item_fields
from earwitness.workflows.studies.studies import enrol

COLUMNS = ("item", "transcript", "criterion", "turn", "facet", "value", "basis", "raters", "adjudicator")


@dataclass
class _Answers:
    """What raters said to one question on one item."""

    people: list[Opinion] = field(default_factory=list)
    judges: list[Opinion] = field(default_factory=list)


def of(project: Project, study: Study, progress: Progress = QUIETLY) -> list[Label]:
    """Returns the final label on everything that people have rated or adjudicated."""
    from earwitness.workflows.rating import study_ratings  # It loads pandas.

    return of_rows(project, study, study_ratings.rows(project, study, progress))


def of_rows(project: Project, study: Study, rows: Sequence[RatingRow]) -> list[Label]:
    """Returns the final labels, from a ratings table that is already in hand. A control item has none."""
    rows = [row for row in rows if row.drawn != Drawn.CONTROL]
    criteria = {criterion.name: criterion for criterion in study.rubric.criteria if criterion.level}
    parse = cache(lambda name, text: criteria[name].parse(text))
    given: dict[tuple[str, Slot], _Answers] = defaultdict(_Answers)
    declined: dict[tuple[str, Slot], list[str]] = defaultdict(list)
    clashing: dict[tuple[str, Slot], set[str]] = defaultdict(set)
    written: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.counts and row.level == FREE_TEXT:
            written[row.item, row.rater].append(row.value)
    for row in rows:
        if row.status is RowStatus.CONFLICT:
            clashing[_question(row)].add(row.rater)
        elif row.status is RowStatus.NOT_APPLICABLE and _is_counted_person(row):
            declined[_question(row)].append(row.rater)
        elif row.counts and row.repeat == 1 and row.criterion in criteria:
            note = " ".join([row.note, *written.get((row.item, row.rater), ())]).strip()
            answers = given[_question(row)]
            opinions = answers.judges if row.rater_kind == RaterKind.JUDGE else answers.people
            opinions.append(Opinion(row.rater, parse(row.criterion, row.value), note))
    settled = adjudications.standing(project.db, study.id)
    found = []
    for item, slot in dict.fromkeys([*given, *settled]):
        answers = given[item, slot]
        criterion = criteria[slot.criterion]
        values = [opinion.value for opinion in answers.people]
        ruling, adjudicator = settled.get((item, slot), (None, ""))
        if not values and not adjudicator:
            continue
        others = tuple(declined.get((item, slot), ()))
        value, basis = (ruling, Basis.ADJUDICATED) if adjudicator else consensus(criterion, values, len(others))
        label = Label(
            item,
            slot,
            value,
            basis,
            spread=spread(criterion, values, len(others)),
            people=tuple(answers.people),
            judges=tuple(answers.judges),
            adjudicator=adjudicator,
            declined=others,
            in_conflict=tuple(sorted(clashing.get((item, slot), ()))),
        )
        found.append(label)
    return found


def _of_passages(project: Project, study: Study, rows: Sequence[RatingRow]) -> Iterator[Label]:
    """Yields the final passages of each item. Where a dispute is not settled, its label is open, and has the rest."""
    for criterion in marked.passage_criteria(study):
        for coded in adjudicating.codings_of_rows(project, study, criterion, rows):
            people = tuple(Opinion(name, tuple(own), "") for name, own in coded.people.items())
            adjudicators = listed(sorted({ruling.adjudicator for ruling in coded.rulings.values()}))
            if not all(map(coded.is_settled, coded.spots())):
                basis = Basis.OPEN
            elif adjudicators:
                basis = Basis.ADJUDICATED
            else:
                basis = Basis.UNANIMOUS if len(people) > 1 else Basis.SINGLE
            slot = Slot(criterion.name, facet=coded.facet)
            yield Label(coded.item, slot, coded.final(), basis, 0, people, (), adjudicators)


def _question(row: RatingRow) -> tuple[str, Slot]:
    return row.item, Slot(row.criterion, row.turn, row.facet)


def _is_counted_person(row: RatingRow) -> bool:
    is_heard = row.discussed_round or not is_spoiled(row.saw, row.reveal_policy)
    return row.rater_kind != RaterKind.JUDGE and not row.excluded and is_heard


def counts(project: Project, study: Study) -> Counter[str]:
    """Counts the final labels by basis, or returns nothing if none has been adjudicated."""
    if not adjudications.standing(project.db, study.id):
        return Counter()
    return Counter(label.basis for label in of(project, study))


@dataclass(frozen=True)
class Disputes:
    cases: list[Label]  # largest disagreement first
    held_back: int  # until the viewer has rated
    total: int


def disputes(project: Project, study: Study, viewer: str, progress: Progress = QUIETLY) -> Disputes:
    """Returns the labels on which people differ or that were adjudicated, as far as the viewer may see them."""
    found = of(project, study, progress)
    if CONFIDENCE in study.rubric.criteria:  # How sure each rater was is no dispute.
        found = [label for label in found if label.slot.criterion != CONFIDENCE.name]
    unrated = disagreements.yet_to_rate(project, study, viewer)
    disputed = sorted((label for label in found if label.spread or label.adjudicator), key=lambda label: -label.spread)
    cases = [label for label in disputed if label.item not in unrated]
    if unrated and not study.plan.reveal.shows_midway:  # They could learn the judge's habits.
        cases = [label._replace(judges=()) for label in cases]
    elif unrated:
        taught = judges.names_with_examples(project.db)
        cases = [without_reasons(label, taught) for label in cases]
    return Disputes(cases, len(disputed) - len(cases), len(found))


def without_reasons(label: Label, names: Collection[str]) -> Label:
    """Returns a label without these judges' reasons, which may speak of examples that the viewer has yet to rate."""
    return label._replace(
        judges=tuple(each._replace(note="") if each.rater in names else each for each in label.judges)
    )


def opening(project: Project, case: Label) -> str:
    """Returns the first words of what a case is about."""
    view = studies.item(project.db, case.item).view
    return shortened(view.turns[case.slot.turn - 1].text if case.slot.turn else view.first_answer, 60)


def open_case(project: Project, study: Study, case: Label, viewer: str) -> BlindView:
    """Returns a case's text, having recorded that the viewer is about to see others' answers."""
    view = studies.item(project.db, case.item).view
    disagreements.note_seen(project, study, viewer, PEERS, [case.item])
    if case.judges:
        disagreements.note_seen(project, study, viewer, JUDGE, [case.item])
    return view


def adjudicate(project: Project, study: Study, item: str, slot: Slot, value: Value | None, person: str) -> None:
    """Sets the final label on one question. None takes the adjudication back."""
    project.require_whole()
    db = project.db
    with db.writing():
        if not studies.is_sampled(db, study.id, item):
            raise InputError(f"The study {quoted(study.name)} has no item {quoted(item)} in its results.")
        if any(criterion.name == slot.criterion for criterion in marked.passage_criteria(study)):
            raise InputError("Passages are adjudicated place by place, on the window's Adjudicate page.")
        questions = questions_for(study.rubric, studies.item(db, item).view)
        if not any(question.criterion.level and slot in question.slots for question in questions):
            raise InputError(
                f"{quoted(slot.criterion)} is not asked of that turn and facet of this item, or has no scale."
            )
        criterion = study.rubric.criterion(slot.criterion)
        if criterion.chooses_a_side and value is not None and value not in criterion.points:
            raise InputError(f"{quoted(criterion.name)} offers people no tie.")
        adjudications.add(db, study.id, item, slot, enrol(project, person).id, value)


def records(project: Project, study: Study, progress: Progress = QUIETLY) -> list[dict[str, object]]:
    """Returns the final labels as rows with the keys of `COLUMNS`."""
    from earwitness.workflows.rating import study_ratings  # It loads pandas.

    rows = study_ratings.rows(project, study, progress)
    names = item_fields.interview_names(studies.sources(project.db, study.id, corpus_too=True))
    found: list[dict[str, object]] = []
    for label in (*of_rows(project, study, rows), *_of_passages(project, study, rows)):
        found.append(
            {
                "item": label.item,
                "transcript": names.get(label.item, ""),
                "criterion": label.slot.criterion,
                "turn": label.slot.turn or None,
                "facet": label.slot.facet,
                "value": msgspec.to_builtins(label.value),
                "basis": label.basis.value,
                "raters": len(label.people),
                "adjudicator": label.adjudicator,
            }
        )
    return found


def export(project: Project, study: Study, path: Path, progress: Progress = QUIETLY) -> int:
    """Writes the final labels to a table, and returns how many there are."""
    check_output(path, "a table of labels", (".csv",))
    found = records(project, study, progress)
    write_records(path, COLUMNS, found)
    return len(found)
