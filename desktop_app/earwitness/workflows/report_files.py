"""Writing a report in the format that its file's name asks for."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from earwitness.domain.document import REPORT_FORMATS, Document, Figure
from earwitness.domain.errors import InputError
from earwitness.formats.output import replacing_bytes
from earwitness.reports.html import html
from earwitness.reports.latex import latex
from earwitness.reports.markdown import markdown
from earwitness.workflows.project import check_output


def check(path: Path) -> None:
    """Raises unless a report can be written under this name."""
    check_output(path, "a report", (*REPORT_FORMATS, ".htm"))


def write(path: Path, document: Callable[[], Document], as_json: Callable[[], Mapping[str, Any]]) -> list[Path]:
    """Writes a report, and returns the files written: one, or one for each chart."""
    check(path)
    suffix = path.suffix.lower()
    if suffix == ".json":
        text = json.dumps(as_json(), indent=2, ensure_ascii=False) + "\n"
        files = {path: text.encode(errors="backslashreplace")}  # A file's name need not be Unicode.
    else:
        files = dict(_charts(document(), path)) if suffix in (".svg", ".png") else {path: _whole(document(), suffix)}
    if not files:
        raise InputError("This report has no chart.", file=path.name)
    for each, content in files.items():
        with replacing_bytes(each) as stream:
            stream.write(content)
    return list(files)


def _whole(document: Document, suffix: str) -> bytes:
    # These two libraries are slow to load.
    if suffix == ".pdf":
        from earwitness.reports.pdf import pdf

        return pdf(document)
    if suffix == ".xlsx":
        from earwitness.reports.excel import excel

        return excel(document)
    return {".md": markdown, ".tex": latex}.get(suffix, html)(document).encode()


def _charts(document: Document, path: Path) -> Iterator[tuple[Path, bytes]]:
    for number, (_, figure) in enumerate(document.each(Figure), 1):
        name = re.sub(r"[\W_]+", "-", figure.name.casefold())[:50].strip("-")
        content = figure.drawing.png() if path.suffix.lower() == ".png" else figure.drawing.svg().encode()
        yield path if number == 1 else path.with_stem(f"{path.stem}-{number}-{name}"), content
