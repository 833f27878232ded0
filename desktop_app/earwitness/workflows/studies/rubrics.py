"""Finding a rubric by name or file."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from earwitness.bundled import resource
from earwitness.domain.errors import InputError
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.words import listed, quoted
from earwitness.formats.source import Source

_FOR_SIMULATIONS = ("simulated-answer", "question-review", "examiner-steps")
_ADDED_TO = {"realism-evidence": "realism"}  # The file has only what it adds.


def _read(path: Path) -> Rubric:
    from earwitness.formats.rubric_file import read_rubric  # pydantic is slow to load

    return read_rubric(Source.of(path))


@cache
def built_in() -> dict[str, Rubric]:
    """Returns the built-in rubrics by name, with realism first."""
    paths = sorted(resource("rubrics").glob("*.toml"), key=lambda path: (path.stem != "realism", path.stem))
    found = {path.stem: _read(path) for path in paths}
    for name, base in _ADDED_TO.items():
        guidelines = f"{found[base].guidelines}\n\n{found[name].guidelines}"
        found[name] = replace(found[name], guidelines=guidelines, criteria=found[base].criteria + found[name].criteria)
    return found


def for_transcripts() -> list[Rubric]:
    """Returns the built-in rubrics, without those whose items only a simulation can supply."""
    return [rubric for name, rubric in built_in().items() if name not in _FOR_SIMULATIONS]


def load(name_or_file: str) -> Rubric:
    """Returns the built-in rubric of this name, or else reads the file at this path."""
    if name_or_file in built_in():
        return built_in()[name_or_file]
    if not os.path.exists(name_or_file):  # noqa: PTH110
        raise InputError(
            f"{quoted(name_or_file)} is neither a file nor a built-in rubric. Those are {listed(built_in(), limit=99)}."
        )
    return _read(Path(name_or_file))
