"""Linking transcripts to recordings. Only the path is kept."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path, PurePosixPath

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.words import name_key
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

SUFFIXES = (".wav", ".flac", ".m4a", ".mp3", ".ogg", ".opus", ".aac", ".wma", ".mp4", ".mov", ".mkv", ".webm")


def path_of(project: Project, summary: TranscriptSummary) -> Path | None:
    """Returns the path of a transcript's recording, if it is linked to one."""
    return project.path.parent / summary.recording if summary.recording else None


def link(project: Project, key: str, path: Path) -> None:
    """Links a transcript to a recording.

    One under the project's folder is kept by its relative path, so that the two can move together.
    """
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError("there is no such file.", file=str(path))
    kept = path.absolute()
    with suppress(ValueError):
        kept = kept.relative_to(project.path.parent)
    with project.db.writing():
        transcripts.set_recording(project.db, key, kept.as_posix())


def beside(file: Path) -> Path | None:
    """Returns the recording in the same folder and of the same name as a transcript's file, if there is one."""
    if file.name:
        for suffix in SUFFIXES:
            if os.path.isfile(file.with_suffix(suffix)):  # noqa: PTH113
                return file.with_suffix(suffix)
    return None


def link_folder(project: Project, folder: Path, progress: Progress = QUIETLY) -> int:
    """Links transcripts to the recordings in a folder, and returns how many.

    They are matched by a transcript's id, or the name of the file that it alone came from. A link that still works is
    kept.
    """
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InputError("there is no such folder.", file=str(folder))
    files = _by_name(folder, progress)
    summaries = list(browsing.each_summary(project))
    uses: Counter[str] = Counter()
    for summary in summaries:
        uses.update(_names(summary))
    linked = 0
    with project.db.writing():
        for summary in summaries:
            known = path_of(project, summary)
            if known and os.path.isfile(known):  # noqa: PTH113
                continue
            matches = [files[name] for name in _names(summary) if uses[name] == 1 and name in files]
            if matches:
                link(project, summary.key, matches[0])
                linked += 1
    return linked


def _names(summary: TranscriptSummary) -> list[str]:
    """Returns the names that a transcript's recording might have, the likeliest first."""
    stems = (PurePosixPath(path).stem for path in (summary.recording, summary.source) if path)
    return list(dict.fromkeys(map(name_key, (summary.id, *stems))))


def _by_name(folder: Path, progress: Progress) -> dict[str, Path]:
    """Returns the recordings under a folder, by name.

    A name that is in two folders matches nothing. Of one recording in two formats, the likelier is taken.
    """
    found = defaultdict(list)
    for parent, _, names in os.walk(folder):
        progress.report("Looking for recordings")
        for name in names:
            path = Path(parent, name)
            if path.suffix.lower() in SUFFIXES:
                found[name_key(path.stem)].append(path)
    files = {}
    for name, paths in found.items():
        if len({path.parent for path in paths}) == 1:
            files[name] = min(paths, key=lambda path: SUFFIXES.index(path.suffix.lower()))
    return files
