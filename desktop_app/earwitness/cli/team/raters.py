"""Commands on a study's raters, its rubric and its final labels."""

from dataclasses import asdict
from pathlib import Path

import click

from earwitness.cli.output import PATH, json_option, project_argument, show, study_argument, terminal_progress
from earwitness.cli.studies.studies import item_json
from earwitness.domain.rating.rating import ANSWER_KEY, Slot
from earwitness.domain.studies.study import Drawn
from earwitness.domain.team.final_labels import RULE, Basis
from earwitness.domain.words import listed, plural, quoted, shortened
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics, studies
from earwitness.workflows.team import checks as checking
from earwitness.workflows.team import labels as labelling
from earwitness.workflows.team import remarks, roster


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
    entries, lines = [], []
    for m in found:
        figures = {
            kind: {name: estimate_json(e) for name, e in getattr(m, kind).items()} for kind in ("agreement", "leniency")
        }
        checked = {
            "gold": m.gold._asdict(),
            "repeats": m.repeats._asdict(),
            "signs": m.signs,
            "excluded": m.excluded or None,
        }
        entries.append({"name": m.name, **asdict(m.tally), "median_seconds": m.median_seconds, **checked, **figures})
        pace = "" if m.median_seconds is None else f", {m.median_seconds:.0f} s each"
        lines.append(f"{m.name}: {m.tally.done:,} of {m.tally.total:,}{pace}; gold {m.gold}; repeats {m.repeats}")
        lines += [
            f"  {name}: α with the rest {e}; leniency {m.leniency.get(name, '–')}" for name, e in m.agreement.items()
        ]
        lines += [f"  {sign}" for sign in (*m.signs, *[f"Excluded: {m.excluded}"] * bool(m.excluded))]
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
    entries = [
        {
            "item": r.source.item,
            "transcript": r.source.transcript,
            "rater": r.rater,
            "flagged": r.is_flagged,
            "note": r.note,
        }
        for r in found
    ]
    lines = [f"{r.source.transcript}  {r.rater}  {'[flagged] ' * r.is_flagged}{r.note}" for r in found]
    show(as_json, {"flags": entries}, "\n".join(lines) or "There are none.")


@click.command()
@project_argument
@study_argument
@click.option("--practice", type=click.IntRange(0, 1000), default=0, metavar="N")
@click.option("--gold", type=click.IntRange(0, 10_000), default=0, metavar="N")
@click.option("--repeats", type=click.IntRange(0, 1000), default=0, metavar="N", help="For each rater.")
@json_option
def checks(project_path: Path, study_name: str, practice: int, gold: int, repeats: int, as_json: bool) -> None:
    """Add practice items, gold items and repeats, and list them."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        checking.set_up(project, study, practice, gold, repeats)
        found, waiting = checking.items(project, study), checking.status(project, study).unkeyed
    entries = [
        item_json(item) | {"kind": s.drawn, "repeat_of": s.key if s.drawn is Drawn.REPEAT else None}
        for item, s in found
    ]
    lines = [f"{item.id}  {s.drawn}  {shortened(item.view.first_answer)}" for item, s in found]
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
@json_option
def revise(project_path: Path, study_name: str, rubric: str, name: str, as_json: bool) -> None:
    """Give a study a new rubric. One that is in use is kept, and a new study follows it on the same items."""
    from earwitness.workflows.studies import rubric_editing

    with Project(project_path) as project:
        study = studies.named(project, study_name)
        revised = rubric_editing.revise(project, study, rubrics.load(rubric), name)
    document = {
        "study": revised.name,
        "created": revised.id != study.id,
        "rubric_version": f"v{revised.rubric_version}",
    }
    show(as_json, document, f"{quoted(revised.name)} has version {revised.rubric_version[:8]} of the rubric.")


@click.command()
@project_argument
@study_argument
@click.option("--out", type=PATH, metavar="FILE", help="Also write them, as .csv.")
@json_option
def labels(project_path: Path, study_name: str, out: Path | None, as_json: bool) -> None:
    """List the final labels."""
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        found = labelling.records(project, study, terminal_progress())
        if out:
            labelling.export(project, study, out)
    counts = listed(f"{sum(each['basis'] == basis for each in found):,} {basis}" for basis in Basis)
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
        labelling.adjudicate(project, study, item, Slot(asked.name, turn, facet), label, lead)
    show(
        as_json, {"value": label}, "Taken back." if label is None else f"The label is {quoted(asked.describe(label))}."
    )


COMMANDS = (team, add_rater, reassign, exclude, flags, checks, revise, labels, adjudicate)
