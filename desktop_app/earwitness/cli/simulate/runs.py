"""Commands on the runs of any system."""

from pathlib import Path

import click

from earwitness.cli.output import json_option, project_argument, show, show_study, terminal_progress
from earwitness.workflows.project import Project


@click.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List the simulations, and why any interview is incomplete."""
    from earwitness.workflows.simulate import runs

    with Project(project_path) as project:
        found = [
            (each, {c.name: c.reason for c in runs.conversations(project, each.id) if c.reason})
            for each in runs.all_simulations(project)
        ]
    keys = ("system", "dataset", "finished", "incomplete", "left", "tokens")
    entries = [{key: getattr(each, key) for key in keys} | {"reasons": reasons} for each, reasons in found]
    lines = [
        "\n  ".join([f"{each.dataset}: {each.sentence}", *map(": ".join, reasons.items())]) for each, reasons in found
    ]
    show(as_json, {"simulations": entries}, "\n".join(lines) or "Nothing has been simulated.")


@click.command()
@project_argument
@click.argument("name", metavar="STUDY")
@click.option("--dataset", required=True, metavar="NAME", help="That of a finished simulation.")
@click.option("--human", required=True, metavar="DATASET")
@click.option("--raters", required=True, metavar="A,B,C")
@click.option("--items", type=click.IntRange(1), metavar="N")
@json_option
def realism(
    project_path: Path, name: str, dataset: str, human: str, raters: str, items: int | None, as_json: bool
) -> None:
    """Make a blind realism study of a simulation against a human dataset."""
    from earwitness.workflows.simulate import realism, runs

    with Project(project_path) as project:
        simulation = runs.with_dataset(project, dataset)
        made = realism.create(project, simulation, human, name, raters.split(","), items, terminal_progress())
        show_study(as_json, *made)
