"""What Qt needs from a Linux system: each library, with the Debian package that holds it."""

import ctypes
import sys
from collections.abc import Mapping

FOR_THE_WINDOW = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
FOR_AUDIO = {
    "libpulse.so.0": "libpulse0",
    "libva.so.2": "libva2",
    "libva-drm.so.2": "libva-drm2",
    "libXrandr.so.2": "libxrandr2",
    "libgssapi_krb5.so.2": "libgssapi-krb5-2",
    "libbrotlidec.so.1": "libbrotli1",
}


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def advice(needed: Mapping[str, str], error: str = "") -> str:
    """Says how to install the libraries that are missing, and is empty if none is.

    It names them all, where the loader's `error` stops at the first.
    """
    if sys.platform != "linux":
        return ""
    missing = {library: package for library, package in needed.items() if library in error or not _loads(library)}
    if not missing:
        return ""
    return (
        f"This computer lacks {', '.join(missing)}.\n"
        f"On Debian or Ubuntu, run: sudo apt install {' '.join(missing.values())}"
    )
