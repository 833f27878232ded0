"""Names of files, as Linux, macOS and Windows each treat them."""

import re

_DEVICE = re.compile(r"(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³])(?= *(?:\.|$))", re.IGNORECASE)
_FORBIDDEN = re.compile(r'[<>:"/\\|?*\x00-\x1f\ud800-\udfff]+')
_MOST_BYTES = 180  # Of 255, which leaves room for a number, an extension and `-backups`.
_LITTER = {".ds_store", "__macosx", "icon\r", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information"}


def portable_stem(text: str, otherwise: str) -> str:
    """Makes a name, without an extension, that a file can have on every system that it may be sent to."""
    stem = _FORBIDDEN.sub("-", text).encode()[:_MOST_BYTES].decode(errors="ignore").strip(" .") or otherwise
    device = _DEVICE.match(stem)
    return f"{device[0]}_{stem[device.end() :]}" if device else stem


def is_litter(name: str) -> bool:
    """Whether the system made it unasked, as Finder and Explorer do in a folder that is only looked at."""
    return name.lower() in _LITTER or name.startswith("._")
