"""Finds the files that ship with the program."""

from pathlib import Path


def resource(*parts: str) -> Path:
    """A path under `resources/`, which a build copies into the package and a checkout keeps at its top."""
    package = Path(__file__).resolve().parent
    built = package / "resources"
    return (built if built.is_dir() else package.parents[1] / "resources").joinpath(*parts)


def manual_folder() -> Path:
    """`docs/`, which a build copies in among the resources."""
    built = resource("manual")
    return built if built.is_dir() else resource().with_name("docs")
