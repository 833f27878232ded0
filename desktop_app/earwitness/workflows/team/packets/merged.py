"""What one file added to a project."""

from collections import Counter
from dataclasses import dataclass, field

from earwitness.domain.words import listed, plural, quoted

_NOUNS = {
    "ratings": ("new rating", "new ratings"),
    "notes": ("new flag or note", "new flags or notes"),
    "revisions": ("new revision", "new revisions"),
    "decisions": ("new decision", "new decisions"),
    "details": ("new detail", "new details"),
}


@dataclass
class Merged:
    file: str
    rater: str
    added: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)  # records, by why
    blanked: int = 0  # notes that may have quoted erased words
    unchecked: int = 0  # other notes and answers in words, written by someone who still had the erased text
    namesake: str = ""  # who already had the name of the person whom it added
    given_since: int = 0  # items that its person got after the backup that the project comes from
    forgotten: int = 0  # items or revisions that it was given, and that a restored project lacks
    refusals: list[str] = field(default_factory=list)  # of parts of what came from a hub. A file is refused whole.

    def take_in(self, other: "Merged") -> None:
        """Adds what a further part of the same person's work has added."""
        self.added += other.added
        self.left_out += other.left_out
        self.blanked += other.blanked
        self.unchecked += other.unchecked
        self.namesake = self.namesake or other.namesake
        self.given_since += other.given_since
        self.forgotten = max(self.forgotten, other.forgotten)

    @property
    def total(self) -> int:
        return self.added.total() - self.added["notes"]

    @property
    def news(self) -> str:
        counts = [plural(self.added[kind], one, many) for kind, (one, many) in _NOUNS.items() if self.added[kind]]
        return listed(counts) or "Nothing new"

    @property
    def warnings(self) -> list[str]:
        found = [
            f"{self.file}: left out {plural(count, 'record')} that are {why}."
            for why, count in self.left_out.items()
            if count
        ]
        if self.refusals:
            found.append(
                f"{self.file}: refused {plural(len(self.refusals), 'part')}, the last because {self.refusals[-1]}"
            )
        if self.namesake:
            found.append(
                f"{self.file}: the project has another {quoted(self.namesake)}, so its person was added as "
                f"{quoted(self.rater)}. If they are one person, join the two."
            )
        if self.given_since:
            found.append(
                f"{self.file}: {quoted(self.rater)} was given {plural(self.given_since, 'item')} after the backup, and "
                "now has them again. If they were reassigned, whoever had them before has them too."
            )
        if self.forgotten:
            found.append(
                f"{self.file} has {plural(self.forgotten, 'item or revision', 'items or revisions')} made after the "
                "backup that this project comes from. If other packets made them, merge it again after those."
            )
        if self.unchecked:
            found.append(
                f"{self.file} predates an erasure. Read its notes on other items, which could name what was erased."
            )
        if self.blanked:
            blanked = plural(self.blanked, "note")
            found.append(f"{self.file}: blanked {blanked} on text that has since lost words for good.")
        return found
