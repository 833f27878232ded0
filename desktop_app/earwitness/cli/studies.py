"""Commands on studies and their ratings."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from earwitness.cli.mapping import reads_ratings
from earwitness.cli.output import PATH, json_option, project_argument, show, study_argument, terminal_progress, warn
from earwitness.domain.cues import Cue
from earwitness.domain.mapping import Choices
from earwitness.domain.study import (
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
from earwitness.domain.words import plural, shortened
from earwitness.workflows import extending, rating_files, ratings_export, ratings_import, rubrics, studies, study_design
from earwitness.workflows.project import Project
from earwitness.workflows.team import roster


@click.group()
def study() -> None:
    """Create and list studies."""


@study.command()
@project_argument
@study_argument
@click.option("--rubric", required=True, metavar="NAME|FILE", help="A built-in rubric, or a TOML file.")
@click.option("--raters", required=True, metavar="A,B,C")
@click.option("--items", type=click.IntRange(1), help=f"Distinct items. [default: up to {DEFAULT_ITEMS}]")
@click.option("--dataset", "datasets", multiple=True, metavar="NAME", help="[default: all]")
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
@click.option(
    "--test-split", type=click.IntRange(0, 99), default=0, metavar="PERCENT", help="Of the interviews, held back."
)
@click.option(
    "--epsilon", type=click.FloatRange(0, 1), default=DEFAULT_EPSILON, show_default=True, help="A judge's allowance."
)
@click.option("--margin", type=float, default=DEFAULT_MARGIN, show_default=True, help="For equivalence, in points.")
@click.option("--mask", "masks", type=click.Choice([cue.value for cue in Cue]), multiple=True, help="A cue to mask.")
@click.option("--dry-run", is_flag=True, help="Say what would be drawn, and store nothing.")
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
    overlap: int | None,
    shared: int,
    seed: int,
    reveal: str,
    test_split: int,
    epsilon: float,
    margin: float,
    masks: tuple[str, ...],
    dry_run: bool,
    as_json: bool,
) -> None:
    """Draw items and assign them to raters."""
    from earwitness.workflows import blinding

    names, chosen = tuple(name for name in raters.split(",") if name.strip()), rubrics.load(rubric)
    plan = Plan(names, items, datasets, compare, Unit(unit or usual_unit(chosen)), exchanges, overlap, shared, seed)
    plan = replace(plan, margin=margin, masks=tuple(map(Cue, masks)))
    plan = replace(
        plan, reveal=RevealPolicy(reveal), test_percent=test_split, epsilon=epsilon, accepted_only=accepted_only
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
        "items": len(preview.draw.spans),
        "groups": [asdict(group) for group in preview.draw.groups],
        "raters": {name: len(queue) for name, queue in preview.queues.items()},
        "warnings": preview.warnings,
        "blinding": blinding.blinding_json(audited, preview.plan),
    }
    lines = [f"{'Would create' if dry_run else 'Created'} {study_name}: {preview.sentence}", preview.power]
    show(as_json, document, "\n".join(filter(None, [*lines, blinding.blinding_sentence(audited) if audited else ""])))


@study.command("from-ratings")
@project_argument
@study_argument
@reads_ratings
@click.option(
    "--dataset", "datasets", multiple=True, metavar="NAME", help="Where to look for transcripts. [default: all]"
)
@json_option
def from_ratings(
    project_path: Path,
    study_name: str,
    files: tuple[Path, ...],
    choices: Choices,
    datasets: tuple[str, ...],
    as_json: bool,
) -> None:
    """Make a study from ratings collected elsewhere, matched to transcripts by id and turn."""
    from earwitness.workflows import study_from_table

    progress = terminal_progress()
    with Project(project_path) as project:
        tables = rating_files.RatingFiles(files, choices.encoding)
        mapped = tables.mapped(choices)
        matching = study_from_table.match(project, mapped.rows, datasets, progress)
        study_from_table.create(project, study_name, matching, tables.label, progress)
    warnings = [
        *mapped.warnings,
        *matching.warnings,
        *rating_files.unmatched_warning(rating_files.unmatched(mapped.rows)),
    ]
    warn(warnings)
    document = {"study": study_name, "items": len(matching.items), "matched": matching.matched, "warnings": warnings}
    show(as_json, document, f"Created {study_name}: {matching.sentence}")


@study.command("list")
@project_argument
@json_option
def list_(project_path: Path, as_json: bool) -> None:
    """List the studies, with each rater's progress."""
    with Project(project_path) as project:
        found = [studies.overview(project, entry) for entry in studies.all_studies(project)]
    entries = [
        {
            "name": overview.study.name,
            "rubric": overview.study.rubric.name,
            "items": sum(overview.groups.values()),
            "raters": {entry.rater.name: asdict(entry.tally) for entry in overview.progress},
        }
        for overview in found
    ]
    lines = [
        f"{o.study.name}: " + ", ".join(f"{p.rater.name} {p.tally.done:,}/{p.tally.total:,}" for p in o.progress)
        for o in found
    ]
    show(as_json, {"studies": entries}, "\n".join(lines) or "There are no studies.")


