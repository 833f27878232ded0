"""The sample project, built through the same import, study and rating code as any other."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from random import Random
from typing import Any

from earwitness import disk
from earwitness.bundled import resource
from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.file_errors import explained
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.questions import questions_for
from earwitness.domain.rating.rating import RaterKind, Slot
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import NO_COMPARISON, Plan, RevealPolicy, Study
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.verify.decision import Outcome
from earwitness.domain.verify.review_queue import QueueFilter, View
from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import shortened
from earwitness.store import project_file
from earwitness.version import __version__
from earwitness.workflows.passages import sample as coded_sample
from earwitness.workflows.project import SUFFIX, Project
from earwitness.workflows.rating import ratings_import
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubrics, sample_pairs, studies, study_design
from earwitness.workflows.transcripts import browsing, importing
from earwitness.workflows.user_settings import user_folder
from earwitness.workflows.verify import audit, bulk, deciding, queue, scan
from earwitness.workflows.verify.deciding import Verdict

GUEST = "Guest"
NOTICE = (
    "Sample data: every interview is model-written, the “human” group included, "
    "and the other raters, reviewers and judge are simulated."
)
_RATED = "Sample interviews"
_TO_VERIFY = "Market traders"
SIMULATE_PREFIX = "Simulate: "  # of the simulations' datasets, which keeps them together and after the other two
REALISM = "Realism pilot"
TECHNIQUE = "Interviewer technique"
CODED = "Everyday life, coded"
PAIRS = "Which is human?"
# Each simulated rater's leniency and noise, in points of a four-point scale.
_SIMULATED = {"Simulated A": (0.0, 0.2), "Simulated B": (0.1, 0.25), "Simulated C": (-0.1, 0.35)}
_JUDGE = "Simulated judge"
_JUDGE_NOISE = {"leading": 0.9}  # It is made unreliable on one criterion.
_EXCERPT_SPREAD = 0.45  # how far an excerpt strays from the impression of its whole interview
_ACCEPT = Verdict(Outcome.ACCEPT)
_FAULTY = {
    "market-09": Verdict(Outcome.REJECT, ("not_an_interview",), "An announcement"),
    "market-10": Verdict(Outcome.REJECT, ("incomplete",), "It stops on a question"),
    "market-12": Verdict(Outcome.REJECT, ("unintelligible",)),
}
_MISSED = "market-10"  # by the first reviewer, so that the audit has something to find
_REVIEWED_ONE_BY_ONE = 28

Simulate = Callable[[Project, Progress], None]


@dataclass(frozen=True)
class Demo:
    project: Path
    report: Path
    person: str


def prepare(
    out: Path | None = None, person: str = "", progress: Progress = QUIETLY, simulate: Simulate | None = None
) -> Demo:
    """Builds the sample and its report. With no `out`, an earlier sample with work left in it is resumed.

    `simulate` adds the simulations, which belong to a layer above this one.
    """
    from earwitness.workflows.agreement.reporting import write_report

    if not person or person in _SIMULATED:
        person = GUEST
    if out:
        path = out
    else:
        path, person = _own_sample(person)
    if out or not os.path.lexists(path):
        _build(path, person, progress, simulate)
    report = path.with_name(f"{path.stem}-report.html")
    with Project(path) as project:
        write_report(project, studies.named(project, REALISM), report, progress=progress)
    return Demo(path, report, person)


def is_for_simulate_page(project: Project, dataset: str) -> bool:
    """Returns whether this is the sample, and the dataset is there only to fill its Simulate page."""
    return dataset.startswith(SIMULATE_PREFIX) and bool(project_file.get_value(project.db, "sample"))


def _own_sample(person: str) -> tuple[Path, str]:
    """Returns an earlier sample that has work left and whose work that is, or else a free path and the person."""
    for number in count(1):
        stem = "sample" if number == 1 else f"sample-{number}"
        path = user_folder() / f"{stem}{SUFFIX}"
        if not os.path.lexists(path):
            break
        with suppress(EarwitnessError), Project(path) as project:
            if project_file.get_value(project.db, "sample") == __version__:
                for name in (person, GUEST):
                    if any(tally.pending for _, tally in studies.work_of(project, name)):
                        return path, name
    return path, person


def _build(path: Path, person: str, progress: Progress, simulate: Simulate | None) -> None:
    disk.require_free(path)
    with explained(f"{path}: the project cannot be created"):
        path.parent.mkdir(parents=True, exist_ok=True)
        with disk.whole_file(path, is_project=True) as scratch, Project.create(scratch) as project:
            _fill(project, person, progress, simulate)


def import_sample(project: Project, file: str, dataset: str) -> None:
    """Imports one of the sample's bundled files of interviews."""
    imported = importing.import_files(project, [resource("sample", file)], ReadOptions(), dataset)
    if imported.failed:
        raise InputError(imported.failed[0].reason)


