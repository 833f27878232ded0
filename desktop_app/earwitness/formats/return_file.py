"""The small file that a packet sends back: compressed JSON, whose checksum shows any damage.

From a web packet with a passphrase, it is a line that names the project and the packet, and then the same, encrypted.
"""

import gzip
import io
import json
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import explained
from earwitness.domain.json_text import compact_json, record_of
from earwitness.domain.team.crowd import Arrived
from earwitness.domain.team.packet import Grant, Packet, damaged
from earwitness.formats import locking
from earwitness.formats.output import replacing_bytes

FORMAT = 2
_LARGEST = 1 << 29  # bytes, once unpacked
# Work packs to about a fifth of its size. Past some size, a file that packs far smaller is no work.
_ANY_MAY_UNPACK_TO = 1 << 24
_MOST_TIMES_LARGER = 40
_PIECE = 1 << 20
_GZIP = b"\x1f\x8b"
_LOCKED = b"Earwitness locked return 1 "


class Returned(NamedTuple):
    packet: Packet
    tables: dict[str, Any]  # not yet checked
    format: int
    grant: Grant | None
    arrived: Arrived | None = None  # from a member of a crowd


def _most_unpacked(packed: int) -> int:
    return min(max(_ANY_MAY_UNPACK_TO, _MOST_TIMES_LARGER * packed), _LARGEST)


def document(
    packet: Packet, tables: Mapping[str, Sequence[Any]], grant: Grant | None, file_format: int
) -> dict[str, Any]:
    """Returns what the file holds: whose work it is, and each table's rows as arrays."""
    return {"earwitness_return": file_format, "packet": packet._asdict(), "tables": tables, "grant": grant}


def write(
    path: Path, packet: Packet, tables: Mapping[str, Sequence[Any]], grant: Grant | None, file_format: int = FORMAT
) -> None:
    """Writes a returned file."""
    data = compact_json(document(packet, tables, grant, file_format)).encode()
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
        return stream.read(len(_LOCKED)).startswith((_GZIP, _LOCKED))


def _unpacked(packed: BinaryIO, size: int) -> bytes:
    """Measures the contents before it keeps any of them."""
    most = _most_unpacked(size)
    with gzip.open(packed) as stream:
        while stream.read(_PIECE):
            if stream.tell() > most:
                raise InputError(
                    f"it unpacks to over {most >> 20} MB, the limit for a file of its size. Ask for the packet itself."
                )
        stream.rewind()
        return stream.read()


def _contents(path: Path, project: str, secret: str) -> bytes:
    size = path.stat().st_size
    with path.open("rb") as stream:
        if stream.read(len(_LOCKED)) != _LOCKED:
            stream.seek(0)
            return _unpacked(stream, size)
        its_project, packet = stream.readline(100).decode().split()
        if its_project != project:
            raise InputError("it comes from another project.")
        if size > _LARGEST:
            raise InputError(f"it is over {_LARGEST >> 20} MB, the limit for a returned file.")
        return _unpacked(io.BytesIO(locking.unlocked(stream.read(), locking.work_key(secret, packet))), size)


def read(path: Path, project: str = "", secret: str = "") -> Returned:
    """Reads a returned file. An encrypted one needs the id and the secret of its project."""
    try:
        given = json.loads(_contents(path, project, secret))
    except (OSError, EOFError, zlib.error, ValueError, RecursionError) as error:
        raise damaged("it cannot be unpacked") from error
    if not isinstance(given, dict) or type(given.get("earwitness_return")) is not int:
        raise InputError("this is neither a packet nor a file that one sent back.")
    if given["earwitness_return"] > FORMAT:
        raise InputError("it comes from a newer Earwitness. Update Earwitness to merge it.")
    if not isinstance(given.get("tables"), dict):
        raise damaged("it holds no work")
    packet = Packet.from_json(json.dumps(given.get("packet")))
    try:
        arrived = record_of(Arrived, given["arrived"]) if "arrived" in given else None
    except ValueError:
        raise damaged("it does not say whose work it is") from None
    return Returned(packet, given["tables"], max(given["earwitness_return"], 1), Grant.of(given.get("grant")), arrived)
