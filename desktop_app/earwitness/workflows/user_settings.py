"""What the program remembers about its user, outside any project."""

import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

import platformdirs

from earwitness.domain.errors import StorageError
from earwitness.domain.judges.calls import DEFAULT_CONCURRENCY, MOST_CONCURRENT
from earwitness.formats.output import replacing

_MOST_RECENT = 8
TEXT_SIZES = range(11, 33)
_RANGES: dict[str, Sequence[object]] = {
    "theme": ("system", "light", "dark"),
    "text_size": TEXT_SIZES,
    "concurrency": range(1, MOST_CONCURRENT + 1),
}


def user_folder() -> Path:
    """Returns the folder of this user's settings, connections and log."""
    return Path(os.environ.get("EARWITNESS_HOME") or platformdirs.user_data_dir("Earwitness", appauthor=False))


def _is_usable(key: str, value: object) -> bool:
    """Says whether a setting of the right type is within its range, and holds nothing but text."""
    if key in _RANGES:
        return value in _RANGES[key]
    if isinstance(value, dict):
        return all(_is_usable("", each) and isinstance(each, str) for each in (*value, *value.values()))
    if isinstance(value, list):
        return all(_is_usable("", each) and isinstance(each, str) for each in value)
    return not (isinstance(value, str) and re.search("[\0\ud800-\udfff]", value))


@dataclass
class Settings:
    name: str = ""
    theme: str = "system"
    text_size: int = 16
    concurrency: int = DEFAULT_CONCURRENCY
    speech_model: str = ""  # the last one chosen
    has_toured: bool = False
    recent: list[str] = field(default_factory=list)
    last_study: dict[str, str] = field(default_factory=dict)  # by project path
    last_person: dict[str, str] = field(default_factory=dict)
    reading_places: dict[str, str] = field(default_factory=dict)  # by the ids of a rater and an item, oldest first

    @classmethod
    def load(cls) -> "Settings":
        """Reads the settings. Anything unreadable gets its default: a preference is never worth failing to start."""
        settings = cls()
        with suppress(OSError, ValueError, AttributeError, RecursionError):
            for key, value in json.loads((user_folder() / "settings.json").read_text("utf-8")).items():
                if type(value) is type(vars(settings).get(key, ...)) and _is_usable(key, value):
                    setattr(settings, key, value)
        return settings

    def save(self) -> None:
        """Writes the settings, if the disk allows it."""
        with suppress(StorageError), replacing(user_folder() / "settings.json") as stream:
            json.dump(asdict(self), stream, indent=2)

    def remember(self, project: Path) -> None:
        """Puts a project first among the recent ones, and forgets whatever falls off the list."""
        self.recent = list(dict.fromkeys([str(project), *self.recent]))[:_MOST_RECENT]
        for by_path in (self.last_study, self.last_person):
            for path in by_path.keys() - self.recent:
                del by_path[path]
        self.save()
