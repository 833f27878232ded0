"""Commands that run the published interview systems."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from earwitness.cli.model_options import Roles, role_options
from earwitness.cli.output import PATH, json_option, project_argument, say, show, show_study, terminal_progress, warn
from earwitness.domain.errors import InputError
from earwitness.domain.exam import ATTEMPTS, FOLLOW_UPS, MOST, ExamPlan, Way
from earwitness.domain.persona import USUAL_K, Method, PersonaPlan
from earwitness.domain.setting import MEMORIES, MOST_MEMORIES, MOST_PARTICIPANTS, PARTICIPANTS, Setting
from earwitness.domain.simulation import (
    MINUTES,
    MOST_ANSWERS,
    InterviewerChoice,
    InterviewerKind,
    Model,
    PlaygroundPlan,
)
from earwitness.domain.words import name_key, quoted
from earwitness.workflows import judges
from earwitness.workflows.project import Project

if TYPE_CHECKING:
    from earwitness.workflows.simulate.runs import Outcome

_BUILT_IN = (InterviewerKind.ADAPTIVE.value, InterviewerKind.SCRIPTED.value)
_setting = click.option(
    "--setting", "source", required=True, metavar="FILE|NAME", help="A study file, or a setting's name."
)
_memories = click.option(
    "--memories",
    type=click.IntRange(1, MOST_MEMORIES),
    default=MEMORIES,
    show_default=True,
    help="For each participant that is generated.",
)
_participants = click.option(
    "--participants",
    type=click.IntRange(1, MOST_PARTICIPANTS),
    metavar="N",
    help=f"Any that are missing are generated. [default: all, or {PARTICIPANTS} if it has none]",
)
_embedding = click.option("--embedding-model", metavar="NAME", help="For retrieval. [default: a lexical ranking]")
_seed = click.option("--seed", type=int, default=0, show_default=True)


@click.group()
def simulate() -> None:
    """Generate interviews with a published system."""


@simulate.command()
@project_argument
@_setting
@_participants
@click.option(
    "--max-turns",
    type=click.IntRange(1, 4000),
    default=MOST_ANSWERS,
    show_default=True,
    help="Answers in an interview.",
)
@click.option(
    "--minutes",
    type=click.FloatRange(0, 1440, min_open=True),
    default=MINUTES,
    show_default=True,
    help="Of estimated time.",
)
@click.option("--dataset", default="", metavar="NAME", help="[default: the setting's name and the interviewer's]")
@click.option("--interviewer", type=click.Choice(_BUILT_IN), help="[default: adaptive]")
@click.option("--interviewer-prompt", type=PATH, metavar="FILE", help="Your own interviewer, as a system prompt.")
@click.option("--interviewer-python", metavar="FILE.py:FUNCTION", help="Your own interviewer, as a function.")
@click.option("--interviewer-name", default="", metavar="NAME", help="As its transcripts name it.")
@_embedding
@_memories
@_seed
@role_options
@json_option
def playground(project_path: Path, source: str, participants: int | None, as_json: bool, **given: Any) -> int:
    """Interview simulated participants. The same command again takes up whatever is unfinished.

    The roles are participant, interviewer, embedder and writer, who generates participants.
    """
    from earwitness.workflows.simulate import playground  # scipy is slow to load

    roles = Roles(given, "participant", "interviewer", "embedder", "writer")
    embedder = _embedder(given, roles)
    choices = (_interviewer(given, roles), roles.model("participant"), embedder, given["minutes"], given["max_turns"])
    (plan := PlaygroundPlan("", *choices, given["seed"])).check()
    with Project.for_import(project_path) as project:
        order = playground.Order(
            _peopled(project, source, participants, given, roles), plan, participants, given["dataset"]
        )
        notice, warnings = playground.notice(project, order, roles.access)
        warn(warnings)
        say(notice, err=True)
        outcome = playground.run(project, order, roles.access, terminal_progress())
    return _report(outcome, as_json, {"dataset": outcome.simulation.dataset})


def _report(outcome: "Outcome", as_json: bool, more: Mapping[str, Any]) -> int:
    warn(outcome.warnings)
    done, each = outcome.simulation, (*outcome.others, outcome.simulation)
    if error := outcome.stopped or ("" if done.is_finished else "Not every interview is finished."):
        say(f"Error: {error}", err=True)
    totals = {key: sum(getattr(run, key) for run in each) for key in ("finished", "incomplete", "left")}
    counts = {"generated": outcome.generated, **totals}
    used = {"calls": outcome.calls, "tokens": outcome.tokens, "warnings": list(outcome.warnings), **more}
    show(as_json, counts | used | ({"error": error} if error else {}), outcome.sentence)
    return int(bool(error))


def _embedder(given: dict[str, Any], roles: Roles) -> Model | None:
    if given["embedding_model"]:
        given["role_model"].setdefault("embedder", given["embedding_model"])
    return roles.model("embedder")._replace(temperature=None, max_tokens=None) if roles.is_named("embedder") else None


def _interviewer(given: dict[str, Any], roles: Roles) -> InterviewerChoice:
    usual, prompt, function, name = (given[f"interviewer{end}"] for end in ("", "_prompt", "_python", "_name"))
    if sum(map(bool, (usual, prompt, function))) > 1:
        raise click.UsageError("Give only one of --interviewer, --interviewer-prompt and --interviewer-python.")
    if function:
        return InterviewerChoice(InterviewerKind.PYTHON, name or function.rpartition(":")[2], None, function)
    kind = InterviewerKind.PROMPT if prompt else InterviewerKind(usual or _BUILT_IN[0])
    name = name or (prompt.stem if prompt else kind.value.capitalize())
    return InterviewerChoice(kind, name, roles.model("interviewer"), judges.prompt_in(prompt) if prompt else "")


def _peopled(project: Project, source: str, count: int | None, given: dict[str, Any], roles: Roles) -> Setting:
    from earwitness.workflows.simulate import settings

    setting, warnings = settings.named_or_read(project, source)
    warn(warnings)
    count = count or len(setting.participants) or PARTICIPANTS
    if sum(each.is_ready for each in setting.participants[:count]) == count:
        return setting
    wanted = settings.Wanted(setting, count, roles.model("writer"), given["memories"], given["seed"])
    say(settings.notice(wanted, roles.access), err=True)
    return settings.generate(project, wanted, roles.access, terminal_progress())


@simulate.command()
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
@click.option("--people", type=click.IntRange(1), metavar="N", help="Only the first so many.")
@click.option(
    "--context-tokens", type=click.IntRange(1), metavar="N", help="Report a longer prompt without sending it."
)
@click.option(
    "--dataset", default="", metavar="NAME", help="For the answers. [default: after the source and the method]"
)
@_embedding
@_seed
@role_options
@json_option
def persona(project_path: Path, source: str, methods: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Answer real people's latest interviews from their earlier ones. The roles are person and embedder."""
    from earwitness.workflows.simulate import persona, runs

    if given["dataset"] and len(methods) > 1:
        raise click.UsageError("Each method has a dataset of its own, so --dataset takes only one --method.")
    roles, left_out = Roles(given, "person", "embedder"), dict[str, str]()
    rest = (roles.model("person"), given["k"], _embedder(given, roles), given["seed"], given["context_tokens"])
    options = [given[key] for key in ("everything", "profiles", "people", "dataset")]
    orders = [persona.Order(PersonaPlan(source, method, *rest), *options) for method in dict.fromkeys(methods)]
    with Project.for_import(project_path) as project:
        notices = [persona.notice(project, order, roles.access) for order in orders]
        warn(dict.fromkeys(warning for _, warnings, _ in notices for warning in warnings))
        for notice, _, why in notices:
            say(notice, err=True)
            left_out |= why
        outcome = runs.in_turn(
            [partial(persona.run, order=order) for order in orders], roles.access, project, terminal_progress()
        )
    return _report(outcome, as_json, {"dataset": outcome.simulation.dataset, "left_out": left_out})


