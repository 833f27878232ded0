"""What a withdrawal or a permanent redaction would reach, and what it cannot."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from earwitness.domain.datasets.identifiers import LABEL, Field, fields_of
from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.errors import InputError
from earwitness.domain.ordinary_words import ALSO_NAMES
from earwitness.domain.phrases import Doubt, Excerpt, Matcher, phrase_key, setting_of
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import Role, Transcript, TranscriptSummary, Turn
from earwitness.domain.verify.diff import redacted_since, words_gone
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.store.datasets import erasure_reach, labels, pseudonyms
from earwitness.store.simulation import subjects
from earwitness.store.team import packets
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections, findings
from earwitness.workflows.datasets.erasure_holders import holders_of
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import scan
from earwitness.workflows.verify.deciding import summary_of

_LONGEST_NAME = 200  # characters. A longer label is running text, in which "will" is no name.


class DoubtfulPlace(NamedTuple):
    """A place that may not be what is to be erased. It stands for every place with the same setting."""

    setting: str
    where: str
    excerpt: Excerpt
    doubt: Doubt
    is_erased: bool


@dataclass(frozen=True)
class ErasurePlan:
    """What an erasure would reach, and what it cannot."""

    is_withdrawal: bool
    transcripts: tuple[TranscriptSummary, ...]
    phrases: tuple[str, ...]  # for a withdrawal, the person's name
    revisions: int
    items: int
    ratings: int
    notes: tuple[str, ...]
    holders: tuple[str, ...]
    person: str = ""  # who is withdrawn
    doubtful: tuple[DoubtfulPlace, ...] = ()
    spared: tuple[str, ...] = ()  # parts of their name that are also ordinary words, or someone else's name

    @property
    def scrubber(self) -> Scrubber:
        """What takes the words out."""
        return _scrubber(self.phrases, self.doubtful)

    @property
    def summary(self) -> str:
        """A sentence that counts what is reached, and names nobody."""
        reach = listed(
            [
                plural(len(self.transcripts), "transcript"),
                plural(self.revisions, "revision"),
                plural(self.items, "study item"),
            ]
        )
        if self.is_withdrawal:
            return f"Withdrawal of {reach}, with {plural(self.ratings, 'rating')}."
        return f"Permanent redaction of {plural(len(self.phrases), 'phrase')}, in {reach}."


def _scrubber(phrases: Sequence[str], doubtful: Iterable[DoubtfulPlace]) -> Scrubber:
    return Scrubber(phrases, choices={place.setting: place.is_erased for place in doubtful})


def people(project: Project, dataset: str) -> list[str]:
    """Returns the people whom a dataset's transcripts name in their details."""
    (found,) = browsing.named_datasets(project, [dataset])
    named = {summary.details.person for summary in transcripts.of_dataset(project.db, found.id)}
    return sorted(named - {""}, key=name_key)


def versions_of(project: Project, summary: TranscriptSummary) -> dict[str, Transcript]:
    """Returns the transcript as it stood in each of its revisions, oldest first."""
    versions = {}
    for revision in corrections.revisions(project.db, summary.key):
        versions[revision.id] = Transcript(summary.id, transcripts.turns(project.db, revision.id), summary.details)
    return versions


def redactions(project: Project, key: str) -> list[str]:
    """Returns what reviewers have redacted or renamed, in every form that an earlier revision still holds it."""
    summary = summary_of(project, key)
    current = transcripts.turns(project.db, summary.revision)
    versions = versions_of(project, summary).values()
    said_now = _spoken(current)
    ever_said = "\n".join(_spoken(version.turns) for version in versions)
    found: list[str] = []
    for revision in corrections.revisions(project.db, key):
        found += revision.redacted
    for version in versions:
        found += [form for form in redacted_since(version.turns, current) if not Scrubber([form]).spans(said_now)]
    distinct = dict.fromkeys(found)
    said = [phrase for phrase in distinct if Scrubber([phrase]).places(ever_said)]
    return [phrase for phrase in dict.fromkeys([*said, *_keyed_details(project, summary)]) if not _is_too_short(phrase)]


