"""How commands speak: results on standard output, everything else on standard error."""

import json
import re
import sys
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from earwitness.workflows.progress import Progress

PATH = click.Path(path_type=Path, readable=False)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
project_argument = click.argument("project_path", metavar="PROJECT", type=PATH)
study_argument = click.argument("study_name", metavar="STUDY")

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def say(text: str, err: bool = False) -> None:
    # A transcript must not be able to send commands to the terminal.
    click.echo(_CONTROLS.sub("\ufffd", text), err=err)


def show(as_json: bool, document: Mapping[str, Any], text: str) -> None:
    if as_json:
        click.echo(json.dumps(document, indent=2, allow_nan=False))
    else:
        say(text)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def terminal_progress() -> Progress:
    """Reports every two seconds, so quick commands stay quiet."""
    due = time.monotonic() + 2

    def listener(doing: str, fraction: float | None) -> None:
        nonlocal due
        if time.monotonic() >= due and sys.stderr:
            due = time.monotonic() + 2
            say(doing if fraction is None else f"{doing} ({fraction:.0%})", err=True)

    return Progress(listener)
