"""Linking transcripts to recordings. Only the path is kept."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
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
    return project.path.parent / summary.recording if summary.recording else None


def link(project: Project, key: str, path: Path) -> None:
    """A recording under the project's folder is kept by its relative path, so that the two can move together."""
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError("there is no such file.", file=str(path))
    kept = path.absolute()
    with suppress(ValueError):
        kept = kept.relative_to(project.path.parent)
    with project.db.writing():
        transcripts.set_recording(project.db, key, kept.as_posix())


def beside(file: Path) -> Path | None:
    """The recording in the same folder and of the same name as a transcript's file."""
    others = (file.with_suffix(suffix) for suffix in SUFFIXES) if file.name else ()
    return next(filter(os.path.isfile, others), None)


def link_folder(project: Project, folder: Path, progress: Progress = QUIETLY) -> int:
    """By a transcript's id, or the name of the file that it alone came from. A link that still works is kept."""
    if not os.path.isdir(folder):  # noqa: PTH112
        raise InputError("there is no such folder.", file=str(folder))
    files = _by_name(folder, progress)
    summaries = list(browsing.each_summary(project))
    uses = Counter(name for summary in summaries for name in _names(summary))
    linked = 0
    with project.db.writing():
        for summary in summaries:
            known = path_of(project, summary)
            matches = (files.get(name) for name in _names(summary) if uses[name] == 1)
            if not (known and os.path.isfile(known)) and (match := next(filter(None, matches), None)):  # noqa: PTH113
                link(project, summary.key, match)
                linked += 1
    return linked


def _names(summary: TranscriptSummary) -> Iterable[str]:
    stems = (PurePosixPath(path).stem for path in (summary.recording, summary.source) if path)
    return dict.fromkeys(map(name_key, (summary.id, *stems)))


def _by_name(folder: Path, progress: Progress) -> dict[str, Path]:
    """A name that is in two folders matches nothing. Of one recording in two formats, the likelier is taken."""
    found = defaultdict(list)
    for parent, _, names in os.walk(folder):
        progress.report("Looking for recordings")
        for path in (Path(parent, name) for name in names):
            if path.suffix.lower() in SUFFIXES:
                found[name_key(path.stem)].append(path)
    return {
        name: min(paths, key=lambda path: SUFFIXES.index(path.suffix.lower()))
        for name, paths in found.items()
        if len({path.parent for path in paths}) == 1
    }