def _keyed_details(project: Project, summary: TranscriptSummary) -> Iterator[str]:
    """Yields the originals of the key in a transcript's id and details, where no revision has replaced them."""
    key = pseudonyms.key(project.db)
    for field in fields_of(Transcript(summary.id, (), summary.details)):
        for place in field.places(key.matcher(field.text)):
            if key.replacement(place.phrase) and place.is_likely:
                yield place.phrase


def _spoken(turns: Iterable[Turn]) -> str:
    return "\n".join(f"{turn.speaker}\n{turn.text}" for turn in turns)


def _is_too_short(phrase: str) -> bool:
    return sum(map(str.isalnum, phrase.replace(REDACTED, ""))) < 2


def plan_withdrawal(
    project: Project, person: str = "", keys: Sequence[str] = (), dataset: str = "", progress: Progress = QUIETLY
) -> ErasurePlan:
    """Plans the withdrawal of a person's transcripts, or of these, and of every copy of them."""
    scan.scan(project, progress)
    datasets = browsing.dataset_names(project, dataset)
    everyone = {summary.key: summary for summary in browsing.each_summary(project)}
    name = person.strip()
    theirs = [summary for summary in everyone.values() if name and name_key(summary.details.person) == name_key(name)]
    chosen = {summary.key: summary for summary in theirs if summary.dataset in datasets}
    for key in keys:
        chosen[key] = summary_of(project, key)
    if not chosen:
        raise InputError(
            f"no transcript has the person {quoted(person)} in its details. Set it there, or erase the transcript.",
            file=project.path.name,
        )
    places = {summary.dataset for summary in theirs}
    if not dataset and len(places) > 1:
        cause = f"{quoted(person)} is in {listed(map(quoted, sorted(places)))}, and may not be one person."
        raise InputError(f"{cause} Withdraw from each, with --dataset.")

    copies, lookalikes = _copies(project, list(chosen.values()), everyone)
    reached = [*chosen.values(), *copies]
    reached_keys = {summary.key for summary in reached}
    others = [summary for summary in everyone.values() if summary.key not in reached_keys]
    names = _own_names(project, reached)
    phrases = []
    spared = []
    shared = []
    for own, is_a_person in names.items():
        # A name that others in the project go by, such as P1 in another dataset, is not theirs alone.
        sharing = _going_by(project, own, others, as_speakers=not is_a_person)
        if sharing:
            shared.append(f"The same name stays on {_named(sharing)}, so {quoted(own)} also stays in notes and labels.")
        if len(own) > 2 and not own.isdigit() and not sharing:  # "A" and "12" are in anybody's notes.
            phrases.append(own)
            for part in Scrubber([own]).for_names().phrases[1:]:
                is_ordinary = not is_a_person and _is_an_ordinary_word(project, part)  # as in "Head Teacher"
                if is_ordinary or _going_by(project, part, others, as_speakers=True):
                    spared.append(part)
    notes = []
    if copies:
        notes.append(f"That includes {plural(len(copies), 'copy', 'copies')}: {_named(copies)}.")
    if lookalikes:
        notes.append(f"Much the same text is filed under someone else, and stays: {_named(lookalikes)}.")
    notes += shared
    if guessed := [quoted(own) for own in phrases if not names[own]]:
        notes.append(f"The speaker's label {listed(guessed)} is taken for their name, and goes from notes too.")
    if spared:
        notes.append(f"Where {listed(map(quoted, dict.fromkeys(spared)), 'or')} stands alone in a note, it stays.")
    plan = _plan(project, True, reached, Scrubber(phrases), notes, progress)
    return replace(plan, person=name, spared=tuple(spared))


