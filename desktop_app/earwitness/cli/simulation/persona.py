"""The command that runs InterviewSim."""

from pathlib import Path
from typing import Any

import click

from earwitness.cli.judges.model_options import Roles
from earwitness.cli.output import PATH, project_argument
from earwitness.cli.simulation.run_commands import carry_out, embedding_option, first_option, one_run_each, run_options
from earwitness.domain.simulation.persona import USUAL_K, Method, PersonaPlan
from earwitness.workflows.project import Project


@click.command()
@project_argument
@click.option(
    "--from", "source", required=True, metavar="DATASET", help="Of real interviews, with a person and a date."
)
@click.option(
    "--method", "methods", required=True, multiple=True, type=click.Choice([method.value for method in Method])
)
@click.option("--k", type=click.IntRange(1), default=USUAL_K, show_default=True, help="Pairs in the context.")
@click.option("--all", "everything", is_flag=True, help="Also transcripts that are not accepted.")
@click.option("--profiles", type=PATH, metavar="FILE", help="A table of person, profile and long profile.")
@first_option("people")
@click.option(
    "--context-tokens", type=click.IntRange(1), metavar="N", help="Report a longer prompt without sending it."
)
@embedding_option
@run_options
def persona(project_path: Path, source: str, methods: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Answer real people's latest interviews from their earlier ones. The roles are person and embedder."""
    from earwitness.simulation.persona.run import PersonaOrder  # scipy is slow to load

    chosen = one_run_each(methods, "--method", given["dataset"])
    roles = Roles(given, "person", "embedder")
    model = roles.model("person")
    embedder = roles.embedder()
    plans = [
        PersonaPlan(source, method, model, given["k"], embedder, given["seed"], given["context_tokens"])
        for method in chosen
    ]
    orders = [
        PersonaOrder(plan, given["everything"], given["profiles"], given["first"], given["dataset"]) for plan in plans
    ]
    with Project.for_import(project_path) as project:
        return carry_out(project, orders, roles, as_json)
