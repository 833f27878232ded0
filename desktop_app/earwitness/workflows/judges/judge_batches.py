"""A judge's calls as OpenAI Batch files, and their results as ratings."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import Fault
from earwitness.domain.judges.judge import BATCH_WRITTEN, MOST_REPEATS
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import Rater
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, plural, quoted
from earwitness.formats import json_file
from earwitness.formats.output import replacing
from earwitness.formats.source import Source
from earwitness.llm.batch import Result, numbered_lines, result_of
from earwitness.llm.replies import reply_of
from earwitness.llm.server_compatibility import RequestFormat
from earwitness.store.datasets import erasures
from earwitness.store.judges import calls
from earwitness.store.studies import studies
from earwitness.workflows.judges import judges
from earwitness.workflows.judges.judge_orders import Job, JudgeOrder, Workload
from earwitness.workflows.judges.judging import JudgeOutcome, Meter
from earwitness.workflows.project import Project, check_output, note_output, writing_to

_AT_A_TIME = 100
_REPEATS = {str(repeat): repeat for repeat in range(1, MOST_REPEATS + 1)}


_UNTRIED = (
    "This model has not been called yet, so the service may reject a setting, and say so only when the batch has run. "
    "Try it on a few items first, and write the file again: it then leaves out whatever was rejected."
)


class _Label(NamedTuple):
    """What the id of a request in a batch says."""

    judge: str
    item: str
    repeat: str  # followed, if the item has several calls, by an underscore and which of them it is
    adjusted: str  # the letters of its `RequestFormat`

    @classmethod
    def of(cls, result: Result) -> "_Label":
        judge, item, repeat, adjusted = [*result.id.split("-", 3), "", "", ""][:4]
        return cls(judge, item, repeat, adjusted)

    def __str__(self) -> str:
        return "-".join(part for part in self if part)


@dataclass(frozen=True)
class Written:
    judge: str
    requests: int
    files: tuple[Path, ...]
    warnings: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        if not self.requests:
            return f"Nothing was written: {quoted(self.judge)} has answered on all these items."
        return f"Wrote {plural(self.requests, 'request')} for {quoted(self.judge)} to {listed(self.files)}."


def write(project: Project, order: JudgeOrder, path: Path, progress: Progress = QUIETLY) -> Written:
    """Writes the calls that have no score to a batch file. Beyond a batch's limits, further files are numbered."""
    check_output(path, "a batch file", (".jsonl",))
    workload = Workload(project, order)
    judge = workload.begin(progress)
    wanted = workload.unscored()
    asked: set[str] = set()
    files: list[Path] = []
    count = 0
    learnt = _learnt(workload)
    adjustments: set[str] = set()
    with project.db.writing():
        run = calls.add_run(project.db, BATCH_WRITTEN, order.study.id, judge.id)

    def unanswered() -> Iterator[tuple[str, dict[str, Any]]]:
        for job in workload.jobs(wanted):
            progress.report("Writing the batch", min(count / len(wanted), 1))
            if job.key not in asked and not workload.reuse(job, run):
                asked.add(job.key)
                form = RequestFormat.for_batch(job.request, learnt)
                adjustments.update(form.adjustments)
                repeat = f"{job.repeat}_{job.part}" if job.part else str(job.repeat)
                yield str(_Label(judge.id, job.item.id, repeat, form.letters)), form.body(job.request)

    with writing_to(project, path), ExitStack() as stack:  # No file appears until all are whole.
        for number, line in numbered_lines(unanswered()):
            if number > len(files):
                files.append(path if number == 1 else path.with_stem(f"{path.stem}-{number}"))
                check_output(files[-1], "a batch file", (".jsonl",))
                stream = stack.enter_context(replacing(files[-1]))
            stream.write(line)
            count += 1
    for file in files:
        note_output(project, order.study, "batch file", file)
    warnings = []
    if adjustments:
        warnings.append(f"To suit the service, in some or all of the requests: {listed(sorted(adjustments))}.")
    if count and learnt is None:
        warnings.append(_UNTRIED)
    return Written(judge.name, count, tuple(files), tuple(warnings))


def _learnt(workload: Workload) -> set[str] | None:
    """Returns the adjustments that this model needed in a run or a trial, or None if it has had neither."""
    db = workload.project.db
    wanted = workload.settings
    alike = []
    for judge in judges.all_judges(workload.project):
        if judge.settings and replace(judge.settings, prompt=wanted.prompt) == wanted:
            alike.append(judge.rater.id)
    tried = workload.jobs([(item, 1) for item in calls.tried_items(db, workload.study.id)])
    return calls.live_adjustments(db, alike, [job.key for job in tried])


