"""Writing the quotations that were chosen, with their sources: for Word, for Excel, or as records."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earwitness.domain.datasets.identifiers import SPEECH, Field, Leftover
from earwitness.domain.errors import InputError
from earwitness.domain.passages import adjudication
from earwitness.domain.passages.retrieved import ALL_CODES, Quotation, Source
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.team import final_labels
from earwitness.domain.words import listed, plural
from earwitness.formats.passages.quotation_files import Cell, Chapter, Quotations, Quoted, write_excel, write_word
from earwitness.formats.transcripts.writing import write_records
from earwitness.store.studies import studies
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.passages import exchange, marked, retrieval, viewing
from earwitness.workflows.passages.retrieval import Selection
from earwitness.workflows.project import Project, check_output, note_output, require_sound_ratings, writing_to
from earwitness.workflows.studies.studies import redaction_caution

COLUMNS = (
    *("dataset", "transcript", "turn", "speaker", "code", "parent", "rater", "text", "memo"),
    *("start", "end", "facet", "item"),
)
WHOLE_STUDY = ".qdpx"  # A REFI-QDA project has every passage, whatever was chosen.
_COUNTED = "Passages of one code that overlap are one quotation, whoever marked them."


@dataclass(frozen=True)
class Exported:
    count: int  # of quotations in Word and Excel, and otherwise of passages
    sentence: str
    warnings: list[str]
    leftovers: list[Leftover]


def check(path: Path) -> None:
    """Raises an error if quotations cannot be written at this path."""
    check_output(path, "a file of quotations", (".docx", ".xlsx", ".csv", WHOLE_STUDY))


def records(project: Project, selection: Selection, code: str = ALL_CODES) -> list[dict[str, Any]]:
    """Returns each rater's passages with the keys of `COLUMNS`, having recorded that the viewer sees them."""
    found = selection.retrieved
    marks = selection.marks(code)
    retrieval.note_seen(project, found, {(mark.source, mark.rater) for mark in marks})
    codes = {each.value: each for each in found.codes}
    rows = []
    for mark in marks:
        source = found.sources[mark.source]
        parent = codes[mark.code].parent
        rows.append(
            {
                "dataset": source.dataset,
                "transcript": source.transcript,
                "turn": _turn(source, mark.turn),
                "speaker": _speaker(source, mark.turn),
                "code": codes[mark.code].label,
                "parent": codes[parent].label if parent else "",
                "rater": mark.rater,
                "text": found.words(mark),
                "memo": mark.memo,
                "start": mark.start,
                "end": mark.end,
                "facet": mark.facet,
                "item": source.item,
            }
        )
    return rows


def _turn(source: Source, turn: int) -> int | None:
    """Returns the turn's number in the transcript, or that of a whole item's first turn. None is for no number."""
    return source.turn_number(max(turn, 1)) if source.first_turn else None


def _speaker(source: Source, turn: int) -> str:
    return source.view.turns[turn - 1].role.label if turn else ""


def export(
    project: Project, selection: Selection, path: Path, code: str = ALL_CODES, progress: Progress = QUIETLY
) -> Exported:
    """Writes a code's quotations in the format that the path asks for, and records that the viewer has them."""
    found = selection.retrieved
    check(path)
    if project.erasures() != found.erasures:
        raise InputError("Something has been erased since these quotations were read, so nothing was written.")
    if path.suffix.lower() == WHOLE_STUDY:
        return _whole_study(project, found.study, found.viewer, path, progress)
    require_sound_ratings(project, found.study)
    progress.report("Looking for identifiers")
    marks = selection.marks(code)
    in_words = leftovers.in_quoted(project, _texts(project, selection, code), progress)
    in_labels = [] if found.limits.hides_sources else leftovers.in_labels(project, found.study)
    progress.report("Writing the quotations")
    suffix = path.suffix.lower()
    with writing_to(project, path):
        if suffix == ".csv":
            write_records(path, COLUMNS, records(project, selection, code))
            count = len(marks)
        else:
            seen = {(mark.source, mark.rater) for mark in marks}
            if suffix == ".xlsx" and not found.limits.hides_sources:  # Its table also tells who marked nothing.
                seen = retrieval.answers_in(selection, (source.number for source in selection.sources))
            retrieval.note_seen(project, found, seen)
            content = _content(project, selection, code)
            write = write_excel if suffix == ".xlsx" else write_word
            write(path, content, progress)
            count = sum(len(chapter.quotations) for chapter in content.chapters)
        note_output(project, found.study, "file of quotations", path)
    warnings = [
        *found.cautions,
        *redaction_caution(project, found.study),
        *leftovers.cautions(in_labels, "The names of its interviews and groups hold"),
        *leftovers.cautions(in_words, "Its quotations and memos hold"),
    ]
    sentence = f"Wrote {plural(count, 'passage' if suffix == '.csv' else 'quotation')} to {path}."
    if suffix != ".csv" and count > len(selection.quotations(code)):
        sentence += " Words that have several codes stand under each."
    return Exported(count, sentence, warnings, [*in_labels, *in_words])


