"""Commands on a study's raters, its rubric and its final labels."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import click

from earwitness.cli.output import PATH, json_option, project_argument, show, study_argument, terminal_progress, warn
from earwitness.cli.studies.studies import item_json
from earwitness.domain.rating.rating import ANSWER_KEY, Slot
from earwitness.domain.studies.study import Drawn
from earwitness.domain.team.final_labels import RULE, Basis
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, studies
from earwitness.workflows.team import checks, labels, remarks, roster


@click.command()
@project_argument
@study_argument
@json_option
def team(project_path: Path, study_name: str, as_json: bool) -> None:
    """Show how each rater is doing."""
    from earwitness.workflows.agreement.reporting import estimate_json
    from earwitness.workflows.team import quality

    with Project(project_path) as project:
        found = quality.of(project, studies.named(project, study_name), terminal_progress())
    entries = []
    lines = []
    for member in found:
        tally = member.tally
        entries.append(
            {
                "name": member.name,
                **asdict(tally),
                "median_seconds": member.median_seconds,
                "gold": member.gold._asdict(),
                "repeats": member.repeats._asdict(),
                "signs": member.signs,
                "excluded": member.excluded or None,
                "agreement": {name: estimate_json(estimate) for name, estimate in member.agreement.items()},
                "leniency": {name: estimate_json(estimate) for name, estimate in member.leniency.items()},
            }
        )
        pace = "" if member.median_seconds is None else f", {member.median_seconds:.0f} s each"
        checked = f"gold {member.gold}; repeats {member.repeats}"
        lines.append(f"{member.name}: {tally.done:,} of {tally.total:,}{pace}; {checked}")
        for name, alpha in member.agreement.items():
            lines.append(f"  {name}: α with the rest {alpha}; leniency {member.leniency.get(name, '–')}")
        lines += [f"  {sign}" for sign in member.signs]
        if member.excluded:
            lines.append(f"  Excluded: {member.excluded}")
    show(as_json, {"raters": entries}, "\n".join(lines))


@click.command("add-rater")
@project_argument
@study_argument
@click.argument("name")
@json_option
def add_rater(project_path: Path, study_name: str, name: str, as_json: bool) -> None:
    """Give one more person all of a study's items."""
    with Project(project_path) as project:
        rater = roster.add_rater(project, studies.named(project, study_name), name)
    show(as_json, {"rater": rater.name}, f"Added {rater.name} to {study_name}.")


@click.command()
@project_argument
@study_argument
@click.argument("giver", metavar="FROM")
@click.argument("taker", metavar="TO")
@click.option("--items", type=click.IntRange(1), metavar="N", help="[default: all that can be moved]")
@json_option
def reassign(project_path: Path, study_name: str, giver: str, taker: str, items: int | None, as_json: bool) -> None:
    """Move items that one person has not submitted to another, who may be new."""
    with Project(project_path) as project:
        moved = roster.reassign(project, studies.named(project, study_name), giver, taker, items)
    show(as_json, {"moved": moved}, f"Moved {plural(moved, 'item')}. A packet has them once it is made again.")


@click.command()
@project_argument
@study_argument
@click.argument("name")
@click.option("--reason", metavar="TEXT", help="The report states it.")
@click.option("--undo", is_flag=True, help="Take the rater back in.")
@json_option
def exclude(project_path: Path, study_name: str, name: str, reason: str | None, undo: bool, as_json: bool) -> None:
    """Leave a rater out of the analysis. Reports then give both results."""
    if (reason is None) != undo:
        raise click.UsageError("Give either --reason or --undo.")
    with Project(project_path) as project:
        roster.exclude(project, studies.named(project, study_name), name, reason)
    show(as_json, {"excluded": reason}, f"{name} is {'back in' if undo else 'left out of'} the analysis.")


@click.command()
@project_argument
@study_argument
@json_option
def flags(project_path: Path, study_name: str, as_json: bool) -> None:
    """List the raters' flags and notes."""
    with Project(project_path) as project:
        found, _ = remarks.of(project, studies.named(project, study_name))
    entries = []
    lines = []
    for remark in found:
        entries.append(
            {
                "item": remark.source.item,
                "transcript": remark.source.transcript,
                "rater": remark.rater,
                "control": remark.source.drawn is Drawn.CONTROL,
                "flagged": remark.is_flagged,
                "note": remark.note,
            }
        )
        flag = "[flagged] " if remark.is_flagged else ""
        lines.append(f"{remark.place}  {remark.rater}  {flag}{remark.note}")
    show(as_json, {"flags": entries}, "\n".join(lines) or "There are none.")


