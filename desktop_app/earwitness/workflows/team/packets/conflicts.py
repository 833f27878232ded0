"""Two versions of one thing, left by a merge, and the lead's choice between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.passages.passage import in_order, passages_in
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.questions import questions_for
from earwitness.domain.rating.rating import Action, Answer, Status, standing
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.verify.correction import detail
from earwitness.domain.verify.decision import current
from earwitness.domain.verify.diff import TurnChange, changes
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import disputes
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, decisions
from earwitness.workflows.agreement import disagreements
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies.studies import enrol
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
    """Returns every conflict that waits for the lead: answers, then revisions, then details."""
    with project.db.reading():
        return [*_answers(project), *_revisions(project), *_details(project)]


def _answers(project: Project) -> Iterator[Conflict]:
    db = project.db
    known = {study.id: study for study in studies.all_studies(db)}
    names = {rater.id: rater.name for rater in raters.all_raters(db)}
    for item, rater in disputes.of_kind(db, disputes.RATING):
        study = known[disputes.study_of(db, item)]
        history = ratings.of_item(db, study.id, item, rater)
        for slot, answers in sorted(standing(history).items()):
            if len(answers) < 2:
                continue
            criterion = study.rubric.criterion(slot.criterion)
            asked = f"{criterion.label}, turn {slot.turn}" if slot.turn else criterion.label
            title = f"{names[rater]} answered {asked} differently in two copies of {quoted(study.name)}"
            choices = []
            notes = []
            for answer in answers:
                choices.append(criterion.describe_answer(answer.value) if answer.settles else "No answer")
                steps = [rating.step for rating in history if rating.slot == slot and rating.answer == answer]
                when = max(ratings.given_at(db, step) for step in steps)[:16].replace("T", " ")
                notes.append(f"To {quoted(criterion.question)}, at {when} UTC by that computer's clock.")
            if criterion.marks_passages and all(answer.status is Status.ANSWERED for answer in answers):
                answers, choices = _of_passages(criterion, studies.item(db, item).view, answers)
                notes.append("")
            about = (study.id, rater, slot)
            yield Conflict(disputes.RATING, item, about, title, tuple(choices), tuple(answers), tuple(notes))


def _of_passages(criterion: Criterion, view: BlindView, answers: list[Answer]) -> tuple[list[Answer], list[str]]:
    """Returns two copies' answers with one more that has all their passages, and says what only each has."""
    codebook = criterion.codebook
    each_copy = [set(codebook.current(passages_in(answer.value))) for answer in answers]
    shared = set.intersection(*each_copy)
    told = []
    for passages in each_copy:
        own = []
        for passage in sorted(passages - shared):
            words = quoted(view.turns[passage.turn - 1].text[passage.start : passage.end])
            own.append(f"{words} as {codebook.label_of(passage.code)}{', with a memo' if passage.memo else ''}")
        only = f"only this copy has {listed(own, limit=20)}" if own else "the other copy has them all"
        told.append(f"{plural(len(passages), 'passage')}: {only}")
    together = in_order(set.union(*each_copy))
    return [*answers, Answer(Status.ANSWERED, together)], [*told, f"Both together: {plural(len(together), 'passage')}"]


def _revisions(project: Project) -> Iterator[Conflict]:
    db = project.db
    for key, _ in disputes.of_kind(db, disputes.REVISION):
        known = {revision.id: revision for revision in corrections.revisions(db, key)}
        heads = disputes.heads(db, key)
        if len(heads) < 2:
            continue
        choices = []
        for head in heads:
            told = f"{known[head].author or 'An import'}: {known[head].summary}"
            for decision in current(decisions.of_revision(db, head)):
                told += f" {decision}."
            choices.append(told)
        title = f"{quoted(summary_of(project, key).id)} was edited in two places"
        yield Conflict(disputes.REVISION, key, "", title, tuple(choices), tuple(heads))


def _details(project: Project) -> Iterator[Conflict]:
    for key, record in disputes.of_kind(project.db, disputes.DETAIL):
        change = corrections.detail_change(project.db, record)
        summary = summary_of(project, key)
        now = detail(summary.details, change.field)
        if now != change.after:
            told = (f"{quoted(now or '')}, as in the project", f"{quoted(change.after or '')}, by {change.author}")
            title = f"The {shortened(change.field, 30)} of {quoted(summary.id)} was changed in two places"
            yield Conflict(disputes.DETAIL, key, (record, change.field), title, told, (now, change.after))


def differences(project: Project, conflict: Conflict, choice: int) -> list[TurnChange]:
    """Returns what one side of two edits changed, from the last revision that they share."""
    parents = {each.id: each.parents for each in corrections.revisions(project.db, conflict.subject)}

    def line(revision: str) -> list[str]:
        found = [revision]
        while parents[found[-1]]:
            found.append(parents[found[-1]][0])
        return found

    shared = line(conflict.values[0])
    for head in conflict.values[1:]:
        theirs = line(head)
        shared = [revision for revision in shared if revision in theirs]
    before = transcripts.turns(project.db, shared[0])
    return list(changes(before, transcripts.turns(project.db, conflict.values[choice])))


def item_text(project: Project, conflict: Conflict, viewer: str) -> str | None:
    """Returns the item's text, or None if the viewer has yet to rate it: the choices are somebody's answers."""
    db = project.db
    study_id, rater, _ = conflict.about
    study = studies.by_id(db, study_id)
    own = raters.find(db, viewer)
    if study and not (own and own.id == rater):
        if conflict.subject in disagreements.yet_to_rate(project, study, viewer):
            return None
        disagreements.note_seen(project, study, viewer, PEERS, [conflict.subject])
    return "\n".join(f"{turn.role.label}: {turn.text}" for turn in studies.item(db, conflict.subject).view.turns)


def settle(project: Project, conflict_id: str, choice: int, person: str) -> None:
    """Takes one of a conflict's choices, counted from 0. The versions not chosen stay on record."""
    db = project.db
    with db.writing():
        conflict = {each.id: each for each in open_conflicts(project)}.get(conflict_id)
        if conflict is None:
            raise InputError("That conflict has been settled, or has changed. List the conflicts again.")
        if not 0 <= choice < len(conflict.values):
            raise InputError(f"Choose from 1 to {len(conflict.values)}.")
        subject = conflict.subject
        value = conflict.values[choice]
        if conflict.kind == disputes.RATING:
            _settle_answer(project, conflict, value)
        elif conflict.kind == disputes.REVISION:
            for other in set(conflict.values) - {value}:
                disputes.set_aside(db, other)
            transcripts.make_current(db, subject, value)
            disputes.mark(db, conflict.kind, subject, "", False)
        else:
            record, field = conflict.about
            if not details.change(project, subject, {field: value}, person):  # Keeping it is a choice too.
                corrections.note_detail(db, subject, enrol(project, person).id, None, field, value, value)
            disputes.mark(db, conflict.kind, subject, record, False)


def _settle_answer(project: Project, conflict: Conflict, answer: Answer) -> None:
    db = project.db
    study_id, rater, slot = conflict.about
    study = studies.by_id(db, study_id)
    assert study is not None
    questions = questions_for(study.rubric, studies.item(db, conflict.subject).view)
    Ledger(Queue(db, study_id, rater), conflict.subject, questions).record(Action.SETTLE, {slot: answer})
