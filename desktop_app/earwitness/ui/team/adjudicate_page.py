"""A study's disagreements, largest first. One key settles each."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget

from earwitness.domain.errors import InputError
from earwitness.domain.pairs.asking import CONFIDENCE
from earwitness.domain.progress import Progress
from earwitness.domain.rating import reserved_keys
from earwitness.domain.rating.values import Value
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.studies.study import Study, StudyKind
from earwitness.domain.team.final_labels import RULE, Basis, Label, consensus
from earwitness.domain.words import plural
from earwitness.ui.actions import BY_NAME
from earwitness.ui.context import Context
from earwitness.ui.key_names import key_name
from earwitness.ui.page import Page, StudyPicker
from earwitness.ui.rating.guidelines import GuidelinesDialog
from earwitness.ui.studies.form import new_study
from earwitness.ui.team.disagreement_panel import DisagreementPanel
from earwitness.ui.team.passage_disputes import PassageDisputes
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import (
    STRETCH,
    EmptyState,
    card,
    choice,
    column,
    holding,
    label,
    quiet_button,
    refill,
    row,
    tick,
    tooltip,
)
from earwitness.ui.widgets.cards import CardList, CardText
from earwitness.ui.widgets.controls import KeyHint, Readout
from earwitness.ui.widgets.reader import Mark, Reader
from earwitness.workflows.passages import adjudicating
from earwitness.workflows.project import Project
from earwitness.workflows.team import labels
from earwitness.workflows.team.labels import Disputes

Found = TypeVar("Found")

_HINTS = {"back": "Previous", "forward": "Next", "undo": "Undo", "guidelines": "Guidelines"}


def _is_same_case(first: Label, second: Label) -> bool:
    return first.item == second.item and first.slot == second.slot


def _offered(study: Study) -> list[tuple[str, str]]:
    """Returns the entries of the list of criteria. Passages are settled in another way, so they are not among all."""
    scaled = [(each.label, each.name) for each in study.rubric.criteria if each.level and each != CONFIDENCE]
    marking = [(each.label, each.name) for each in study.rubric.criteria if each.marks_passages]
    if marking and not scaled:
        return marking
    return [("All but passages" if marking else "All criteria", ""), *scaled, *marking]


class AdjudicatePage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._study: Study | None = None
        self._disputes = Disputes([], 0, 0)
        self.cases: list[Label] = []
        self.at = 0
        self._done: list[Label] = []  # each as it was before it was settled
        self.picker = StudyPicker(context, "Adjudicate")
        self.criterion = choice("Criterion")
        self.hide_names = tick("Hide names")
        self.list = CardList("Disagreements", self._face)
        self.panel = DisagreementPanel(lambda value: self._attempt(partial(self._settle, value)))
        self.reader = Reader("Excerpt", context.settings.text_size)
        self.status = Readout(13)
        self.count = label(look="small")
        self.passages: PassageDisputes | None = None
        self._empty = EmptyState()
        self._stack = QStackedWidget()
        self._lay_out()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Adjudicate page")
        self.reader.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.reader.installEventFilter(self)
        self.hide_names.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.picker.picked.connect(self.refresh)
        self.criterion.textActivated.connect(lambda _: self.refresh())
        self.hide_names.toggled.connect(self._names_toggled)
        self.list.clicked.connect(lambda index: self._attempt(partial(self._go_to, index.row())))
        self.panel.other.returnPressed.connect(lambda: self._attempt(self._settle_as_typed))
        context.restyled.connect(lambda: self.reader.restyle(context.settings.text_size))

    def _lay_out(self) -> None:
        hints = [KeyHint(BY_NAME[name], text) for name, text in _HINTS.items()]
        for name, hint in zip(_HINTS, hints, strict=True):
            hint.clicked.connect(lambda _=False, name=name: self._press(BY_NAME[name].key))
        self.count.setToolTip(tooltip(RULE))
        self.criterion.setMinimumWidth(160)
        listing = holding(column(self.count, (self.list, 1), spacing=4))
        listing.setFixedWidth(160)
        work = row(listing, (card(self.reader, padding=4), 1), self.panel, spacing=12)
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holding(column((work, 1), row(*hints, (self.status, 1), spacing=9))))
        self._tools = holding(
            row(self.criterion, self.hide_names, quiet_button("Export labels…", self._export), spacing=12)
        )
        self.setLayout(column(row(self.picker, STRETCH, self._tools), (self._stack, 1), spacing=10))

    def refresh(self) -> None:
        context = self.context
        before = self._study
        study = self._study = self.picker.offer(
            [s for s in context.offered_studies() if s.plan.kind is not StudyKind.SCREEN]
        )
        self._tools.setVisible(study is not None)
        if study is None:
            self._tell(
                "Nothing to adjudicate yet",
                "Once two people differ on an item, it is settled here.",
                ("New study…", partial(new_study, context)),
            )
            return
        refill(self.criterion, _offered(study))
        kept = self.cases[self.at] if self.cases and before == study else None
        viewer = context.person
        if before != study:
            self._done = []
        self.cases = []
        self._tell("Finding the disagreements…", "")
        name = self.criterion.currentData()
        if name and (criterion := study.rubric.criterion(name)).marks_passages:
            self._find(
                lambda project, progress: adjudicating.disputed(project, study, criterion, viewer, progress),
                partial(self._show_passages, study, criterion),
            )
        else:
            self._find(
                lambda project, progress: labels.disputes(project, study, viewer, progress), partial(self._loaded, kept)
            )

    def _find(self, work: Callable[[Project, Progress], Found], done: Callable[[Found], object]) -> None:
        def failed(error: BaseException) -> None:
            self._tell("They were not found", messages.explain(error), ("Try again", self.refresh))

        self.context.background("Finding the disagreements", work, done, failed, "disputes")

    def _show_passages(self, study: Study, criterion: Criterion, disputed: adjudicating.Disputed) -> None:
        held = f"Held back until you have done your own coding: {plural(disputed.held_back, 'item')}."
        if not disputed.items:
            self._tell("Nothing to adjudicate", held if disputed.held_back else "No two coders differ.")
            return
        self.passages = PassageDisputes(self.context, study, criterion, disputed)
        self.passages.counted.connect(self.context.disputed)
        self._stack.setCurrentIndex(self._stack.addWidget(self.passages))
        self.passages.begin(self.hide_names.isChecked())
        if disputed.held_back:
            self.passages.status.show_text(held)

    def _names_toggled(self) -> None:
        if self.passages:
            self.passages.begin(self.hide_names.isChecked(), self.passages.at)
        else:
            self._attempt(self._show_case)

    def leave(self) -> None:
        self.context.tasks.abandon("disputes")  # Showing a case counts as a reveal.

    def _tell(self, title: str, text: str, *actions: tuple[str, Callable[[], object]]) -> None:
        self._empty.tell(title, text, *actions)
        self._stack.setCurrentWidget(self._empty)
        if self.passages:
            self._stack.removeWidget(self.passages)
            self.passages.deleteLater()
            self.passages = None

    def _loaded(self, kept: Label | None, disputes: Disputes) -> None:
        self._disputes = disputes
        self._list(kept)

    def _list(self, kept: Label | None) -> None:
        """Lists the cases of the chosen criterion, and opens `kept` or else the first that is not settled."""
        name = self.criterion.currentData()
        held_back = self._disputes.held_back
        self.cases = [case for case in self._disputes.cases if name in ("", case.slot.criterion)]
        self.list.show_rows(len(self.cases))
        self._count()
        if not self.cases:
            held = (
                f"{plural(held_back, 'disagreement is', 'disagreements are')} held back until you have done your "
                "own rating."
            )
            self._tell("Nothing to adjudicate", held if held_back else f"No two people differ. {RULE}")
            return
        self._stack.setCurrentIndex(1)
        start = self._first_unsettled(0, otherwise=0)
        if kept:
            start = self._index_of(kept, otherwise=start)
        self._attempt(partial(self._go_to, start))
        if held_back:
            self.status.show_text(f"Held back until you have done your own rating: {held_back:,}.")
        self.setFocus()

    def _index_of(self, wanted: Label, otherwise: int) -> int:
        for at, case in enumerate(self.cases):
            if _is_same_case(case, wanted):
                return at
        return otherwise

    def _first_unsettled(self, start: int, otherwise: int) -> int:
        """Returns the index of the first case that is not settled, going round from `start`."""
        for at in chain(range(start, len(self.cases)), range(start)):
            if not self.cases[at].adjudicator:
                return at
        return otherwise

    def _criterion_of(self, case: Label) -> Criterion:
        assert self._study is not None
        return self._study.rubric.criterion(case.slot.criterion)

    def _face(self, index: int) -> CardText:
        if index >= len(self.cases):
            return CardText("", "")
        case = self.cases[index]
        criterion = self._criterion_of(case)
        opening = labels.opening(self.context.project, case)
        about = f"Turn {case.slot.turn}: {criterion.label}" if case.slot.turn else criterion.label
        if case.adjudicator and case.value is not None:
            return CardText(opening, f"✓ {criterion.describe(case.value)}", more=about)
        values = {opinion.value for opinion in case.people}
        given = sorted(map(criterion.describe, values))
        if case.declined:
            given.append("N/A")
        return CardText(opening, " / ".join(given), is_caution=True, more=about)

    def _count(self) -> None:
        self.count.setText(f"{sum(bool(case.adjudicator) for case in self.cases):,} of {len(self.cases):,} settled")
        self.context.disputed.emit(sum(not case.adjudicator for case in self._disputes.cases))

    def _go_to(self, index: int) -> None:
        self.at = max(0, min(index, len(self.cases) - 1))
        self._show_case()

    def _show_case(self) -> None:
        if self._study and self.cases:
            case = self.cases[self.at]
            view = labels.open_case(self.context.project, self._study, case, self.context.person)
            self.reader.show_passages(
                passages_of(view), {case.slot.turn: Mark(chosen=True)} if case.slot.turn else None
            )
            self.reader.scroll_to(case.slot.turn or 1)
            self.panel.show_case(self._criterion_of(case), case, self.hide_names.isChecked())
            self.list.mark_row(self.at)

    def _store(self, case: Label, value: Value | None) -> None:
        """Saves an adjudication, or takes one back if the value is None."""
        assert self._study is not None
        labels.adjudicate(self.context.project, self._study, case.item, case.slot, value, self.context.person)
        if value is None:
            given = [opinion.value for opinion in case.people]
            agreed, basis = consensus(self._criterion_of(case), given, len(case.declined))
            changed = case._replace(value=agreed, basis=basis, adjudicator="")
        else:
            changed = case._replace(value=value, basis=Basis.ADJUDICATED, adjudicator=self.context.person)
        for cases in (self.cases, self._disputes.cases):
            cases[:] = [changed if _is_same_case(each, case) else each for each in cases]
        self.list.viewport().update()
        self._count()

    def _settle(self, value: Value) -> None:
        case = self.cases[self.at]
        self._store(case, value)
        self._done.append(case)
        self._go_to(self._first_unsettled(self.at, otherwise=self.at))
        text = f"Settled as “{self._criterion_of(case).describe(value)}”."
        if all(each.adjudicator for each in self.cases):
            text += " That was the last."
        self.status.show_text(text, "good")

    def _settle_as_typed(self) -> None:
        criterion = self._criterion_of(self.cases[self.at])
        text = self.panel.other.text()
        self._settle(criterion.answer_scale.parse_typed(text))
        self.setFocus()

    def _undo(self) -> None:
        if not (self._done or self.cases[self.at].adjudicator):
            raise InputError("There is nothing to undo.")
        before = self._done[-1] if self._done else self.cases[self.at]._replace(adjudicator="")
        self._store(before, before.value if before.adjudicator else None)
        self._done = self._done[:-1]
        self._go_to(self._index_of(before, otherwise=self.at))
        self.status.show_text("Undid that adjudication.")

    def _attempt(self, action: Callable[[], object]) -> None:
        with messages.reporting_on(self.status):
            self.status.show_text("")
            action()

    def _show_guidelines(self, study: Study) -> None:
        GuidelinesDialog(self, study.rubric, self.context.settings.text_size).open()

    def _press(self, key: str) -> bool:
        """Does what a key does, and returns whether it does anything."""
        if not (self._study and self.cases):
            return False
        actions: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("Left", "Up"), partial(self._go_to, self.at - 1)),
            **dict.fromkeys(("Right", "Down"), partial(self._go_to, self.at + 1)),
            BY_NAME["undo"].key: self._undo,
            reserved_keys.GUIDELINES: partial(self._show_guidelines, self._study),
            reserved_keys.FIND_OPTION: self.panel.other.setFocus,
            **{each: partial(self._settle, value) for each, value in self.panel.choices.items()},
        }
        if key in actions:
            self._attempt(actions[key])
        return key in actions

    def keyPressEvent(self, event: QKeyEvent) -> None:
        scroll = self.reader.verticalScrollBar()
        pages = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1, Qt.Key.Key_Space: 1}
        if event.key() == Qt.Key.Key_Escape:
            self.setFocus()
        elif event.key() in pages:
            scroll.setValue(scroll.value() + pages[Qt.Key(event.key())] * scroll.pageStep() * 4 // 5)
        elif not event.isAutoRepeat() and not self.panel.other.hasFocus():  # A key held down must not settle the next.
            self._press(key_name(event))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress or event.isAutoRepeat():
            return False
        return self._press(key_name(event))

    def _export(self) -> None:
        context = self.context
        study = self._study
        if not study:
            return
        suggestion = context.folder / f"{choosers.file_name(study.name)} labels.csv"
        if path := choosers.file_to_save(self, "Export labels", "Tables (*.csv)", suggestion):
            context.background(
                "Exporting labels",
                lambda project, progress: labels.export(project, study, path, progress),
                lambda count: messages.offer_to_open(
                    context.window, f"Wrote {plural(count, 'label')} to {path}.", path
                ),
            )
