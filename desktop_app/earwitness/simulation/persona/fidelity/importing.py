"""Bringing in what InterviewSim itself generated and scored, so that people can validate its judge."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Action, Answer, RaterKind, Slot, Status
from earwitness.domain.simulation.persona import PersonaPlan, Subject, answer_key
from earwitness.domain.transcripts.qa_pairs import pairs_of, time_order
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.words import clean_name, plural, quoted
from earwitness.simulation import hidden_studies, prepared_studies, runs
from earwitness.simulation.persona import run
from earwitness.simulation.persona.fidelity import items, selection
from earwitness.simulation.persona.fidelity.folder_files import INPUT, Folder, Response, folders_in, read_folder
from earwitness.simulation.persona.fidelity.metrics import ANSWER
from earwitness.simulation.persona.real_interviews import RealInterviews
from earwitness.store.judges import calls
from earwitness.store.rating.queues import Queue
from earwitness.store.simulation import subjects
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.studies import rubrics
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.transcripts import browsing, importing

DATASET = "InterviewSim"
METHOD = "imported"
JUDGE = "InterviewSim judge"


@dataclass
class ImportedAnswers:
    imported: int = 0  # answers
    duplicates: int = 0
    people: int = 0
    scores: int = 0
    blank_scores: int = 0
    without_summary: int = 0  # people

    @property
    def sentence(self) -> str:
        """What was imported, in a sentence."""
        answers = plural(self.imported, "simulated answer")
        people = plural(self.people, "person", "people")
        return f"Imported {answers} of {people}, with {plural(self.scores, 'score')}."

    @property
    def warnings(self) -> list[str]:
        """A warning for each kind of thing that was there already, or is missing."""
        found = []
        if self.duplicates:
            found.append(f"Left as they were, being in the project already: {plural(self.duplicates, 'answer')}.")
        if self.blank_scores:
            found.append(f"Missing, being blank in metrics.json: {plural(self.blank_scores, 'score')}.")
        if self.without_summary:
            lacking = plural(self.without_summary, "person has", "people have")
            found.append(f"{lacking} no fact summary, so raters cannot judge contradiction for them.")
        return found


def import_folder(
    project: Project,
    path: Path,
    dataset: str = DATASET,
    method: str = METHOD,
    judge: str = JUDGE,
    progress: Progress = QUIETLY,
) -> ImportedAnswers:
    """Imports one person's folder, or a folder of them: all or none. Importing again adds nothing."""
    project.require_whole()
    folders = [(place, read_folder(place)) for place in folders_in(path)]
    found = ImportedAnswers(people=len(folders), without_summary=sum(not folder.summary for _, folder in folders))
    given: dict[str, dict[Slot, Answer]] = {}
    with project.db.writing():
        for number, (place, folder) in enumerate(folders):
            progress.report(f"Importing {place.name}", number / len(folders))
            if failed := importing.import_files(project, [place / INPUT], ReadOptions(), dataset).failed:
                raise InputError(f"{place.name}/{failed[0].reason}")
            plan = PersonaPlan(browsing.named_datasets(project, [dataset])[0].name, clean_name(method, "method"), None)
            keys, new = _store(project, plan, place, folder)
            given |= {key: _scores(place, response) for key, response in zip(keys, folder.responses, strict=True)}
            found.imported += new
            found.duplicates += len(keys) - new
        _record(project, plan, judge, given)
    statuses = Counter[Status]()
    for answers in given.values():
        statuses.update(answer.status for answer in answers.values())
    return replace(found, scores=statuses[Status.ANSWERED], blank_scores=statuses[Status.FAILED])


def _scores(place: Path, response: Response) -> dict[Slot, Answer]:
    found = {}
    for name, (value, reason) in response.scores.items():
        try:
            parsed = rubrics.load(ANSWER).criterion(name).parse(value) if value else None
        except InputError as error:
            where = f"the response to {quoted(response.qa_id)}"
            raise error.at(file=f"{place.name}/metrics.json", place=where) from None
        found[Slot(name)] = Answer(Status.ANSWERED if value else Status.FAILED, parsed, reason)
    return found


def _record(project: Project, plan: PersonaPlan, judge: str, given: Mapping[str, Mapping[Slot, Answer]]) -> None:
    """Stores the folders' scores as a judge's ratings. `given` is by the key of an item."""
    study = hidden_studies.ensure(project, rubrics.load(ANSWER), prepared_studies.plan_for(items.WHAT[ANSWER]))
    tried = [each for each in selection.tried_on(project, plan.source) if each.plan == plan]
    scored = ((view, origins) for view, origins in items.of(project, tried, ANSWER) if origins.key in given)
    hidden_studies.filled(project, study, scored, QUIETLY)
    if any(given.values()):
        item_by_key = hidden_studies.items_of(project, study)
        rater = enrol(project, judge, RaterKind.JUDGE)
        calls.add_run(project.db, "imported", study.id, rater.id)
        for key, answers in given.items():
            Ledger(Queue(project.db, study.id, rater.id), item_by_key[key]).record(Action.JUDGE, answers)


def _store(project: Project, plan: PersonaPlan, place: Path, folder: Folder) -> tuple[list[str], int]:
    """Stores one person's answers, and returns the key of each one's item and how many are new.

    The interviews that they answer are the held-out ones.
    """
    db = project.db
    (source,) = browsing.named_datasets(project, [plan.source])
    own = transcripts.of_person(db, source.id, folder.person)
    own = [own[at] for at in time_order([each.details for each in own]) or range(len(own))]
    revisions = [each.revision for each in own]
    places = {}
    for real in revisions:
        for pair in pairs_of(transcripts.turns(db, real)):
            places[str(pair.metadata.get("qa_id"))] = (real, pair.first_turn)
    if unknown := [each.qa_id for each in folder.responses if each.qa_id not in places]:
        raise InputError(
            f"it answers {quoted(unknown[0])}, which is not in {INPUT}.", file=f"{place.name}/generated_responses.json"
        )
    said = {places[each.qa_id]: each.text for each in folder.responses}
    answered = {revision for revision, _ in said}
    training = [revision for revision in revisions if revision not in answered]
    test = [revision for revision in revisions if revision in answered]
    subject = Subject.of(folder.person, training, test)
    simulation = run.enrol(project, plan, "", [subject])
    subjects.set_summary(db, subject.id, folder.summary)
    if folder.summary and subjects.summary(db, subject.id) != folder.summary:
        raise InputError(
            "the project has another fact summary for this person. Import into another dataset.", file=place.name
        )
    interviews = RealInterviews(project, subject.id)
    ties = subjects.ties(db, simulation.id)
    theirs = {key: revision for key, (whose, revision) in ties.items() if whose == subject.id}
    added = 0
    for conversation in runs.conversations(project, simulation.id):
        revision = theirs.get(conversation.id)
        if not revision:
            continue
        new = {turn: text for (of, turn), text in said.items() if of == revision}
        had = subjects.texts(db, conversation.id)
        if had not in ({}, new):
            raise InputError(
                f"{quoted(plan.method)} has other answers for this person. Give the method another name.",
                file=place.name,
            )
        added += len(new) - len(had)
        for turn, text in new.items():
            subjects.add_answer(db, conversation.id, turn, text)
        if conversation.is_due:
            run.finish(project, simulation, conversation, interviews, revision)
    has_summary = bool(subjects.summary(db, subject.id))
    keys = {
        (a.revision, a.turn): answer_key(a.id, has_summary)
        for a in subjects.answers(db, simulation.id)
        if a.subject == subject.id
    }
    return [keys[places[each.qa_id]] for each in folder.responses], added
