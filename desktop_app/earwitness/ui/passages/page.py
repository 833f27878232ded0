"""A study's quotations by code, their counts by interview or group, and what marks each group's text."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtWidgets import QComboBox, QStackedWidget, QTabBar

from earwitness.domain.document import Paragraph
from earwitness.domain.errors import EarwitnessError
from earwitness.domain.passages.retrieved import Column, Quotation
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import Study, StudyKind
from earwitness.domain.words import shortened
from earwitness.ui.actions import printed
from earwitness.ui.context import Context
from earwitness.ui.deferred import Deferred
from earwitness.ui.page import Page, StudyPicker
from earwitness.ui.passages import evidence, exporting
from earwitness.ui.passages.code_list import CodeList
from earwitness.ui.passages.code_table import CodeTable
from earwitness.ui.passages.quotation_list import QuotationList
from earwitness.ui.studies.form import new_study
from earwitness.ui.widgets.basic import (
    STRETCH,
    EmptyState,
    button,
    card,
    choice,
    column,
    holding,
    label,
    quiet_button,
    row,
    say,
)
from earwitness.ui.widgets.document_view import DocumentView, Shown
from earwitness.ui.widgets.messages import explain
from earwitness.workflows.passages import retrieval, viewing
from earwitness.workflows.passages.retrieval import Filter, Retrieved, Selection
from earwitness.workflows.project import Project

QUOTATIONS, TABLE, EVIDENCE = range(3)
_OPEN_CODEBOOK = Deferred("passages.codebook_dialog:open_codebook")
_LOADING = "passages"
_WEIGHING = "evidence"
_NO_TABLE = "The table would tell you each item's interview and group, so it waits until you have finished rating."


def _offer(box: QComboBox, entries: Iterable[tuple[str, object]], chosen: object) -> None:
    """Replaces a list's entries, and hides it if there is no choice."""
    box.clear()
    for text, data in entries:
        box.addItem(shortened(text, 60), data)
        if data == chosen:
            box.setCurrentIndex(box.count() - 1)
    box.view().setMinimumWidth(box.view().sizeHintForColumn(0) + 30)
    box.setVisible(box.count() > 1)