@simulate.command()
@project_argument
@click.option("--questions", type=PATH, metavar="FILE", help="CSV, Excel or JSON Lines. [default: the built-in ones]")
@click.option(
    "--modify",
    "ways",
    multiple=True,
    default=[Way.PARAPHRASE.value],
    show_default=True,
    type=click.Choice([way.value for way in Way]),
    help="Give it again for a run of each.",
)
@click.option("--attempts", type=click.IntRange(1, MOST), default=ATTEMPTS, show_default=True)
@click.option("--follow-ups", type=click.IntRange(0, MOST), default=FOLLOW_UPS, show_default=True)
@click.option("--repeats", type=click.IntRange(1, MOST), default=1, show_default=True, help="Runs of each question.")
@click.option("--first", type=click.IntRange(1), metavar="N", help="Only the first so many questions.")
@click.option("--dataset", default="", metavar="NAME", help="[default: after the questions and the candidate]")
@_seed
@role_options
@json_option
def exam(project_path: Path, ways: tuple[str, ...], as_json: bool, **given: Any) -> int:
    """Examine a model by interview. The roles are candidate, interviewer and grader."""
    from earwitness.workflows.simulate import exam, runs

    if given["dataset"] and len(set(ways)) > 1:
        raise click.UsageError("Each way has a dataset of its own, so --dataset takes only one --modify.")
    roles = Roles(given, "candidate", "interviewer", "grader")
    models = (roles.model("candidate"), roles.model("interviewer"), roles.model("grader"))
    counts, options = (
        [given[k] for k in keys]
        for keys in (("attempts", "follow_ups", "seed"), ("questions", "first", "repeats", "dataset"))
    )
    orders = [exam.Order(ExamPlan("", *models, Way(way), *counts), *options) for way in dict.fromkeys(ways)]
    with Project.for_import(project_path) as project:
        notices = [exam.notice(project, order, roles.access) for order in orders]
        warn(notices[0][1])
        for order, (notice, _) in zip(orders, notices, strict=True):
            say(f"{order.plan.way.label.capitalize()}: {notice}", err=True)
        work = [partial(exam.run, order=order) for order in orders]
        outcome = runs.in_turn(work, roles.access, project, terminal_progress())
    return _report(outcome, as_json, {"dataset": outcome.simulation.dataset})


