"""The ratings that go out with a dataset."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.ratings_table import RatingRow
from earwitness.domain.rating.values import cell_text
from earwitness.store.studies import studies as stored
from earwitness.workflows.datasets.selection import Chosen, Names
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_export
from earwitness.workflows.studies import studies
from earwitness.workflows.team import labels

COLUMNS = (
    "transcript",
    "study",
    "item",
    "first_turn",
    "last_turn",
    "criterion",
    "turn",
    "facet",
    "rater",
    "rater_kind",
    "value",
)
FINAL = "final"  # in place of a rater's kind: the row is a final label, and its rater says how that was reached
LABEL_COLUMNS = (*COLUMNS[:-3], "basis", "value")


def parted(rows: Sequence[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The ratings, and the final labels."""
    given = [row for row in rows if row["rater_kind"] != FINAL]
    final = (row | {"basis": row["rater"]} for row in rows if row["rater_kind"] == FINAL)
    return given, [{name: row[name] for name in LABEL_COLUMNS} for row in final]


def ratings_of(
    project: Project, chosen: Sequence[Chosen], names: Names, progress: Progress
) -> tuple[dict[str, list[dict[str, Any]]], int]:
    """By transcript, the counted answers on text that still stands as it was rated; and how many others there were.

    Notes and free text stay behind: they may quote what has been redacted since.
    """
    keys = {(each.summary.dataset, each.summary.id): each.entry for each in chosen}
    found, stale = defaultdict(list), 0
    for study in studies.all_studies(project):
        sources = stored.sources(project.db, study.id, corpus_too=True)
        if study.plan.kind.has_prepared_items or not any(
            (source.dataset, source.transcript) in keys for source in sources.values()
        ):
            continue
        moved = studies.moved_items(project, study)
        criteria = {c.name: c for c in study.rubric.criteria}
        rows = ratings_export.rows(project, study, progress)
        final = (
            RatingRow(each.item, each.basis.value, cell_text(each.value), *each.slot[:3], rater_kind=FINAL)
            for each in labels.of_rows(project, study, rows)
            if each.value is not None
        )
        for row in (*rows, *final):
            source, criterion = sources[row.item], criteria[row.criterion]
            entry = keys.get((source.dataset, source.transcript))
            first = moved.get(row.item, source.first_turn)
            if entry is None or not row.counts or row.repeat > 1 or criterion.answer_scale.can_hold_words:
                continue
            if first is None:
                stale += row.rater_kind != FINAL
                continue
            rater = row.rater if row.rater_kind in (RaterKind.JUDGE, FINAL) else names.person(row.rater, "r")
            cells = (
                entry.exported_as,
                study.name,
                row.item,
                first,
                first + source.last_turn - source.first_turn,
                row.criterion,
                first + row.turn - 1 if row.turn else None,
                row.facet,
                rater,
                row.rater_kind,
                criterion.parse(row.value),
            )
            found[entry.key].append(dict(zip(COLUMNS, cells, strict=True)))
    return dict(found), stale
