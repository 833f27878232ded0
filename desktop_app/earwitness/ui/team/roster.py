"""Small forms that change who rates what."""

from earwitness.domain.studies.study import Study
from earwitness.domain.words import plural, quoted
from earwitness.ui.context import Context
from earwitness.ui.widgets.basic import column, field, form_layout, label, number, typed_choice
from earwitness.ui.widgets.dialogs import Dialog, NameDialog
from earwitness.workflows.studies import studies
from earwitness.workflows.team import roster


def add_rater(context: Context, study: Study) -> None:
    """Asks for a name, and adds that rater to the study."""

    def add(name: str) -> None:
        roster.add_rater(context.project, study, name)
        context.announce()

    why = "They will be given every item of the study, in an order of their own."
    NameDialog(context.window, "Add a rater", why, studies.people(context.project), add).open()


class ReassignDialog(Dialog):
    """Moves one rater's unsubmitted items to another."""

    def __init__(self, context: Context, study: Study, giver: str) -> None:
        roster.member(context.project, study, giver)
        super().__init__(context.window, f"Reassign work of {quoted(giver)}", "Move")
        self._context = context
        self._study = study
        self._giver = giver
        form = form_layout()
        self.taker = typed_choice("To", "A rater, or someone new")
        self.count = number("Items", 0, 1_000_000, 0, lowest_means="All")
        self.taker.addItems([name for name in studies.people(context.project) if name != giver])
        self.taker.setEditText("")
        self._possible = label(look="lead", wrap=True)
        self.taker.editTextChanged.connect(self._recount)
        form.addRow("To", self.taker)
        form.addRow("Items", self.count)
        about = (
            "Only items that have not been submitted move. If answers to them still come back in a packet, they "
            "are kept and counted. Make a new packet for whoever gets them, unless they have a link."
        )
        self.arrange(column(form, self._possible, label(about, "small", wrap=True)))
        self.setMinimumWidth(480)
        self._recount()

    def _recount(self) -> None:
        possible = roster.movable(self._context.project, self._study, self._giver, self.taker.currentText())
        self._possible.setText(f"{plural(len(possible), 'item')} can be moved. Nobody gets an item twice.")

    def act(self) -> None:
        roster.reassign(
            self._context.project, self._study, self._giver, self.taker.currentText(), self.count.value() or None
        )
        self._context.announce()


class ExcludeDialog(Dialog):
    """Asks why a rater's answers are to be left out, and leaves them out."""

    def __init__(self, context: Context, study: Study, name: str) -> None:
        super().__init__(context.window, f"Exclude {quoted(name)}", "Exclude")
        self._context = context
        self._study = study
        self._name = name
        self.reason = field("Reason", "Why")
        about = (
            "Their answers are kept, and leave the figures and the final labels. Reports give the reason, and "
            "the results both with and without them."
        )
        self.arrange(column(label(about, "muted", wrap=True), self.reason))
        self.setMinimumWidth(480)

    def act(self) -> None:
        roster.exclude(self._context.project, self._study, self._name, self.reason.text(), self._context.person)
        self._context.announce()
