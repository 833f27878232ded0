"""The small file that a packet sends back: compressed JSON, whose checksum shows any damage."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import explained
from earwitness.domain.json_text import compact_json
from earwitness.domain.team.packet import Grant, Packet, damaged
from earwitness.formats.output import replacing_bytes

FORMAT = 2
_LARGEST = 1 << 29  # bytes, once unpacked
# Work packs to about a fifth of its size. Past some size, a file that packs far smaller is no work.
_ANY_MAY_UNPACK_TO = 1 << 24
_MOST_TIMES_LARGER = 40
_PIECE = 1 << 20


class Returned(NamedTuple):
    packet: Packet
    tables: dict[str, Any]  # not yet checked
    format: int
    grant: Grant | None


def _most_unpacked(packed: int) -> int:
    return min(max(_ANY_MAY_UNPACK_TO, _MOST_TIMES_LARGER * packed), _LARGEST)


def write(
    path: Path, packet: Packet, tables: Mapping[str, Sequence[Any]], grant: Grant | None, file_format: int = FORMAT
) -> None:
    """Writes whose work it is, and each table's rows as arrays."""
    document = {"earwitness_return": file_format, "packet": packet._asdict(), "tables": tables, "grant": grant}
    data = compact_json(document).encode()
    if len(data) > _LARGEST:
        raise InputError(f"The work is over {_LARGEST >> 20} MB. Send the packet itself.")
    packed = gzip.compress(data, mtime=0)
    if len(data) > _most_unpacked(len(packed)):  # Very many revisions of one short text can do this.
        packed = gzip.compress(data, compresslevel=0, mtime=0)
    with replacing_bytes(path) as stream:
        stream.write(packed)


def is_return(path: Path) -> bool:
    """Says by its first bytes whether a file is a return, since mail programs rename files."""
    with explained(f"{path}: it cannot be read"), path.open("rb") as stream:
        return stream.read(2) == b"\x1f\x8b"


def _unpacked(path: Path) -> bytes:
    """Measures the contents before it keeps any of them."""
    most = _most_unpacked(path.stat().st_size)
    with gzip.open(path) as stream:
        while stream.read(_PIECE):
            if stream.tell() > most:
                raise InputError(
                    f"it unpacks to over {most >> 20} MB, the limit for a file of its size. Ask for the packet itself."
                )
        stream.rewind()
        return stream.read()


def read(path: Path) -> Returned:
    """Reads a returned file."""
    try:
        document = json.loads(_unpacked(path))
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise damaged("it cannot be unpacked") from error
    if not isinstance(document, dict) or type(document.get("earwitness_return")) is not int:
        raise InputError("this is neither a packet nor a file that one sent back.")
    if document["earwitness_return"] > FORMAT:
        raise InputError("it comes from a newer Earwitness. Update Earwitness to merge it.")
    if not isinstance(document.get("tables"), dict):
        raise damaged("it holds no work")
    packet = Packet.from_json(json.dumps(document.get("packet")))
    return Returned(packet, document["tables"], max(document["earwitness_return"], 1), Grant.of(document.get("grant")))
