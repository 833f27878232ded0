"""Commands that plan, create and extend a study, and replace its items."""

from dataclasses import asdict
from pathlib import Path

import click
from click.core import ParameterSource

from earwitness.cli.output import (
    PATH,
    datasets_option,
    dry_run_option,
    json_option,
    project_argument,
    show,
    show_doubts,
    study_argument,
    terminal_progress,
    warn,
)
from earwitness.cli.rating.mapping_options import reads_ratings
from earwitness.domain.errors import InputError
from earwitness.domain.pairs.drawn_pair import Match
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.replacement import Reason
from earwitness.domain.studies.study import (
    DEFAULT_EPSILON,
    DEFAULT_EXCHANGES,
    DEFAULT_ITEMS,
    DEFAULT_MARGIN,
    DEFAULT_WIDTH,
    Plan,
    RevealPolicy,
    Unit,
    usual_unit,
)
from earwitness.domain.words import listed, quoted
from earwitness.workflows.project import Project
from earwitness.workflows.studies import extending, replacing, rubrics, studies, study_design

_margin_option = click.option(
    "--margin", type=float, default=DEFAULT_MARGIN, show_default=True, metavar="POINTS", help="For equivalence."
)

tie_option = click.option(
    "--tie/--no-tie", default=None, help="Whether a rater of pairs may choose neither. [default: as the rubric has it]"
)
confidence_option = click.option("--confidence", is_flag=True, help="Also ask a rater of pairs how sure they are.")

test_split_option = click.option(
    "--test-split", type=click.IntRange(0, 99), default=0, metavar="PERCENT", help="Of the interviews, held back."
)