def _own_names(project: Project, summaries: Iterable[TranscriptSummary]) -> dict[str, bool]:
    """Returns what these transcripts' participants are or were called, and whether that was as their person."""
    from earwitness.checks.identifiers.rules import by_rules

    people = []
    speakers: set[str] = set()
    for summary in summaries:
        people.append(summary.details.person)
        changes = corrections.detail_changes(project.db, summary.key)
        people += [str(change.before or "") for change in changes if change.field == "person"]
        for version in versions_of(project, summary).values():
            speakers.update(turn.speaker for turn in version.turns if turn.role is Role.PARTICIPANT)
    fields = [Field(LABEL, None, label) for label in sorted(speakers)]
    spellings: dict[str, str] = {}
    for name in (*people, *(field.text[found.start : found.stop] for field, found in by_rules(fields))):
        if name:
            spellings.setdefault(name_key(name), name)
    return {name: name in people for name in spellings.values()}


def _going_by(
    project: Project, name: str, others: Sequence[TranscriptSummary], as_speakers: bool
) -> list[TranscriptSummary]:
    """Returns those of the other transcripts that have this name as their person or, if asked, as a label."""
    holding = erasure_reach.maybe_holding(project.db, name) if as_speakers else set()
    found = []
    for summary in others:
        names = {summary.details.person}
        if summary.key in holding:
            names.update(turn.speaker for turn in transcripts.turns(project.db, summary.revision))
        if name_key(name) in map(name_key, names):
            found.append(summary)
    return found


def _is_an_ordinary_word(project: Project, word: str) -> bool:
    """Says whether a word is known to be one, or anyone in the project says it without a capital."""
    if word.lower() in ALSO_NAMES:
        return True
    matcher = Matcher([word])
    for summary in _maybe_holding(project, [word], QUIETLY):
        for turn in transcripts.turns(project.db, summary.revision):
            if not turn.text.islower() and any(turn.text[each.start].islower() for each in matcher.places(turn.text)):
                return True
    return False


def _copies(
    project: Project, chosen: Sequence[TranscriptSummary], everyone: Mapping[str, TranscriptSummary]
) -> tuple[list[TranscriptSummary], list[TranscriptSummary]]:
    """Returns the copies that go too, and those said to be another person's, which only a person can judge."""
    from earwitness.checks.known_interviews import KnownInterviews, likeness_of

    likenesses = []
    for summary in chosen:
        likenesses += [likeness_of(version.turns) for version in versions_of(project, summary).values()]
    known = KnownInterviews(likenesses)
    keys = {summary.key for summary in chosen}
    withdrawn = {name_key(summary.details.person) for summary in chosen} - {""}
    copies = []
    lookalikes = []
    for scanned, _, _ in findings.scans(project.db):
        if scanned.key not in everyone or scanned.key in keys or not known.may_hold(scanned.exact, scanned.near):
            continue
        summary = everyone[scanned.key]
        if not known.holds(likeness_of(transcripts.turns(project.db, summary.revision))):
            continue
        person = name_key(summary.details.person)
        if withdrawn and person and person not in withdrawn:
            lookalikes.append(summary)
        else:
            copies.append(summary)
    return copies, lookalikes


def plan_redaction(
    project: Project,
    key: str,
    phrases: Sequence[str] = (),
    everywhere: bool = False,
    progress: Progress = QUIETLY,
    choices: Mapping[str, bool] | None = None,
) -> ErasurePlan:
    """Plans a permanent redaction: by default, of everything that has been redacted in this transcript.

    `choices` says, by its setting, whether a doubtful place is erased. Any other is erased if a reviewer has replaced
    it or, where no reviewer has been through the places of those words, if it is likely.
    """
    summary = summary_of(project, key)
    tidied = [" ".join(phrase.split()) for phrase in phrases or redactions(project, key)]
    wanted = tuple(dict.fromkeys(phrase for phrase in tidied if phrase))
    if not wanted:
        raise InputError(f"Nothing has been redacted in {quoted(summary.id)}. Redact first, or give the words.")
    for phrase in wanted:
        if _is_too_short(phrase):
            raise InputError(f"{quoted(phrase)} is too short to erase: it would match almost anywhere.")
    candidates = [summary]
    if everywhere:
        candidates += [other for other in _maybe_holding(project, wanted, progress) if other.key != key]
    doubtful = _doubtful_places(project, candidates, Scrubber(wanted), choices or {})
    scrubber = _scrubber(wanted, doubtful)
    chosen = [candidate for candidate in candidates if _holds(project, candidate, scrubber)]
    if not chosen and not doubtful:
        raise InputError(f"No revision of {quoted(summary.id)} holds those words, as whole words.")
    notes = _redaction_notes(project, chosen, scrubber) if chosen else []
    if left := sum(not place.is_erased for place in doubtful):
        notes.append(f"{plural(left, 'doubtful place stays', 'doubtful places stay')}.")
    return replace(_plan(project, False, chosen, scrubber, notes, progress), doubtful=tuple(doubtful))


