"""Who of a crowd has finished and passed the gold items, as a list for approving payment."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.team.packet import PacketKind
from earwitness.domain.words import quoted
from earwitness.formats.transcripts.writing import write_records
from earwitness.store.rating import raters
from earwitness.store.team import crowds
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.team import quality
from earwitness.workflows.team.hub import overview, syncing

FINISHED = "finished"
FAILED_GOLD = "failed gold"
UNFINISHED = "unfinished"


class Payment(NamedTuple):
    worker_id: str
    status: str
    rater: str  # what the project and its reports call them
    items_done: int
    items_given: int
    gold_matched: int
    gold_compared: int
    median_seconds: float | None
    got_code: bool
    excluded: str  # the reason
    signs: str  # of careless rating


def of(project: Project, study: Study, progress: Progress = QUIETLY) -> list[Payment]:
    """Returns a row for each of the crowd whose work has come in."""
    db = project.db
    if crowds.of_study(db, study.id) is None:
        raise InputError(f"{quoted(study.name)} has no crowd.")
    with db.reading():
        names = {rater.id: rater.name for rater in raters.all_raters(db)}
        figures = {each.name: each for each in quality.of(project, study, progress, compares=False)}
        members = crowds.members(db, study.id).values()
    found = []
    for member in members:
        own = figures.get(names[member.rater])
        if own is None:  # All of their items have been erased.
            found.append(
                Payment(
                    member.worker,
                    FINISHED if member.has_code else UNFINISHED,
                    names[member.rater],
                    0,
                    0,
                    0,
                    0,
                    None,
                    member.has_code,
                    "",
                    "",
                )
            )
            continue
        status = FAILED_GOLD if own.failed_gold else FINISHED
        found.append(
            Payment(
                member.worker,
                status if own.tally.done == own.tally.total else UNFINISHED,
                own.name,
                own.tally.done,
                own.tally.total,
                own.gold.same,
                own.gold.compared,
                None if own.median_seconds is None else round(own.median_seconds, 1),
                member.has_code,
                own.excluded,
                " ".join(own.signs),
            )
        )
    return found


def export(project: Project, study: Study, path: Path, progress: Progress = QUIETLY) -> tuple[list[Payment], list[str]]:
    """Syncs, and writes the list, which is the only file that has workers' ids. It returns that with any warnings."""
    check_output(path, "a list for payment", (".csv",))
    warnings = []
    if publication := overview.find(project, PacketKind.RATING, study):
        synced = syncing.sync(project, progress)
        warnings = synced.warnings
        if failure := synced.failures.get(publication.id):
            warnings.insert(0, f"Do not pay from this list yet: it may lack work that has been done. {failure}")
    found = of(project, study, progress)
    write_records(path, Payment._fields, [payment._asdict() for payment in found])
    return found, warnings


def summary(found: list[Payment]) -> str:
    """Counts those of each status."""
    counts = Counter(payment.status for payment in found)
    return (
        f"{counts[FINISHED]:,} finished, {counts[FAILED_GOLD]:,} finished but failed the gold items, and "
        f"{counts[UNFINISHED]:,} unfinished."
    )
