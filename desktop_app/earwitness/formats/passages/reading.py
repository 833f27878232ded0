"""Other programs' coded projects, recognised by their content, to transcripts with passages."""

import re
import zipfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from earwitness.domain.characters import legible
from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage, in_order
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies import scales
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.transcripts.read_options import Concern, ReadOptions
from earwitness.domain.words import name_key, plural, quoted, shortened
from earwitness.formats import json_file, limits
from earwitness.formats.passages import label_studio, offsets, potato, qdpx_archive
from earwitness.formats.passages.code_tree import ListedCode, flattened
from earwitness.formats.passages.coded_project import CodedAnswer, CodedProject, CodedTranscript, Coder
from earwitness.formats.passages.coded_text import CodedFile, CodedText, left_out_sentence
from earwitness.formats.passages.into_turns import InTurns, into_turns
from earwitness.formats.passages.qdpx_own import read_own
from earwitness.formats.passages.qdpx_reading import read_project
from earwitness.formats.sheets import grids
from earwitness.formats.source import Source, located

_CRITERION = "codes"
_WHOLE = Rival("Keep the texts whole", "--whole", {"whole": True})
_TABLES = (".csv", ".tsv")
_MAY_HOLD_SPANS = (".json", ".jsonl", ".ndjson", *_TABLES)
_SIGN_OF_SPANS = re.compile(rb'"annotations"|annotation_id|"span_annotations"|"spans"|\._spans')


def is_coded(source: Source) -> bool:
    """Says whether a file is a REFI-QDA project, or an export of Label Studio's or Potato's that has spans."""
    with suppress(InputError, zipfile.BadZipFile), located(source):
        if _is_project(source):
            return True
        if source.suffix in _MAY_HOLD_SPANS and _SIGN_OF_SPANS.search(source.read(limits.MB)):
            records = _records(source)
            return bool(label_studio.tasks_with_spans(records)) or potato.has_spans(records)
    return False


def _is_project(source: Source) -> bool:
    if source.suffix != ".zip":
        return source.suffix == qdpx_archive.SUFFIX
    with limits.parsing("a zip file"), source.open() as stream, zipfile.ZipFile(stream) as archive:
        return any(name.lower().endswith(".qde") for name in archive.namelist())


def _records(source: Source) -> list[dict[str, Any]]:
    """Returns the objects of a JSON file, or the rows of a table with the JSON in their cells decoded."""
    limits.check_size(source.size, limits.WHOLE_BYTES)
    records: list[Any] = []
    if json_file.is_json(source):
        for _, value in json_file.values(source):
            records += value if isinstance(value, list) else [value]
    elif sheet := grids(source)[0].under_first_full_row():
        for _, cells in sheet.rows():
            records.append({name: _decoded(cell) for name, cell in cells.items()})
    json_file.check_nesting(records)
    return [record for record in records if isinstance(record, dict)]


def _decoded(cell: str) -> Any:
    with suppress(InputError):
        if cell.startswith("[{"):
            return json_file.decoded(cell)
    return cell


def read_coded(sources: Sequence[Source], options: ReadOptions, progress: Progress = QUIETLY) -> CodedProject:
    """Reads one export, or several copies of a project in which different people coded the same texts."""
    coded = CodedProject(sources[0].stem)
    files = []
    tables = {}
    for source in sources:
        progress.report(f"Reading {source.name}")
        with located(source):
            if not _is_project(source):
                tables[source] = _records(replace(source, chosen_encoding=options.encoding))
                continue
            with qdpx_archive.opened(source) as archive:
                if own := read_own(archive):
                    if len(sources) > 1:
                        raise InputError("Earwitness exported this, so it is imported on its own.")
                    return own
                files.append(read_project(archive, source.name, options.encoding))
    files += _from_tools(tables)
    left_out = Counter[str]()
    for found in files:
        if not found.texts:
            reason = "it has no usable text, so only its codebook is imported. Export it again with its sources."
            coded.doubts.append(Doubt(found.name, "", reason))
        try:
            doubt = offsets.settle(found, options.offsets) if found.texts else None
        except InputError as error:
            raise error.at(file=found.name) from None
        if doubt and Concern.OFFSETS not in options.accepted:
            coded.doubts.append(doubt)
        left_out.update(found.left_out)
        coded.account += found.account
        coded.warnings += found.warnings

    listed_codes, texts = _joined(files)
    codes: tuple[Option, ...] = ()
    if listed_codes:
        codes, notes = flattened(listed_codes)
        coded.warnings += notes
        question = "Which passages does each code apply to?"
        keyed = scales.Passages.with_keys(codes)
        coded.criteria.append(Criterion(_CRITERION, "Codes", question, scales.Passages.name, None, options=keyed))
    readings = []
    for done, (file, text) in enumerate(texts):
        progress.report("Reading the texts into turns", done / len(texts))
        try:
            readings.append(into_turns(text, options))
        except InputError as error:
            raise error.at(file=file, place=quoted(text.name)) from None
        coded.transcripts.append(_with_passages(file, text, readings[-1], codes))
    _sum_up(coded, readings, left_out)
    return coded


