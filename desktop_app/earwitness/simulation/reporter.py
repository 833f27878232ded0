"""The forms that one kind of report takes, for the window and the commands."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from earwitness.domain.document import Document, Section
from earwitness.domain.errors import InputError
from earwitness.workflows import report_files

Found = TypeVar("Found")


@dataclass(frozen=True)
class Reporter(Generic[Found]):
    headline: Callable[[Found], str]
    sections: Callable[[Found], Sequence[Section]]
    summary_text: Callable[[Found], str]
    document: Callable[[Found], Document]
    report_json: Callable[[Found], Mapping[str, Any]]
    refusal: Callable[[Found], str] = lambda _: ""  # why there is nothing to write, if there is not

    def write(self, found: Found, path: Path) -> list[Path]:
        """Writes the report in the format of the path's suffix, and returns the files written."""
        if why := self.refusal(found):
            raise InputError(why)
        return report_files.write(path, lambda: self.document(found), lambda: self.report_json(found))
