"""Looking for identifiers in what is about to leave the project."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from earwitness.domain.datasets.identifiers import ID, SPEECH, Field, IdentifierKind, Left, Leftover, fields_of
from earwitness.domain.datasets.pseudonyms import Key
from earwitness.domain.phrases import Doubt, phrase_key
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import Study
from earwitness.domain.transcripts.transcript import Details, Transcript
from earwitness.domain.words import listed, plural, quoted
from earwitness.store.datasets import pseudonyms
from earwitness.store.studies import studies
from earwitness.store.transcripts import transcripts
from earwitness.workflows.datasets.deidentify import finding
from earwitness.workflows.datasets.deidentify.finding import ModelNames, Sought
from earwitness.workflows.project import Project
from earwitness.workflows.studies import item_fields, pair_fields

ENOUGH = 300  # leftovers, after which a warning beforehand looks no further
_WORDING = {
    Left.UNREPLACED: ("original", "that the key replaces"),
    Left.UNDECIDED: ("possible identifier", "that nobody has decided on"),
    Left.DOUBTFUL: ("word", "from the key, in doubtful places"),
}


def in_fields(name: str, fields: Sequence[Field], sought: Sought, real: Collection[str] = ()) -> Iterator[Leftover]:
    """Yields the originals of the key that these texts still hold, and the candidates that nobody has decided on."""
    for field, place in sought.places(fields, real):
        entry = sought.key.entry(place.phrase)
        written = field.text[place.start : place.stop]
        is_plainly_grammar = place.is_grammar and written.islower() and field.text[:1].isupper()
        if entry and entry.replacement and not is_plainly_grammar:
            why = Left.UNREPLACED if place.is_likely and place.doubt is not Doubt.NO_CAPITAL else Left.DOUBTFUL
        elif entry is None and place.is_likely and place.doubt is not Doubt.NO_CAPITAL:
            why = Left.UNDECIDED
        else:
            continue
        yield Leftover(name, field.place, sought.kind(place.phrase), written, why)


def in_study(
    project: Project,
    study: Study,
    items: Collection[str] | None = None,
    progress: Progress = QUIETLY,
) -> list[Leftover]:
    """Returns the first leftovers in these items of a study, or in all that raters are given.

    An item is named by its number in the study's blind list, since its transcript's id could unblind a lead who rates.
    """
    db = project.db
    sources = studies.sources(db, study.id, corpus_too=items is not None, checks_too=True)
    wanted = set(sources if items is None else items)
    in_order = studies.blind_order(db, study.id)
    in_order += sorted(sources.keys() - set(in_order))

    def texts() -> Iterator[tuple[str, str | None, list[Field]]]:
        for number, item in enumerate(in_order, 1):
            if item in wanted:
                view = studies.item(db, item).view
                fields = [Field(SPEECH, position, turn.text) for position, turn in enumerate(view.turns, 1)]
                for revision, own in by_revision(sources[item], view, fields):
                    yield f"item {number}", revision, own

    return in_quoted(project, texts(), progress)


def by_revision(source: ItemSource, view: BlindView, fields: list[Field]) -> list[tuple[str | None, list[Field]]]:
    """Returns an item's texts with the revision that they are from. Those of a pair are parted by their turns."""
    if not source.sides:
        return [(source.revision, fields)]
    left, right = source.sides
    last_on_left = len(view.sides[0].turns)
    on_left = [field for field in fields if (field.turn or 0) <= last_on_left]
    on_right = [field for field in fields if (field.turn or 0) > last_on_left]
    return [(left.revision, on_left), (right.revision, on_right)]


def in_quoted(
    project: Project, quoted_from: Iterable[tuple[str, str | None, Sequence[Field]]], progress: Progress = QUIETLY
) -> list[Leftover]:
    """Returns the first leftovers in texts that are taken from interviews, each given with a name and its revision."""
    key = pseudonyms.key(project.db)

    @lru_cache(maxsize=256)
    def sought_in(revision: str) -> Sought:
        """A name that only opens a sentence in an excerpt is known from the rest of its interview."""
        return _read_revision(project, key, revision)[1]

    def found() -> Iterator[Leftover]:
        for name, revision, fields in quoted_from:
            progress.check()
            sought = sought_in(revision) if revision else Sought(key)
            sought.read(fields, ModelNames((), bool(sought.read_by_model)))
            yield from in_fields(name, fields, sought)

    return first_of(found())


