"""A dataset's transcripts as a file that imports back unchanged."""

from collections.abc import Iterator
from pathlib import Path

from earwitness.domain.transcript import Transcript
from earwitness.formats.transcripts.writing import write_csv, write_json_lines
from earwitness.workflows import browsing
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project, check_output

WRITERS = {"jsonl": write_json_lines, "csv": write_csv}


def export(project: Project, dataset: str, kind: str, path: Path, progress: Progress = QUIETLY) -> int:
    check_output(path, f"a {kind} export", (f".{kind}",))
    with project.db.reading():
        (chosen,) = browsing.named_datasets(project, [dataset])

        def each() -> Iterator[Transcript]:
            own = (summary for summary in browsing.each_summary(project) if summary.dataset == chosen.name)
            for number, summary in enumerate(own):
                progress.report("Exporting transcripts", number / chosen.transcripts)
                yield Transcript(summary.id, browsing.turns(project, summary.revision), summary.details)

        WRITERS[kind](path, each())
    return chosen.transcripts
