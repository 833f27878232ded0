"""What the commands that run a system have in common: options, notices and output."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from earwitness.cli.judges.model_options import Roles, role_options, tell, together
from earwitness.cli.output import json_option, say, show, terminal_progress, warn
from earwitness.workflows.project import Project

if TYPE_CHECKING:
    from earwitness.simulation.orders import SimulationOrder

embedding_option = click.option("--embedding-model", metavar="NAME", help="For retrieval. [default: a lexical ranking]")
seed_option = click.option("--seed", type=int, default=0, show_default=True)
run_options: Callable[[Any], Any] = together(
    click.option("--dataset", default="", metavar="NAME", help="For the transcripts. [default: named after the run]"),
    seed_option,
    role_options,
    json_option,
)


def first_option(what: str) -> Callable[[Any], Any]:
    """Returns the option `--first`, for so many of `what`."""
    return click.option("--first", type=click.IntRange(1), metavar="N", help=f"Only the first so many {what}.")


def one_run_each(values: Sequence[str], option: str, dataset: str) -> list[str]:
    """Returns the distinct values of an option that may be repeated, each of which is a run."""
    distinct = list(dict.fromkeys(values))
    if dataset and len(distinct) > 1:
        raise click.UsageError(f"Each run has a dataset of its own, so --dataset takes only one {option}.")
    return distinct


def carry_out(project: Project, wanted: Sequence["SimulationOrder"], roles: Roles, as_json: bool) -> int:
    """Says what will be sent, runs the orders and prints the outcome. Returns the exit code."""
    from earwitness.simulation import orders

    sending = orders.notice(project, wanted, roles.access)
    tell(sending)
    outcome = orders.run(project, wanted, roles.access, terminal_progress())
    warn(outcome.warnings)
    each = (*outcome.others, outcome.simulation)
    document = {
        "generated": outcome.generated,
        "finished": sum(run.finished for run in each),
        "incomplete": sum(run.incomplete for run in each),
        "left": sum(run.left for run in each),
        "left_out": dict(sending.left_out),
        "dataset": outcome.simulation.dataset,
        "calls": outcome.calls,
        "tokens": outcome.tokens,
        "warnings": list(outcome.warnings),
    }
    error = outcome.stopped
    if not error and not outcome.simulation.is_finished:
        error = "Not every interview is finished."
    if error:
        say(f"Error: {error}", err=True)
        document["error"] = error
    show(as_json, document, outcome.sentence)
    return 1 if error else 0
