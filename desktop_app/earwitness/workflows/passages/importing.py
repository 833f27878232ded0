"""Bringing another program's coded project in, as transcripts and a study."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import replace as changed

from earwitness.domain.doubt import Doubt
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.passages.passage import Passage
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.mapping import Account
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import IMPORTED_CODES, NO_COMPARISON, Drawn, Plan, State, Study, StudyKind, Unit
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.transcripts.transcript import Transcript
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted, shortened
from earwitness.formats.passages.coded_project import CodedAnswer, CodedProject, CodedTranscript
from earwitness.formats.passages.reading import is_coded, read_coded
from earwitness.formats.source import Source
from earwitness.store.datasets import datasets, erasures
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.transcripts import imports, transcripts
from earwitness.store.transcripts.revision_text import Text
from earwitness.store.transcripts.transcripts import Authorship
from earwitness.workflows.passages import marked
from earwitness.workflows.passages.without_erased import without_erased
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_import
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.studies.study_design import free_name
from earwitness.workflows.transcripts.importing import ImportResult

_EXAMPLES = 6


@dataclass
class CodedImport(ImportResult):
    study: str = ""  # its name; empty if the file has no codes
    is_new_study: bool = False
    raters: tuple[str, ...] = ()
    codes: int = 0
    passages: int = 0

    @property
    def sentence(self) -> str:
        """The result as the user is told it."""
        if not self.study:
            return f"{super().sentence} There are no codes, so no study was made."
        if not self.is_new_study:
            return f"{super().sentence} The study {quoted(self.study)} already has these passages."
        return (
            f"{super().sentence} The new study {quoted(self.study)} has {plural(self.codes, 'code')}, and "
            f"{plural(self.passages, 'passage')} by {plural(len(self.raters), 'rater')}."
        )


@dataclass(frozen=True)
class Reading:
    """A coded project as it would be stored."""

    coded: CodedProject
    label: str  # the names of its files
    dataset: str
    withdrawn: int
    erasure: int  # the project's latest, when this was read

    @property
    def doubts(self) -> list[Doubt]:
        return [*self.coded.doubts, *(doubt for each in self.coded.transcripts for doubt in each.doubts.values())]

    @property
    def warnings(self) -> list[str]:
        own = [warning for each in self.coded.transcripts for warning in each.warnings]
        return [*self.coded.account, *self.coded.warnings, *own]

    @property
    def coders(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(answer.coder.name for answer in self.coded.answers))

    @property
    def codes(self) -> int:
        return sum(len(criterion.options) for criterion in self.coded.criteria)

    @property
    def passages(self) -> int:
        return sum(len(answer.passages) for answer in self.coded.answers)

    @property
    def sentence(self) -> str:
        """What there is to import."""
        by = f" by {listed(self.coders, limit=4)}" if self.coders else ""
        size = f"{plural(len(self.coded.transcripts), 'transcript')}, {plural(self.codes, 'code')}"
        return f"{size} and {plural(self.passages, 'passage')}{by}."

    @property
    def examples(self) -> list[tuple[str, str]]:
        """The codes and words of a few passages from all over it, by which to see that they are in place."""
        found = [(each, p) for each in self.coded.transcripts for answer in each.answers for p in answer.passages]
        rows = []
        for each, passage in found[:: max(len(found) // _EXAMPLES, 1)][:_EXAMPLES]:
            words = " ".join(each.transcript.turns[passage.turn - 1].text[passage.start : passage.end].split())
            rows.append((passage.code, words if len(words) < 130 else f"{words[:60]} … {words[-60:]}"))
        return rows


def are_coded(paths: Sequence[Path]) -> bool:
    """Says whether any of these files holds coded passages, so that they make a study as well as transcripts."""
    for path in paths:
        try:
            if is_coded(Source.of(path)):
                return True
        except InputError:
            continue  # It is a folder, or the import will say what is wrong with it.
    return False


def read(
    project: Project, paths: Sequence[Path], options: ReadOptions, dataset: str, progress: Progress = QUIETLY
) -> Reading:
    """Reads the files through, and takes out whatever this project has erased. It stores nothing."""
    project.require_whole()
    dataset = clean_name(dataset, "dataset")
    erasure = erasures.latest(project.db)
    sources = [Source.of(path) for path in dict.fromkeys(paths)]
    coded = read_coded(sources, options, progress)
    if options.origin:
        for at, each in enumerate(coded.transcripts):
            details = replace(each.transcript.details, origin=options.origin)
            coded.transcripts[at] = each._replace(transcript=replace(each.transcript, details=details))
    label = listed((source.name for source in sources), limit=3)
    kept, label = without_erased(project, dataset, coded, label)
    return Reading(kept, label, dataset, len(coded.transcripts) - len(kept.transcripts), erasure)


def suggested_name(project: Project, reading: Reading) -> str:
    """Returns a name for the study that no other has."""
    stem = shortened(reading.coded.name, 150) or "Coded passages"
    name = stem
    number = 1
    while studies.find(project.db, name):
        number += 1
        name = f"{stem} v{number}"
    return name


def store(
    project: Project,
    reading: Reading,
    name: str = "",
    update: bool = False,
    author: str = "",
    progress: Progress = QUIETLY,
) -> CodedImport:
    """Stores the transcripts and the study, all of it or none. The study has the import's id, so undoing finds it."""
    db = project.db
    coded = reading.coded
    result = CodedImport(withdrawn=reading.withdrawn, warnings=reading.warnings, doubts=reading.doubts)
    import_id = new_id()
    by = Authorship(import_id, author)
    with db.writing():
        if erasures.latest(db) != reading.erasure:
            raise InputError("Something was erased during the import. Import again.")
        revisions = []
        for done, each in enumerate(coded.transcripts):
            progress.report("Importing transcripts", done / len(coded.transcripts))
            revisions.append(_revision_for(project, reading, each, update, by, result))
        if result.imported:
            result.id = import_id
        is_a_codebook = not coded.transcripts and not reading.withdrawn
        if not coded.criteria or not (is_a_codebook or any(each.stretches for each in coded.transcripts)):
            return result
        study = None if result.imported else _study_with_the_same(project, coded, revisions)
        if study is None or (name and name_key(name) != name_key(study.name)):
            name = free_name(project, name or suggested_name(project, reading))
            study = _make_study(project, import_id, name, reading, revisions, progress)
            result.is_new_study = True
    return replace(result, study=study.name, raters=reading.coders, codes=reading.codes, passages=reading.passages)


