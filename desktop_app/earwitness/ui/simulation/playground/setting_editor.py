"""Writing a setting in the window."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QTabWidget

from earwitness.domain.simulation.setting import TRAITS, Degree, Participant, Setting
from earwitness.simulation.playground import settings
from earwitness.simulation.playground.memory_lines import as_lines, from_lines, renumbered
from earwitness.ui.context import Context
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import (
    button,
    choice,
    column,
    field,
    form_layout,
    holding,
    label,
    lines,
    row,
    short_list,
)
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.workflows.transcripts import browsing

_MEMORIES = (
    "One to a line. End a line with [insight 2], [private] or [reflection] to mark it. Leave these or the "
    "persona blank to have them generated."
)


class SettingEditor(Dialog):
    def __init__(self, context: Context, setting: Setting, saved: Callable[[str], object]) -> None:
        super().__init__(context.window, "Edit the setting" if setting.name else "New setting", "Save")
        self._context = context
        self._was = setting
        self._saved = saved
        self._people = list(setting.participants)
        self._at = -1
        self.name = field("Topic", "What the study is about, in a few words", setting.name)
        self.questions = lines("Research questions", "\n".join(setting.guide.research_questions))
        self.outline = lines("Interview guide", browsing.guide_outline(setting.guide))
        self.insights = lines("Insights", "\n".join(setting.guide.insights))
        self.list = short_list("Participants")
        self.person = field("Name")
        self.persona = lines("Persona")
        self.memories = lines("Memories")
        self.list.setFixedWidth(170)
        self.traits = {trait: choice(trait.capitalize(), ((d.value, d.value) for d in Degree)) for trait in TRAITS}
        self.tabs = QTabWidget()
        self._as_shown = {self.outline: self.outline.toPlainText()}
        self._lay_out()
        self.list.addItems([each.name for each in self._people])
        self.list.currentRowChanged.connect(self._open)
        self.person.textEdited.connect(lambda text: self.list.currentItem().setText(text))
        self.list.setCurrentRow(0)
        self._one.setEnabled(bool(self._people))
        self._untouched = self._setting()
        self.fit(960, 680)

    def _lay_out(self) -> None:
        left = column(
            label("Interview guide", "heading"),
            label("A topic on each line, with its subtopics dashed below it.", "small", True),
            (self.outline, 1),
        )
        right = column(
            label("Research questions", "heading"),
            label("One to a line.", "small"),
            (self.questions, 1),
            label("Insights", "heading"),
            label("What an interviewer could discover, one to a line. No interviewer sees them.", "small", True),
            (self.insights, 2),
        )
        levels = QGridLayout()
        form = form_layout()
        levels.setSpacing(8)
        for at, (trait, box) in enumerate(self.traits.items()):
            box.setMinimumContentsLength(6)
            levels.addWidget(label(trait.capitalize(), "muted"), at // 3, at % 3 * 2)
            levels.addWidget(box, at // 3, at % 3 * 2 + 1)
        self.persona.setFixedHeight(84)
        form.addRow("Name", self.person)
        form.addRow("Persona", self.persona)
        form.addRow("Traits", levels)
        self._one = holding(
            column(form, label("Memories", "heading"), label(_MEMORIES, "small", True), (self.memories, 1))
        )
        names = column((self.list, 1), row(button("Add", self._add), button("Remove", self._remove)))
        margins = (14, 12, 14, 12)
        self.tabs.addTab(holding(row((left, 1), (right, 1), spacing=18, margins=margins)), "Study")
        self.tabs.addTab(holding(row(names, (self._one, 1), spacing=18, margins=margins)), "Participants")
        self.arrange(column(row(label("Topic"), (self.name, 1), spacing=14), (self.tabs, 1)))

    def act(self) -> None:
        """Saves the setting, in place of the one that was opened."""
        self._saved(settings.save(self._context.project, self._setting(), instead_of=self._was.name).name)

    def reject(self) -> None:
        """Closes the editor, but asks first if there are changes."""
        if self._setting() == self._untouched:
            super().reject()
        else:
            messages.confirm(
                self,
                "The setting has changes that are not saved.",
                "Discard them",
                lambda: self.done(self.DialogCode.Rejected),
            )

    def _setting(self) -> Setting:
        self._keep()
        insights = tuple(line.strip() for line in self.insights.toPlainText().splitlines() if line.strip())
        guide = replace(
            browsing.guide_from_text(self.outline.toPlainText(), self.questions.toPlainText()), insights=insights
        )
        if not self._is_edited(self.outline):
            guide = replace(guide, topics=self._was.guide.topics)
        people = renumbered(self._people, self._was.guide.insights, insights)
        return replace(self._was, name=self.name.text(), guide=guide, participants=people)

    def _is_edited(self, editor: QPlainTextEdit) -> bool:
        """Returns whether a text was edited. One that was not is kept as it was, since Qt changes some characters."""
        return editor.toPlainText() != self._as_shown[editor]

    def _keep(self) -> None:
        """Copies the form into the participant who is open."""
        if 0 <= self._at < len(self._people):
            was = self._people[self._at]
            self._people[self._at] = replace(
                was,
                name=self.person.text().strip(),
                persona=self.persona.toPlainText().strip() if self._is_edited(self.persona) else was.persona,
                traits={trait: Degree(box.currentData()) for trait, box in self.traits.items()},
                memories=from_lines(self.memories.toPlainText()) if self._is_edited(self.memories) else was.memories,
            )

    def _open(self, at: int) -> None:
        self._keep()
        self._at = at
        who = self._people[at] if at >= 0 else Participant("")
        self._one.setEnabled(at >= 0)
        self.person.setText(who.name)
        self.persona.setPlainText(who.persona)
        self.memories.setPlainText(as_lines(who.memories))
        self._as_shown |= {editor: editor.toPlainText() for editor in (self.persona, self.memories)}
        for trait, box in self.traits.items():
            box.setCurrentText(who.traits[trait])

    def _add(self) -> None:
        self._people.append(Participant(f"Participant {len(self._people) + 1}"))
        self.list.addItem(self._people[-1].name)
        self.list.setCurrentRow(len(self._people) - 1)
        self.person.setFocus()
        self.person.selectAll()

    def _remove(self) -> None:
        at = self._at
        if at >= 0:
            self.list.setCurrentRow(-1)
            del self._people[at]
            self.list.takeItem(at)
            self.list.setCurrentRow(min(at, len(self._people) - 1))
