"""Having the language model read transcripts. What it finds is saved as it goes, so a stopped search resumes."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from earwitness import model_hub
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import Turn
from earwitness.store.datasets import erasures, pseudonyms
from earwitness.store.datasets.pseudonyms import NameScan
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing

PUBLISHED = "dslim/bert-base-NER"
ABOUT = f"{PUBLISHED} (433 MB, MIT licence) knows English only. It runs on this computer, and no text is sent anywhere."
_FILES = ("config.json", "vocab.txt", "model.safetensors")
_AT_ONCE = 4000  # characters that are read between two saves


def require_extra() -> None:
    """Raises, saying how to get it, unless the `names` extra is installed."""
    if not all(map(find_spec, ("safetensors", "huggingface_hub"))):
        raise InputError(
            "The language model needs the names extra. Install earwitness[names], or in a checkout run: "
            "python3 packaging/run.py names"
        )


def downloaded() -> Path | None:
    """Returns the folder of the published model, if it is on this computer. It does not go online."""
    require_extra()
    return model_hub.cached_folder(PUBLISHED, _FILES)


def download(progress: Progress = QUIETLY) -> Path:
    """Returns the folder of the published model, which is downloaded if it is not on this computer yet."""
    if folder := downloaded():
        return folder
    for name in _FILES:
        progress.report("Downloading the model")
        path = model_hub.download(PUBLISHED, name)
    return path.parent


def mark_of(turn: Turn) -> str:
    """Returns what a turn is known by once the model has read it."""
    return content_hash(turn.text)[:12]


def note_replaced(project: Project, key: str, before: Sequence[Turn], after: Sequence[Turn]) -> None:
    """Counts a turn as read if it only differs by pseudonyms from one that the model has read."""
    if scan := pseudonyms.name_scan(project.db, key):
        read = set(scan.read)
        read.update(mark_of(new) for old, new in zip(before, after, strict=True) if mark_of(old) in read)
        pseudonyms.save_name_scan(project.db, key, scan._replace(read=sorted(read)))


def search(project: Project, datasets: Sequence[str], folder: Path, progress: Progress = QUIETLY) -> None:
    """Has the model in this folder read every turn of these datasets that it has not read yet."""
    require_extra()
    from earwitness.checks.identifiers.name_model import NameModel

    project.require_whole()
    db = project.db
    progress.report("Loading the model")
    model = NameModel(folder)
    name = PUBLISHED if folder == downloaded() else folder.resolve().name
    erased = len(erasures.past(db))
    summaries = browsing.of_datasets(project, datasets)
    for done, summary in enumerate(summaries):
        scan = pseudonyms.name_scan(db, summary.key)
        if scan is None or scan.model != name:
            scan = NameScan(name, (), ())
        read = set(scan.read)
        stretches = _stretches([turn for turn in transcripts.turns(db, summary.revision) if mark_of(turn) not in read])
        for step, turns in enumerate(stretches):
            progress.report("Looking for names", (done + step / len(stretches)) / len(summaries))
            names = list(scan.names)
            for turn, found in zip(turns, model.find([turn.text for turn in turns], progress.check), strict=True):
                names += [(turn.text[each.start : each.stop], each.kind) for each in found]
            scan = NameScan(name, [*scan.read, *map(mark_of, turns)], names)
            with db.writing():
                if len(erasures.past(db)) != erased or transcripts.by_key(db, summary.key) is None:
                    raise InputError("Text was erased or removed meanwhile. Start the search again.")
                pseudonyms.save_name_scan(db, summary.key, scan)


def _stretches(turns: Sequence[Turn]) -> list[list[Turn]]:
    stretches: list[list[Turn]] = []
    size = _AT_ONCE
    for turn in turns:
        if size >= _AT_ONCE:
            stretches.append([])
            size = 0
        stretches[-1].append(turn)
        size += len(turn.text)
    return stretches
