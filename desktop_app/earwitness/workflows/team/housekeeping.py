"""Listing, renaming, archiving, joining and deleting a project's people and judges."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.housekeeping import Deletion, Held
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.rating import ANSWER_KEY, DELETED_PERSON, Rater, RaterKind
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.store.housekeeping import archive as stored_archive
from earwitness.store.housekeeping import deleting, holdings, renaming
from earwitness.store.rating import raters
from earwitness.store.team import packets
from earwitness.workflows import housekeeping
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.team import joining


@dataclass(frozen=True)
class Member:
    """A person or a judge, with what they have done in the project."""

    rater: Rater
    is_archived: bool
    studies: tuple[str, ...]
    items: int  # that they have worked on
    decisions: int


@dataclass(frozen=True)
class Join:
    """What making one person of two would leave for the lead, or has left."""

    name: str
    into: str
    conflicts: int  # items that the two answered differently
    own_audits: int
    notes: tuple[str, ...]
    backup: Path | None = None  # once it has been done


def _all(project: Project) -> list[Rater]:
    return [rater for rater in raters.all_raters(project.db) if rater.kind is not RaterKind.KEY]


def everyone(project: Project) -> list[Member]:
    """Lists the project's people and then its judges, archived ones included."""
    db = project.db
    found = []
    with db.reading():
        hidden = stored_archive.ids(db)
        items, decisions = holdings.count_by_rater(db)
        worked_in = holdings.studies_by_rater(db)
        known = studies.all_studies(project)
        for rater in sorted(_all(project), key=lambda rater: rater.kind is RaterKind.JUDGE):
            own = tuple(study.name for study in known if study.id in worked_in.get(rater.id, ()))
            found.append(Member(rater, rater.id in hidden, own, items.get(rater.id, 0), decisions.get(rater.id, 0)))
    return found


def archived_names(project: Project) -> set[str]:
    """Returns the names of the people and judges that are archived."""
    hidden = stored_archive.ids(project.db)
    return {rater.name for rater in _all(project) if rater.id in hidden}


def named(project: Project, name: str) -> Rater:
    """Returns the person or the judge of this name, or raises `InputError`."""
    rater = raters.find(project.db, name)
    if rater is None or rater.kind is RaterKind.KEY:
        has = listed(quoted(each.name) for each in _all(project)) or "none"
        raise InputError(f"there is no rater {quoted(name)}. It has {has}.", file=project.path.name)
    return rater


def _each_named(project: Project, names: Sequence[str]) -> list[Rater]:
    return list(dict.fromkeys(named(project, name) for name in names))


def rename(project: Project, name: str, new_name: str) -> str:
    """Renames a person or a judge, and returns the new name as it is stored."""
    project.require_whole()
    new_name = clean_name(new_name, "rater")
    if name_key(new_name) in map(name_key, (ANSWER_KEY, DELETED_PERSON)):
        raise InputError(f"Earwitness uses the name {quoted(new_name)} itself. Choose another.")
    with project.db.writing():
        rater = named(project, name)
        other = raters.find(project.db, new_name)
        if other and other.id != rater.id:
            advice = "Choose another name."
            if rater.kind is other.kind and rater.kind is not RaterKind.JUDGE:
                advice = "If they are the same person, join the two."
            raise InputError(f"{quoted(other.name)} is already the name of a rater in this project. {advice}")
        renaming.rename_rater(project.db, rater, new_name)
    return new_name


def archive(project: Project, *names: str, undo: bool = False) -> None:
    """Takes people or judges out of the choosers, or with `undo` brings them back."""
    project.require_whole()
    with project.db.writing():
        for rater in _each_named(project, names):
            stored_archive.mark(project.db, rater.id, not undo)


def other_people(project: Project, name: str) -> list[str]:
    """Returns the names of the project's other people, archived ones included."""
    rater = named(project, name)
    return [other.name for other in _all(project) if other.kind is not RaterKind.JUDGE and other.id != rater.id]


def plan_join(project: Project, name: str, into: str) -> Join:
    """Says what joining two people would leave for the lead. It joins them, and takes that back."""
    project.require_whole()
    with project.db.previewing():
        return _join(project, name, into)


def join(project: Project, name: str, into: str, progress: Progress = QUIETLY) -> Join:
    """Backs the project up, and gives all of one person's work to another, whose name stays."""
    project.require_whole()
    joining.require_joinable(project, named(project, name), named(project, into))
    backup = housekeeping.back_up_first(project, "Nobody was joined, since that takes a sound backup.", progress)
    progress.report("Joining")
    with project.db.writing():
        return replace(_join(project, name, into), backup=backup)


def _join(project: Project, name: str, into: str) -> Join:
    leaving = named(project, name)
    staying = named(project, into)
    left = joining.join(project, leaving, staying)
    return Join(leaving.name, staying.name, left.conflicts, left.own_audits, left.notes)


def plan_deletion(project: Project, *names: str) -> Deletion:
    """Says what deleting these people or judges would take."""
    project.require_whole()
    db = project.db
    counts = Counter[Held]()
    notes = []
    with db.reading():
        chosen = _each_named(project, names)
        for rater in chosen:
            counts += holdings.of_rater(db, rater)
        gone = tuple(rater.name for rater in chosen)
        unassigned = holdings.count_left_unassigned(db, [rater.id for rater in chosen])
        files = [packet.path for packet in packets.sent(db) if packet.name in gone and packet.is_a_file]
        is_on_hub = any(packet.name in gone and packet.is_on_hub for packet in packets.sent(db))
    if is_on_hub:
        notes.append("The next sync ends their links, and deletes their work from the hub.")
    if counts[Held.RATING]:
        notes.append(
            "The reports will say that a rater was deleted. To keep the answers on record, exclude them instead."
        )
    if unassigned:
        notes.append(f"{plural(unassigned, 'item')} will be in nobody's queue. To avoid that, reassign the work first.")
    if counts[Held.DECISION]:
        notes.append("Transcripts go back to where they would stand without these decisions.")
    if any(rater.kind is not RaterKind.JUDGE for rater in chosen):
        notes.append("Any text or details that they corrected stay corrected, and the key keeps its pseudonyms.")
    if any(rater.kind is RaterKind.JUDGE for rater in chosen):
        notes.append("A judge that was tried on a test split still counts as tried.")
    if files:
        notes.append(
            f"These files stay, and a later withdrawal will no longer list them: {listed(dict.fromkeys(files))}."
        )
    return Deletion(gone, tuple(rater.id for rater in chosen), counts, tuple(notes))


def delete(project: Project, *names: str, shown: Deletion | None = None, progress: Progress = QUIETLY) -> Deletion:
    """Backs the project up and deletes these people or judges. It refuses if more would go than was `shown`."""

    def remove() -> None:
        for rater in _each_named(project, names):
            deleting.delete_rater(project.db, rater)

    with housekeeping.while_no_model_runs(project, [rater.id for rater in _each_named(project, names)]):
        return housekeeping.delete(project, partial(plan_deletion, project, *names), remove, shown, progress)
