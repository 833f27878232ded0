"""A study's crowd, its lots, and the people who have come for them."""

from collections.abc import Iterable

from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.team.crowd import Crowd, Lot, Member
from earwitness.store.database import Database
from earwitness.store.rating import queues
from earwitness.store.studies import studies
from earwitness.store.tables.hub import CROWD_LOTS, CROWD_MEMBERS, CROWDS, StoredCrowd, StoredLot, StoredMember
from earwitness.store.tables.table import IfKnown
from earwitness.store.team import exclusions


def of_study(db: Database, study: str) -> Crowd | None:
    """Returns a study's crowd, if it has one."""
    for _, *settings in CROWDS.select(db, "WHERE study_id = ?", study):
        return Crowd._make(settings)
    return None


def save(db: Database, study: str, crowd: Crowd) -> None:
    """Gives a study a crowd, or changes its settings."""
    CROWDS.insert(db, StoredCrowd(study, *crowd), IfKnown.REPLACE)


def lots(db: Database, study: str) -> list[Lot]:
    """Returns a study's lots in order, each with the items that the study still has: none, if only checks."""
    remaining = set(db.column("SELECT id FROM items WHERE study_id = ?", study))
    sampled = studies.sources(db, study).keys()
    found = []
    for row in CROWD_LOTS.select(db, "WHERE study_id = ? ORDER BY number", study):
        items = tuple(item for item in from_json(list[str], row.items) if item in remaining)
        found.append(Lot(row.id, row.number, () if sampled.isdisjoint(items) else items))
    return found


def add_lots(db: Database, study: str, added: Iterable[Lot]) -> None:
    """Adds lots to a study's crowd."""
    CROWD_LOTS.insert_many(db, [StoredLot(lot.id, study, lot.number, compact_json(lot.items)) for lot in added])


def drop_lots(db: Database, study: str) -> None:
    """Deletes a study's lots, so that they can be drawn again."""
    db.run("DELETE FROM crowd_lots WHERE study_id = ?", study)


def members(db: Database, study: str) -> dict[str, Member]:
    """Returns those of the crowd whose work has come in, by their share, in the order in which it came."""
    rows = CROWD_MEMBERS.select(db, "WHERE study_id = ? ORDER BY rowid", study)
    return {row.share: Member(row.share, row.rater_id, row.lot, row.worker, bool(row.has_code)) for row in rows}


def add_member(db: Database, study: str, member: Member) -> None:
    """Records that a rater is one of a study's crowd."""
    CROWD_MEMBERS.insert(
        db, StoredMember(member.share, study, member.rater, member.lot, member.worker, member.has_code)
    )


def note_code(db: Database, share: str) -> None:
    """Records that the hub has given a member the completion code."""
    db.run("UPDATE crowd_members SET has_code = 1 WHERE share = ?", share)


def member_ids(db: Database) -> set[str]:
    """Returns the ids of the raters who are of any study's crowd."""
    return set(db.column("SELECT rater_id FROM crowd_members"))


def next_number(db: Database) -> int:
    """Returns a number for a new member's name that none has had, not even one who has been deleted."""
    sql = "SELECT (SELECT count(*) FROM crowd_members) + (SELECT count(*) FROM deletions WHERE kind = 'rater')"
    return int(db.value(sql)) + 1


def count_lots(db: Database, study: str) -> tuple[int, int]:
    """Counts the lots that someone who is not excluded has finished, and all of them."""
    excluded = exclusions.standing(db, study)
    tallies = queues.tallies(db, study)
    finished = set()
    for member in members(db, study).values():
        tally = tallies.get(member.rater)
        if tally and tally.done == tally.total and member.rater not in excluded:
            finished.add(member.lot)
    wanted = {lot.id for lot in lots(db, study) if lot.items}
    return len(finished & wanted), len(wanted)
