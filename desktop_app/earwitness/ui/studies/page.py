"""The project's studies, and how far each rater has got."""

from functools import cache, partial
from importlib import import_module
from itertools import chain
from threading import Thread

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QGridLayout, QStackedWidget

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.housekeeping import marked
from earwitness.domain.judges.judge import JudgeProgress
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.study import IMPORTED_CODES, Study, StudyKind
from earwitness.domain.words import shortened
from earwitness.ui.context import Context
from earwitness.ui.deferred import Deferred
from earwitness.ui.housekeeping.list_actions import Entry, ListActions, ListTools
from earwitness.ui.judges.details import JudgeDetails
from earwitness.ui.judges.run_dialog import run_judge
from earwitness.ui.page import Page
from earwitness.ui.rating.ratings_files import change_mapping, import_ratings, study_from_ratings
from earwitness.ui.studies import files
from earwitness.ui.studies.blinding import show_blinding
from earwitness.ui.studies.form import new_study
from earwitness.ui.studies.next_round import revise_rubric
from earwitness.ui.studies.planner import Planner
from earwitness.ui.studies.replacing import look_through_items
from earwitness.ui.team.packet_forms import MakeDialog
from earwitness.ui.team.roster import add_rater
from earwitness.ui.widgets.basic import (
    STRETCH,
    EmptyState,
    bar,
    button,
    card,
    clear,
    column,
    holding,
    label,
    number,
    row,
    say,
    scrolling,
    select_only,
    short_list,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.document_view import DocumentDialog
from earwitness.ui.widgets.messages import inform, reporting_errors
from earwitness.workflows.housekeeping import archived_ids
from earwitness.workflows.studies import extending, housekeeping, studies
from earwitness.workflows.transcripts import browsing

_open_codebook = Deferred("passages.codebook_dialog:open_codebook")
_MOST_LISTED = 500
_ABOUT_EXTENDING = (
    "More items are drawn at random from turns that no round has used, in the same groups and with the same "
    "masks. They go to the end of the raters' queues. If rating has begun, the report says that the study was extended."
)


@cache
def _load_statistics() -> None:
    """Loads pandas and SciPy in the background, once, so that the Agreement page need not wait for them."""
    Thread(target=import_module, args=["earwitness.workflows.agreement.reporting"]).start()


class StudiesPage(Page):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._studies: list[Study] = []
        self.list = short_list("Studies", is_bare=True)
        self.list.currentRowChanged.connect(self._select)
        self._entries: list[Entry] = []
        self.tools = ListTools(ListActions(context, self.list, housekeeping), is_narrow=True)
        self.tools.show_archived.toggled.connect(self.refresh)
        self._name = label(look="title", wrap=True)
        self._warnings = label(look="caution", wrap=True)
        self._changed = button("Which items changed…", self._show_changed)
        self._stale = tuple[ItemSource, ...]()
        self._changed.hide()
        self._blinding = button("Blinding…", lambda: show_blinding(context, self._study))
        self._items = button("Replace items…", lambda: look_through_items(context, self._study))
        self._items.setToolTip("Read the items as raters will, and replace any that cannot be used.")
        self._extend = button("Extend…", lambda: ExtendDialog(context, self._study).open())
        self._mapping = button("Change mapping…", lambda: change_mapping(context, self._study))
        self._codebook = button("Codebook…", lambda: _open_codebook(context, self._study))
        self._facts = QGridLayout()
        self.progress = QGridLayout()
        for grid in (self._facts, self.progress):
            grid.setHorizontalSpacing(18)
            grid.setVerticalSpacing(9)
            grid.setColumnStretch(1, 1)
        self.progress.setColumnStretch(2, 1)
        heading = row(
            (self._name, 1),
            button("Packets…", self._make_packets),
            button("Agreement", partial(context.go, "Agreement")),
            button("Rate", partial(context.go, "Rate")),
        )
        details = column(
            self._facts,
            row(self._mapping, STRETCH),
            row(self._codebook, self._items, self._blinding, self._extend, STRETCH),
            self._warnings,
            row(self._changed, STRETCH),
            8,
            row(label("Progress", "heading"), STRETCH, button("Run judge…", partial(run_judge, context))),
            self.progress,
            STRETCH,
            spacing=10,
            margins=(0, 0, 6, 0),
        )
        tools = row(
            button("Add rater…", lambda: add_rater(context, self._study)),
            button("Rubric…", lambda: revise_rubric(context, self._study)),
            STRETCH,
            button("Import ratings…", partial(import_ratings, context)),
            button("Export ratings…", partial(files.export_ratings, context)),
        )
        names = card((self.list, 1), self.tools, padding=6)
        names.setFixedWidth(220)
        self._empty = EmptyState()
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(
            holding(row(names, (card(heading, (scrolling(holding(details)), 1), tools, spacing=14), 1), spacing=14))
        )
        self._new = holding(
            row(
                button("How many do I need?", lambda: Planner(self, context, self._study).open()),
                button("From ratings…", partial(study_from_ratings, context)),
                button("New study…", partial(new_study, context), "primary"),
            )
        )
        self.setLayout(column(row(label("Studies", "title"), STRETCH, self._new), (self._stack, 1), spacing=12))
        self.setFocusProxy(self.list)

    @property
    def _study(self) -> Study:
        return self._studies[self.list.currentRow()]

    def refresh(self) -> None:
        known = {study.name: study for study in studies.all_studies(self.context.project)}
        archived = archived_ids(self.context.project)
        self._entries = self.tools.offer([Entry(name, study.id in archived) for name, study in known.items()])
        self._studies = [known[entry.name] for entry in self._entries]
        self.context.archived_in_view = ""
        current = self.context.current_of(self._studies)
        self._stack.setCurrentIndex(int(current is not None))
        self._new.setVisible(current is not None)
        with QSignalBlocker(self.list):  # Qt moves through the rows as they go.
            self.list.clear()
        if current:
            self.list.addItems([marked(entry.name, entry.is_archived) for entry in self._entries])
            select_only(self.list, self._studies.index(current))
            _load_statistics()
        elif known:
            self._empty.tell(
                "Every study is archived",
                "Their ratings and results are kept.",
                ("New study…", partial(new_study, self.context)),
                ("Show archived", self.tools.show_archived.toggle),
            )
        else:
            verb = "New study…" if browsing.count(self.context.project) else "Import transcripts first…"
            text = "A study draws excerpts, hides where they came from, and assigns them to raters."
            self._empty.tell(
                "No studies yet",
                text,
                (verb, partial(new_study, self.context)),
                ("From ratings that you have…", partial(study_from_ratings, self.context)),
            )

    def _select(self, index: int) -> None:
        if index >= 0:
            study = self._studies[index]
            self.context.choose_study(study.name)
            self.context.archived_in_view = study.name if self._entries[index].is_archived else ""
            self._name.setText(study.name)
            for control in (self._items, self._blinding, self._extend):
                control.setVisible(study.plan.kind.is_cut)
            self._codebook.setVisible(any(criterion.marks_passages for criterion in study.rubric.criteria))
            is_mapped = study.plan.kind is StudyKind.FROM_TABLE and study.rubric.name != IMPORTED_CODES
            self._mapping.setVisible(is_mapped and not study.plan.follows)
            self.context.background(
                "Counting progress", lambda project, _: studies.overview(project, study), self._show, key="overview"
            )

    def _show(self, overview: studies.Overview) -> None:
        clear(self._facts)
        clear(self.progress)
        for y, (name, value) in enumerate(overview.facts):
            self._facts.addWidget(label(name, "muted"), y, 0)
            self._facts.addWidget(label(value, wrap=True), y, 1)
        say(self._warnings, "\n".join(overview.warnings))
        self._stale = overview.changed
        self._changed.setVisible(bool(self._stale))
        named = [
            entry for entry in overview.progress if entry.rater.id not in overview.of_crowd
        ]  # Team lists the rest.
        for y, entry in enumerate(named):
            tally = entry.tally
            meter = bar(f"Progress of {entry.rater.name}")
            meter.setMaximum(max(tally.total, 1))
            meter.setValue(tally.done)
            notes = [f"{tally.done:,} of {tally.total:,}"]
            if tally.skipped:
                notes.append(f"{tally.skipped:,} skipped")
            if entry.rater.kind is not RaterKind.PERSON:
                notes.append(entry.rater.kind.value)
            self.progress.addWidget(label(entry.rater.name), y, 0)
            self.progress.addWidget(meter, y, 1)
            self.progress.addWidget(label(" · ".join(notes), "muted"), y, 2)
        for y, judged in enumerate(overview.judges, len(named)):
            name = judged.judge.rater.name
            meter = bar(f"Progress of {name}")
            more = button("Details", partial(self._show_judge, judged), "link")
            meter.setProperty("look", "judge")
            meter.setMaximum(judged.total)
            meter.setValue(judged.scored)
            more.setAccessibleName(f"Details of {name}")
            self.progress.addWidget(label(shortened(name, 22)), y, 0)
            self.progress.addWidget(meter, y, 1)
            self.progress.addLayout(row((label(judged.sentence, "muted", wrap=True), 1), more), y, 2)

    def _show_changed(self) -> None:
        shown = self._stale[:_MOST_LISTED]
        cuts = chain.from_iterable(source.parts for source in shown)  # A pair has a row for each side.
        rows = tuple((s.item, s.dataset, s.transcript, f"{s.first_turn}–{s.last_turn}") for s in cuts)
        parts: list[Part] = [Table("", ("Item", "Dataset", "Transcript", "Turns, as drawn"), rows)]
        if len(self._stale) > _MOST_LISTED:
            parts.append(Paragraph(f"These are the first {_MOST_LISTED} of {len(self._stale):,}."))
        DocumentDialog(self, "Items whose text has since been corrected", parts, 13).open()

    def _make_packets(self) -> None:
        with reporting_errors(self):
            MakeDialog(self.context).open()

    def _show_judge(self, entry: JudgeProgress) -> None:
        with reporting_errors(self):
            JudgeDetails(self.context, self._study, entry).open()


class ExtendDialog(Dialog):
    """Asks how many items to add to a study."""

    def __init__(self, context: Context, study: Study) -> None:
        super().__init__(context.window, "Extend the study", "Draw them")
        self._context = context
        self._study = study
        self.count = number("How many more", 1, 1_000_000, 12, " more items")
        plan = button("How many do I need?", lambda: Planner(self, context, study, study.plan.margin).open())
        self.arrange(column(label(_ABOUT_EXTENDING, "muted", wrap=True), row((self.count, 1), plan)))
        self.setMinimumWidth(480)

    def act(self) -> None:
        context = self._context
        study = self._study
        count = self.count.value()

        def done(extension: extending.Extension) -> None:
            context.announce()
            inform(context.window, extension.sentence, extension.warnings)

        context.background(
            "Drawing more items", lambda project, progress: extending.extend(project, study, count, progress), done
        )