@click.command()
@project_argument
@study_argument
@click.option("--rubric", required=True, metavar="NAME|FILE", help="A built-in rubric, or a TOML file.")
@click.option("--raters", required=True, metavar="A,B,C")
@click.option("--items", type=click.IntRange(1), metavar="N", help=f"Distinct items. [default: up to {DEFAULT_ITEMS}]")
@datasets_option
@click.option("--accepted-only", is_flag=True, help="Draw only on transcripts that a reviewer has accepted.")
@click.option("--compare", metavar="FIELD", help="The field whose groups are balanced, or none. [default: origin]")
@click.option(
    "--unit",
    type=click.Choice([unit.value for unit in Unit if unit is not Unit.ITEM]),
    help="[default: excerpt, unless the rubric has its own]",
)
@click.option(
    "--exchanges", type=click.IntRange(1), default=DEFAULT_EXCHANGES, show_default=True, help="In an excerpt."
)
@click.option("--skip-greetings", is_flag=True, help="Leave out the greetings and farewells of each interview.")
@click.option("--min-words", type=click.IntRange(1), metavar="N", help="The fewest in an item, or a side of a pair.")
@click.option("--max-words", type=click.IntRange(1), metavar="N", help="The most in an item, or a side of a pair.")
@tie_option
@confidence_option
@click.option("--overlap", type=click.IntRange(1), help="Raters for each shared item. [default: all]")
@click.option("--shared", type=click.IntRange(0, 100), default=100, show_default=True, help="Percent of items shared.")
@click.option("--seed", type=click.IntRange(-(2**63), 2**63 - 1), metavar="N", default=0, help="[default: 0]")
@click.option(
    "--reveal",
    type=click.Choice([policy.value for policy in RevealPolicy]),
    default=RevealPolicy.NEVER.value,
    show_default=True,
    help="When raters see a judge's answers.",
)
@test_split_option
@click.option(
    "--epsilon", type=click.FloatRange(0, 1), default=DEFAULT_EPSILON, show_default=True, help="A judge's allowance."
)
@_margin_option
@click.option("--mask", "masks", type=click.Choice([cue.value for cue in Cue]), multiple=True, help="A cue to mask.")
@click.option("--primary", default="", metavar="CRITERION", help="The one that the groups are chiefly compared on.")
@click.option(
    "--control",
    default="",
    metavar="DATASET|shuffled",
    help="Mix in known-poor items: from a dataset, or made by giving questions the answers of other interviews.",
)
@click.option("--control-items", type=click.IntRange(2), metavar="N", help="[default: a fifth as many, from 6 to 30]")
@dry_run_option
@json_option
def create(
    project_path: Path,
    study_name: str,
    rubric: str,
    raters: str,
    items: int | None,
    datasets: tuple[str, ...],
    accepted_only: bool,
    compare: str | None,
    unit: str | None,
    exchanges: int,
    skip_greetings: bool,
    min_words: int | None,
    max_words: int | None,
    tie: bool | None,
    confidence: bool,
    overlap: int | None,
    shared: int,
    seed: int,
    reveal: str,
    test_split: int,
    epsilon: float,
    margin: float,
    masks: tuple[str, ...],
    primary: str,
    control: str,
    control_items: int | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Draw items and assign them to raters."""
    from earwitness.workflows.studies import blinding

    chosen = rubrics.load(rubric)
    plan = Plan(
        raters=tuple(name for name in raters.split(",") if name.strip()),
        items=items,
        datasets=datasets,
        accepted_only=accepted_only,
        compare=compare,
        unit=Unit(unit or usual_unit(chosen)),
        exchanges=exchanges,
        skips_greetings=skip_greetings,
        min_words=min_words or 0,
        max_words=max_words or 0,
        tie=tie,
        confidence=confidence,
        overlap=overlap,
        shared_percent=shared,
        seed=seed,
        reveal=RevealPolicy(reveal),
        test_percent=test_split,
        epsilon=epsilon,
        margin=margin,
        masks=tuple(map(Cue, masks)),
        primary=primary,
        control=control,
        control_items=control_items,
    )
    progress = terminal_progress()
    with Project(project_path) as project:
        study_design.free_name(project, study_name)
        preview = study_design.preview(project, chosen, plan, progress)
        audited = blinding.of_preview(project, preview)
        if not dry_run:
            study_design.create(project, study_name, preview, progress)
    warn(preview.warnings)
    document = {
        "study": study_name,
        "created": not dry_run,
        "items": preview.plan.items,
        "control_items": preview.plan.control_items or 0,
        "groups": [asdict(group) for group in preview.draw.groups],
        "left_out": [asdict(group) for group in preview.left_out],
        "raters": {name: len(queue) for name, queue in preview.queues.items()},
        "warnings": preview.warnings,
        "blinding": blinding.blinding_json(audited, preview.plan),
    }
    if preview.pairs:
        document["matched"] = {match.value: sum(match in pair.matched for pair in preview.pairs) for match in Match}
    verb = "Would create" if dry_run else "Created"
    lines = [f"{verb} {study_name}: {preview.sentence}", preview.matching, preview.power]
    if audited:
        lines.append(blinding.blinding_sentence(audited))
    show(as_json, document, "\n".join(filter(None, lines)))


@click.command("from-ratings")
@project_argument
@study_argument
@reads_ratings
@datasets_option
@test_split_option
@click.option("--remap", default="", metavar="STUDY", help="Start from the mapping, wording and split of this study.")
@json_option
def from_ratings(
    project_path: Path,
    study_name: str,
    files: tuple[Path, ...],
    choices: Choices,
    strict: bool,
    datasets: tuple[str, ...],
    test_split: int,
    remap: str,
    as_json: bool,
) -> None:
    """Make a study from ratings collected elsewhere, matched to transcripts by id and words or turn."""
    from earwitness.workflows.rating import rating_files
    from earwitness.workflows.studies import coded_corpus

    progress = terminal_progress()
    with Project.for_import(project_path) as project:
        given = choices
        earlier = studies.named(project, remap) if remap else None
        if earlier:
            mapping = coded_corpus.mapping_of(project, earlier)
            choices = mapping.choices.overlaid(choices)
            datasets = datasets or mapping.datasets
            if click.get_current_context().get_parameter_source("test_split") is ParameterSource.DEFAULT:
                test_split = earlier.plan.test_percent
        tables = rating_files.RatingFiles(files, choices.encoding, choices.header)
        mapped = coded_corpus.with_doubts(tables.mapped(choices, forgiving=bool(earlier), as_pairs=False))
        if lost := sorted((given.links.keys() | given.turns.keys()) - {*mapped.choices.links, *mapped.choices.turns}):
            raise InputError(f"The table has nothing called {listed(map(quoted, lost), 'or')} to link.")
        doubts = show_doubts(mapped.doubts, strict)
        _, matching = coded_corpus.create(project, study_name, tables, mapped, datasets, test_split, progress, earlier)
    warnings = [
        *mapped.warnings,
        *matching.notes,
        *matching.warnings,
        *rating_files.unmatched_warning(mapped.unmatched),
    ]
    warn(warnings)
    document = {"study": study_name, "items": len(matching.items), "matched": matching.matched, "warnings": warnings}
    show(as_json, document | doubts, f"Created {study_name}: {matching.sentence}")


@click.command()
@project_argument
@study_argument
@click.option("--items", "count", required=True, type=click.IntRange(1), metavar="N", help="How many more.")
@json_option
def extend(project_path: Path, study_name: str, count: int, as_json: bool) -> None:
    """Add items by a further random draw."""
    with Project(project_path) as project:
        done = extending.extend(project, studies.named(project, study_name), count, terminal_progress())
    warn(done.warnings)
    show(as_json, asdict(done), done.sentence)


@click.command("replace")
@project_argument
@study_argument
@click.argument("items", nargs=-1, required=True, metavar="ITEM...")
@click.option("--reason", required=True, type=click.Choice([reason.value for reason in Reason]), help="For the method.")
@json_option
def replace_(project_path: Path, study_name: str, items: tuple[str, ...], reason: str, as_json: bool) -> None:
    """Replace unusable items before rating starts. `study items --blind` lists their ids."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        done = replacing.replace_items(project, study, items, Reason(reason), terminal_progress())
    warn(done.warnings)
    replaced = [{"item": old, "by": new} for old, new in done.new_ids.items()]
    lines = [done.sentence, *(f"{old} is now {new}" for old, new in done.new_ids.items())]
    show(as_json, {"replaced": replaced, "reason": reason, "warnings": done.warnings}, "\n".join(lines))


@click.command("plan")
@click.option("--width", type=float, default=DEFAULT_WIDTH, show_default=True, help="Of the 95% interval on alpha.")
@_margin_option
@click.option("--per-interview", type=click.IntRange(1), default=1, show_default=True, help="Excerpts from each.")
@click.option("--pilot", type=(PATH, str), metavar="PROJECT STUDY", help="A study whose ratings to go by.")
@click.option("--criterion", default="", metavar="NAME", help="Of the pilot. [default: its first]")
@click.option("--pairs", "of_pairs", is_flag=True, help="Plan a study of pairs. The width is then that of a win share.")
@json_option
def plan_(
    width: float,
    margin: float,
    per_interview: int,
    pilot: tuple[Path, str] | None,
    criterion: str,
    of_pairs: bool,
    as_json: bool,
) -> None:
    """Work out how many excerpts and raters a study needs."""
    from earwitness.workflows.agreement import reporting
    from earwitness.workflows.studies import planner

    basis = planner.PairBasis() if of_pairs else planner.Basis()
    if pilot:
        project_path, study_name = pilot
        with Project(project_path) as project:
            basis = planner.from_pilot(project, studies.named(project, study_name), criterion, terminal_progress())
    if of_pairs and not isinstance(basis, planner.PairBasis):
        raise click.UsageError("With --pairs, the pilot's criterion must be one that chooses a side.")
    asked = (basis, width, margin, per_interview)
    show(as_json, planner.as_json(*asked), reporting.plain_parts(planner.parts(*asked)))


COMMANDS = (create, from_ratings, extend, replace_, plan_)
