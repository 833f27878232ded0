"""Exporting a study's coded passages as a REFI-QDA project."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from earwitness.domain.datasets.identifiers import Leftover, fields_of
from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Study
from earwitness.domain.transcripts.transcript import Details, Transcript, TranscriptSummary, Turn
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.formats.passages.coded_project import CodedProject, CodedTranscript
from earwitness.formats.passages.qdpx_archive import SUFFIX
from earwitness.formats.passages.qdpx_writing import write_qdpx
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.datasets.deidentify import finding, leftovers
from earwitness.workflows.datasets.selection import Names
from earwitness.workflows.passages import going_out, marked
from earwitness.workflows.passages.rewording import reword
from earwitness.workflows.project import Project, check_output, note_output, writing_to
from earwitness.workflows.studies import item_fields
from earwitness.workflows.studies.studies import changed_items

__all__ = ["SUFFIX", "Exchanged", "export"]


@dataclass(frozen=True)
class Exchanged:
    path: Path
    sources: int
    coders: int
    passages: int
    warnings: tuple[str, ...]
    leftovers: Sequence[Leftover]

    @property
    def sentence(self) -> str:
        return (
            f"Wrote {plural(self.passages, 'passage')} by {plural(self.coders, 'coder')}, in "
            f"{plural(self.sources, 'source')}, to {self.path}."
        )


def export(project: Project, study: Study, path: Path, progress: Progress = QUIETLY) -> Exchanged:
    """Writes each item as a source, with the very text that was coded, and everyone's codes and memos on it."""
    project.require_whole()
    check_output(path, "a REFI-QDA project", (SUFFIX,))
    if not marked.passage_criteria(study):
        raise InputError(f"The study {quoted(study.name)} marks no passages, so it has nothing for a REFI-QDA project.")
    names = Names(project, anonymous=False)
    with project.db.reading():
        codings = going_out.codings_of(project, study, names.rater, progress)
        summaries = item_fields.summaries(project, item_fields.with_sides_apart(codings.sources))
        coded = CodedProject(study.name, codings.criteria, description=project.notice)
        uses = Counter[str]()
        for number, (item, source) in enumerate(codings.sources.items(), 1):
            progress.report("Exporting passages", number / len(codings.sources))
            transcript = _as_coded(project, study, source, summaries.get(item), names)
            if not transcript.turns:
                continue
            name = transcript.id or f"Item {number}"
            uses[name_key(name)] += 1
            if uses[name_key(name)] > 1:
                name += f" ({uses[name_key(name)]})"
            last = len(transcript.turns)
            answers = [answer._replace(first_turn=1, last_turn=last) for answer in codings.answers[item]]
            coded.transcripts.append(CodedTranscript(replace(transcript, id=name), answers, [(1, last)]))
        coded = reword(coded, names.key.text)
        sought = finding.sought_in(project, list({each.key: each for each in summaries.values()}.values()), progress)
        left: list[Leftover] = []
        for each in coded.transcripts:
            progress.check()
            left += leftovers.in_fields(each.transcript.id, list(fields_of(each.transcript)), sought)
        left += going_out.leftovers_beside(coded, sought)
        warnings = [*leftovers.cautions(left, "The export holds"), *codings.warnings]
        if stale := len(codings.sources.keys() & changed_items(project, study)):
            warnings.append(
                f"The text of {plural(stale, 'item')} has been corrected or de-identified since, and is exported as "
                "it was coded. For the current text, export the dataset as a REFI-QDA project."
            )
    if others := [quoted(each.label) for each in study.rubric.criteria if not each.marks_passages]:
        warnings.append(f"Left out, not being passages: the answers to {listed(others)}.")
    if any(source.sides for source in codings.sources.values()):
        warnings.append("Each pair is one source, with its left side first, and without its interviews' details.")
    if textless := len(codings.sources) - len(coded.transcripts):
        warnings.append(f"Left out: {plural(textless, 'item')} with no turns.")
    with writing_to(project, path):
        warnings += write_qdpx(path, coded)
        note_output(project, study, "REFI-QDA project", path)
    coders = {answer.coder for answer in coded.answers}
    passages = sum(len(answer.passages) for answer in coded.answers)
    return Exchanged(path, len(coded.transcripts), len(coders), passages, tuple(warnings), left)


def _as_coded(
    project: Project, study: Study, source: ItemSource, summary: TranscriptSummary | None, names: Names
) -> Transcript:
    """Returns an item's text, with the speakers and details of its transcript where it was cut from one."""
    view = studies.item(project.db, source.item).view
    if source.sides:
        return _pair_as_coded(view)
    shown = view.turns
    whole = transcripts.turns(project.db, source.revision) if source.revision else ()
    cut = whole[source.first_turn - 1 : source.last_turn]
    if summary is None or study.plan.kind.has_prepared_items or len(cut) != len(shown):
        return Transcript("", tuple(Turn("", turn.role, turn.text) for turn in shown), Details(source.origin))
    turns = []
    for turn, seen in zip(cut, shown, strict=True):
        turns.append(turn if turn.text == seen.text else turn._replace(text=seen.text, metadata=None))
    name = names.transcript(summary.key, summary.id)
    if len(cut) < len(whole):
        name += f" (turns {source.first_turn}-{source.last_turn})"
    return names.key.outside_speech(Transcript(name, tuple(turns), summary.details))


def _pair_as_coded(view: BlindView) -> Transcript:
    """Returns the text of both sides of a pair. Each turn's speaker says which side it is on."""
    turns = []
    for side in view.blocks:
        turns += [Turn(f"{turn.role.capitalize()} ({side.name})", turn.role, turn.text) for turn in side.turns]
    return Transcript("", tuple(turns), Details())
