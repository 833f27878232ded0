"""A table of details about interviews, joined to them by id."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Notes
from earwitness.domain.transcripts.transcript import Transcript
from earwitness.domain.words import listed, name_key, quoted
from earwitness.formats.sheets import TABLE_SUFFIXES, grids, header_key
from earwitness.formats.source import Source, located
from earwitness.formats.transcripts.raw import details_from
from earwitness.formats.transcripts.records import NAMES, PERSON_IDS

_IDS = (*NAMES[Column.ID], "transcript", *PERSON_IDS)


def is_metadata_sheet(source: Source) -> bool:
    """Whether a file's name says that it is a table of details about interviews."""
    name = header_key(source.stem)
    return source.suffix in TABLE_SUFFIXES and (
        name.endswith("metadata") or name in ("meta", "demographics", "manifest")
    )


class _Row(NamedTuple):
    name: str
    cells: dict[str, str]


class MetadataSheet:
    """A sheet's rows by id, and which of them have been matched so far."""

    def __init__(self, source: Source) -> None:
        self.name = source.name
        self._notes = Notes()
        self._rows: dict[str, _Row] = {}
        self._used: set[str] = set()
        self._unmatched: dict[str, None] = {}
        with located(source):
            grid = grids(source, self._is_header)[0]
            sheet = grid.under(self._is_header) or grid.under_first_full_row()
            if sheet is None or len(sheet.header) < 2:
                raise InputError("a metadata sheet needs an id column and at least one more.")
            column = sheet.named(*_IDS) or sheet.header[0]
            for place, row in sheet.rows():
                name = row.pop(column).strip()
                cells = {key: value.strip() for key, value in row.items()}
                if not name:
                    raise InputError(f"the {column} is blank.", place=place)
                if self._rows.setdefault(name_key(name), _Row(name, cells)).cells != cells:
                    raise InputError(f"an earlier row says something else about {quoted(name)}.", place=place)

    @staticmethod
    def _is_header(keys: Sequence[str]) -> bool:
        return sum(map(bool, keys)) > 1 and any(key in _IDS for key in keys)

    def joined(self, transcript: Transcript) -> Transcript:
        """Returns the transcript with the details of its row, found by id, or else by file name or person."""
        file = PurePosixPath(transcript.source)
        names = (transcript.id, transcript.source, file.name, file.stem, transcript.details.person)
        for key in map(name_key, names):
            if key in self._rows:
                self._used.add(key)
                details = details_from(self._rows[key].cells, self._notes)
                return replace(transcript, details=transcript.details.overlaid(details))
        self._unmatched[transcript.id] = None
        return transcript

    def warnings(self) -> list[str]:
        """Lists what failed to match, once every transcript has been joined."""
        found = list(self._notes.warnings)
        if self._unmatched:
            found.append(f"it has no row for {listed(map(quoted, self._unmatched), limit=8)}.")
        if unused := [row.name for key, row in self._rows.items() if key not in self._used]:
            found.append(f"no transcript matches {listed(map(quoted, unused), limit=8)}.")
        return [f"{self.name}: {warning}" for warning in found]
