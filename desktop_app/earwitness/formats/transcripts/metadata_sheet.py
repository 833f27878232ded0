"""A table of details about interviews, joined to them by id."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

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
    name = header_key(source.stem)
    return source.suffix in TABLE_SUFFIXES and (
        name.endswith("metadata") or name in ("meta", "demographics", "manifest")
    )


class MetadataSheet:
    def __init__(self, source: Source) -> None:
        self.name, self._notes = source.name, Notes()
        self._rows: dict[str, tuple[str, dict[str, str]]] = {}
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
                if self._rows.setdefault(name_key(name), (name, cells))[1] != cells:
                    raise InputError(f"an earlier row says something else about {quoted(name)}.", place=place)

    @staticmethod
    def _is_header(keys: Sequence[str]) -> bool:
        return sum(map(bool, keys)) > 1 and any(key in _IDS for key in keys)

    def joined(self, transcript: Transcript) -> Transcript:
        """By id, or else by file name or person."""
        file = PurePosixPath(transcript.source)
        names = (transcript.id, transcript.source, file.name, file.stem, transcript.details.person)
        key = next((key for key in map(name_key, names) if key in self._rows), None)
        if key is None:
            self._unmatched[transcript.id] = None
            return transcript
        self._used.add(key)
        return replace(transcript, details=transcript.details.overlaid(details_from(self._rows[key][1], self._notes)))

    def warnings(self) -> list[str]:
        found = list(self._notes.warnings)
        if self._unmatched:
            found.append(f"it has no row for {listed(map(quoted, self._unmatched), limit=8)}.")
        if unused := [name for key, (name, _) in self._rows.items() if key not in self._used]:
            found.append(f"no transcript matches {listed(map(quoted, unused), limit=8)}.")
        return [f"{self.name}: {warning}" for warning in found]
