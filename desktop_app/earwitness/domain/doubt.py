"""What a reader was unsure of, and the choices that would settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

from earwitness.domain.errors import EarwitnessError
from earwitness.domain.words import listed, plural

Settings = TypeVar("Settings")


class Rival(NamedTuple):
    """One way to read what is in doubt."""

    reading: str  # in a few words, as on a button
    options: str  # that choose it on the command line
    changes: Mapping[str, Any]  # the same, by field of the reader's settings

    def applied(self, settings: Settings) -> Settings:
        """Returns the settings with this reading chosen. A mapping or a tuple in them is added to."""
        changed = {}
        for name, value in self.changes.items():
            held = getattr(settings, name)
            if isinstance(value, Mapping):
                value = {**held, **value}
            elif isinstance(value, tuple):
                value = (*held, *value)
            changed[name] = value
        return replace(settings, **changed)  # type: ignore[type-var]


@dataclass(frozen=True)
class Doubt:
    """Something in a file that may have been misread. Choosing any of its rivals ends it."""

    file: str
    place: str
    reason: str
    rivals: tuple[Rival, ...] = ()

    def __str__(self) -> str:
        where = ", ".join(filter(None, (self.file, self.place)))
        return f"{where}: {self.reason}" if where else self.reason

    @property
    def advice(self) -> str:
        """Says which options would settle it."""
        ways = [f"{rival.options} ({rival.reading[0].lower()}{rival.reading[1:]})" for rival in self.rivals]
        return f"Settle it with {listed(ways, 'or')}." if ways else ""

    def as_json(self) -> dict[str, Any]:
        """Returns it as commands print it."""
        options = [rival.options for rival in self.rivals]
        return {"file": self.file, "place": self.place, "reason": self.reason, "options": options}


class DoubtError(EarwitnessError):
    """A reading is in doubt, and the user asked for none to be."""

    def __init__(self, doubts: Sequence[Doubt]) -> None:
        self.doubts = doubts
        super().__init__(f"The reading has {plural(len(doubts), 'doubt')}, so with --strict nothing was done.")
