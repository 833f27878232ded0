"""The command that shows and changes a study's codebook."""

from dataclasses import replace
from pathlib import Path

import click

from earwitness.cli.output import PATH, json_option, pairs, project_argument, say, show, study_argument
from earwitness.domain.errors import InputError
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, name_key, plural, quoted
from earwitness.workflows.passages import codebook_files, codes
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies


@click.command("codes")
@project_argument
@study_argument
@click.option("--criterion", default="", metavar="NAME", help="Needed if several mark passages.")
@click.option("--import", "source", type=PATH, metavar="FILE", help="Add the codes of a spreadsheet or a .qdc.")
@click.option("--add", multiple=True, metavar="NAME", help="Add a code.")
@click.option("--accept", multiple=True, metavar="NAME", help="Make a code of a rater's proposal.")
@click.option("--rename", multiple=True, metavar="OLD=NEW", callback=pairs(), help="Rename a code.")
@click.option("--merge", multiple=True, metavar="NAME=INTO", callback=pairs(), help="Merge a code or a proposal.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the codebook: .xlsx, .csv or .qdc.")
@json_option
def codes_(
    project_path: Path,
    study_name: str,
    criterion: str,
    source: Path | None,
    add: tuple[str, ...],
    accept: tuple[str, ...],
    rename: dict[str, str],
    merge: dict[str, str],
    out: Path | None,
    as_json: bool,
) -> None:
    """List a study's codes and proposals, or change them. The changes are all made, or none is."""
    told: list[str] = []
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        name = codes.criterion_of(study, criterion).name
        with project.db.writing():
            if source:
                study, told = codes.import_file(project, study, name, source)
            study = codes.add(project, study, name, [Option(each, each) for each in add])
            study = _taken_up(project, study, name, accept, merge)
            for old, new in rename.items():
                code = codes.criterion_of(study, name).codebook.named(old)
                study = codes.revise(project, study, name, old, replace(code, label=new))
        marking = codes.criterion_of(study, name)
        usage = codes.usage(project, study, marking)
        if out:
            codebook_files.write(marking, out)
    for line in told:
        say(line, err=True)
    entries = []
    lines = []
    for code in marking.codebook.outline:
        count = usage.passages[str(code.value)]
        parent = marking.codebook.label_of(code.parent) if code.parent else None
        about = {"name": code.label, "parent": parent, "key": code.key or None, "definition": code.anchor}
        entries.append(about | {"examples": code.examples, "passages": count})
        lines.append(f"{'  ' if parent else ''}{code.label}: {plural(count, 'passage')}")
    for each in usage.proposals:
        lines.append(f"Proposed by {listed(each.raters)}: {each.name}, {plural(each.passages, 'passage')}")
    show(as_json, {"codes": entries, "proposals": [vars(each) for each in usage.proposals]}, "\n".join(lines))


def _taken_up(project: Project, study: Study, criterion: str, accept: tuple[str, ...], merge: dict[str, str]) -> Study:
    """Accepts proposals, and then merges proposals and codes."""
    usage = codes.usage(project, study, codes.criterion_of(study, criterion))
    proposed = {name_key(each.name): each.name for each in usage.proposals}
    for name in accept:
        if name_key(name) not in proposed:
            raise InputError(f"Nobody has proposed a code {quoted(name)}.")
        own = proposed.pop(name_key(name))
        study = codes.accept(project, study, criterion, own, Option(name, name))
    for name, into in merge.items():
        study = codes.merge(project, study, criterion, name, into, is_proposal=name_key(name) in proposed)
    return study