class PassagesPage(Page):
    """One criterion's quotations, for the person who is working."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.selection: Selection | None = None
        self._study: Study | None = None
        self._wanted = Filter(with_judges=False)
        self._showing = ("", "", "")  # a study's id, a criterion's name, and the viewer
        self._noted: set[tuple[int, str]] = set()
        self.picker = StudyPicker(context, "Passages")
        self.criterion = choice("Criterion")
        self.interview = choice("Interview")
        self.group = choice("Group")
        self.rater = choice("Rater")
        self.by = choice("Columns")
        self.sentence = label(look="lead", wrap=True)
        self.cautions = label(look="warning", wrap=True)
        self.tabs = QTabBar()
        self.codes = CodeList()
        self.list = QuotationList(self._may_show_quotations)
        self.table = CodeTable(self._may_show_columns)
        self.evidence = DocumentView("Evidence")
        self._table_note = label(look="small", wrap=True)
        self._export = button("Export…", self._ask_to_export, "primary")
        self._codebook = button("Codebook…", self._open_codebook)
        self._views = QStackedWidget()
        self._empty = EmptyState()
        self._stack = QStackedWidget()
        self._lay_out()
        self.picker.picked.connect(self.refresh)
        self.criterion.activated.connect(self.refresh)
        for box in (self.interview, self.group, self.rater):
            box.activated.connect(self._filter)
        self.by.activated.connect(self._show_table)
        self.codes.currentItemChanged.connect(self._show_code)
        self.codes.itemActivated.connect(lambda: self.list.setFocus())
        self.table.chosen.connect(self._open_cell)
        self.tabs.currentChanged.connect(self._turn_to_tab)
        context.restyled.connect(self._restyle)
        self._restyle()
        self.setFocusProxy(self.codes)

    def _lay_out(self) -> None:
        self.tabs.setAccessibleName("Views")
        self.tabs.setDrawBase(False)
        self.tabs.setUsesScrollButtons(False)
        for name in ("Quotations", "Table", "Evidence"):
            self.tabs.addTab(name)
        self.criterion.setMinimumContentsLength(16)
        self.by.setMinimumContentsLength(16)
        self.codes.setFixedWidth(220)
        keys = row(
            quiet_button("More context (Space)", self.list.toggle_context, "link"),
            quiet_button("Whole item (Enter)", self.list.open_item, "link"),
            quiet_button(f"Copy with source ({printed('Ctrl+C')})", self.list.copy, "link"),
            STRETCH,
            spacing=2,
        )
        reading = column((card(self.list, padding=3), 1), keys, spacing=2)
        self._views.addWidget(holding(row(self.codes, (reading, 1), spacing=10)))
        self._views.addWidget(card(row(self.by, (self._table_note, 1), spacing=12), (self.table, 1), padding=14))
        self._views.addWidget(card(self.evidence))
        self._filters = holding(row(self.interview, self.group, self.rater, spacing=6))
        for box in (self.interview, self.group, self.rater):
            box.setMinimumContentsLength(12)
        above = row(self.tabs, STRETCH, self._filters)
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holding(column(self.sentence, self.cautions, above, (self._views, 1), spacing=6)))
        title = row(self.picker, STRETCH, self.criterion, self._codebook, self._export)
        self.setLayout(column(title, (self._stack, 1), spacing=6))

    def refresh(self) -> None:
        context = self.context
        offered = [each for each in context.offered_studies() if each.plan.kind is not StudyKind.SCREEN]
        study = self.picker.offer(offered)
        if study is None:
            self.criterion.hide()
            self._codebook.hide()
            why = "Create a study with the rubric “coding”. What its raters mark can then be read and exported here."
            self._tell("No passages yet", why, ("New study…", partial(new_study, context)))
            return
        criteria = {each.name: each for each in study.rubric.criteria}
        criterion = retrieval.usual_criterion(study)
        if study.id == self._showing[0]:
            criterion = criteria.get(self.criterion.currentData(), criterion)
        _offer(self.criterion, ((each.label, name) for name, each in criteria.items()), criterion.name)
        self._codebook.setVisible(criterion.marks_passages)
        self._study = study
        viewer = context.person
        if (study.id, criterion.name, viewer) != self._showing or self.selection is None:
            self._tell("Reading the passages…", "")
        if (study.id, viewer) != (self._showing[0], self._showing[2]):
            self._wanted = Filter(with_judges=False)
        self._showing = (study.id, criterion.name, viewer)
        wanted = self._wanted

        def work(project: Project, progress: Progress) -> Selection:
            found = retrieval.retrieve(project, study, criterion, viewer, progress)
            return retrieval.select(project, found, retrieval.possible(found, wanted), progress)

        context.background("Reading the passages", work, self._loaded, self._failed, _LOADING)

    def leave(self) -> None:
        for key in (_LOADING, _WEIGHING):
            self.context.tasks.abandon(key)
        self._tell("Reading the passages…", "")  # By the next visit, the viewer may have been given more to rate.

    def _tell(self, title: str, text: str, *actions: tuple[str, Callable[[], object]]) -> None:
        self.selection = None
        self.context.tasks.abandon(_WEIGHING)
        self.evidence.show_parts([Paragraph("Comparing the groups…")])
        self._export.hide()
        self._empty.tell(title, text, *actions)
        self._stack.setCurrentWidget(self._empty)

    def _failed(self, error: BaseException) -> None:
        self._tell("The passages were not read", explain(error), ("Try again", self.refresh))

    def _loaded(self, selection: Selection) -> None:
        found = selection.retrieved
        if not found.sources:
            self._tell_why_empty(found)
            return
        is_new = self.selection is None
        self.selection = selection
        self._wanted = selection.wanted
        self._noted.clear()
        self._offer_filters(found)
        say(self.cautions, " ".join(found.cautions))
        if selection.wanted.interview and not self._note(self._answers_in(selection.table())):
            return  # The counts beside the codes are then that interview's own.
        self.codes.show_codes(selection)
        self.tabs.setTabVisible(EVIDENCE, found.criterion.marks_passages and viewing.compares_groups(found.study))
        self._export.show()
        self._show_code()
        self._show_tab()
        self._stack.setCurrentIndex(1)
        if is_new and not self.criterion.hasFocus() and not self.picker.hasFocus():
            self.setFocus()

    def _tell_why_empty(self, found: Retrieved) -> None:
        rate = ("Rate", partial(self.context.go, "Rate"))
        if found.cautions:
            self._tell("Nothing to show until you have rated", " ".join(found.cautions), rate)
        else:
            self._tell("No passages yet", "Once an item has been submitted, it can be read and exported here.", rate)

    def _offer_filters(self, found: Retrieved) -> None:
        wanted = self._wanted
        interviews = [(name, name) for name in found.interviews]
        _offer(self.interview, [("All interviews", ""), *interviews], wanted.interview)
        groups = [(f"{field}: {value}", at) for at, (field, value) in enumerate(found.groups)]
        _offer(self.group, [("All groups", -1), *groups], found.groups.index(wanted.group) if wanted.group else -1)
        raters: list[tuple[str, object]] = [("All people", False)] if found.people else []
        if found.judges:
            raters.append(("People and judges" if found.people else "All judges", True))
        raters += [(name, name) for name in (found.final, *found.people) if name]
        raters += [(f"{name} (judge)", name) for name in found.judges]
        _offer(self.rater, raters, wanted.rater or wanted.with_judges)
        fields = [(f"By {field}", field) for field in dict(found.groups)]
        _offer(self.by, [("By interview", ""), *fields], self.by.currentData())

    def _filter(self) -> None:
        if self.selection is None:
            return
        found = self.selection.retrieved
        who = self.rater.currentData()
        group = self.group.currentData()
        wanted = Filter(
            rater=who if isinstance(who, str) else "",
            with_judges=who is True,
            interview=self.interview.currentData(),
            group=found.groups[group] if group >= 0 else None,
        )
        self._wanted = wanted
        if any(task.key == _LOADING and task.wanted for task in self.context.tasks.running):
            self.refresh()  # What is in hand may be out of date.
            return
        self.context.background(
            "Finding the quotations",
            lambda project, progress: retrieval.select(project, found, wanted, progress),
            self._loaded,
            self._failed,
            _LOADING,
        )

    def _turn_to_tab(self) -> None:
        self._show_tab()
        if not self.tabs.hasFocus():
            self.setFocus()

    def _show_tab(self) -> None:
        tab = self.tabs.currentIndex()
        self._filters.setEnabled(tab != EVIDENCE)
        self.setFocusProxy((self.codes, self.table, self.evidence)[tab])
        if tab == TABLE:
            self._show_table()
        elif tab == EVIDENCE:
            self._show_evidence()
        self._views.setCurrentIndex(tab)
        self._say_how_many()

    def _say_how_many(self) -> None:
        if self.selection:
            is_reading = self.tabs.currentIndex() == QUOTATIONS
            self.sentence.setText(self.selection.sentence(self.codes.code if is_reading else ""))

    def _show_code(self) -> None:
        if self.selection:
            self.list.show_quotations(self.selection.retrieved, self.selection.quotations(self.codes.code))
            self._say_how_many()

    def _show_table(self) -> None:
        if self.selection:
            field = self.by.currentData()
            is_hidden = self.selection.retrieved.limits.hides_sources
            note = "Each cell counts quotations. Click one, or press Enter, to read them."
            self._table_note.setText(_NO_TABLE if is_hidden else note)
            self.table.show_counts(
                [] if is_hidden else self.selection.codes(), self.selection.table(field), bool(field)
            )

    def _show_evidence(self) -> None:
        if self.selection:
            found = self.selection.retrieved
            self.context.background(
                "Comparing the groups",
                partial(evidence.parts, found.study, found.criterion, found.viewer),
                self._weighed,
                lambda error: self.evidence.show_parts([Paragraph(explain(error), caution=True)]),
                _WEIGHING,
            )

    def _weighed(self, parts: Shown) -> None:
        scrolled = self.evidence.verticalScrollBar().value()  # Recording what it quotes is itself a change to follow.
        self.evidence.show_parts(parts)
        self.evidence.document().size()  # This lays it all out, so that the scroll bar reaches.
        self.evidence.verticalScrollBar().setValue(scrolled)

    def _open_cell(self, code: str, name: str) -> None:
        if self.selection is None:
            return
        field = self.by.currentData()
        groups = self.selection.retrieved.groups
        if field:
            self.group.setCurrentIndex(groups.index((field, name)) + 1)
        else:
            self.interview.setCurrentIndex(max(self.interview.findData(name), 0))
        self.codes.choose(code)
        self.list.show_quotations(None, ())
        self.tabs.setCurrentIndex(QUOTATIONS)
        self.list.setFocus()
        self._filter()

    def _may_show_quotations(self, quotations: Sequence[Quotation]) -> bool:
        return self._note({(mark.source, mark.rater) for quotation in quotations for mark in quotation.marks})

    def _may_show_columns(self, columns: Sequence[Column]) -> bool:
        return self._note(self._answers_in(columns))

    def _answers_in(self, columns: Sequence[Column]) -> set[tuple[int, str]]:
        """The counts for a single interview give away what was said of it."""
        numbers = [number for each in columns if each.interviews == 1 for number in each.sources]
        return retrieval.answers_in(self.selection, numbers) if self.selection else set()

    def _note(self, seen: set[tuple[int, str]]) -> bool:
        """Records that these answers are about to be seen, and says whether they may be."""
        if self.selection is None:
            return False
        try:
            retrieval.note_seen(self.context.project, self.selection.retrieved, seen - self._noted)
        except EarwitnessError as error:
            self._failed(error)
            return False
        self._noted |= seen
        return True

    def _restyle(self) -> None:
        self.list.restyle(self.context.settings.text_size)

    def _open_codebook(self) -> None:
        if self._study:
            _OPEN_CODEBOOK(self.context, self._study, self._study.rubric.criterion(self.criterion.currentData()))

    def _ask_to_export(self) -> None:
        if self.selection:
            is_reading = self.tabs.currentIndex() == QUOTATIONS
            exporting.export(self.context, self.selection, self.codes.code if is_reading else "")
