"""The stand-alone app for Linux, Windows and macOS. `python3 packaging/run.py app` builds and tries it."""

import shutil
import sys
from pathlib import Path

from PyInstaller.building.api import COLLECT, EXE, PYZ
from PyInstaller.building.build_main import Analysis
from PyInstaller.building.osx import BUNDLE
from PyInstaller.config import CONF
from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from earwitness.bundled import resource
from earwitness.version import __version__

HERE, WORK = Path(CONF["specpath"]), Path(CONF["workpath"])
sys.path.insert(0, str(HERE))
from notices import notices_for  # noqa: E402

# Plugins for things that the app never does. Each would bring large libraries with it.
UNUSED = (
    "virtualkeyboard",
    "VirtualKeyboard",
    "qpdf",
    "Qt6Pdf",
    "QtPdf",
    "egl",
    "Egl",
    "linuxfb",
    "qvnc",
    "vkkhr",
    "evdev",
    "opengl32sw",
)


def draw_icon():
    """PyInstaller turns this into each system's own format."""
    image = QImage(1024, 1024, QImage.Format.Format_ARGB32)
    image.fill(0)
    with QPainter(image) as painter:
        QSvgRenderer(str(resource("icons", "earwitness.svg"))).render(painter)
    image.save(str(WORK / "earwitness.png"))
    return str(WORK / "earwitness.png")


def is_used(entry):
    return (
        not any(word in entry[0] for word in UNUSED if "PySide6" in entry[0] + entry[1])
        and "translations" not in Path(entry[0]).parts
    )


def pythons_own(entry):
    """Where Qt and Python both use a library, PyInstaller may have met the system's older copy first."""
    name, _, kind = entry
    own = Path(sys.prefix, "lib", name)
    return (name, str(own), kind) if kind == "BINARY" and own.is_file() else entry


found = Analysis(
    [str(HERE / "launcher.py")],
    pathex=[str(HERE)],
    hiddenimports=collect_submodules("earwitness"),  # Pages and dialogs are loaded by name.
    # A report's method names the versions that computed it.
    datas=[
        *collect_data_files("earwitness"),
        *(d for n in ("krippendorff", "numpy", "scipy") for d in copy_metadata(n)),
    ],
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    # A hub is served from an install with its extra, and never from the app.
    excludes=["tkinter", "readline", "curses", "setuptools", "pip", "starlette", "uvicorn", "psycopg", "psycopg_pool"],
)
# A desktop's graphics, font and sound libraries must be its own. Only what Python links to is carried.
PYTHON_LINKS = ("ssl", "crypto", "sqlite3", "ffi", "bz2", "lzma", "z", "expat", "uuid", "mpdec", "zstd")
if sys.platform == "linux":
    found.exclude_system_libraries([f"lib{name}.so*" for name in PYTHON_LINKS])
    found.binaries = list(map(pythons_own, found.binaries))
binaries, datas = list(filter(is_used, found.binaries)), list(filter(is_used, found.datas))

sources = [Path(source) for _, source, kind in (*found.pure, *found.scripts, *binaries, *datas) if kind != "SYMLINK"]
libraries = [Path(source) for _, source, kind in binaries if kind == "BINARY"]
(WORK / "THIRD-PARTY-NOTICES.txt").write_text(notices_for(sources, libraries), "utf-8")
legal = (WORK / "THIRD-PARTY-NOTICES.txt", HERE.parent / "LICENSE")
datas += [(f"earwitness/resources/{file.name}", str(file), "DATA") for file in legal]

icon, modules = draw_icon() if sys.platform != "linux" else None, PYZ(found.pure)
# A Windows program has a terminal always or never, so there are two.
terminals = {"win32": {"earwitness": True, "earwitness-window": False}, "darwin": {"earwitness": False}}
programs = [
    EXE(modules, found.scripts, exclude_binaries=True, name=name, console=has_terminal, icon=icon, upx=False)
    for name, has_terminal in terminals.get(sys.platform, {"earwitness": True}).items()
]
folder = COLLECT(*programs, binaries, datas, name="earwitness", upx=False)
for file in legal:
    shutil.copy(file, folder.name)

if sys.platform == "darwin":
    project_type = {
        "UTTypeIdentifier": "app.earwitness.project",
        "UTTypeDescription": "Earwitness project",
        "UTTypeConformsTo": ["public.data"],
        "UTTypeTagSpecification": {"public.filename-extension": ["earwitness"]},
    }
    opens = {
        "CFBundleTypeName": "Earwitness project",
        "CFBundleTypeRole": "Editor",
        "LSHandlerRank": "Owner",
        "LSItemContentTypes": [project_type["UTTypeIdentifier"]],
    }
    BUNDLE(
        folder,
        name="Earwitness.app",
        icon=icon,
        bundle_identifier="app.earwitness",
        version=__version__,
        info_plist={"UTExportedTypeDeclarations": [project_type], "CFBundleDocumentTypes": [opens]},
    )
