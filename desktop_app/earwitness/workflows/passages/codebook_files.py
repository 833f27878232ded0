"""Reading a codebook from a file, and writing one."""

from pathlib import Path

from earwitness.domain.studies.rubric import Criterion
from earwitness.formats.passages.codebook_file import ReadCodebook, read_codebook, write_codebook
from earwitness.formats.source import Source

__all__ = ["READ_SUFFIXES", "WRITTEN_SUFFIXES", "ReadCodebook", "read", "write"]

READ_SUFFIXES = (".qdc", ".qdpx", ".xlsx", ".csv", ".tsv")
WRITTEN_SUFFIXES = (".xlsx", ".csv", ".qdc")


def read(path: Path) -> ReadCodebook:
    """Returns the codes of a `.qdc` or a spreadsheet, with notes on whatever was assumed or changed."""
    return read_codebook(Source.of(path))


def write(criterion: Criterion, path: Path) -> None:
    """Writes a criterion's codes as `.qdc`, `.csv` or `.xlsx`. A `.qdc` has no place for their keys."""
    write_codebook(criterion.codebook, path)
