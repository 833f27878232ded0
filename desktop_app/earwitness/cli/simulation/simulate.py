"""Commands that run the published interview systems."""

from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import json_option, project_argument, show, show_study, terminal_progress
from earwitness.cli.simulation import exam, persona, playground
from earwitness.cli.simulation.report_commands import study_options, study_order
from earwitness.workflows.project import Project


@click.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List the simulations, and why any interview is incomplete."""
    from earwitness.simulation import runs

    keys = ("system", "dataset", "finished", "incomplete", "left", "tokens")
    entries = []
    lines = []
    with Project(project_path) as project:
        for run in runs.all_simulations(project):
            reasons = {each.name: each.reason for each in runs.conversations(project, run.id) if each.reason}
            entries.append({key: getattr(run, key) for key in keys} | {"reasons": reasons})
            lines.append(f"{run.dataset}: {run.sentence}")
            lines += [f"  {name}: {reason}" for name, reason in reasons.items()]
    show(as_json, {"simulations": entries}, "\n".join(lines) or "Nothing has been simulated.")


@click.command()
@project_argument
@click.option("--dataset", required=True, metavar="NAME", help="That of a finished simulation.")
@click.option("--human", required=True, metavar="DATASET")
@study_options
def realism(project_path: Path, dataset: str, human: str, as_json: bool, **given: Any) -> None:
    """Make a blind realism study of a simulation against a human dataset."""
    from earwitness.simulation import realism_study, runs

    with Project(project_path) as project:
        simulation = runs.with_dataset(project, dataset)
        show_study(as_json, *realism_study.create(project, simulation, human, study_order(given), terminal_progress()))


@click.group(commands=[playground.playground, playground.setting_, persona.persona, exam.exam, list_, realism])
def simulate() -> None:
    """Generate interviews with a published system."""
