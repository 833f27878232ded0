"""The small file that a packet sends back: compressed JSON, whose checksum shows any damage."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import explained
from earwitness.domain.json_text import compact_json
from earwitness.domain.team.packet import Packet, damaged
from earwitness.formats.output import replacing_bytes

FORMAT = 1
_LARGEST = 1 << 29  # bytes, once unpacked


def write(path: Path, packet: Packet, tables: Mapping[str, Sequence[Any]]) -> None:
    """Writes whose work it is, and each table's rows as arrays."""
    document = {"earwitness_return": FORMAT, "packet": packet._asdict(), "tables": tables}
    with replacing_bytes(path) as stream:
        stream.write(gzip.compress(compact_json(document).encode(), mtime=0))


def is_return(path: Path) -> bool:
    """Says by its first bytes whether a file is a return, since mail programs rename files."""
    with explained(f"{path}: it cannot be read"), path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def read(path: Path) -> tuple[Packet, dict[str, Any], int]:
    """Returns whose work it is, its tables, which are not yet checked, and its format."""
    try:
        with gzip.open(path) as stream:
            data = stream.read(_LARGEST + 1)
        document = json.loads(data) if len(data) <= _LARGEST else None
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise damaged("it cannot be unpacked") from error
    if not isinstance(document, dict) or type(document.get("earwitness_return")) is not int:
        raise InputError("this is neither a packet nor a file that one sent back.")
    if document["earwitness_return"] > FORMAT:
        raise InputError("it comes from a newer Earwitness. Update Earwitness to merge it.")
    if not isinstance(document.get("tables"), dict):
        raise damaged("it holds no work")
    packet = Packet.from_json(json.dumps(document.get("packet")))
    return packet, document["tables"], max(document["earwitness_return"], 1)
