"""Opens every page, tab and dialog, empty and full, in the smallest window."""

import pkgutil

from PySide6.QtCore import QSize

import earwitness.ui
from earwitness.ui.widgets.dialogs import Frame
from pictures import clipping, staging, visiting


def kinds_of(kind):
    """Those with no kinds of their own below them."""
    return {leaf for each in kind.__subclasses__() for leaf in kinds_of(each) or {each}}


def test_every_dialog_can_be_reached_and_nothing_is_clipped(app):
    for module in pkgutil.walk_packages(earwitness.ui.__path__, "earwitness.ui."):
        pkgutil.resolve_name(module.name)
    app.window.resize(room := QSize(1024, 700))
    found = []
    met = visiting.visit_all(
        app.window, staging.build(), lambda name, top: found.extend(f"{name}: {f}" for f in clipping.faults(top, room))
    )
    assert found == []
    assert sorted(kind.__name__ for kind in kinds_of(Frame) - met) == []
