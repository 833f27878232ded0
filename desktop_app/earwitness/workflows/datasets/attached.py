"""The ratings that go out with a dataset."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from earwitness.domain.progress import Progress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.study import Unit
from earwitness.domain.words import listed, plural, quoted
from earwitness.store.studies import studies
from earwitness.workflows.datasets.selection import Chosen, Names
from earwitness.workflows.passages import marked
from earwitness.workflows.project import Project, require_sound_ratings
from earwitness.workflows.studies import item_fields
from earwitness.workflows.studies.studies import all_studies, moved_items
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
    """Parts the rows into ratings and final labels."""
    given = []
    final = []
    for row in rows:
        if row["rater_kind"] == FINAL:
            label = row | {"basis": row["rater"]}
            final.append({name: label[name] for name in LABEL_COLUMNS})
        else:
            given.append(row)
    return given, final


def about_pairs(project: Project, chosen: Sequence[Chosen], names: Names) -> list[str]:
    """Returns a warning if a study sets any of these transcripts in a pair. Such an answer is about no one of them."""
    keys = {(each.summary.dataset, each.summary.id) for each in chosen}
    found = []
    for study in all_studies(project):
        if study.plan.unit is Unit.PAIR and study.plan.kind.is_cut:
            sides = item_fields.with_sides_apart(studies.sources(project.db, study.id))
            if any((side.dataset, side.transcript) in keys for side in sides.values()):
                found.append(quoted(names.key.text(study.name)))
    if not found:
        return []
    return [f"Left out: the answers to pairs, in {listed(found)}. Export the study's ratings for those."]


def passages_left(project: Project, chosen: Sequence[Chosen]) -> list[str]:
    """Returns a warning if these transcripts have coded passages, which the files of ratings have no place for."""
    keys = {(each.summary.dataset, each.summary.id) for each in chosen}
    count = 0
    for study in all_studies(project):
        for criterion in marked.passage_criteria(study):
            sources = studies.sources(project.db, study.id, corpus_too=True)
            for answer in marked.current(project, study, criterion):
                if (sources[answer.item].dataset, sources[answer.item].transcript) in keys:
                    count += len(answer.passages)
    return [f"Left out: {plural(count, 'coded passage')}. The format qdpx carries them."] if count else []


def ratings_of(
    project: Project, chosen: Sequence[Chosen], names: Names, progress: Progress
) -> tuple[dict[str, list[dict[str, Any]]], int]:
    """Returns, by transcript, the counted answers on text that stands as it was rated; and counts the others.

    Notes and free text stay behind: they may quote what has been redacted since.
    """
    keys = {(each.summary.dataset, each.summary.id): each.entry for each in chosen}
    found = defaultdict(list)
    stale = 0
    for study in all_studies(project):
        sources = studies.sources(project.db, study.id, corpus_too=True)
        rates_any = any((source.dataset, source.transcript) in keys for source in sources.values())
        if study.plan.kind.has_prepared_items or not rates_any:
            continue
        study_name = names.key.text(study.name)
        require_sound_ratings(project, study)
        moved = moved_items(project, study)
        criteria = {c.name: c for c in study.rubric.criteria}
        from earwitness.workflows.rating import study_ratings  # It loads pandas.

        rows = [row for row in study_ratings.rows(project, study, progress) if row.item in sources]
        final = []
        for label in labels.of_rows(project, study, rows):
            if label.value is not None:
                where = (label.slot.criterion, label.slot.turn, label.slot.facet)
                final.append(RatingRow(label.item, label.basis.value, cell_text(label.value), *where, rater_kind=FINAL))
        for row in (*rows, *final):
            source = sources[row.item]
            criterion = criteria[row.criterion]
            entry = keys.get((source.dataset, source.transcript))
            first = moved.get(row.item, source.first_turn)
            if entry is None or not row.counts or row.repeat > 1 or criterion.answer_scale.can_hold_words:
                continue
            if first is None:
                if row.rater_kind != FINAL:
                    stale += 1
                continue
            rater = row.rater if row.rater_kind in (RaterKind.JUDGE, FINAL) else names.rater(row.rater)
            cells = (
                entry.exported_as,
                study_name,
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