def _revision_for(
    project: Project, reading: Reading, coded: CodedTranscript, update: bool, by: Authorship, result: CodedImport
) -> str:
    """Returns the revision that has a transcript's words, which is added unless the dataset has one."""
    db = project.db
    transcript = coded.transcript
    dataset = datasets.find(db, reading.dataset)
    known = transcripts.find(db, dataset, transcript.id) if dataset else None
    if known:
        earlier = [each.revision for each in reversed(transcripts.imported_revisions(db, known.key))]
        for revision in (known.revision, *earlier):
            if [turn.text for turn in transcripts.turns(db, revision)] == [turn.text for turn in transcript.turns]:
                result.duplicates += 1
                return revision
        if not update:
            raise InputError(
                f"the dataset {quoted(reading.dataset)} already holds {quoted(transcript.id)} with different text. "
                "Import into another dataset, or as an update to make a new revision.",
                file=reading.label,
            )
    import_id = by.import_id or ""
    imports.begin(db, import_id, reading.label)
    if dataset is None:
        dataset = datasets.ensure(db, reading.dataset)
        imports.note_dataset(db, import_id, dataset, is_new=True)
    text = Text.of(transcript.turns)
    source = transcript.source or reading.label
    if known:
        key = known.key
        imports.note_transcript(db, import_id, key, is_new=False, doubts=coded.doubts)
        transcripts.revise(db, key, text, by)
        transcripts.set_details(db, key, known.details.overlaid(transcript.details), source)
        result.updated += 1
    else:
        key = transcripts.add(db, dataset, transcript.id, transcript.details, source, text, by)
        imports.note_transcript(db, import_id, key, is_new=True, doubts=coded.doubts)
    result.imported += 1
    return transcripts.imported_revisions(db, key)[-1].revision


