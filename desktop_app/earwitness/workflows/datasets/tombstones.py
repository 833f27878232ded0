"""Keeping erased text from coming back."""

from collections import defaultdict

from earwitness.domain.scrubbing import Scrubber
from earwitness.domain.tombstone import Gap, context_of, person_mark, stretches
from earwitness.domain.transcript import Transcript
from earwitness.store import erasures
from earwitness.store.database import Database
from earwitness.store.project_file import get_value


class Gate:
    def __init__(self, db: Database, dataset: str) -> None:
        self._db, self._dataset, self._secret, self._latest = db, dataset, get_value(db, "secret"), -1
        self.refused = self.redacted = 0
        self.erased: list[str] = []  # learned from what came in, and never stored

    def _load(self) -> None:
        if self._latest != (latest := erasures.latest(self._db)):
            self._latest, found = latest, erasures.tombstones(self._db)
            self._people = {mark for tombstone in found for mark in tombstone.people}
            self._sketches = [tuple(map(bytes.fromhex, each)) for tombstone in found for each in tombstone.sketches]
            self._gaps: dict[int, list[Gap]] = defaultdict(list)
            for gap in (gap for tombstone in found for gap in tombstone.gaps):
                self._gaps[gap.length].append(gap)

    def admit(self, transcript: Transcript) -> Transcript | None:
        """None if it was withdrawn. Otherwise it comes without whatever was redacted for good."""
        self._load()
        if self._sketches and self._was_withdrawn(transcript):
            self.refused += 1
            return None
        # A second phrase may have been erased from text that had already lost the first.
        before = transcript
        while self._gaps and (phrases := self._phrases(transcript)):
            scrubber = Scrubber(phrases)
            names = scrubber.for_names()
            name, source = names.name(transcript.id), names.name(transcript.source)
            longer_id = names.name(transcript.longer_id) if source == transcript.source else ""
            scrubbed = Transcript(
                name, scrubber.turns(transcript.turns), scrubber.details(transcript.details), source, longer_id
            )
            self.erased += phrases
            if scrubbed == transcript:
                break
            transcript = scrubbed
        self.redacted += transcript is not before
        return transcript

    def _was_withdrawn(self, transcript: Transcript) -> bool:
        from earwitness.checks.duplicates import Sketch, is_copy, sketch

        if person_mark(self._secret, self._dataset, transcript.details.person) in self._people:
            return True
        return is_copy(sketch(transcript.turns), [Sketch(*each) for each in self._sketches])

    def _phrases(self, transcript: Transcript) -> list[str]:
        return [
            text[start:stop]
            for text in stretches(transcript)
            for gap in self._gaps.get(len(text), ())
            if context_of(text, gap.spans) == gap.context
            for start, stop in gap.spans
        ]
