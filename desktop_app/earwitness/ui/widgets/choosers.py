"""Asking for files and folders."""

import re
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.file_names import portable_stem
from earwitness.ui.widgets.messages import show_error


def files_to_open(parent: QWidget, title: str, kinds: str, folder: Path) -> list[Path]:
    """Asks for some files, and returns none if the user cancels."""
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(folder), f"{kinds};;All files (*)")
    return [Path(name) for name in names]


def file_to_open(parent: QWidget, title: str, kinds: str, folder: Path) -> Path | None:
    """Asks for a file, and returns None if the user cancels."""
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), f"{kinds};;All files (*)")
    return Path(name) if name else None


def folder_to_open(parent: QWidget, title: str, folder: Path) -> Path | None:
    """Asks for a folder, and returns None if the user cancels."""
    name = QFileDialog.getExistingDirectory(parent, title, str(folder))
    return Path(name) if name else None


def file_name(text: str) -> str:
    """Turns text into a name, without a suffix, that a file can have on any system."""
    return portable_stem(text.replace(".", "-"), "Untitled")


def file_to_save(parent: QWidget, title: str, kinds: str, suggestion: Path, may_replace: bool = True) -> Path | None:
    """Asks where to save, adding a suffix to a name that has none of the `kinds`.

    Returns None if the user cancels, or if adding the suffix gives the name of a file that exists.
    """
    options = QFileDialog.Option(0) if may_replace else QFileDialog.Option.DontConfirmOverwrite
    name, kind = QFileDialog.getSaveFileName(parent, title, str(suggestion), kinds, options=options)
    if not name:
        return None
    path = Path(name)
    if path.suffix and f"*{path.suffix.lower()}" in kinds:
        return path
    suffixes = re.findall(r"\*(\.\w+)", kind)  # of the kind that was chosen
    suffix = suffixes[0] if suffixes and suggestion.suffix not in suffixes else suggestion.suffix
    path = path.with_name(path.name + suffix)
    if path.exists():  # The chooser asked only about the name as it was typed.
        show_error(parent, InputError("it already exists. Choose it from the list to replace it.", file=path.name))
        return None
    return path
