"""Two versions of one thing, left by a merge, and the lead's choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.questions import prompts_for
from earwitness.domain.rating.rating import Action, Answer, standing
from earwitness.domain.verify.correction import detail
from earwitness.domain.verify.decision import current
from earwitness.domain.verify.diff import TurnChange, changes
from earwitness.domain.words import quoted, shortened
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import disputes
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, decisions
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.verify import details
from earwitness.workflows.verify.deciding import summary_of


@dataclass(frozen=True)
class Conflict:
    kind: str
    subject: str  # an item or a transcript
    about: Any
    title: str
    choices: tuple[str, ...]  # in words
    values: tuple[Any, ...]
    notes: tuple[str, ...] = ()  # on each choice

    @property
    def id(self) -> str:
        """It changes with the choices, so that nobody settles what they have not seen."""
        return "c" + content_hash(repr((self.kind, self.subject, self.about, self.values)))[:11]


def open_conflicts(project: Project) -> list[Conflict]:
    with project.db.reading():
        return [*_answers(project), *_revisions(project), *_details(project)]


def _answers(project: Project) -> Iterator[Conflict]:
    db, known = project.db, {study.id: study for study in studies.all_studies(project.db)}
    names = {rater.id: rater.name for rater in raters.all_raters(db)}
    for item, rater in disputes.of_kind(db, disputes.RATING):
        study = known[disputes.study_of(db, item)]
        history = ratings.of_item(db, study.id, item, rater)
        for slot, answers in sorted(standing(history).items()):
            if len(answers) > 1:
                criterion = study.rubric.criterion(slot.criterion)
                turn = f", turn {slot.turn}" * bool(slot.turn)
                told = tuple(criterion.describe_answer(a.value) if a.settles else "No answer" for a in answers)
                title = (
                    f"{names[rater]} answered {criterion.label}{turn} differently in two copies of {quoted(study.name)}"
                )
                when = (
                    max(ratings.given_at(db, r.step) for r in history if (r.slot, r.answer) == (slot, a))
                    for a in answers
                )
                notes = tuple(
                    f"To {quoted(criterion.question)}, at {time[:16].replace('T', ' ')} UTC by that computer's clock."
                    for time in when
                )
                yield Conflict(disputes.RATING, item, (study.id, rater, slot), title, told, tuple(answers), notes)


def _revisions(project: Project) -> Iterator[Conflict]:
    db = project.db
    for key, _ in disputes.of_kind(db, disputes.REVISION):
        known = {each.id: each for each in corrections.revisions(db, key)}
        heads = disputes.heads(db, key)
        told = (
            " ".join(
                [
                    f"{known[h].author or 'An import'}: {known[h].summary}",
                    *(f"{d}." for d in current(decisions.of_revision(db, h))),
                ]
            )
            for h in heads
        )
        if len(heads) > 1:
            yield Conflict(
                disputes.REVISION,
                key,
                "",
                f"{quoted(summary_of(project, key).id)} was edited in two places",
                tuple(told),
                tuple(heads),
            )


def _details(project: Project) -> Iterator[Conflict]:
    for key, record in disputes.of_kind(project.db, disputes.DETAIL):
        change, summary = corrections.detail_change(project.db, record), summary_of(project, key)
        if (now := detail(summary.details, change.field)) != change.after:
            told = (f"{quoted(now or '')}, as in the project", f"{quoted(change.after or '')}, by {change.author}")
            title = f"The {shortened(change.field, 30)} of {quoted(summary.id)} was changed in two places"
            yield Conflict(disputes.DETAIL, key, (record, change.field), title, told, (now, change.after))


def differences(project: Project, conflict: Conflict, choice: int) -> list[TurnChange]:
    """Of one side of two edits, from the last revision that they share."""
    parents = {each.id: each.parents for each in corrections.revisions(project.db, conflict.subject)}

    def line(revision: str) -> list[str]:
        found = [revision]
        while parents[found[-1]]:
            found.append(parents[found[-1]][0])
        return found

    lines = [line(head) for head in conflict.values]
    shared = next(each for each in lines[0] if all(each in other for other in lines))
    return list(changes(*(transcripts.turns(project.db, each) for each in (shared, conflict.values[choice]))))


def item_text(project: Project, conflict: Conflict, viewer: str) -> str | None:
    """None if the viewer has yet to rate it, since the choices are somebody's answers."""
    db, (study_id, rater, _) = project.db, conflict.about
    study, own = studies.by_id(db, study_id), raters.find(db, viewer)
    if study and not (own and own.id == rater):
        if conflict.subject in disagreements.yet_to_rate(project, study, viewer):
            return None
        disagreements.note_seen(project, study, viewer, PEERS, [conflict.subject])
    return "\n".join(f"{turn.role.label}: {turn.text}" for turn in studies.item(db, conflict.subject).view.turns)


def settle(project: Project, conflict_id: str, choice: int, person: str) -> None:
    """The versions not chosen stay on record."""
    db = project.db
    with db.writing():
        conflict = next((each for each in open_conflicts(project) if each.id == conflict_id), None)
        if conflict is None:
            raise InputError("That conflict has been settled, or has changed. List the conflicts again.")
        if not 0 <= choice < len(conflict.values):
            raise InputError(f"Choose from 1 to {len(conflict.values)}.")
        subject, value = conflict.subject, conflict.values[choice]
        if conflict.kind == disputes.RATING:
            _settle_answer(project, conflict, value)
        elif conflict.kind == disputes.REVISION:
            for other in set(conflict.values) - {value}:
                disputes.set_aside(db, other)
            transcripts.make_current(db, subject, value)
            disputes.mark(db, conflict.kind, subject, "", False)
        else:
            details.change(project, subject, {conflict.about[1]: value}, person)
            disputes.mark(db, conflict.kind, subject, conflict.about[0], False)


def _settle_answer(project: Project, conflict: Conflict, answer: Answer) -> None:
    db, (study_id, rater, slot) = project.db, conflict.about
    study = next(each for each in studies.all_studies(db) if each.id == study_id)
    prompts = prompts_for(study.rubric, studies.item(db, conflict.subject).view)
    Ledger(Queue(db, study_id, rater), conflict.subject, prompts).record(Action.SETTLE, {slot: answer})
