"""Commands that measure how faithful simulated people are."""

from pathlib import Path
from typing import Any

import click

from earwitness.cli.judges.judges import chosen_judge, judge_options, report_outcome
from earwitness.cli.judges.model_options import limit_options, limits_from, tell
from earwitness.cli.output import (
    PATH,
    json_option,
    project_argument,
    show_study,
    terminal_progress,
)
from earwitness.cli.simulation.report_commands import (
    report_options,
    show_import,
    show_report,
    study_options,
    study_order,
)
from earwitness.cli.studies.study_design import confidence_option, tie_option
from earwitness.simulation.persona.fidelity.metrics import (
    ANSWER,
    PERSONALITY,
    REVIEW,
    THEMES,
    WHICH_IS_BETTER,
    WHICH_IS_HUMAN,
)
from earwitness.workflows.judges.model_work import Access
from earwitness.workflows.project import Project

_source = click.option("--from", "source", default="", metavar="DATASET", help="The real one. [default: the latest]")


@click.group()
def fidelity() -> None:
    """Score and compare simulations of real people, on InterviewSim's metrics."""


@fidelity.command()
@project_argument
@_source
@click.option("--tag-themes", is_flag=True, help="Also tag each held-out pair with a theme.")
@click.option(
    "--theme", "themes", multiple=True, metavar="NAME", help="One of your own, in place of the built-in four."
)
@judge_options
@limit_options
@json_option
def score(
    project_path: Path, source: str, tag_themes: bool, themes: tuple[str, ...], as_json: bool, **given: Any
) -> int:
    """Write facts and questions, quiz each simulation, and have a judge score it. Run it again for what is left."""
    from earwitness.simulation.persona.fidelity import scoring  # scipy is slow to load

    with Project(project_path) as project:
        connection, settings = chosen_judge(project, given)
        order = scoring.FidelityOrder(source, settings, given["name"], themes if themes or tag_themes else None)
        access = Access(limits_from(given), (connection,))
        tell(scoring.notice(project, order, access))
        outcome = scoring.run(project, order, access, terminal_progress())
    return report_outcome(outcome, as_json, "`earwitness fidelity report` says what is missing.")


@fidelity.command()
@project_argument
@_source
@click.option("--by", multiple=True, metavar="FIELD", help="Break it down by a detail of the real interviews.")
@report_options
def report(project_path: Path, source: str, by: tuple[str, ...], out: Path | None, as_json: bool) -> None:
    """Compare the methods, for each judge apart."""
    from earwitness.simulation.persona.fidelity import analysis

    with Project(project_path) as project:
        found = analysis.of(project, source, by, terminal_progress())
    show_report(analysis.REPORTER, found, out, as_json)


@fidelity.command()
@project_argument
@_source
@click.option(
    "--rubric",
    type=click.Choice([ANSWER, PERSONALITY, THEMES, REVIEW, WHICH_IS_HUMAN, WHICH_IS_BETTER]),
    default=ANSWER,
    show_default=True,
)
@tie_option
@confidence_option
@study_options
def study(
    project_path: Path, source: str, rubric: str, tie: bool | None, confidence: bool, as_json: bool, **given: Any
) -> None:
    """Make a study in which people rate what the judges have, choose within pairs, or review the questions."""
    from earwitness.simulation.persona.fidelity import rater_study

    with Project(project_path) as project:
        show_study(as_json, *rater_study.create(project, source, rubric, study_order(given), tie, confidence))


@fidelity.command("import")
@project_argument
@click.argument("folder", type=PATH)
@click.option("--dataset", default="InterviewSim", show_default=True, metavar="NAME", help="For the real interviews.")
@click.option("--method", default="imported", show_default=True, metavar="NAME", help="What made the answers.")
@click.option("--judge", default="InterviewSim judge", show_default=True, metavar="NAME", help="What made the scores.")
@json_option
def import_(project_path: Path, folder: Path, dataset: str, method: str, judge: str, as_json: bool) -> None:
    """Import a person's InterviewSim folder, or a folder of them, with its answers and scores."""
    from earwitness.simulation.persona.fidelity import importing

    with Project.for_import(project_path) as project:
        found = importing.import_folder(project, folder, dataset, method, judge, terminal_progress())
    keys = ("imported", "duplicates", "people", "scores", "facts", "personality_scores", "knowledge_scores")
    counts = {key: getattr(found, key) for key in keys} | {"not_imported": dict(found.unused)}
    show_import(as_json, counts, found.sentence, found.warnings)
