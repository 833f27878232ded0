"""Linking transcripts to recordings. Only the path is kept."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import cause_of
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.speech.hearing import RECORDING_SUFFIXES
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.words import name_key
from earwitness.store.speech import listenings
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

_SAMPLED = 1 << 20  # bytes at the start, the middle and the end of a file


def path_of(project: Project, summary: TranscriptSummary) -> Path | None:
    """Returns the path of a transcript's recording, if it is linked to one."""
    return project.path.parent / summary.recording if summary.recording else None


def is_recording(path: Path) -> bool:
    """Says by its name whether a file is audio or video."""
    return path.suffix.lower() in RECORDING_SUFFIXES


def fingerprint(path: Path) -> str:
    """Returns a hash by which a recording is known under any name. It reads only a little of a long one."""
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError("there is no such file.", file=str(path))
    try:
        with path.open("rb") as stream:
            size = stream.seek(0, os.SEEK_END)
            digest = hashlib.sha256(str(size).encode())
            for place in (0, size // 2, max(size - _SAMPLED, 0)):
                stream.seek(place)
                digest.update(stream.read(_SAMPLED))
    except OSError as error:
        raise InputError(f"it cannot be read. {cause_of(error)}", file=path.name) from error
    return digest.hexdigest()[:32]


def fingerprints(project: Project, summaries: Iterable[TranscriptSummary]) -> list[str]:
    """Returns those of these transcripts' recordings, as far as they can be found."""
    found = set()
    for summary in summaries:
        known = listenings.listening(project.db, summary.key)
        path = path_of(project, summary)
        if known and known.belongs:
            found.add(known.recording)
        elif path and not known:
            with suppress(InputError):
                found.add(fingerprint(path))
    return sorted(found)


def link(project: Project, key: str, path: Path) -> None:
    """Links a transcript to a recording.

    One under the project's folder is kept by its relative path, so that the two can move together. What was
    heard in another recording is forgotten.
    """
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError("there is no such file.", file=str(path))
    kept = path.absolute()
    with suppress(ValueError):
        kept = kept.relative_to(project.path.parent)
    with project.db.writing():
        transcripts.set_recording(project.db, key, kept.as_posix())
        known = listenings.listening(project.db, key)
        if known and known.recording != fingerprint(path):
            listenings.forget(project.db, key)


def beside(file: Path) -> Path | None:
    """Returns the recording in the same folder and of the same name as a transcript's file, if there is one."""
    if file.name:
        for suffix in RECORDING_SUFFIXES:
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
            if is_recording(path):
                found[name_key(path.stem)].append(path)
    files = {}
    for name, paths in found.items():
        if len({path.parent for path in paths}) == 1:
            files[name] = min(paths, key=lambda path: RECORDING_SUFFIXES.index(path.suffix.lower()))
    return files
