"""Commands that run the published interview systems."""

import click

from earwitness.cli.simulation import exam, persona, playground, runs


@click.group(
    commands=[playground.playground, playground.setting_, persona.persona, exam.exam, runs.list_, runs.realism]
)
def simulate() -> None:
    """Generate interviews with a published system."""
