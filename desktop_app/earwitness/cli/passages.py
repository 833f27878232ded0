"""The command that lists and exports a study's coded passages."""

from pathlib import Path
from typing import Any

import click

from earwitness.cli.output import PATH, json_option, project_argument, show, study_argument, terminal_progress, warn
from earwitness.domain.characters import one_line
from earwitness.workflows.passages import retrieval
from earwitness.workflows.passages.retrieval import Selection
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies


@click.command()
@project_argument
@study_argument
@click.option("--criterion", default="", metavar="NAME", help="[default: the first that marks passages]")
@click.option("--code", default="", metavar="NAME", help="Only this code and its children, or this answer.")
@click.option("--rater", default="", metavar="NAME", help="Only this person or judge. Final is what was adjudicated.")
@click.option("--interview", default="", metavar="ID", help="Only this interview.")
@click.option("--group", default="", metavar="FIELD=VALUE", help="Only this group.")
@click.option("--viewer", default="", metavar="NAME", help="Hold back what they have yet to rate, and record the rest.")
@click.option("--out", type=PATH, metavar="FILE", help="Write them as .docx, .xlsx or .csv, or the study as .qdpx.")
@json_option
def passages(
    project_path: Path,
    study_name: str,
    criterion: str,
    code: str,
    rater: str,
    interview: str,
    group: str,
    viewer: str,
    out: Path | None,
    as_json: bool,
) -> None:
    """List a study's quotations with their sources, or export them."""
    from earwitness.workflows.datasets.deidentify import leftovers
    from earwitness.workflows.passages import quotation_export

    if out:
        quotation_export.check(out)
        if out.suffix.lower() == quotation_export.WHOLE_STUDY and any((criterion, code, rater, interview, group)):
            raise click.UsageError("A .qdpx holds the whole study, so it cannot be narrowed to some of its passages.")
    progress = terminal_progress()
    with Project(project_path) as project:
        study = studies.named(project, study_name)
        asked = study.rubric.criterion(criterion) if criterion else retrieval.usual_criterion(study)
        found = retrieval.retrieve(project, study, asked, viewer, progress)
        selection = retrieval.select(project, found, retrieval.named_filter(found, rater, interview, group), progress)
        value = retrieval.named_code(selection.retrieved, code)
        document: dict[str, Any] = {"criterion": asked.name, "held_back": found.held_back, "warnings": found.cautions}
        if out:
            written = quotation_export.export(project, selection, out, value, progress)
            document |= {"out": str(out), "exported": written.count, "warnings": written.warnings}
            document["leftovers"] = leftovers.as_json(written.leftovers)
            text = written.sentence
        else:
            text = "" if as_json else _listing(selection, value)
        if as_json or not out:
            document["passages"] = quotation_export.records(project, selection, value)
    warn(document["warnings"])
    show(as_json, document, text)


def _listing(selection: Selection, code: str) -> str:
    found = selection.retrieved
    paragraphs = [selection.sentence(code)]
    for each in selection.codes(code):
        for quotation in selection.by_code.own[each.value]:
            about = [each.label, found.sources[quotation.source].place(quotation.turn), quotation.facet]
            lines = [f"“{one_line(found.words(quotation))}”", " · ".join(filter(None, [*about, quotation.raters()]))]
            paragraphs.append("\n  ".join([*lines, *map(one_line, quotation.memos)]))
    return "\n\n".join(paragraphs)
