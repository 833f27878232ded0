"""The `earwitness` command, and its exit codes."""

import io
import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

import click

from earwitness.cli import agreement, housekeeping, passages, projects, speech, transcripts
from earwitness.cli.datasets import deidentify, erase, releases
from earwitness.cli.judges import connections, judges
from earwitness.cli.output import say
from earwitness.cli.rating import ratings
from earwitness.cli.simulation import card, exam_report, fidelity, simulate
from earwitness.cli.studies import codes, studies, study_design
from earwitness.cli.team import hub, packets, raters
from earwitness.cli.verify import checking, decisions
from earwitness.domain.doubt import DoubtError
from earwitness.domain.errors import EarwitnessError
from earwitness.domain.file_errors import cause_of
from earwitness.version import __version__

OpenWindow = Callable[[Path | None, str], int]


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="Earwitness")
def earwitness() -> None:
    """Rate interview transcripts blind, and report how far the raters agree.

    With no command, or with only a PROJECT, opens the window.
    """


for command in (
    projects.demo_,
    projects.check_,
    projects.backup,
    transcripts.inspect,
    transcripts.import_,
    speech.transcribe,
    transcripts.guide,
    transcripts.imports,
    checking.verify,
    deidentify.deidentify,
    releases.export,
    releases.releases,
    erase.erase,
    packets.packet,
    hub.hub,
    studies.study,
    housekeeping.dataset,
    housekeeping.rater,
    ratings.ratings,
    passages.passages,
    agreement.agreement,
    agreement.report,
    judges.judge,
    judges.judges_,
    connections.connection,
    simulate.simulate,
    card.card,
    fidelity.fidelity,
    exam_report.exam,
):
    earwitness.add_command(command)
for command in (*study_design.COMMANDS, *raters.COMMANDS, codes.codes_, *housekeeping.STUDY_COMMANDS):
    studies.study.add_command(command)
checking.verify.add_command(speech.listen)
for command in housekeeping.JUDGE_COMMANDS:
    judges.judges_.add_command(command)
for command in decisions.COMMANDS:
    checking.verify.add_command(command)


def _prepare_streams() -> None:
    """Gives a pipe or a file UTF-8. On Windows it would get a code page, which lacks α and most scripts."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")


def run(arguments: Sequence[str], open_window: OpenWindow) -> int:
    """Runs a command line, and returns the exit code: 1 for an error, and 2 for wrong usage."""
    _prepare_streams()
    more = {}
    try:
        if len(arguments) == 1 and arguments[0] not in earwitness.commands and os.path.isfile(arguments[0]):  # noqa: PTH113
            return open_window(Path(arguments[0]), "")
        return int(earwitness.main(list(arguments), "earwitness", standalone_mode=False, obj=open_window) or 0)
    except click.UsageError as error:
        if sys.stderr:  # A windowed build has none.
            error.show()
        message = error.format_message()
        code = 2
    except (EarwitnessError, click.Abort) as error:
        message = str(error) or "Cancelled."
        code = 1
        say(f"Error: {message}", err=True)
        if isinstance(error, DoubtError):
            more["doubts"] = [doubt.as_json() for doubt in error.doubts]
    except OSError as error:
        message = f"{error.filename or 'The system refused'}: {cause_of(error)}"
        code = 1
        say(f"Error: {message}", err=True)
    if "--json" in arguments:
        click.echo(json.dumps({"error": message, **more}))
    return code
