"""Commands that show studies."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import archived_option, json_option, project_argument, show, study_argument
from earwitness.domain.housekeeping import marked
from earwitness.domain.pairs.sides import SIDES
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.study import Drawn
from earwitness.domain.words import shortened
from earwitness.workflows.housekeeping import archived_ids
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies

_SIDE_KEYS = ("dataset", "transcript", "origin", "first_turn", "last_turn")
_SOURCE_KEYS = ("dataset", "transcript", "origin", "first_turn", "last_turn", "group", "key", "split", "drawn")


def item_json(item: Item) -> dict[str, Any]:
    """Returns an item's id and its blind turns."""
    turns = [{"speaker": turn.role.label, "role": turn.role, "text": turn.text} for turn in item.view.turns]
    return {"id": item.id, "turns": turns}


@click.group()
def study() -> None:
    """Create studies, and look after their items, raters and labels."""


@study.command("list")
@project_argument
@archived_option
@json_option
def list_(project_path: Path, archived: bool, as_json: bool) -> None:
    """List the studies, with each rater's progress."""
    with Project(project_path) as project:
        listed = studies.all_studies(project) if archived else studies.listed_studies(project)
        found = [studies.overview(project, entry) for entry in listed]
        hidden = archived_ids(project)
    entries = []
    lines = []
    for overview in found:
        entries.append(
            {
                "name": overview.study.name,
                "archived": overview.study.id in hidden,
                "rubric": overview.study.rubric.name,
                "items": sum(overview.groups.values()),
                "raters": {entry.rater.name: asdict(entry.tally) for entry in overview.progress},
            }
        )
        tallies = [f"{entry.rater.name} {entry.tally.done:,}/{entry.tally.total:,}" for entry in overview.progress]
        lines.append(f"{marked(overview.study.name, overview.study.id in hidden)}: {', '.join(tallies)}")
    show(as_json, {"studies": entries}, "\n".join(lines) or "There are no studies.")


@study.command()
@project_argument
@study_argument
@click.option("--blind", is_flag=True, help="Give only ids and words, with any control items unmarked among them.")
@json_option
def items(project_path: Path, study_name: str, blind: bool, as_json: bool) -> None:
    """List a study's items and where they came from. This is not blind, unless asked."""
    if blind:
        _show_blind(project_path, study_name, as_json)
        return
    with Project(project_path) as project:
        is_packet = bool(project.packet)
        chosen = studies.named(project, study_name)
        found = list(studies.items(project, chosen))
        found += studies.control_items(project, chosen)
        changed = studies.changed_items(project, chosen)
    entries = []
    controls = []
    lines = []
    for item, source in found:
        entry = item_json(item)
        opening = shortened(item.view.first_answer)
        if is_packet:
            line = f"{item.id}  {opening}"
        else:
            entry.update({key: getattr(source, key) for key in _SOURCE_KEYS}, changed=item.id in changed)
            places = [f"{part.transcript} {part.first_turn}-{part.last_turn}" for part in source.parts]
            line = f"{item.id}  {places[0]}  {source.origin}  {opening}"
            if source.sides:
                entry["matched"] = sorted(source.matched)
                line = item.id
                for name, side, place in zip(SIDES, source.sides, places, strict=True):
                    entry[name] = {key: getattr(side, key) for key in _SIDE_KEYS} | {"system": side.group}
                    line += f"  {name}: {place} ({side.group})"
            if item.id in changed:
                line += "  (changed)"
        if source.drawn is Drawn.CONTROL:
            controls.append(entry)
            line += "  (control)"
        else:
            entries.append(entry)
        lines.append(line)
    show(as_json, {"items": entries, "controls": controls}, "\n".join(lines))


def _show_blind(project_path: Path, study_name: str, as_json: bool) -> None:
    with Project(project_path) as project:
        found = studies.blind_items(project, studies.named(project, study_name))
    lines = [f"{item.id}  {number}. {shortened(item.view.first_answer)}" for number, item in enumerate(found, 1)]
    show(as_json, {"items": list(map(item_json, found)), "controls": []}, "\n".join(lines))


@study.command("blinding")
@project_argument
@study_argument
@json_option
def blinding_(project_path: Path, study_name: str, as_json: bool) -> None:
    """Show what on the surface of the items could give their group away."""
    from earwitness.workflows.agreement import reporting
    from earwitness.workflows.studies import blinding

    with Project(project_path) as project:
        chosen = studies.named(project, study_name)
        found = blinding.of_study(project, chosen)
    text = reporting.plain_parts(blinding.blinding_parts(found, chosen.plan))
    show(as_json, blinding.blinding_json(found, chosen.plan), text)