def _doubtful_places(
    project: Project, summaries: Sequence[TranscriptSummary], scrubber: Scrubber, choices: Mapping[str, bool]
) -> list[DoubtfulPlace]:
    """Returns the doubtful places in every revision's speech, with what becomes of each."""
    found: dict[str, DoubtfulPlace] = {}
    erased = set()
    for summary in summaries:
        versions = versions_of(project, summary)
        current = versions[summary.revision].turns
        reviewed: set[str] = set()
        for revision in corrections.revisions(project.db, summary.key):
            reviewed.update(map(phrase_key, revision.redacted))
        for version in versions.values():
            gone = None
            for position, turn in enumerate(version.turns):
                for start, stop, phrase, doubt in scrubber.places(turn.text):
                    if doubt is None:
                        continue
                    setting = setting_of(turn.text, start, stop)
                    where = f"{summary.id}, turn {position + 1}"
                    excerpt = Excerpt.of(turn.text, start, stop)
                    found.setdefault(setting, DoubtfulPlace(setting, where, excerpt, doubt, False))
                    if gone is None:
                        gone = words_gone(version.turns, current)
                    if (position, start) in gone or (doubt.is_likely and phrase_key(phrase) not in reviewed):
                        erased.add(setting)
    return [place._replace(is_erased=choices.get(setting, setting in erased)) for setting, place in found.items()]


def _redaction_notes(project: Project, chosen: Sequence[TranscriptSummary], scrubber: Scrubber) -> list[str]:
    """Says what the redaction will change that the user may not expect, and what it will leave."""
    still_said = 0
    remaining = []
    for summary in chosen:
        for turn in transcripts.turns(project.db, summary.revision):
            still_said += len(scrubber.spans(turn.text))
        for version in versions_of(project, summary).values():
            remaining += [scrubber.text(f"{turn.speaker} {turn.text}") for turn in version.turns]
    absent = []
    for phrase in scrubber.phrases:
        if not any(_holds(project, summary, Scrubber([phrase], choices=scrubber.choices)) for summary in chosen):
            absent.append(phrase)
    remaining_text = " ".join(remaining)
    parts_of_names = scrubber.for_names().phrases[len(scrubber.phrases) :]
    alone = [part for part in dict.fromkeys(parts_of_names) if Scrubber([part]).spans(remaining_text)]
    notes = []
    if still_said:
        notes.append(f"The current text still says it in {plural(still_said, 'place')}, which will be redacted too.")
    if renamed := [summary for summary in chosen if scrubber.for_names().name(summary.id) != summary.id]:
        notes.append(f"It is also taken out of the id of {_named(renamed)}.")
    if absent:
        notes.append(f"Not found as whole words, so not erased: {listed(map(quoted, absent))}.")
    if alone:
        notes.append(f"Where {listed(map(quoted, alone), 'or')} stands alone it stays, unless you add it.")
    return notes


def _named(summaries: Iterable[TranscriptSummary]) -> str:
    return listed((f"{quoted(summary.id)} in {quoted(summary.dataset)}" for summary in summaries), limit=8)


