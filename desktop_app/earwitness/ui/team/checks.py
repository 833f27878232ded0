"""Setting up practice items, gold items and repeats, and giving the expected answers."""

from PySide6.QtWidgets import QGridLayout

from earwitness.domain.rating.rating import ANSWER_KEY
from earwitness.domain.studies.study import Drawn, Study
from earwitness.ui.context import Context
from earwitness.ui.rating.screen import RatingScreen
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import button, column, label, number, row
from earwitness.ui.widgets.dialogs import Dialog, Frame
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.team import checks

_ABOUT = {
    "Practice": "They come first. After each, the rater sees the expected answers and your note.",
    "Gold": "They are mixed in unmarked, and each rater's answers are scored against the expected ones.",
    "Repeats": "Each rater gets this many of their early items again near the end, unmarked.",
}


class ChecksDialog(Dialog):
    """Asks how many practice items, gold items and repeats a study should have."""

    def __init__(self, context: Context, study: Study) -> None:
        super().__init__(context.window, "Practice, gold and repeats", "Bring up to these numbers")
        self._context = context
        self._study = study
        known = checks.status(context.project, study)
        grid = QGridLayout()
        counts = (known.drawn[Drawn.PRACTICE], known.drawn[Drawn.GOLD], known.repeats)
        self.counts = [number(name, count, 1000, count) for name, count in zip(_ABOUT, counts, strict=True)]
        for y, ((name, about), box) in enumerate(zip(_ABOUT.items(), self.counts, strict=True)):
            for x, widget in enumerate((label(name), box, label(about, "small", wrap=True))):
                grid.addWidget(widget, y, x)
        grid.setColumnStretch(2, 1)
        grid.setSpacing(12)
        about = (
            "None of these is in any result. Practice and gold items are drawn from what the study has not "
            "used, and reach raters once you have given their expected answers, which is the next step."
        )
        aside = row(button(f"Expected answers ({known.keyed.total():,} of {known.drawn.total():,})…", self._open_key))
        parts = [grid, aside] if known.drawn else [grid]
        self.arrange(column(label(about, "muted", wrap=True), *parts, spacing=14))
        self.setMinimumWidth(660)

    def _open_key(self) -> None:
        self.reject()
        KeyDialog(self._context, self._study).open()

    def act(self) -> None:
        context = self._context
        study = self._study
        counts = [box.value() for box in self.counts]

        def done(_: None) -> None:
            context.announce()
            if checks.status(context.project, study).unkeyed:
                KeyDialog(context, study).open()

        context.background("Drawing items", lambda project, _: checks.set_up(project, study, *counts), done)


class KeyDialog(Frame):
    """The rating screen, with the answer key as the rater."""

    def __init__(self, context: Context, study: Study) -> None:
        super().__init__(context.window, "Expected answers")
        self._context = context
        self._study = study
        self.rating = RatingScreen(context, RatingSession(context.project, study, ANSWER_KEY))
        self.rating.picker.offer([study])
        about = (
            "Give the answers that you expect. On a practice item, your note is shown as the explanation. Skip "
            "one that has no clear answer, and it is not used."
        )
        top = row((label(about, "caution", wrap=True), 1), button("Done", self.accept, "primary"))
        self.stack(top, (self.rating, 1))
        self.fit(1120, 760)
        self.finished.connect(self._hand_out)
        self.rating.begin()

    def _hand_out(self) -> None:
        self.rating.save_typing()
        with messages.reporting_errors(self._context.window):
            checks.distribute(self._context.project, self._study)
        self._context.announce()
