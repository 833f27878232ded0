"""Transcripts to files that read back as the same transcripts."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from earwitness.domain.ids import compact_json
from earwitness.domain.transcript import TEXT_FIELDS, Transcript
from earwitness.domain.values import cell_text
from earwitness.formats.output import replacing
from earwitness.formats.sheets import guarded

CSV_HEADER = (
    "transcript_id",
    "speaker",
    "role",
    "text",
    "start",
    "end",
    "turn_metadata",
    "origin",
    *TEXT_FIELDS,
    "metadata",
)


def as_json(transcript: Transcript) -> dict[str, Any]:
    details = transcript.details
    return {
        "id": transcript.id,
        "origin": details.origin.value,
        **{name: value for name in (*TEXT_FIELDS, "metadata") if (value := getattr(details, name))},
        "turns": [{k: v for k, v in turn._asdict().items() if v is not None} for turn in transcript.turns],
    }


def write_json_lines(path: Path, transcripts: Iterable[Transcript]) -> None:
    with replacing(path) as stream:
        stream.writelines(json.dumps(as_json(transcript), ensure_ascii=False) + "\n" for transcript in transcripts)


def write_csv(path: Path, transcripts: Iterable[Transcript]) -> None:
    with replacing(path, "utf-8-sig") as stream:
        writer = csv.writer(stream)
        writer.writerow(CSV_HEADER)
        for transcript in transcripts:
            details = transcript.details
            about = [details.origin, *(getattr(details, name) for name in TEXT_FIELDS)]
            about.append(compact_json(details.metadata) if details.metadata else "")
            for turn in transcript.turns:
                extra = compact_json(turn.metadata) if turn.metadata else ""
                cells = [transcript.id, *turn[:3], cell_text(turn.start), cell_text(turn.end), extra, *about]
                writer.writerow(map(guarded, cells))