@simulate.command("setting")
@project_argument
@_setting
@_participants
@_memories
@_seed
@click.option("--out", type=PATH, metavar="FILE", help="Also write it as a study file.")
@role_options
@json_option
def setting_(
    project_path: Path, source: str, participants: int | None, out: Path | None, as_json: bool, **given: Any
) -> None:
    """Keep a setting in the project, in place of any of its name, generating the participants that it lacks."""
    from earwitness.workflows.simulate import settings

    with Project.for_import(project_path) as project:
        setting = _peopled(project, source, participants, given, Roles(given, "writer"))
        if out:
            settings.export(setting, out)
        settings.save(project, setting, instead_of=setting.name)
    show(
        as_json,
        {"setting": setting.name, "participants": len(setting.participants)},
        f"{quoted(setting.name)}: {setting.sentence}",
    )


@simulate.command("list")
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


@simulate.command()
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
    from earwitness.workflows.simulate import runs

    with Project(project_path) as project:
        simulation = next((s for s in runs.all_simulations(project) if name_key(s.dataset) == name_key(dataset)), None)
        if simulation is None:
            raise InputError(f"no simulation has the dataset {quoted(dataset)}.", file=project_path.name)
        show_study(
            as_json,
            *runs.realism_study(project, simulation, human, name, raters.split(","), items, terminal_progress()),
        )