def _whole_study(project: Project, study: Study, viewer: str, path: Path, progress: Progress) -> Exported:
    """Writes a REFI-QDA project, unless the viewer has yet to rate some of what it would hold."""
    if viewing.limits(project, study, viewer).held_items:
        raise InputError(
            "A REFI-QDA project holds everyone's passages in every item, so it waits until you have finished rating."
        )
    for criterion in marked.passage_criteria(study):
        found = retrieval.retrieve(project, study, criterion, viewer, progress)
        everything = retrieval.select(project, found, retrieval.Filter(), progress)
        retrieval.note_seen(project, found, retrieval.answers_in(everything, found.sources))
    written = exchange.export(project, study, path, progress)
    return Exported(written.passages, written.sentence, list(written.warnings), list(written.leftovers))


def _texts(project: Project, selection: Selection, code: str) -> Iterator[tuple[str, str | None, list[Field]]]:
    """Yields what is quoted from each item, and what raters wrote on it."""
    found = selection.retrieved
    origins = studies.sources(project.db, found.study.id, corpus_too=True)
    by_source: dict[int, dict[Field, None]] = defaultdict(dict)
    for quotation in selection.quotations(code):
        source = found.sources[quotation.source]
        number = source.turn_number(max(quotation.turn, 1))
        own = by_source[source.number]
        if quotation.turn or not source.view.turns:
            own[Field(SPEECH, number, found.words(quotation))] = None
        else:
            for at, turn in enumerate(source.view.turns):
                own[Field(SPEECH, number + at, turn.text)] = None
        for mark in quotation.marks:
            if mark.memo:
                own[Field("a memo", number, mark.memo)] = None
    for number, fields in by_source.items():
        source = found.sources[number]
        for revision, quoted_from in leftovers.by_revision(origins[source.item], source.view, list(fields)):
            yield source.transcript or f"item {number}", revision, quoted_from


def _content(project: Project, selection: Selection, code: str) -> Quotations:
    found = selection.retrieved
    labels = {each.value: each.label for each in found.codes}
    chapters = []
    for each in selection.codes(code):
        quoted = [_quoted(selection, quotation) for quotation in selection.by_code.own[each.value]]
        chapters.append(Chapter(each.label, labels.get(each.parent, ""), each.definition, quoted))
    tables = {}
    if any(source.interview for source in selection.sources):
        tables["Codes by interview"] = _table(selection, code, [""])
    if found.groups and selection.sources:
        tables["Codes by group"] = _table(selection, code, list(dict.fromkeys(field for field, _ in found.groups)))
    about = [project.notice, *_about(selection, code), *found.cautions]
    return Quotations(f"{found.study.name}: {found.criterion.label}", list(filter(None, about)), chapters, tables)


def _quoted(selection: Selection, quotation: Quotation) -> Quoted:
    source = selection.retrieved.sources[quotation.source]
    return Quoted(
        text=selection.retrieved.words(quotation),
        place=source.place(quotation.turn),
        dataset=source.dataset,
        interview=source.transcript or f"Item {source.number}",
        turn=_turn(source, quotation.turn),
        speaker=_speaker(source, quotation.turn),
        facet=quotation.facet,
        raters=quotation.raters(),
        memos=quotation.memos,
        groups={field: value for field, value in source.groups if field != "dataset"},
    )


def _table(selection: Selection, code: str, fields: list[str]) -> list[list[Cell]]:
    """Counts quotations with a row for each interview or group, as SPSS and R would have them."""
    codes = selection.codes(code)
    header: list[Cell] = ["Interview"] if fields == [""] else ["Field", "Group", "Interviews"]
    rows = [header + [each.label for each in codes]]
    for field in fields:
        for column in selection.table(field):
            start: list[Cell] = [field, column.name, column.interviews] if field else [column.name]
            rows.append(start + [column.counts.get(each.value, 0) for each in codes])
    return rows


def _about(selection: Selection, code: str) -> Iterator[str]:
    found = selection.retrieved
    wanted = selection.wanted
    yield selection.sentence(code)
    if wanted.rater and wanted.rater == found.final:
        yield adjudication.RULE if found.criterion.marks_passages else final_labels.RULE
    elif selection.raters:
        names = [f"{name} (a judge)" if name in found.judges else name for name in selection.raters]
        yield f"From the latest answers of {listed(names, limit=50)}."
    if wanted.interview:
        yield f"Only the interview {wanted.interview}."
    if wanted.group:
        yield f"Only interviews whose {wanted.group[0]} is {wanted.group[1]}."
    if found.criterion.marks_passages:
        yield f"{_COUNTED} One with two codes is listed under each. In a table, a parent's count includes its children."
