"""Bringing in what InterviewSim itself generated and scored, so that people can validate its judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.fidelity import ANSWER
from earwitness.domain.pairs import pairs_of, time_order
from earwitness.domain.persona import PersonaPlan, Subject, answer_key
from earwitness.domain.rating import Action, Answer, RaterKind, Slot, Status
from earwitness.domain.reading import ReadOptions
from earwitness.domain.words import clean_name, plural, quoted
from earwitness.formats.persona_files import INPUT, Folder, Response, folders_in, read_folder
from earwitness.store import calls, subjects, transcripts
from earwitness.store.queues import Queue
from earwitness.workflows import browsing, hidden_studies, importing, prepared_studies, rubrics
from earwitness.workflows.fidelity import pieces
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project
from earwitness.workflows.recording import Ledger
from earwitness.workflows.simulate import persona, runs
from earwitness.workflows.simulate.subjects import Material
from earwitness.workflows.studies import enrol

DATASET, METHOD, JUDGE = "InterviewSim", "imported", "InterviewSim judge"


@dataclass
class Imported:
    people: int = 0
    answers: int = 0
    scores: int = 0
    without_summary: int = 0

    @property
    def sentence(self) -> str:
        return (
            f"Imported {plural(self.answers, 'simulated answer')} of {plural(self.people, 'person', 'people')}, "
            f"with {plural(self.scores, 'score')}."
        )

    @property
    def warnings(self) -> list[str]:
        lacking = plural(self.without_summary, "person has", "people have")
        return [f"{lacking} no fact summary, so raters cannot judge contradiction for them."] * bool(
            self.without_summary
        )


def import_folder(
    project: Project,
    path: Path,
    dataset: str = DATASET,
    method: str = METHOD,
    judge: str = JUDGE,
    progress: Progress = QUIETLY,
) -> Imported:
    """One person's folder, or a folder of them. All or none of it is stored, and importing again adds nothing."""
    project.require_whole()
    db, found, rubric, given = project.db, Imported(), rubrics.load(ANSWER), dict[str, dict[Slot, Answer]]()
    folders = [
        (each, read := read_folder(each), [dict(_answers(each, r)) for r in read.responses])
        for each in folders_in(path)
    ]
    with db.writing():
        for number, (place, folder, scores) in enumerate(folders):
            progress.report(f"Importing {place.name}", number / len(folders))
            if failed := importing.import_files(project, [place / INPUT], ReadOptions(), dataset).failed:
                raise InputError(f"{place.name}/{failed[0].reason}")
            plan = PersonaPlan(browsing.named_datasets(project, [dataset])[0].name, clean_name(method, "method"), None)
            given |= dict(zip(_store(project, plan, place, folder), scores, strict=True))
            found.people, found.answers = found.people + 1, found.answers + len(folder.responses)
            found.without_summary += not folder.summary
        study = hidden_studies.ensure(project, rubric, prepared_studies.plan_for(pieces.WHAT[ANSWER]))
        tried = [each for each in pieces.tried_on(project, plan.source) if each.plan == plan]
        hidden_studies.filled(
            project, study, (p for p in pieces.of(project, tried, ANSWER) if p[1].key in given), QUIETLY
        )
        found.scores = sum(map(len, given.values()))
        if found.scores:
            items, rater = hidden_studies.items_of(project, study), enrol(project, judge, RaterKind.JUDGE)
            calls.add_run(db, "imported", study.id, rater.id)
            for key, answers in given.items():
                Ledger(Queue(db, study.id, rater.id), items[key]).record(Action.JUDGE, answers)
    return found


def _answers(place: Path, response: Response) -> Iterator[tuple[Slot, Answer]]:
    for name, (value, reason) in response.scores.items():
        try:
            given = (
                Answer(Status.ANSWERED, rubrics.load(ANSWER).criterion(name).parse(value), reason)
                if value
                else Answer(Status.FAILED, None, reason)
            )
        except InputError as error:
            raise error.at(
                file=f"{place.name}/metrics.json", place=f"the response to {quoted(response.qa_id)}"
            ) from None
        yield Slot(name), given


def _store(project: Project, plan: PersonaPlan, place: Path, folder: Folder) -> list[str]:
    """The key of each response's item. The interviews that were answered are the held-out ones."""
    db, (source,) = project.db, browsing.named_datasets(project, [plan.source])
    own = transcripts.of_person(db, source.id, folder.person)
    own = [own[at] for at in time_order([each.details for each in own]) or range(len(own))]
    places = {
        str(p.metadata.get("qa_id")): (s.revision, p.first_turn)
        for s in own
        for p in pairs_of(transcripts.turns(db, s.revision))
    }
    if unknown := [each.qa_id for each in folder.responses if each.qa_id not in places]:
        raise InputError(
            f"it answers {quoted(unknown[0])}, which is not in {INPUT}.", file=f"{place.name}/generated_responses.json"
        )
    said = {places[each.qa_id]: each.text for each in folder.responses}
    answered = {revision for revision, _ in said}
    training, test = ([s.revision for s in own if (s.revision in answered) is side] for side in (False, True))
    subject = Subject.of(folder.person, training, test)
    simulation = persona.enrol(project, plan, "", [subject])
    subjects.set_summary(db, subject.id, folder.summary)
    if folder.summary and subjects.summary(db, subject.id) != folder.summary:
        raise InputError(
            "the project has another fact summary for this person. Import into another dataset.", file=place.name
        )
    material, ties = Material(project, subject.id), subjects.ties(db, simulation.id)
    for conversation in (
        each for each in runs.conversations(project, simulation.id) if ties.get(each.id, [""])[0] == subject.id
    ):
        revision = ties[conversation.id][1]
        new = {turn: text for (of, turn), text in said.items() if of == revision}
        if subjects.texts(db, conversation.id) not in ({}, new):
            raise InputError(
                f"{quoted(plan.method)} has other answers for this person. Give the method another name.",
                file=place.name,
            )
        for turn, text in new.items():
            subjects.add_answer(db, conversation.id, turn, text)
        if conversation.is_due:
            persona.finish(project, simulation, conversation, material, revision)
    has_summary = bool(subjects.summary(db, subject.id))
    keys = {
        (a.revision, a.turn): answer_key(a.id, has_summary)
        for a in subjects.answers(db, simulation.id)
        if a.subject == subject.id
    }
    return [keys[places[each.qa_id]] for each in folder.responses]
