"""Counting what a study, a dataset or a rater has, to say what deleting it would take."""

from collections import Counter
from collections.abc import Collection

from earwitness.domain.housekeeping import Held
from earwitness.domain.rating.rating import Rater, RaterKind
from earwitness.domain.transcripts.transcript import Dataset
from earwitness.domain.words import name_key
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.datasets.erasure_reach import Reach
from earwitness.store.tables.table import Owner

_JUDGES = "(SELECT id FROM raters WHERE kind = 'judge')"
_LABELS = "(SELECT study_id, rater_id FROM adjudications UNION ALL SELECT study_id, rater_id FROM passage_rulings)"


def _counted(db: Database, rows: dict[Held, str], parameter: object) -> Counter[Held]:
    return Counter({held: db.value(f"SELECT count(*) FROM {sql}", parameter) for held, sql in rows.items()})


def of_study(db: Database, study: str) -> Counter[Held]:
    """Counts what would go with a study."""
    rows = {
        Held.ITEM: "items WHERE study_id = ?",
        Held.RATING: f"ratings WHERE study_id = ? AND rater_id NOT IN {_JUDGES}",
        Held.DRAFT: "drafts JOIN items i ON i.id = item_id WHERE study_id = ?",
        Held.LABEL: f"{_LABELS} WHERE study_id = ?",
        Held.SCORE: f"ratings WHERE study_id = ? AND rater_id IN {_JUDGES}",
        Held.REPLY: "runs JOIN calls ON run_id = runs.id WHERE study_id = ?",
        Held.PACKET: "packets WHERE study_id = ?",
    }
    return _counted(db, rows, study)


def of_rater(db: Database, rater: Rater) -> Counter[Held]:
    """Counts what would go with a person or a judge."""
    rows = {
        Held.SCORE if rater.kind is RaterKind.JUDGE else Held.RATING: "ratings WHERE rater_id = ?",
        Held.DRAFT: "drafts WHERE rater_id = ?",
        Held.LABEL: f"{_LABELS} WHERE rater_id = ?",
        Held.DECISION: "decisions WHERE reviewer_id = ?",
        Held.DISMISSAL: "dismissals WHERE reviewer_id = ?",
        Held.UNSAVED: "edit_drafts WHERE reviewer_id = ?",
        Held.REPLY: "runs JOIN calls ON run_id = runs.id WHERE rater_id = ?",
        Held.PACKET: "packets WHERE rater_id = ?",
    }
    return _counted(db, rows, rater.id)


def of_dataset(db: Database, dataset: Dataset, reach: Reach) -> Counter[Held]:
    """Counts what would go with a dataset, apart from its packets. `reach` has what rests on its transcripts."""
    of_transcripts = {
        Held.TRANSCRIPT: f"transcripts WHERE id {IN_LIST}",
        Held.CORRECTION: (
            f"revisions WHERE transcript_id {IN_LIST} AND import_id IS NULL AND parents != '[]' "
            "AND summary != 'Simulated further'"
        ),
        Held.DETAIL: f"detail_changes WHERE transcript_id {IN_LIST}",
        Held.DISMISSAL: f"dismissals WHERE transcript_id {IN_LIST}",
        Held.UNSAVED: f"edit_drafts WHERE transcript_id {IN_LIST}",
    }
    of_items = {
        Held.SCORE: f"ratings WHERE item_id {IN_LIST} AND rater_id IN {_JUDGES}",
        Held.REPLY: f"calls WHERE item_id {IN_LIST}",
    }
    of_simulations = {
        Held.SIMULATION: "simulations WHERE dataset_key = ?",
        Held.REPLY: (
            "simulations s JOIN runs ON simulation_id = s.id JOIN calls ON run_id = runs.id WHERE dataset_key = ?"
        ),
    }
    return (
        _counted(db, of_transcripts, json_list(reach[Owner.TRANSCRIPT]))
        + Counter({Held.DECISION: len(reach[Owner.DECISION])})
        + _counted(db, of_items, json_list(reach[Owner.ITEM]))
        + _counted(db, of_simulations, name_key(dataset.name))
        + _counted(db, {Held.RELEASE: "releases WHERE dataset = ?"}, dataset.name)
    )


def studies_with(db: Database, items: Collection[str]) -> set[str]:
    """Returns the ids of the studies that have any of these items."""
    return set(db.column(f"SELECT DISTINCT study_id FROM items WHERE id {IN_LIST}", json_list(items)))


def count_by_rater(db: Database) -> tuple[dict[str, int], dict[str, int]]:
    """Returns, by rater, how many items they have worked on, and how many decisions they have made."""
    items = db.all("SELECT rater_id, count(DISTINCT item_id) FROM steps GROUP BY 1")
    return dict(items), dict(db.all("SELECT reviewer_id, count(*) FROM decisions GROUP BY 1"))


def studies_by_rater(db: Database) -> dict[str, set[str]]:
    """Returns, by rater, the studies in which they have a queue or have answered."""
    found: dict[str, set[str]] = {}
    for study, rater in db.all("SELECT study_id, rater_id FROM assignments UNION SELECT study_id, rater_id FROM steps"):
        found.setdefault(rater, set()).add(study)
    return found


def count_left_unassigned(db: Database, raters: Collection[str]) -> int:
    """Counts the items that are in the queues of these raters alone. A repeat is for one rater, and is not counted."""
    repeats = "SELECT item_id FROM item_sources JOIN draws d ON d.id = draw_id WHERE kind = 'repeat'"
    alone = (
        f"SELECT 1 FROM assignments WHERE item_id NOT IN ({repeats}) GROUP BY item_id HAVING min(rater_id {IN_LIST})"
    )
    return int(db.value(f"SELECT count(*) FROM ({alone})", json_list(raters)))


def judge_runs(db: Database) -> list[tuple[str, str]]:
    """Returns the ids of each study and judge that has been run on it."""
    return db.all("SELECT DISTINCT study_id, rater_id FROM runs WHERE study_id NOT NULL AND rater_id NOT NULL")