@study.command()
@project_argument
@study_argument
@json_option
def items(project_path: Path, study_name: str, as_json: bool) -> None:
    """List a study's items and where they came from. This is not blind."""
    with Project(project_path) as project:
        chosen, is_packet = studies.named(project, study_name), bool(project.packet)
        found = list(studies.items(project, chosen))
        changed = studies.changed_items(project, chosen)
    entries: list[dict[str, Any]] = [
        {"id": item.id, "turns": [{"speaker": t.role.label, "role": t.role, "text": t.text} for t in item.view.turns]}
        for item, _ in found
    ]
    if is_packet:
        show(as_json, {"items": entries}, "\n".join(f"{i.id}  {shortened(i.view.first_answer)}" for i, _ in found))
        return
    for entry, (item, source) in zip(entries, found, strict=True):
        entry.update(
            {key: value for key, value in asdict(source).items() if key not in ("item", "revision")},
            changed=item.id in changed,
        )
    lines = [
        f"{i.id}  {s.transcript} {s.first_turn}-{s.last_turn}  {s.origin}  {shortened(i.view.first_answer)}"
        + "  (changed)" * (i.id in changed)
        for i, s in found
    ]
    show(as_json, {"items": entries}, "\n".join(lines))


@study.command("add-rater")
@project_argument
@study_argument
@click.argument("name")
@json_option
def add_rater(project_path: Path, study_name: str, name: str, as_json: bool) -> None:
    """Give one more person all of a study's items."""
    with Project(project_path) as project:
        rater = roster.add_rater(project, studies.named(project, study_name), name)
    show(as_json, {"rater": rater.name}, f"Added {rater.name} to {study_name}.")


@study.command()
@project_argument
@study_argument
@click.option("--items", "count", required=True, type=click.IntRange(1), help="How many more.")
@json_option
def extend(project_path: Path, study_name: str, count: int, as_json: bool) -> None:
    """Add items by a further random draw."""
    with Project(project_path) as project:
        done = extending.extend(project, studies.named(project, study_name), count, terminal_progress())
    warn(done.warnings)
    show(as_json, asdict(done), done.sentence)


@study.command("blinding")
@project_argument
@study_argument
@json_option
def blinding_(project_path: Path, study_name: str, as_json: bool) -> None:
    """Show what on the surface of the items could give their group away."""
    from earwitness.workflows import blinding, reporting

    with Project(project_path) as project:
        chosen = studies.named(project, study_name)
        found = blinding.of_study(project, chosen)
    text = reporting.plain_parts(blinding.blinding_parts(found, chosen.plan))
    show(as_json, blinding.blinding_json(found, chosen.plan), text)


@study.command("plan")
@click.option("--width", type=float, default=DEFAULT_WIDTH, show_default=True, help="Of the 95% interval on alpha.")
@click.option("--margin", type=float, default=DEFAULT_MARGIN, show_default=True, help="For equivalence, in points.")
@click.option("--per-interview", type=click.IntRange(1), default=1, show_default=True, help="Excerpts from each.")
@click.option("--pilot", type=(PATH, str), metavar="PROJECT STUDY", help="A study whose ratings to go by.")
@click.option("--criterion", default="", metavar="NAME", help="Of the pilot. [default: its first]")
@json_option
def plan_(
    width: float, margin: float, per_interview: int, pilot: tuple[Path, str] | None, criterion: str, as_json: bool
) -> None:
    """Work out how many excerpts and raters a study needs."""
    from earwitness.workflows import planner, reporting

    basis = planner.Basis()
    if pilot:
        with Project(pilot[0]) as project:
            basis = planner.from_pilot(project, studies.named(project, pilot[1]), criterion, terminal_progress())
    asked = (basis, width, margin, per_interview)
    show(as_json, planner.as_json(*asked), reporting.plain_parts(planner.parts(*asked)))


@click.group()
def ratings() -> None:
    """Move ratings in and out as a table."""


@ratings.command("import")
@project_argument
@study_argument
@reads_ratings
@json_option
def import_(project_path: Path, study_name: str, files: tuple[Path, ...], choices: Choices, as_json: bool) -> None:
    """Add ratings from files to a study."""
    with Project(project_path) as project:
        result = ratings_import.import_table(
            project, studies.named(project, study_name), files, choices, terminal_progress()
        )
    warn(result.warnings)
    show(as_json, asdict(result), result.sentence)


@ratings.command()
@project_argument
@study_argument
@click.option("--out", required=True, type=PATH, metavar="FILE")
@json_option
def export(project_path: Path, study_name: str, out: Path, as_json: bool) -> None:
    """Write a study's ratings as a table."""
    with Project(project_path) as project:
        count = ratings_export.export(project, studies.named(project, study_name), out)
    show(as_json, {"exported": count, "out": str(out)}, f"Wrote {plural(count, 'row')} to {out}.")
