"""Published models on Hugging Face: finding one on this computer, and downloading it. An extra brings the client."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from earwitness.domain.errors import InputError

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # The client reads this when it is first imported.


def cached_folder(model: str, files: Sequence[str]) -> Path | None:
    """Returns a model's folder, if all of these files are on this computer. It does not go online."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(model, name) for name in files]
    if not all(isinstance(path, str) for path in paths):
        return None
    return Path(str(paths[0])).parents[files[0].count("/")]


def download(model: str, file: str, **options: Any) -> Path:
    """Downloads one of a model's files, without any token of the user's."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(model, file, token=False, **options))
    except Exception as error:  # It lets through the errors of whichever HTTP library it uses.
        raise InputError(f"The model could not be downloaded: {error}") from error
