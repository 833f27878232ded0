"""One transcript beside what was heard in its recording: its findings and word times, for any state of its text."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from earwitness.checks.listening.findings import findings
from earwitness.checks.listening.withholding import Secrets, Withholding, spelt_like, without_words
from earwitness.domain.speech import sample
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.authorship import TRANSCRIBED_BY, is_own_work, is_written_by
from earwitness.domain.speech.hearing import Hearing
from earwitness.domain.speech.sample import Listening
from earwitness.domain.transcripts.transcript import Details, Turn
from earwitness.domain.verify.edits import name_words
from earwitness.domain.verify.finding import MACHINE_MADE, Finding
from earwitness.store.datasets import erasures, pseudonyms
from earwitness.store.speech import listenings
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections
from earwitness.workflows.project import Project


class Compared:
    """One state of the text, beside what was heard."""

    def __init__(self, turns: Sequence[Turn], row: HeardRow, details: Details, secrets: Secrets) -> None:
        self.alignment = Alignment(turns, row, secrets.places)
        self.details = details
        self.secrets = secrets

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings. Those on words by the model that wrote them would only undo a reviewer's corrections."""
        is_its_author = is_written_by(self.details, self.alignment.hearing.model)
        found = findings(self.alignment, self.secrets, of_words=not is_its_author)
        return [*found, MACHINE_MADE] if self.details.group(TRANSCRIBED_BY) else found

    def as_it_stands(self, listening: Listening) -> Listening:
        """Returns the record for this text and its details, either of which may have changed since."""
        is_own = listening.is_own or is_written_by(self.details, listening.model)
        return listening._replace(belongs=self.alignment.belongs, is_own=is_own)


def secrets_of(project: Project, key: str, removed: Iterable[str] = ()) -> Secrets:
    """Returns what a transcript withholds. `removed` adds what is not in a revision yet."""
    db = project.db
    phrases = set(removed)
    for revision in corrections.revisions(db, key):
        phrases.update(revision.redacted)
    return Secrets(pseudonyms.key(db), phrases, is_incomplete=bool(project.packet or erasures.latest(db)))


def compared(project: Project, key: str, hearing: Hearing | None = None) -> Compared | None:
    """Compares a transcript's current revision with a hearing: by default its own, if that is in the project."""
    hearing = hearing or listenings.hearing(project.db, key)
    summary = transcripts.by_key(project.db, key) if hearing else None
    if hearing is None or summary is None:
        return None
    turns = transcripts.turns(project.db, summary.revision)
    return Compared(turns, HeardRow(hearing), summary.details, secrets_of(project, key))


class Comparer:
    """Compares a transcript again and again as it is edited. What has not changed is not worked out twice."""

    def __init__(self, project: Project, key: str) -> None:
        self._project = project
        self._key = key
        self._version: int | None = None
        self._row: HeardRow | None = None
        self._elsewhere: object = None  # the project's key, and its erasures
        self._withheld: object = None
        self._secrets: Secrets | None = None
        self._recent: list[Compared] = []

    def reload(self) -> None:
        """Takes in a new hearing, or a change to the project's key."""
        db = self._project.db
        version = listenings.version(db, self._key)
        if version != self._version:
            hearing = listenings.hearing(db, self._key)
            self._version = version
            self._row = HeardRow(hearing) if hearing else None
            self._recent = []
        self._elsewhere = (pseudonyms.key(db).entries, erasures.latest(db)) if self._row else None

    def of(self, turns: Sequence[Turn], details: Details, removed: set[str]) -> Compared | None:
        """Returns this text beside what was heard, if a model has listened to the recording."""
        if self._row is None:
            return None
        if self._secrets is None or self._withheld != (self._elsewhere, removed):
            self._withheld = (self._elsewhere, removed)
            self._secrets = secrets_of(self._project, self._key, removed)
            self._recent = []
        for each in self._recent:
            if (each.alignment.turns, each.details) == (turns, details):
                return each
        self._recent = [Compared(turns, self._row, details, self._secrets), *self._recent[:1]]
        return self._recent[0]


def store(project: Project, key: str, recording: str, hearing: Hearing) -> None:
    """Stores what was heard, less whatever the transcript withholds, and draws the sample for a reviewer."""
    db = project.db
    found = compared(project, key, hearing)
    if found is None:
        return
    alignment = found.alignment
    unflagged, drawn = sample.draw(hearing, [finding.time for finding in found.findings if finding.time], recording)
    known = listenings.listening(db, key)
    if known and known.recording == recording and listenings.answers(db, key, known):
        unflagged, drawn = known.unflagged, known.sample
    record = Listening(recording, hearing.model, hearing.seconds, True, is_own_work(alignment), unflagged, drawn)
    listenings.save(db, key, found.as_it_stands(record), Withholding(alignment, found.secrets).hearing())


def erase_elsewhere(project: Project, recordings: Sequence[str], phrases: Sequence[str]) -> None:
    """For an erasure: deletes all else that was heard in these recordings, and conceals the phrases in other ones.

    A word that another transcript has itself is left, as it is in that transcript.
    """
    db = project.db
    names = sorted({name.casefold() for phrase in phrases for name in name_words(phrase)})
    for key in listenings.listened_to(db):
        record = listenings.listening(db, key)
        hearing = listenings.hearing(db, key)
        if record is None or hearing is None:
            continue
        if record.recording in recordings:
            listenings.forget_words(db, key)
        elif (concealed := spelt_like(hearing.words, phrases, names)) and (found := compared(project, key, hearing)):
            matched = {word for _, at in found.alignment.pairs for word in found.alignment.heard[at].words}
            listenings.save(db, key, record, without_words(hearing, concealed - matched))
