"""A study's codebook while it is under way: adding, renaming and merging codes, and taking up raters' proposals."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QTableWidget

from earwitness.domain.errors import EarwitnessError
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, plural, quoted
from earwitness.ui.context import Context
from earwitness.ui.studies.code_table import CODEBOOK_KINDS
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import (
    STRETCH,
    button,
    card,
    choice,
    column,
    field,
    fill,
    form_layout,
    grid,
    holding,
    label,
    lines,
    refill,
    row,
    say,
    select_only,
)
from earwitness.ui.widgets.dialogs import Frame
from earwitness.workflows.passages import codebook_files, codes
from earwitness.workflows.passages.codes import Proposal, Usage

_ABOUT = (
    "No change loses a passage, and packets that are out still merge. Once coding has begun, the report lists each "
    "change."
)
_BLANK = Option("", "")


def open_codebook(context: Context, study: Study, criterion: Criterion | None = None) -> None:
    """Counts the use of each code, and then opens the codebook."""
    chosen = criterion or next(each for each in study.rubric.criteria if each.marks_passages)
    viewer = context.person
    context.background(
        "Counting passages",
        lambda project, _: codes.usage(project, study, chosen, viewer),
        lambda usage: CodebookDialog(context, study, chosen, usage).open(),
    )


class CodebookDialog(Frame):
    """Proposals and codes on the left, and the chosen one on the right. Each button saves at once."""

    def __init__(self, context: Context, study: Study, criterion: Criterion, usage: Usage) -> None:
        super().__init__(context.window, f"Codebook: {study.name}")
        self._context = context
        self._study = study
        self._criterion = criterion
        self._rows: list[Proposal | Option] = []
        self._open: Proposal | Option = _BLANK
        self.list: QTableWidget = grid("Codes", ("Code", "Key", "Passages"))
        self.name = field("Name")
        self.key = field("Key", "One letter or digit")
        self.parent_code = choice("Parent")
        self.definition = lines("Definition")
        self.examples = lines("Examples")
        self.into = choice("Merge into")
        self.problem = label(look="bad", wrap=True)
        self._about = label(look="muted", wrap=True)
        self._save = button("Save", partial(self._attempt, self._store), "primary")
        self._merge = holding(row((self.into, 1), button("Merge", self._ask_to_merge)))
        self._remove = button("Remove", partial(self._attempt, self._take_out))
        self._lay_out()
        self.list.currentCellChanged.connect(lambda at, *_: self._leave_for(at))
        self.finished.connect(self._announce)
        self._show(usage, "")
        self.list.setFocus()

    def _lay_out(self) -> None:
        form = form_layout()
        self.examples.setPlaceholderText("One to a line")
        for editor in (self.name, self.key, self.parent_code, self.definition, self.examples):
            form.addRow(editor.accessibleName(), editor)
        details = column(self._about, (form, 1), row(self._remove, STRETCH, self._save), self._merge)
        tools = row(
            button("New code", self._begin_new),
            button("Import…", partial(self._attempt, self._import)),
            button("Export…", partial(self._attempt, self._export)),
            STRETCH,
            button("Close", self.reject),
        )
        both = row((card(self.list, padding=6), 1), (details, 1), spacing=16)
        heading = column(label(self.windowTitle(), "title", wrap=True), label(_ABOUT, "small", wrap=True), spacing=4)
        self.stack(heading, (both, 1), self.problem, tools)
        self._save.setDefault(True)
        self.problem.hide()
        self.fit(900, 620)

    def _show(self, usage: Usage, name: str) -> None:
        """Lists the proposals and the codes, and opens the one of this name or else the first."""
        outline = self._criterion.codebook.outline
        self._rows = [*usage.proposals, *outline]
        cells = [(f"Proposed: {each.name}", "", f"{each.passages:,}") for each in usage.proposals]
        for code in outline:
            indent = "      " if code.parent else ""
            cells.append((indent + code.label, code.key, f"{usage.passages[str(code.value)]:,}"))
        at = next((at for at, each in enumerate(self._rows) if isinstance(each, Option) and each.label == name), 0)
        with QSignalBlocker(self.list):
            fill(self.list, cells)
            select_only(self.list, at)
        self._edit(self._rows[at])

    def _edit(self, opened: Proposal | Option) -> None:
        self._open = opened
        codebook = self._criterion.codebook
        code = opened if isinstance(opened, Option) else Option("", opened.name)
        others = [each for each in codebook.outline if each != code]
        refill(self.parent_code, [("None", ""), *((each.label, each.label) for each in others if not each.parent)])
        refill(self.into, [("Merge it into…", ""), *((each.label, each.label) for each in others)])
        self.into.setCurrentIndex(0)
        self.parent_code.setCurrentIndex(self.parent_code.findData(code.parent and codebook.label_of(code.parent)))
        self.name.setText(code.label)
        self.key.setText(code.key)
        self.definition.setPlainText(code.anchor)
        self.examples.setPlainText("\n".join(code.examples))
        self._as_opened = self._typed()
        about = "A new code" if opened is _BLANK else ""
        if isinstance(opened, Proposal):
            about = f"Proposed by {listed(opened.raters)}, for {plural(opened.passages, 'passage')}."
        say(self._about, about)
        self._save.setText("Accept" if isinstance(opened, Proposal) else "Save")
        self._merge.setVisible(opened is not _BLANK and bool(others))
        self._remove.setVisible(bool(code.value) and codes.can_remove(self._context.project, self._study))

    def _typed(self) -> Option:
        examples = tuple(filter(None, map(str.strip, self.examples.toPlainText().splitlines())))
        definition = self.definition.toPlainText().strip()
        name = " ".join(self.name.text().split())
        return Option(name, name, definition, self.key.text().strip().upper(), examples, self.parent_code.currentData())

    def _keep_typing(self) -> bool:
        """Saves changes to a code before another is opened, and returns whether nothing is left unsaved."""
        is_unsaved = isinstance(self._open, Option) and self._typed() != self._as_opened
        return self._attempt(self._store) if is_unsaved else True

    def _leave_for(self, at: int) -> None:
        wanted = self._rows[at]
        name = wanted.label if isinstance(wanted, Option) else wanted.name
        if self._keep_typing():
            names = [each.label if isinstance(each, Option) else each.name for each in self._rows]
            at = at if wanted in self._rows[at : at + 1] or name not in names else names.index(name)
            with QSignalBlocker(self.list):
                select_only(self.list, at)
            self._edit(self._rows[at])

    def _begin_new(self) -> None:
        if self._keep_typing():
            self.list.clearSelection()
            self._edit(_BLANK)
            self.name.setFocus()

    def reject(self) -> None:
        """Saves what was typed. If that cannot be done, it says why, and a second try closes without it."""
        if self.problem.isVisible() or self._keep_typing():
            super().reject()

    def _announce(self) -> None:
        if not self._context.is_closed:
            self._context.announce()

    def _attempt(self, action: Callable[[], object]) -> bool:
        say(self.problem, "")
        try:
            action()
        except EarwitnessError as error:
            say(self.problem, str(error))
            return False
        return True

    def _changed(self, study: Study, name: str) -> None:
        self._study = study
        self._criterion = study.rubric.criterion(self._criterion.name)
        self._show(codes.usage(self._context.project, study, self._criterion, self._context.person), name)

    def _store(self) -> None:
        where = (self._context.project, self._study, self._criterion.name)
        typed = self._typed()
        if isinstance(self._open, Proposal):
            study = codes.accept(*where, self._open.name, typed)
        elif self._open is _BLANK:
            study = codes.add(*where, [typed])
        else:
            study = codes.revise(*where, self._open.label, typed)
        self._changed(study, typed.label)

    def _ask_to_merge(self) -> None:
        opened = self._open
        into = self.into.currentData()
        if not into:
            say(self.problem, "Choose the code to merge it into.")
            return
        name = opened.name if isinstance(opened, Proposal) else opened.label

        def merge() -> None:
            where = (self._context.project, self._study, self._criterion.name)
            self._changed(codes.merge(*where, name, into, isinstance(opened, Proposal)), into)

        consequence = f"Every passage of {quoted(name)} will have the code {quoted(into)}. This cannot be undone."
        messages.confirm(self, consequence, "Merge them", partial(self._attempt, merge))

    def _take_out(self) -> None:
        self._changed(codes.remove(self._context.project, self._study, self._criterion.name, self._as_opened.label), "")

    def _import(self) -> None:
        if path := choosers.file_to_open(self, "Import codes", CODEBOOK_KINDS, self._context.folder):
            study, (added, *more) = codes.import_file(self._context.project, self._study, self._criterion.name, path)
            self._changed(study, "")
            messages.inform(self, added, more)

    def _export(self) -> None:
        suggestion = self._context.folder / f"{choosers.file_name(self._study.name)} codebook.xlsx"
        kinds = "Excel workbook (*.xlsx);;REFI-QDA codebook (*.qdc);;CSV (*.csv)"
        if path := choosers.file_to_save(self, "Export the codebook", kinds, suggestion):
            codebook_files.write(self._criterion, path)
            messages.offer_to_open(self, f"Wrote {path}.", path)
