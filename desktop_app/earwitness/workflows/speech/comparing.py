"""One transcript beside what was heard in its recording: its findings and word times, for any state of its text."""

from collections.abc import Iterable, Sequence

from earwitness.checks.listening.findings import findings
from earwitness.checks.listening.withholding import Secrets, Withholding
from earwitness.domain.speech import sample
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.authorship import TRANSCRIBED_BY, is_own_work, is_written_by
from earwitness.domain.speech.hearing import Hearing
from earwitness.domain.speech.sample import Listening
from earwitness.domain.transcripts.transcript import Details, Turn
from earwitness.domain.verify.finding import MACHINE_MADE, Finding
from earwitness.store.database import Database
from earwitness.store.datasets import pseudonyms
from earwitness.store.speech import listenings
from earwitness.store.transcripts import transcripts
from earwitness.store.verify import corrections


class Comparison:
    def __init__(self, hearing: Hearing, details: Details, secrets: Secrets) -> None:
        self.hearing = hearing
        self._row = HeardRow(hearing)
        self._is_its_author = is_written_by(details, hearing.model)
        self._is_machine_made = bool(details.group(TRANSCRIBED_BY))
        self._secrets = secrets
        self._aligned: Alignment | None = None
        self._found: list[Finding] | None = None

    def alignment(self, turns: Sequence[Turn]) -> Alignment:
        """Returns these turns aligned with what was heard."""
        if self._aligned is None or self._aligned.turns != turns:
            self._aligned = Alignment(turns, self._row, self._secrets.places)
            self._found = None
        return self._aligned

    def findings(self, turns: Sequence[Turn]) -> list[Finding]:
        """Returns the findings on these turns. The model that wrote them would only undo a reviewer's corrections."""
        alignment = self.alignment(turns)
        if self._found is None:
            self._found = findings(alignment, self._secrets, of_words=not self._is_its_author)
            if self._is_machine_made:
                self._found.append(MACHINE_MADE)
        return self._found


def secrets_of(db: Database, key: str, removed: Iterable[str] = ()) -> Secrets:
    """Returns what a transcript withholds. `removed` adds what is not in a revision yet."""
    phrases = set(removed)
    for revision in corrections.revisions(db, key):
        phrases.update(revision.redacted)
    return Secrets(pseudonyms.key(db), phrases)


def load(db: Database, key: str, removed: Iterable[str] = ()) -> Comparison | None:
    """Returns a transcript's comparison, if the words of its recording are in the project."""
    hearing = listenings.hearing(db, key)
    summary = transcripts.by_key(db, key) if hearing else None
    return Comparison(hearing, summary.details, secrets_of(db, key, removed)) if hearing and summary else None


def store(db: Database, key: str, recording: str, hearing: Hearing) -> None:
    """Stores what was heard, less whatever the transcript withholds, and draws the sample for a reviewer."""
    summary = transcripts.by_key(db, key)
    if summary is None:
        return
    turns = transcripts.turns(db, summary.revision)
    secrets = secrets_of(db, key)
    comparison = Comparison(hearing, summary.details, secrets)
    alignment = comparison.alignment(turns)
    flagged = [finding.time for finding in comparison.findings(turns) if finding.time]
    unflagged, drawn = sample.draw(hearing, flagged, recording)
    known = listenings.listening(db, key)
    if known and known.recording == recording and listenings.answers(db, key, known):
        unflagged, drawn = known.unflagged, known.sample
    is_own = is_written_by(summary.details, hearing.model)
    if not summary.details.group(TRANSCRIBED_BY):
        is_own = is_own_work(alignment)
    record = Listening(recording, hearing.model, hearing.seconds, alignment.belongs, is_own, unflagged, drawn)
    listenings.save(db, key, record, Withholding(alignment, secrets).hearing())
