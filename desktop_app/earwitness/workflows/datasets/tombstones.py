"""Keeping erased text from coming back."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.datasets.tombstone import Gap, Tombstone, context_of, person_mark, stretches
from earwitness.domain.transcripts.transcript import Transcript, Turn
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.project_file import get_value


class _Interviews:
    def __init__(self, likenesses: Iterable[Sequence[str]]) -> None:
        from earwitness.checks import known_interviews  # numpy is slow to load

        self._likeness_of = known_interviews.likeness_of
        self._known = known_interviews.KnownInterviews(
            known_interviews.Likeness(*map(bytes.fromhex, each)) for each in likenesses
        )

    def include(self, turns: Sequence[Turn]) -> bool:
        return self._known.holds(self._likeness_of(turns))


class _Redaction:
    def __init__(self, tombstone: Tombstone) -> None:
        self._interviews = _Interviews(tombstone.redacted)
        self._gaps = defaultdict[int, list[Gap]](list)
        for gap in tombstone.gaps:
            self._gaps[gap.length].append(gap)

    def phrases_in(self, transcript: Transcript) -> list[str]:
        """Returns the erased words, if this is the same interview: a scripted greeting has a gap for anyone's name."""
        phrases = []
        for text in stretches(transcript):
            for gap in self._gaps.get(len(text), ()):
                if context_of(text, gap.spans) == gap.context:
                    phrases += [text[start:stop] for start, stop in gap.spans]
        if phrases and self._interviews.include(Scrubber(phrases).turns(transcript.turns)):
            return phrases
        return []


class Gate:
    """What a transcript passes through on its way into a project that has had erasures."""

    def __init__(self, db: Database, dataset: str) -> None:
        self._dataset = dataset
        self._secret = get_value(db, "secret")
        found = erasures.tombstones(db)
        self._people: set[str] = set()
        withdrawn: list[Sequence[str]] = []
        for tombstone in found:
            self._people.update(tombstone.people)
            withdrawn += tombstone.withdrawn
        self._withdrawn = _Interviews(withdrawn) if withdrawn else None
        self._redactions = [_Redaction(tombstone) for tombstone in found if tombstone.gaps]
        self.refused = self.redacted = 0
        self.erased: list[str] = []  # learned from what came in, and never stored

    def admit(self, transcript: Transcript) -> Transcript | None:
        """Returns the transcript without whatever was redacted for good, or None if it was withdrawn."""
        person = transcript.details.person
        scrubbed = self.scrubbed(transcript)
        if self._withdrawn and (
            person_mark(self._secret, self._dataset, person) in self._people or self._withdrawn.include(scrubbed.turns)
        ):
            self.refused += 1
            return None
        if scrubbed is not transcript:
            self.redacted += 1
        return scrubbed

    def scrubbed(self, transcript: Transcript) -> Transcript:
        """Returns the transcript without whatever was redacted for good."""
        for redaction in self._redactions:  # In their order: each saw the text as the one before had left it.
            if phrases := redaction.phrases_in(transcript):
                scrubber = Scrubber(phrases)
                name, source, longer_id = map(
                    scrubber.for_names().name, (transcript.id, transcript.source, transcript.longer_id)
                )
                turns = scrubber.turns(transcript.turns)
                details = scrubber.details(transcript.details)
                transcript = Transcript(name, turns, details, source, longer_id if source == transcript.source else "")
                self.erased += phrases
        return transcript
