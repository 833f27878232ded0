"""What became of a file's words and rows."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from earwitness.domain.transcripts.transcript import Transcript
from earwitness.domain.words import count_words, plural


@dataclass
class Account:
    """Counts a file's words as speech, as metadata, as dropped for a reason, or as unexplained."""

    speech: int = 0
    metadata: int = 0  # with speakers' labels and ids
    dropped: Counter[str] = field(default_factory=Counter)  # by reason
    unexplained: int = 0
    rows: int = 0  # of a table, below its header
    dropped_rows: Counter[str] = field(default_factory=Counter)

    def add_speech(self, transcript: Transcript) -> None:
        """Counts a transcript's words. It is left to whoever shows the account, to spare an import the time."""
        self.speech += sum(count_words(turn.text) for turn in transcript.turns)

    def __str__(self) -> str:
        parts = [f"{plural(self.speech, 'word')} of speech", f"{self.metadata:,} of labels and metadata"]
        if self.dropped.total():
            parts.append(f"{self.dropped.total():,} dropped ({_reasons(self.dropped)})")
        if self.unexplained:
            parts.append(f"{self.unexplained:,} unexplained")
        sentence = f"{', '.join(parts)}."
        if self.dropped_rows:
            dropped = f"{self.dropped_rows.total():,} dropped ({_reasons(self.dropped_rows)})"
            return f"{sentence} {plural(self.rows, 'row')}, {dropped}."
        return f"{sentence} {plural(self.rows, 'row')}, none dropped." if self.rows else sentence

    def as_json(self) -> dict[str, Any]:
        """Returns it as commands print it."""
        words = {
            "speech": self.speech,
            "metadata": self.metadata,
            "dropped": dict(+self.dropped),
            "unexplained": self.unexplained,
        }
        rows = {"kept": self.rows - self.dropped_rows.total(), "dropped": dict(self.dropped_rows)}
        return {"words": words, "rows": rows if self.rows else None}


def _reasons(counts: Counter[str]) -> str:
    return "; ".join(f"{reason}: {count:,}" for reason, count in counts.most_common() if count)
