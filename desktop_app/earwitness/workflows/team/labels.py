"""A study's final labels, and adjudicating those on which people differ."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE, PEERS, is_spoiled
from earwitness.domain.rating.questions import prompts_for
from earwitness.domain.rating.rating import RaterKind, Slot
from earwitness.domain.rating.ratings_table import FREE_TEXT, RatingRow, RowStatus
from earwitness.domain.rating.values import Value
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.study import Study
from earwitness.domain.team.final_labels import Basis, Label, Opinion, consensus, spread
from earwitness.domain.words import quoted, shortened
from earwitness.formats.transcripts.writing import write_records
from earwitness.store.studies import studies
from earwitness.store.team import adjudications
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.rating import ratings_export
from earwitness.workflows.studies.studies import enrol

COLUMNS = ("item", "transcript", "criterion", "turn", "facet", "value", "basis", "raters", "adjudicator")


def of(project: Project, study: Study, progress: Progress = QUIETLY) -> list[Label]:
    return of_rows(project, study, ratings_export.rows(project, study, progress))


def of_rows(project: Project, study: Study, rows: Sequence[RatingRow]) -> list[Label]:
    criteria = {criterion.name: criterion for criterion in study.rubric.criteria if criterion.level}
    parse = cache(lambda name, text: criteria[name].parse(text))
    given: dict[tuple[str, Slot], tuple[list[Opinion], list[Opinion]]] = defaultdict(lambda: ([], []))
    declined: dict[tuple[str, Slot], tuple[str, ...]] = defaultdict(tuple)
    clashing: dict[tuple[str, Slot], set[str]] = defaultdict(set)
    written: dict[tuple[str, str], list[str]] = defaultdict(list)
    for row in rows:
        if row.counts and row.level == FREE_TEXT:
            written[row.item, row.rater].append(row.value)
    for row in rows:
        if row.status is RowStatus.CONFLICT:
            clashing[row.item, Slot(row.criterion, row.turn, row.facet)].add(row.rater)
        is_counted_person = row.rater_kind != RaterKind.JUDGE and not (
            row.excluded or is_spoiled(row.saw, row.reveal_policy)
        )
        if row.status is RowStatus.NOT_APPLICABLE and is_counted_person:
            declined[row.item, Slot(row.criterion, row.turn, row.facet)] += (row.rater,)
        if row.counts and row.repeat == 1 and row.criterion in criteria:
            opinion = Opinion(
                row.rater,
                parse(row.criterion, row.value),
                " ".join([row.note, *written.get((row.item, row.rater), ())]).strip(),
            )
            given[row.item, Slot(row.criterion, row.turn, row.facet)][row.rater_kind == RaterKind.JUDGE].append(opinion)
    settled, found = adjudications.standing(project.db, study.id), []
    for item, slot in dict.fromkeys([*given, *settled]):
        (people, judges), criterion = given[item, slot], criteria[slot.criterion]
        values = [opinion.value for opinion in people]
        ruling, who = settled.get((item, slot), (None, ""))
        if values or who:
            others = declined.get((item, slot), ())
            value, basis = (ruling, Basis.ADJUDICATED) if who else consensus(criterion, values, len(others))
            found.append(
                Label(
                    item,
                    slot,
                    value,
                    basis,
                    spread(criterion, values, len(others)),
                    tuple(people),
                    tuple(judges),
                    who,
                    others,
                    tuple(sorted(clashing.get((item, slot), ()))),
                )
            )
    return found


def counts(project: Project, study: Study) -> Counter[str]:
    """Empty if nothing has been adjudicated."""
    if not adjudications.standing(project.db, study.id):
        return Counter()
    return Counter(label.basis for label in of(project, study))


@dataclass(frozen=True)
class Disputes:
    cases: list[Label]  # largest disagreement first
    held_back: int  # until the viewer has rated
    total: int


def docket(project: Project, study: Study, viewer: str, progress: Progress = QUIETLY) -> Disputes:
    found = of(project, study, progress)
    unrated = disagreements.yet_to_rate(project, study, viewer)
    disputed = sorted((label for label in found if label.spread or label.adjudicator), key=lambda label: -label.spread)
    cases = [label for label in disputed if label.item not in unrated]
    if unrated and not study.plan.reveal.shows_midway:  # They could learn its habits.
        cases = [label._replace(judges=()) for label in cases]
    return Disputes(cases, len(disputed) - len(cases), len(found))


def opening(project: Project, case: Label) -> str:
    view = studies.item(project.db, case.item).view
    return shortened(view.turns[case.slot.turn - 1].text if case.slot.turn else view.first_answer, 60)


def open_case(project: Project, study: Study, case: Label, viewer: str) -> BlindView:
    """Seeing others' answers is recorded before they are shown."""
    view = studies.item(project.db, case.item).view
    for shown in (PEERS, JUDGE) if case.judges else (PEERS,):
        disagreements.note_seen(project, study, viewer, shown, [case.item])
    return view


def adjudicate(project: Project, study: Study, item: str, slot: Slot, value: Value | None, person: str) -> None:
    """None takes the adjudication back."""
    project.require_whole()
    db = project.db
    with db.writing():
        if not studies.is_sampled(db, study.id, item):
            raise InputError(f"The study {quoted(study.name)} has no item {quoted(item)} in its results.")
        asked = {
            s
            for prompt in prompts_for(study.rubric, studies.item(db, item).view)
            if prompt.criterion.level
            for s in prompt.slots
        }
        if slot not in asked:
            raise InputError(
                f"{quoted(slot.criterion)} is not asked of that turn and facet of this item, or has no scale."
            )
        adjudications.add(db, study.id, item, slot, enrol(project, person).id, value)


def records(project: Project, study: Study, progress: Progress = QUIETLY) -> list[dict[str, object]]:
    names = ratings_export.interview_names(studies.sources(project.db, study.id, corpus_too=True))
    cells = (
        (
            x.item,
            names.get(x.item, ""),
            x.slot.criterion,
            x.slot.turn or None,
            x.slot.facet,
            x.value,
            x.basis.value,
            len(x.people),
            x.adjudicator,
        )
        for x in of(project, study, progress)
    )
    return [dict(zip(COLUMNS, row, strict=True)) for row in cells]


def export(project: Project, study: Study, path: Path, progress: Progress = QUIETLY) -> int:
    check_output(path, "a table of labels", (".csv",))
    write_records(path, COLUMNS, found := records(project, study, progress))
    return len(found)
