"""Renaming, archiving and deleting studies."""

from collections import Counter
from functools import partial

from earwitness.domain.errors import InputError
from earwitness.domain.housekeeping import Deletion, Held
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.study import Study
from earwitness.domain.words import clean_name, listed, name_key, quoted
from earwitness.store.datasets import releases
from earwitness.store.housekeeping import archive as stored_archive
from earwitness.store.housekeeping import deleting, holdings, renaming
from earwitness.store.judges import judges
from earwitness.store.studies.studies import find, study_of
from earwitness.store.team import packets, publications
from earwitness.workflows import housekeeping
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies


def rename(project: Project, name: str, new_name: str) -> str:
    """Renames a study, and returns the new name as it is stored."""
    project.require_whole()
    new_name = clean_name(new_name, "study")
    with project.db.writing():
        study = studies.named(project, name)
        other = find(project.db, new_name)
        if other and other.id != study.id:
            raise InputError(f"There is already a study called {quoted(other.name)}. Choose another name.")
        renaming.rename_study(project.db, study, new_name)
    return new_name


def archive(project: Project, *names: str, undo: bool = False) -> None:
    """Takes studies out of the lists, or with `undo` brings them back."""
    project.require_whole()
    with project.db.writing():
        for study in _named(project, names):
            stored_archive.mark(project.db, study.id, not undo)


def _named(project: Project, names: tuple[str, ...]) -> list[Study]:
    found = (studies.named(project, name) for name in names)
    return list({study.id: study for study in found}.values())


def plan_deletion(project: Project, *names: str) -> Deletion:
    """Says what deleting these studies would take, or raises `InputError` with why they cannot be deleted."""
    project.require_whole()
    db = project.db
    counts = Counter[Held]()
    files = []
    with db.reading():
        chosen = _named(project, names)
        for study in chosen:
            _require_no_later_round(project, study, chosen)
            counts += holdings.of_study(db, study.id)
            files += [path for _, path in releases.outputs(db, study.id)]
            files += [packet.path for packet in packets.sent(db) if packet.study == study.name and packet.is_a_file]
    notes = ["The transcripts stay, and so do the raters and judges."]
    going = {study.id for study in chosen}
    if any(each.study in going for each in publications.on_hubs(db)):
        notes.append("The next sync deletes it from the hub, with any work that has not been merged.")
    for judge in judges.all_judges(db):
        if judge.settings and any(study_of(db, example.item) in going for example in judge.settings.examples):
            notes.append(f"{quoted(judge.rater.name)} loses its examples, so to run it again makes a new judge.")
    if files:
        notes.append(
            f"These files stay, and a later withdrawal will no longer list them: {listed(dict.fromkeys(files))}."
        )
    return Deletion(tuple(each.name for each in chosen), tuple(each.id for each in chosen), counts, tuple(notes))


def _require_no_later_round(project: Project, study: Study, going: list[Study]) -> None:
    later = []
    for other in studies.all_studies(project):
        if name_key(other.plan.follows) == name_key(study.name) and other not in going:
            later.append(quoted(other.name))
    if later:
        raise InputError(
            f"{quoted(study.name)} cannot be deleted: it is the round before {listed(later)}, whose report and draws "
            "rest on it. Delete the later round first, or archive this one."
        )


def delete(project: Project, *names: str, shown: Deletion | None = None, progress: Progress = QUIETLY) -> Deletion:
    """Backs the project up and deletes these studies. It refuses if more would go than was `shown`."""

    def remove() -> None:
        for study in _named(project, names):
            deleting.delete_study(project.db, study)

    with housekeeping.while_no_model_runs(project, [study.id for study in _named(project, names)]):
        return housekeeping.delete(project, partial(plan_deletion, project, *names), remove, shown, progress)