def _read_revision(project: Project, key: Key, revision: str) -> tuple[list[Field], Sought]:
    """Returns a revision's speech, and what is sought in it."""
    db = project.db
    scan = pseudonyms.name_scan_of_revision(db, revision)
    whole = Transcript("", transcripts.turns(db, revision), Details(person=transcripts.person_of(db, revision)))
    fields = list(fields_of(whole))
    sought = Sought(key)
    sought.read(fields, ModelNames(scan.names if scan else (), bool(scan)))
    return [field for field in fields if field.name == SPEECH], sought


def in_speech(project: Project, revisions: Iterable[str], progress: Progress = QUIETLY) -> list[Leftover]:
    """Returns the first leftovers in what is said in these revisions, which are not named, so as to unblind nobody."""
    key = pseudonyms.key(project.db)

    def found() -> Iterator[Leftover]:
        for revision in revisions:
            progress.check()
            yield from in_fields("an interview", *_read_revision(project, key, revision))

    return first_of(found())


def in_labels(project: Project, study: Study) -> list[Leftover]:
    """Returns the originals of the key in what a report or a ratings table names: the study, interviews and groups."""
    sought = Sought(pseudonyms.key(project.db))
    if not sought.key.replaces_something:
        return []
    sources = studies.sources(project.db, study.id)
    fields = [Field("its name", None, study.name)]
    fields += [Field(ID, None, source.transcript) for source in item_fields.with_sides_apart(sources).values()]
    if study.plan.compare != "generator":
        for systems in pair_fields.systems(project, study, sources).values():
            fields += [Field(study.plan.compare or "", None, system) for system in systems]
    for groups in item_fields.groups(study, item_fields.summaries(project, sources)).values():
        fields += [Field(name, None, value) for name, value in groups.items() if name != "generator"]
    return first_of(in_fields("the study", list(dict.fromkeys(fields)), sought))


def before_a_report(project: Project, study: Study, quotes: bool, progress: Progress = QUIETLY) -> list[str]:
    """Returns the warnings for a report or a ratings table, which `quotes` the study's items or does not."""
    said = cautions(in_labels(project, study), "The names of its interviews and groups hold")
    if quotes:
        said += cautions(in_study(project, study, progress=progress), "The items that it may quote hold")
    return said


def in_transcripts(project: Project, keys: Iterable[str], progress: Progress = QUIETLY) -> list[Leftover]:
    """Returns the first leftovers in whole transcripts as the project holds them, with no key applied."""
    key = pseudonyms.key(project.db)

    def found() -> Iterator[Leftover]:
        for summary in filter(None, (transcripts.by_key(project.db, each) for each in keys)):
            progress.check()
            transcript = finding.transcript_of(project, summary)
            fields = list(fields_of(transcript))
            sought = Sought(key)
            sought.read(fields, finding.model_names(project, summary.key, transcript))
            yield from in_fields(summary.id, fields, sought, finding.real_names(project, summary, key))

    return first_of(found())


def first_of(found: Iterable[Leftover]) -> list[Leftover]:
    """Returns enough leftovers for a warning, so that it need not wait for a large dataset to be read."""
    kept = []
    doubtful: dict[str, Leftover] = {}  # One of each word, since a common word would crowd out the names.
    for each in found:
        if each.why is Left.DOUBTFUL:
            doubtful.setdefault(phrase_key(each.text), each)
        else:
            kept.append(each)
        if len(kept) == ENOUGH:
            break
    return [*kept, *doubtful.values()]


def cautions(found: Sequence[Leftover], holder: str, shown: int = 3) -> list[str]:
    """Says how many identifiers there are, and where the most telling are. `holder` opens each sentence."""
    order = list(IdentifierKind)
    places: dict[Left, dict[str, str]] = {why: {} for why in Left}
    for each in sorted(found, key=lambda each: order.index(each.kind)):
        places[each.why].setdefault(phrase_key(each.text), f"{quoted(each.text)} ({each.transcript}, {each.place})")
    if sum(each.why is not Left.DOUBTFUL for each in found) == ENOUGH:
        holder += " at least"
    said = []
    for why, (noun, which) in _WORDING.items():
        if places[why]:
            said.append(
                f"{holder} {plural(len(places[why]), noun)} {which}: {listed(places[why].values(), limit=shown)}."
            )
    return said


def as_json(found: Iterable[Leftover]) -> list[dict[str, str]]:
    """Returns leftovers for a command's result, without their words."""
    return [{"transcript": each.transcript, "place": each.place, "kind": each.kind} for each in found]