def read(project: Project, study: Study, paths: Sequence[Path], progress: Progress = QUIETLY) -> JudgeOutcome:
    """Stores a batch's results as ratings.

    Every line is checked before any is stored. Reading a file again adds nothing.
    """
    db = project.db
    judge, order, total = _check_results(project, study, paths, progress)
    workload = Workload(project, order)
    # The results are this judge's, whatever has changed since the requests were written.
    workload.rater = judge
    workload.name = judge.name
    # The replies may quote examples that have been erased since.
    keep_words = not (order.settings.examples and (workload.examples.lost or project.erasures()))
    erased_from = {record for tombstone in erasures.tombstones(db, 0) for record in tombstone.records}
    blanked = set()
    meter = Meter()
    scored = {call for call, ok in workload.attempts().items() if ok}
    results = _results(paths)
    seen = 0
    with db.writing():
        run = calls.add_run(db, "batch", study.id, judge.id)
    while chunk := list(islice(results, _AT_A_TIME)):
        progress.report("Reading the results", seen / total)
        seen += len(chunk)
        with db.writing():
            for _, _, result in chunk:
                _, item, _, adjusted = _Label.of(result)
                job = _job(workload, result)
                reply = reply_of(result.status, result.body, job.request)
                if reply.fault is Fault.FORBIDDEN:  # It is this request's failure: there is no run for it to stop.
                    reply = reply.failing(Fault.REJECTED, reply.detail)
                elif reply.is_the_models:
                    reply = replace(reply, adjustments=RequestFormat.from_letters(adjusted).adjustments)
                if (item, job.repeat) not in scored and not calls.has(db, job.key, item, reply.raw):
                    reply, answers = workload.record(job, reply, run, keep_words and item not in erased_from)
                    if item in erased_from:
                        blanked.add(item)
                    meter.count(job, reply, answers)
                    if not reply.fault and not job.parts:
                        scored.add((item, job.repeat))
        db.give_way()
    for job in workload.jobs(workload.unscored()):  # Items with the same text were asked about once.
        progress.check()
        workload.reuse(job, run)
    outcome = meter.outcome(workload)
    if not keep_words:
        dropped = "The judge's reasons were not kept, since they may quote an example that has been erased."
        outcome = replace(outcome, warnings=(*outcome.warnings, dropped))
    elif blanked:
        dropped = f"The judge's reasons on {plural(len(blanked), 'item')} were not kept: they may quote erased words."
        outcome = replace(outcome, warnings=(*outcome.warnings, dropped))
    if total > meter.calls:
        passed_over = f"Already in the study: {plural(total - meter.calls, 'result')}."
        return replace(outcome, warnings=(*outcome.warnings, passed_over))
    return outcome


def _job(workload: Workload, result: Result) -> Job:
    """Returns the call that a result answers."""
    label = _Label.of(result)
    repeat, _, part = label.repeat.partition("_")
    for job in workload.jobs_on(studies.item(workload.project.db, label.item), _REPEATS[repeat]):
        if str(job.part or "") == part:
            return job
    raise InputError(f"The request {quoted(result.id)} is not one that this judge makes.")


def _check_results(
    project: Project, study: Study, paths: Sequence[Path], progress: Progress
) -> tuple[Rater, JudgeOrder, int]:
    """Checks that the results are one judge's in this study, and returns the judge, its order and their number."""
    sources = studies.sources(project.db, study.id, corpus_too=True, checks_too=True)
    known = {judge.rater.id: (judge.rater, judge.settings) for judge in judges.all_judges(project) if judge.settings}
    owners: set[str] = set()
    items: set[str] = set()
    repeats = 1
    total = 0
    for file, place, result in _results(paths):
        progress.report("Checking the results")
        owner, item, repeat, _ = _Label.of(result)
        repeat, _, _ = repeat.partition("_")
        if owner not in known or item not in sources or repeat not in _REPEATS:
            cause = f"the request {quoted(result.id)} was not written for {quoted(study.name)} in this project."
            raise InputError(cause, file=file, place=place)
        owners.add(owner)
        items.add(item)
        repeats = max(repeats, _REPEATS[repeat])
        total += 1
    if len(owners) != 1:
        cause = "these are the results of several judges. Read each one's apart." if owners else "it holds no results."
        raise InputError(cause, file=listed(path.name for path in paths))
    judge, settings = known[owners.pop()]
    scope = judges.narrowest_scope([sources[item] for item in items])
    return judge, JudgeOrder(study, settings, judge.name, scope, repeats), total


def _results(paths: Sequence[Path]) -> Iterator[tuple[str, str, Result]]:
    """Yields each result with the name of its file and its place there."""
    for path in paths:
        source = Source.of(path)
        place = ""
        try:
            for place, entry in json_file.values(source):
                entries = entry if type(entry) is list else [entry]
                for each in entries:
                    yield source.name, place, result_of(each)
        except InputError as error:
            raise error.at(file=source.name, place=place) from error
