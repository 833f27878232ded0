"""Renaming, archiving and deleting datasets."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from earwitness.domain.errors import InputError
from earwitness.domain.housekeeping import Deletion, Held
from earwitness.domain.json_text import from_json
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.simulation import persona
from earwitness.domain.studies.study import SHUFFLED, Study, StudyKind
from earwitness.domain.transcripts.transcript import Dataset
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.store.datasets import datasets, releases
from earwitness.store.datasets.erasure_reach import Reach
from earwitness.store.housekeeping import archive as stored_archive
from earwitness.store.housekeeping import deleting, holdings, renaming
from earwitness.store.simulation import simulations
from earwitness.store.tables.table import Owner
from earwitness.store.team import packets
from earwitness.workflows import housekeeping
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.transcripts import browsing

_NO_ERASURE = "This is no erasure: the backups keep the text. To remove a participant for good, withdraw them first."


def _named(project: Project, names: Sequence[str]) -> list[Dataset]:
    return browsing.named_datasets(project, names) if names else []


def _is_control(dataset: Dataset, study: Study) -> bool:
    return study.plan.control == dataset.name and study.plan.control != SHUFFLED


def rename(project: Project, name: str, new_name: str) -> str:
    """Renames a dataset, and returns the new name as it is stored."""
    project.require_whole()
    db = project.db
    new_name = clean_name(new_name, "dataset")
    with housekeeping.while_no_model_runs(project, simulations_too=True), db.writing():
        (dataset,) = _named(project, [name])
        if datasets.find(db, new_name) not in (None, dataset.id):
            raise InputError(f"There is already a dataset called {quoted(new_name)}. Choose another name.")
        if name_key(new_name) == SHUFFLED and any(_is_control(dataset, each) for each in studies.all_studies(project)):
            raise InputError(f"A control dataset cannot be called {quoted(new_name)}, which means shuffled answers.")
        renaming.rename_dataset(db, dataset, new_name)
    return new_name


def archive(project: Project, *names: str, undo: bool = False) -> None:
    """Takes datasets and their transcripts out of the lists, or with `undo` brings them back."""
    project.require_whole()
    with project.db.writing():
        for dataset in _named(project, names):
            stored_archive.mark(project.db, dataset.id, not undo)


def plan_deletion(project: Project, *names: str) -> Deletion:
    """Says what deleting these datasets would take, or raises `InputError` with why they cannot be deleted."""
    project.require_whole()
    db = project.db
    counts = Counter[Held]()
    keys: list[str] = []
    files = []
    with db.reading():
        chosen = _named(project, names)
        for dataset in chosen:
            reach = deleting.reach_of_dataset(db, dataset)
            _require_no_study(project, dataset, reach)
            _require_no_simulation(project, dataset, chosen)
            counts += holdings.of_dataset(db, dataset, reach)
            keys += reach[Owner.TRANSCRIPT]
            files += [release.path for release in releases.of_dataset(db, dataset.name)]
        counts[Held.PACKET] = len(deleting.packets_only_of(db, [dataset.id for dataset in chosen]))
        dealt = packets.holding(db, (), keys)
    notes = [_NO_ERASURE]
    if mixed := len(dealt) - counts[Held.PACKET]:
        notes.append(f"{plural(mixed, 'other packet')} will still merge, without the work on these transcripts.")
    files += [packet.path for packet in dealt if packet.is_a_file]
    if any(packet.is_on_hub for packet in dealt):
        notes.append("The next sync takes these transcripts off the hub.")
    if files:
        notes.append(f"These files stay as they are: {listed(dict.fromkeys(files))}.")
    return Deletion(tuple(each.name for each in chosen), tuple(each.id for each in chosen), counts, tuple(notes))


def _require_no_study(project: Project, dataset: Dataset, reach: Reach) -> None:
    """Raises if a study draws on the dataset. The screen and the hidden studies only lose their items from it."""
    with_items = holdings.studies_with(project.db, reach[Owner.ITEM])
    using = []
    for study in studies.all_studies(project):
        is_sampled = study.plan.kind.is_cut and (dataset.name in study.plan.datasets or _is_control(dataset, study))
        if is_sampled or (study.id in with_items and study.plan.kind is not StudyKind.SCREEN):
            using.append(quoted(study.name))
    if using:
        which = f"the study {using[0]} draws" if len(using) == 1 else f"the studies {listed(using)} draw"
        raise InputError(
            f"{quoted(dataset.name)} cannot be deleted: {which} on it. Delete that first, or archive the dataset."
        )


def _require_no_simulation(project: Project, dataset: Dataset, going: Sequence[Dataset]) -> None:
    """Raises if a dataset that stays was simulated from this one's people, since withdrawals would not reach it."""
    gone = {name_key(each.name) for each in going}
    simulated = {}
    for simulation in simulations.all_simulations(project.db):
        is_staying = simulation.system == persona.SYSTEM and name_key(simulation.dataset) not in gone
        if is_staying and from_json(persona.PersonaPlan, simulation.plan).source == dataset.name:
            simulated[simulation.dataset] = quoted(simulation.dataset)
    if simulated:
        raise InputError(
            f"{quoted(dataset.name)} cannot be deleted: its people are simulated in {listed(simulated.values())}. "
            "Delete that first, or archive the dataset."
        )


def delete(project: Project, *names: str, shown: Deletion | None = None, progress: Progress = QUIETLY) -> Deletion:
    """Backs the project up and deletes these datasets. It refuses if more would go than was `shown`."""

    def remove() -> None:
        for dataset in _named(project, names):
            deleting.delete_dataset(project.db, dataset)

    project.require_whole()
    items: list[str] = []
    for dataset in _named(project, names):
        items += deleting.reach_of_dataset(project.db, dataset)[Owner.ITEM]
    with housekeeping.while_no_model_runs(project, holdings.studies_with(project.db, items), simulations_too=True):
        return housekeeping.delete(project, partial(plan_deletion, project, *names), remove, shown, progress)
