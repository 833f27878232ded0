"""Finds out whether a window can open. Qt would say so by aborting the process."""

import ctypes
import importlib.util
import os
import sys
from pathlib import Path

from earwitness.domain.errors import EarwitnessError
from earwitness.ui import system_libraries


def require_display() -> None:
    """Raises, with advice, if Qt cannot load or has no display to connect to."""
    try:
        importlib.import_module("PySide6.QtWidgets")
    except ImportError as error:
        raise _missing_library(error) from error
    if not sys.platform.startswith("linux"):
        return
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    uses_x11 = platform == "xcb" or (not platform and not _has_wayland())
    if not uses_x11:
        return
    display = os.environ.get("DISPLAY", "")
    try:
        if display:
            _load_x11_plugin()
        connects = bool(display) and _x11_connects()
    except OSError as error:
        raise _missing_library(error) from error
    if not connects:
        cause = f"the display {display} does not answer" if display else "there is no display"
        raise EarwitnessError(
            f"The window cannot open, because {cause}. Run this on a desktop, or connect with “ssh -X”. "
            "The commands in “earwitness --help” need no display."
        )


def _missing_library(error: Exception) -> EarwitnessError:
    advice = system_libraries.advice(system_libraries.FOR_THE_WINDOW, str(error))
    return EarwitnessError(f"The window cannot open, because Qt cannot load ({error}).\n{advice}".strip())


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    if not socket:
        return False
    return Path(os.environ.get("XDG_RUNTIME_DIR", ""), socket).exists()


def _load_x11_plugin() -> None:
    from PySide6.QtCore import QLibraryInfo

    plugin = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath), "platforms", "libqxcb.so")
    ctypes.CDLL(str(plugin))


def _x11_connects() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    # Left open: an X server that loses its only client restarts, and would then refuse Qt.
    return not xcb.xcb_connection_has_error(connection)
