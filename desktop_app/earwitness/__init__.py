"""Earwitness. The names in `__all__` are the public API; every other module is internal."""

from typing import TYPE_CHECKING, Any

from earwitness.version import __version__

if TYPE_CHECKING:
    from earwitness.api import EarwitnessError, Project, agreement, open_project

__all__ = ["EarwitnessError", "Project", "__version__", "agreement", "open_project"]


def __getattr__(name: str) -> Any:
    # The API needs pandas, which the window and the commands should not wait for.
    if name in __all__:
        from earwitness import api

        return getattr(api, name)
    raise AttributeError(f"module 'earwitness' has no attribute {name!r}")
