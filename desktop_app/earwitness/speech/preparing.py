"""Downloading and converting the models. Nothing else in `speech` goes online."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from filelock import FileLock
from huggingface_hub.utils.tqdm import tqdm

from earwitness import model_hub
from earwitness.domain.errors import InputError
from earwitness.domain.file_errors import explained
from earwitness.speech.jobs import Working
from earwitness.speech.models import Models, Published

Tell = Callable[[Working], object]


def prepare(models: Models, tell: Tell) -> None:
    """Makes the models ready to run. What is ready already is left alone."""
    for model in models.missing():
        _download(model, tell)
    target = models.converted()
    source = models.source()
    if source and not target.is_dir():
        tell(Working("Preparing the model, once"))
        with explained(f"{target.parent}: the model cannot be kept there"):
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(target.parent / "converting.lock"):
                if not target.is_dir():
                    _convert(source, target)


def _download(model: Published, tell: Tell) -> None:
    class Bar(tqdm):
        done = 0.0
        due = 0.0

        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
            self.done = options.get("initial", 0)

        def update(self, n: float | None = 1) -> None:
            self.done += n or 0
            if time.monotonic() > self.due:
                self.due = time.monotonic() + 0.2
                tell(Working(f"Downloading {model}", min(self.done / (model.megabytes * 1e6), 1)))

    tell(Working(f"Downloading {model}", 0))
    for name in model.files:
        model_hub.download(model.name, name, tqdm_class=Bar)


def _convert(source: Path, target: Path) -> None:
    from safetensors import SafetensorError

    from earwitness.speech.conversion import convert

    scratch = target.with_name("converting")
    shutil.rmtree(scratch, ignore_errors=True)  # left by a process that was killed
    scratch.mkdir()
    try:
        convert(source, scratch)
    except (ValueError, KeyError, TypeError, SafetensorError) as error:
        raise InputError("this is not a whole Whisper model.", file=str(source)) from error
    scratch.rename(target)