@click.command("checks")
@project_argument
@study_argument
@click.option("--practice", type=click.IntRange(0, 1000), default=0, metavar="N")
@click.option("--gold", type=click.IntRange(0, 10_000), default=0, metavar="N")
@click.option("--repeats", type=click.IntRange(0, 1000), default=0, metavar="N", help="For each rater.")
@json_option
def checks_(project_path: Path, study_name: str, practice: int, gold: int, repeats: int, as_json: bool) -> None:
    """Add practice items, gold items and repeats, and list them."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        checks.set_up(project, study, practice, gold, repeats)
        found = checks.items(project, study)
        waiting = checks.status(project, study).unkeyed
    entries = []
    lines = []
    for item, source in found:
        original = source.key if source.drawn is Drawn.REPEAT else None
        entries.append(item_json(item) | {"kind": source.drawn, "repeat_of": original})
        lines.append(f"{item.id}  {source.drawn}  {shortened(item.view.first_answer)}")
    if waiting:
        lines.append(
            f"{waiting:,} need expected answers: give them in the window, or import ratings by {quoted(ANSWER_KEY)}."
        )
    show(as_json, {"items": entries, "unanswered": waiting}, "\n".join(lines) or "There are none.")


@click.command()
@project_argument
@study_argument
@click.option("--rubric", required=True, metavar="NAME|FILE")
@click.option("--name", default="", metavar="STUDY", help="For the study that follows, if this one is in use.")
@click.option("--fresh-items", is_flag=True, help="Fail if no unused items are left, and do not keep the same ones.")
@click.option("--same-items", is_flag=True, help="Keep the items. Their answers are called “after discussion”.")
@click.option("--items", type=click.IntRange(1), metavar="N", help="How many fresh ones. [default: as many as before]")
@json_option
def revise(
    project_path: Path,
    study_name: str,
    rubric: str,
    name: str,
    fresh_items: bool,
    same_items: bool,
    items: int | None,
    as_json: bool,
) -> None:
    """Give a study a new rubric. One that is in use is kept, and a new round follows it on fresh items."""
    from earwitness.workflows.studies import next_round, rubric_editing

    if fresh_items and same_items:
        raise click.UsageError("Give --fresh-items or --same-items, not both.")
    fresh = fresh_items if fresh_items or same_items else None
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        revised = rubric_editing.revise(project, study, rubrics.load(rubric), name, fresh, items, terminal_progress())
        overview = studies.overview(project, revised)
    size = sum(overview.groups.values())
    warnings = list(overview.warnings) if revised.id != study.id else []
    if lost := rubric_editing.lost_primary(study, revised):
        warnings.append(lost)
    warn(warnings)
    document = {
        "study": revised.name,
        "created": revised.id != study.id,
        "rubric_version": f"v{revised.rubric_version}",
        "items": size,
        "after_discussion": revised.plan.after_discussion,
        "warnings": warnings,
    }
    text = f"{quoted(revised.name)} has version {revised.rubric_version[:8]} of the rubric."
    if revised.plan.after_discussion:
        text += f" It has the same {plural(size, 'item')} as before. {next_round.AFTER_DISCUSSION}"
    elif revised.id != study.id:
        text += f" It has {plural(size, 'fresh item')}."
    show(as_json, document, text)


@click.command("labels")
@project_argument
@study_argument
@click.option("--out", type=PATH, metavar="FILE", help="Also write them, as .csv.")
@json_option
def labels_(project_path: Path, study_name: str, out: Path | None, as_json: bool) -> None:
    """List the final labels."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        found = labels.records(project, study, terminal_progress())
        if out:
            labels.export(project, study, out)
    by_basis = Counter(record["basis"] for record in found)
    counts = listed(f"{by_basis[basis.value]:,} {basis}" for basis in Basis)
    show(as_json, {"labels": found, "rule": RULE}, f"{RULE}\n{plural(len(found), 'label')}: {counts}.")


@click.command()
@project_argument
@study_argument
@click.argument("item")
@click.argument("criterion")
@click.argument("value")
@click.option("--lead", required=True, metavar="NAME")
@click.option("--turn", type=click.IntRange(0, 10**6), default=0, metavar="N")
@click.option("--facet", default="", metavar="TEXT")
@json_option
def adjudicate(
    project_path: Path,
    study_name: str,
    item: str,
    criterion: str,
    value: str,
    lead: str,
    turn: int,
    facet: str,
    as_json: bool,
) -> None:
    """Settle an item's label. An empty VALUE takes that back."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        asked = study.rubric.criterion(criterion)
        label = asked.parse(value) if value else None
        labels.adjudicate(project, study, item, Slot(asked.name, turn, facet), label, lead)
    told = "Taken back." if label is None else f"The label is {quoted(asked.describe(label))}."
    show(as_json, {"value": label}, told)


COMMANDS = (team, add_rater, reassign, exclude, flags, checks_, revise, labels_, adjudicate)
