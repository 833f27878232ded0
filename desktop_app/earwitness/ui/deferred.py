"""Pages and dialogs that are loaded when first wanted, so that the window starts quickly."""

from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any


@dataclass(frozen=True)
class Deferred:
    """Stands for a function or class in this package, such as `studies.form:new_study`."""

    name: str

    def load(self) -> Any:
        """Imports and returns the function or class."""
        return resolve_name(f"{__package__}.{self.name}")

    def __call__(self, *arguments: object) -> Any:
        return self.load()(*arguments)


class DeferredDialog(Deferred):
    """Stands for a dialog, which is opened as soon as it is built."""

    def __call__(self, *arguments: object) -> Any:
        return super().__call__(*arguments).open()