def _fill(project: Project, person: str, progress: Progress, simulate: Simulate | None) -> None:
    progress.report("Importing the sample interviews")
    import_sample(project, "interviews.jsonl", _RATED)
    import_sample(project, "to-verify.jsonl", _TO_VERIFY)
    impressions = json.loads(resource("sample", "impressions.json").read_text("utf-8"))["interviews"]
    with project.db.writing():  # Nobody else can see the file yet, so one commit will do.
        for key, value in {"name": "Sample project", "notice": NOTICE, "sample": __version__}.items():
            project_file.set_value(project.db, key, value)
        for name in _SIMULATED:
            studies.enrol(project, name, RaterKind.SIMULATED)
        for name, rubric, compare, items, reveal in (
            (REALISM, "realism", "origin", 60, RevealPolicy.AFTER_LAST),
            (TECHNIQUE, "interviewer-technique", NO_COMPARISON, 40, RevealPolicy.AFTER_EACH),
        ):
            plan = Plan((*_SIMULATED, person), items, (_RATED,), compare, overlap=3, seed=7, reveal=reveal)
            study = study_design.create(project, name, study_design.preview(project, rubrics.load(rubric), plan))
            for rater in _SIMULATED:
                progress.report(f"Simulating raters for {name}")
                _simulate_rater(project, study, rater, impressions)
            _simulate_judge(project, study, impressions)
        progress.report(f"Simulating coders for {CODED}")
        coded_sample.add_study(project, CODED, _RATED, list(_SIMULATED), person)
        progress.report(f"Simulating raters for {PAIRS}")
        sample_pairs.add_study(project, PAIRS, _RATED, list(_SIMULATED), person, _JUDGE, impressions)
        if simulate:
            simulate(project, progress)
        progress.report("Simulating reviewers")
        _simulate_reviewers(project)


def _simulate_rater(project: Project, study: Study, rater: str, impressions: Mapping[str, Any]) -> None:
    sources = {item.id: source for item, source in studies.items(project, study)}
    leniency, noise = _SIMULATED[rater]
    pace = Random(rater)
    now = 0.0

    def clock() -> float:
        nonlocal now
        now += pace.uniform(2, 14)
        return now

    session = RatingSession(project, study, rater, clock)
    while session.item:
        if session.position % 12 == 0:
            session.toggle_flag()
            session.set_note("Simulated: a real rater might say here that the excerpt stops in an odd place.")
        for index, question in enumerate(session.questions):
            session.move_cursor(index)
            source = sources[session.item.id]
            values = {slot.turn: _value(slot, source, impressions, rater, leniency, noise) for slot in question.slots}
            if question.criterion.marks_turns:
                session.none_of_these(advance=False)
                for turn, is_marked in values.items():
                    if is_marked:
                        session.toggle_turn(turn)
            else:
                session.answer(values[0])
        session.submit()


def _simulate_judge(project: Project, study: Study, impressions: Mapping[str, Any]) -> None:
    if study.plan.compare == NO_COMPARISON:  # A random sample, so the corrected mean can be shown too.
        study_design.add_corpus(project, study)
    rows = []
    for item, source in studies.items(project, study, corpus_too=True):
        for question in questions_for(study.rubric, item.view):
            for slot in question.slots:
                value = _value(slot, source, impressions, _JUDGE, 0, _JUDGE_NOISE.get(slot.criterion, 0.25))
                row = RatingRow(
                    item.id, _JUDGE, str(value), slot.criterion, slot.turn, slot.facet, rater_kind=RaterKind.JUDGE
                )
                rows.append(row._replace(note=_reason(item.view, slot)))
    ratings_import.import_rows(project, study, rows)


def _reason(view: BlindView, slot: Slot) -> str:
    about = view.turns[slot.turn - 1].text if slot.turn else view.first_answer
    return f"Simulated: a real judge would explain here, citing words such as “{shortened(about, 30)}”"


def _value(
    slot: Slot, source: ItemSource, impressions: Mapping[str, Any], rater: str, leniency: float, noise: float
) -> int | str:
    """Returns a simulated answer: the stored impression of the interview, with the rater's leniency and noise."""
    impression = impressions[source.transcript]
    excerpt = f"{source.transcript}/{source.first_turn}"
    random = Random(f"{rater}/{excerpt}/{slot.criterion}/{slot.turn}")
    if slot.turn:
        likelihood = impression[slot.criterion].get(str(source.first_turn + slot.turn - 1), 0)
        return int(random.gauss(likelihood, noise * 0.7) > 0.5)
    name = "realism" if slot.criterion == "guess" else slot.criterion
    of_excerpt = Random(f"{name}/{excerpt}").gauss(impression[name], _EXCERPT_SPREAD)
    score = random.gauss(of_excerpt + leniency, noise)
    if slot.criterion == "guess":
        return "human" if score > 2.8 else "generated"
    return max(1, min(4, round(score)))


def _simulate_reviewers(project: Project) -> None:
    """Verifies the sample as far as a finished audit, and leaves some faults to fix."""
    first, second, lead = _SIMULATED

    def decide(key: str, person: str, verdict: Verdict, as_lead: bool = False) -> None:
        deciding.decide(project, deciding.summary_of(project, key), person, verdict, as_lead)

    scan.scan(project)
    sound = QueueFilter(dataset=_RATED)
    for number, entry in enumerate(queue.load(project, first, sound).entries[:_REVIEWED_ONE_BY_ONE]):
        decide(entry.key, second if number % 2 else first, _ACCEPT)
    bulk.apply(project, bulk.propose_for(project, second, sound, _ACCEPT), second)
    for dataset in browsing.listed_datasets(project):
        if is_for_simulate_page(project, dataset.name):  # In the queue, they would crowd out the faults to fix.
            for entry in queue.load(project, first, QueueFilter(dataset=dataset.name)).entries:
                decide(entry.key, first, _ACCEPT)
    for name, verdict in _FAULTY.items():
        decide(deciding.find(project, name).key, first, _ACCEPT if name == _MISSED else verdict)
    audit.draw(project, {Stratum.HIGH: 100, Stratum.MEDIUM: 100, Stratum.LOW: 40}, seed=7)
    for person, view in ((first, View.AUDIT), (second, View.AUDIT), (lead, View.LEAD)):
        for entry in queue.load(project, person, QueueFilter(view)).entries:
            decide(entry.key, person, _FAULTY.get(entry.id, _ACCEPT), as_lead=view is View.LEAD)