def _in_its_item(answer: CodedAnswer) -> tuple[Passage, ...]:
    return tuple(changed(passage, turn=passage.turn - answer.first_turn + 1) for passage in answer.passages)


def _study_with_the_same(project: Project, coded: CodedProject, revisions: Sequence[str]) -> Study | None:
    """Returns a study that already has these codes and answers, as after an earlier import of the same file."""
    wanted = set()
    for each, revision in zip(coded.transcripts, revisions, strict=True):
        for answer in each.answers:
            coder = name_key(answer.coder.name)
            if answer.is_current_own:
                wanted.add((revision, answer.first_turn, answer.criterion, coder, _in_its_item(answer)))
    codes = [(c.name, {code.label for code in c.options}) for c in coded.criteria]
    for study in studies.all_studies(project.db):
        criteria = marked.passage_criteria(study)
        if codes != [(c.name, {code.label for code in c.options}) for c in criteria]:
            continue
        sources = studies.sources(project.db, study.id, corpus_too=True)
        held = set()
        for criterion in criteria:
            for given in marked.current(project, study, criterion):
                source = sources[given.item]
                held.add(
                    (source.revision, source.first_turn, criterion.name, name_key(given.rater.name), given.passages)
                )
        if wanted <= held and set(revisions) <= {source.revision for source in sources.values()}:
            return study
    return None


def _key_of(transcript: Transcript, first: int, last: int) -> str:
    return transcript.id if (first, last) == (1, len(transcript.turns)) else f"{transcript.id} (turns {first}-{last})"


def _make_study(
    project: Project, study_id: str, name: str, reading: Reading, revisions: Sequence[str], progress: Progress
) -> Study:
    db = project.db
    coded = reading.coded
    items = []
    rows = []
    queues = defaultdict[tuple[str, RaterKind], dict[str, None]](dict)
    for each, revision in zip(coded.transcripts, revisions, strict=True):
        turns = transcripts.turns(db, revision)
        ids = {}
        for first, last in each.stretches:
            ids[first, last] = new_id()
            origins = Origins(revision, first, last, "", _key_of(each.transcript, first, last))
            items.append((Item(ids[first, last], BlindView.of(turns[first - 1 : last])), origins))
        for answer in each.answers:
            item = ids[answer.first_turn, answer.last_turn]
            coder = answer.coder
            value = cell_text(_in_its_item(answer))
            row = RatingRow(item, coder.name, value, answer.criterion, rater_kind=coder.kind, saw=answer.saw)
            rows.append(row._replace(file=reading.label, place=quoted(each.transcript.id)))
            if coder.kind is not RaterKind.JUDGE:
                queues[coder][item] = None
    is_whole = all(each.stretches in ([], [(1, len(each.transcript.turns))]) for each in coded.transcripts)
    rubric = Rubric(IMPORTED_CODES, "Imported codes", "", tuple(coded.criteria))
    plan = Plan(
        tuple(person for person, _ in queues),
        len(items),
        (reading.dataset,),
        NO_COMPARISON,
        Unit.INTERVIEW if is_whole else Unit.EXCERPT,
        kind=StudyKind.FROM_TABLE,
        made_from=reading.label,
    )
    study = Study(study_id, name, rubric, plan, rubric.version)
    studies.add(db, study)
    studies.add_draw(db, study, Drawn.TABLE, (), items)
    for (person, kind), queue in queues.items():
        Queue(db, study.id, enrol(project, person, kind).id).fill((item, State.PENDING) for item in queue)
    doubts = tuple(doubt.reason[0].upper() + doubt.reason[1:] for doubt in coded.doubts)
    ratings_import.import_rows(project, study, rows, progress, Account(tuple(coded.account), doubts))
    return study