def _from_tools(tables: dict[Source, list[dict[str, Any]]]) -> list[CodedFile]:
    """Reads Label Studio's and Potato's exports. Beside Potato's, any other table is taken for its data."""
    potatoes = [source for source, records in tables.items() if potato.has_spans(records)]
    files = []
    data = []
    for source, records in tables.items():
        with located(source), limits.parsing("an export of Label Studio's"):
            if tasks := label_studio.tasks_with_spans(records):
                files.append(label_studio.read_tasks(tasks, source.name))
            elif not potatoes or not records:
                raise InputError("it has no coded passages. Import it apart from the files that have.")
            elif source not in potatoes:
                data += records
    for source in potatoes:
        owner = Path(source.path).absolute().parent.name  # Earlier versions have a folder for each user.
        with located(source), limits.parsing("an export of Potato's"):
            files.append(potato.read_annotations(tables[source], data, source.name, owner))
    return files


def _joined(files: Sequence[CodedFile]) -> tuple[list[ListedCode], list[tuple[str, CodedText]]]:
    """Returns all the files' codes, and each text with its file. What an earlier file has too is one with that."""
    codes: list[ListedCode] = []
    texts: list[tuple[str, CodedText]] = []
    names = set()
    spellings: dict[tuple[str, str], Coder] = {}

    def one(coder: Coder) -> Coder:
        return spellings.setdefault((name_key(coder.name), coder.kind), coder)

    for found in files:
        known_codes = {(code.above, name_key(code.name)): at for at, code in enumerate(codes)}
        places: list[int] = []
        for code in found.codes:
            above = None if code.above is None else places[code.above]
            places.append(known_codes.pop((above, name_key(code.name)), len(codes)))
            if places[-1] == len(codes):
                codes.append(code._replace(above=above))
        known_texts = defaultdict(list)
        for _, text in texts:
            known_texts[text.text].append(text)
        for text in found.texts:
            text.spans = [span._replace(coder=one(span.coder), code=places[span.code]) for span in text.spans]
            text.finished = list(dict.fromkeys([*map(one, text.finished), *(span.coder for span in text.spans)]))
            if known_texts[text.text]:
                _add_codings(known_texts[text.text].pop(0), text, found.name)
                continue
            stem = shortened(text.name, 150)
            text.name = stem
            number = 1
            while name_key(text.name) in names:
                number += 1
                text.name = f"{stem} ({number})"
            names.add(name_key(text.name))
            texts.append((found.name, text))
    return codes, texts


def _add_codings(known: CodedText, copy: CodedText, file: str) -> None:
    for coder in copy.finished:
        own = [span for span in copy.spans if span.coder == coder]
        if coder not in known.finished:
            known.finished.append(coder)
            known.spans += own
        elif set(own) != {span for span in known.spans if span.coder == coder}:
            raise InputError(
                f"{quoted(coder.name)} coded this differently in an earlier file. If they are two people, give them "
                "different names and export again. Otherwise import only the later file.",
                file=file,
                place=quoted(copy.name),
            )


def _with_passages(file: str, text: CodedText, reading: InTurns, codes: Sequence[Option]) -> CodedTranscript:
    marked: dict[Coder, list[Passage]] = {coder: [] for coder in text.finished}
    for span, stretches in zip(text.spans, reading.places, strict=True):
        memo = legible(span.memo).strip()
        marked[span.coder] += [Passage(*stretch, str(codes[span.code].value), memo) for stretch in stretches]
    only_spaces = {span.coder for span in text.spans if not marked[span.coder]}
    last = len(reading.transcript.turns)
    answers = []
    for coder, passages in marked.items():
        if coder not in only_spaces:
            answers.append(CodedAnswer(_CRITERION, coder, 1, last, in_order(passages)))
    doubts = {}
    for concern, doubt in reading.notes.concerns.items():
        name = quoted(text.name)
        place = doubt.place if name in doubt.place else ", ".join(filter(None, [name, doubt.place]))
        doubts[concern] = Doubt(file, place, doubt.reason, (*doubt.rivals, _WHOLE))
    reasons = {doubt.reason for doubt in doubts.values()}
    warnings = [f"{text.name}: {warning}" for warning in reading.notes.warnings if warning not in reasons]
    if reading.why_whole:
        warnings.append(f"{text.name}: kept whole, with its speakers' labels, because {reading.why_whole}.")
    transcript = replace(reading.transcript, source=file)
    return CodedTranscript(transcript, answers, [(1, last)], doubts, warnings, reading.other_reading)


def _sum_up(coded: CodedProject, readings: Sequence[InTurns], left_out: Counter[str]) -> None:
    """Completes the account of what was assumed, changed and left out."""
    places = [stretches for reading in readings for stretches in reading.places]
    if whole := sum(reading.is_whole and not reading.why_whole for reading in readings):
        coded.account.append(f"Kept whole, as no conversation was found there: {plural(whole, 'text')}.")
    if parted := sum(len(stretches) > 1 for stretches in places):
        coded.account.append(f"{plural(parted, 'passage')} ran over several turns, and became one in each.")
    coders = {answer.coder for answer in coded.answers}
    if gaps := len(coders) * len(coded.transcripts) - len(coded.answers):
        coded.account.append(
            f"Where a coder has no coding in a text ({plural(gaps, 'time')}), they may never have opened it, so it "
            "counts as not coded, and not as “nothing to mark”."
        )
    if len(coders) > 1:
        coded.account.append("Whoever has a coding in a text is taken to have gone through all of it, with every code.")
    left_out["passage with no words|passages with no words"] = places.count([])
    coded.account = list(dict.fromkeys(filter(None, [*coded.account, left_out_sentence(left_out)])))
