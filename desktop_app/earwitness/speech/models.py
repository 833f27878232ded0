"""The speech models: which there are, where they are kept, and what is still to be downloaded."""

import os
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from earwitness import model_hub
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.words import listed, quoted

_EXTRA = ("faster_whisper", "av", "onnxruntime", "huggingface_hub", "safetensors")
_WHISPER_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "model.safetensors",
)
_CONVERTED_FILES = ("model.bin", "config.json", "tokenizer.json")


class Published(NamedTuple):
    """A model that its publisher has put on Hugging Face."""

    name: str
    megabytes: int
    about: str
    files: tuple[str, ...] = _WHISPER_FILES

    def __str__(self) -> str:
        return f"{self.name} ({self.megabytes:,} MB)"

    def downloaded(self) -> Path | None:
        """Returns its folder, if all of it is on this computer. This does not go online."""
        return model_hub.cached_folder(self.name, self.files)


RECOGNISERS = (
    Published("openai/whisper-large-v3-turbo", 1621, "The most accurate"),
    Published("openai/whisper-small", 970, "Three times as fast"),
    Published("openai/whisper-base", 293, "For a slow computer"),
    Published("openai/whisper-tiny", 154, "Only for trying it out"),
)
DEFAULT = RECOGNISERS[0].name
VOICES = Published("onnx-community/pyannote-segmentation-3.0", 6, "Finds speech and voices", ("onnx/model.onnx",))


def require_extra() -> None:
    """Raises, saying how to get it, unless the `speech` extra is installed."""
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            "Listening and transcribing need the speech extra, which the stand-alone app does not have. Install "
            "earwitness[speech], or in a checkout run: python3 packaging/run.py speech"
        )


class Models(NamedTuple):
    """A recogniser, by its publisher's name or its folder, with the model for voices."""

    recogniser: str
    kept_in: str  # the folder of the recognisers that have been converted

    @property
    def published(self) -> Published | None:
        return next((each for each in RECOGNISERS if each.name == self.recogniser), None)

    @property
    def name(self) -> str:
        """What the recogniser is called in a project, which says nothing of this computer's folders."""
        if self.published:
            return self.recogniser
        folder = Path(self.recogniser).resolve()
        if folder.parent.name == "snapshots":  # Hugging Face's own cache
            return folder.parent.parent.name.removeprefix("models--").replace("--", "/")
        return folder.name

    def source(self) -> Path | None:
        """Returns the folder of the recogniser as it came, if that is on this computer."""
        if self.published:
            return self.published.downloaded()
        folder = Path(self.recogniser)
        if not os.path.isdir(folder):  # noqa: PTH112
            names = listed((each.name for each in RECOGNISERS), "or")
            raise InputError(f"There is no model {quoted(self.recogniser)}. Choose a folder, or {names}.")
        if not (_holds(folder, _WHISPER_FILES) or _holds(folder, _CONVERTED_FILES)):
            raise InputError(f"this is no Whisper model. It needs {listed(_WHISPER_FILES)}.", file=str(folder))
        return folder

    def converted(self) -> Path:
        """Returns where the recogniser is, or will be, in the form that is run."""
        source = None if self.published else self.source()
        if source is None:
            return Path(self.kept_in, self.recogniser.replace("/", "--"))
        if _holds(source, _CONVERTED_FILES):
            return source
        weights = (source / "model.safetensors").stat()
        return Path(self.kept_in, content_hash(repr((source.resolve(), weights.st_size, weights.st_mtime)))[:20])

    def voices(self) -> Path | None:
        """Returns the file of the model for voices: the one in the recogniser's folder, or else the downloaded one."""
        own = Path(self.recogniser, "model.onnx")
        if not self.published and own.is_file():
            return own
        folder = VOICES.downloaded()
        return folder / VOICES.files[0] if folder else None

    def missing(self) -> list[Published]:
        """Returns what has yet to be downloaded. Raises if the extra is missing, or the folder holds no model."""
        require_extra()
        missing = []
        if self.source() is None and self.published and not self.converted().is_dir():
            missing.append(self.published)
        if self.voices() is None:
            missing.append(VOICES)
        return missing


def _holds(folder: Path, names: tuple[str, ...]) -> bool:
    return all((folder / name).is_file() for name in names)