def _holds(project: Project, summary: TranscriptSummary, scrubber: Scrubber) -> bool:
    """Says whether the words are in the transcript's name, details or text, as they are or ever were."""
    past = [[change.before, change.after] for change in corrections.detail_changes(project.db, summary.key)]
    if scrubber.details(summary.details) != summary.details or scrubber.thorough.value(past) != past:
        return True
    if scrubber.name(summary.id) != summary.id:
        return True
    return any(scrubber.turns(version.turns) != version.turns for version in versions_of(project, summary).values())


def _maybe_holding(project: Project, phrases: Sequence[str], progress: Progress) -> Iterator[TranscriptSummary]:
    progress.report("Looking for the words elsewhere")
    candidates = set()
    for phrase in phrases:
        candidates |= erasure_reach.maybe_holding(project.db, phrase)
    for key in sorted(candidates):
        progress.check()
        yield summary_of(project, key)


def is_said_anywhere(project: Project, phrase: str) -> bool:
    """Says whether any transcript may hold the phrase, in any revision or detail."""
    scrubber = Scrubber([phrase], is_thorough=True)
    return any(_holds(project, summary, scrubber) for summary in _maybe_holding(project, [phrase], QUIETLY))


def _plan(
    project: Project,
    is_withdrawal: bool,
    named: Sequence[TranscriptSummary],
    scrubber: Scrubber,
    first_notes: Sequence[str],
    progress: Progress,
) -> ErasurePlan:
    """Adds what was simulated from these transcripts, and counts what rests on them all."""
    db = project.db
    phrases = scrubber.phrases
    notes = list(first_notes)
    keys = {summary.key for summary in named}
    simulated = subjects.resting_on(db, keys)
    derived = [summary_of(project, key) for key in subjects.derived(db, simulated) if key not in keys]
    derived = [summary for summary in derived if is_withdrawal or _holds(project, summary, scrubber)]
    if derived:
        notes.append(f"That includes {plural(len(derived), 'transcript')} simulated from it.")
    chosen = (*named, *derived)
    keys |= {summary.key for summary in derived}
    with db.reading():
        revisions = []
        for summary in chosen:
            is_wholly_reached = is_withdrawal or scrubber.details(summary.details) != summary.details
            for revision, version in versions_of(project, summary).items():
                if is_wholly_reached or scrubber.turns(version.turns) != version.turns:
                    revisions.append(revision)
        items = erasure_reach.items_of(db, revisions) | subjects.items(db, simulated, keys)
        others = (summary for summary in _maybe_holding(project, phrases, progress) if summary.key not in keys)
        elsewhere = [summary for summary in others if _holds(project, summary, scrubber.thorough)]
        holders = tuple(dict.fromkeys(holders_of(project, chosen, revisions, items)))
        ratings = erasure_reach.count_ratings(db, items)
        typed = dict.fromkeys(where for where, label in labels.all_labels(db) if _is_in_label(scrubber, label))
        is_out = any(packets.holding(db, items, keys))
    if is_out and not is_withdrawal:
        notes.append(
            "Notes, memos and proposed codes on this text in packets that are still out will be blanked when they "
            "come back. To keep them, merge those packets first."
        )
    what = "The name" if is_withdrawal else "Some of it"
    if elsewhere:
        notes.append(f"{what} is also in {_named(elsewhere)}, where it stays.")
    if typed:
        notes.append(f"{what} also stays in {listed(typed)}.")
    return ErasurePlan(is_withdrawal, chosen, phrases, len(revisions), len(items), ratings, tuple(notes), holders)


def _is_in_label(scrubber: Scrubber, label: str) -> bool:
    """Says whether a name, or JSON of what the team has typed, holds any of the words."""
    names = scrubber.for_names()
    if len(label) < _LONGEST_NAME:
        return names.name(label) != label
    return bool(Scrubber(names.phrases, is_wary=True).spans(label.replace("\\n", " ")))
