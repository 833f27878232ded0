"""Marking passages: selecting words in the item, giving them a code, and changing that."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QBoxLayout, QMenu

from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.passages.selection import Place, Selection, Stride
from earwitness.domain.rating import reserved_keys as keys
from earwitness.domain.rating.questions import Question
from earwitness.domain.rating.rating import RETRACTED
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.words import quoted, shortened
from earwitness.ui.key_names import key_name
from earwitness.ui.rating.code_list import CodeList
from earwitness.ui.rating.input_base import Input, Perform
from earwitness.ui.widgets.basic import STRETCH, column, field, holding, is_enter, label, quiet_button, row
from earwitness.ui.widgets.coded_reader import CodedReader, as_coded
from earwitness.ui.widgets.controls import Readout
from earwitness.ui.widgets.painting import LEFT
from earwitness.ui.widgets.theme import reading_size
from earwitness.workflows.rating.rating_session import RatingSession

_FIND = f"Find or propose a code ({keys.FIND_OPTION})"
_HOW = (
    f"Drag over words, or press {keys.NEXT_TURN} for a sentence and Shift+→ for more. Then press a code's key. "
    f"{keys.NEXT_PASSAGE} goes to a passage, and F1 lists the keys."
)
_LARGEST_ABREAST = 14  # pixels, of the text on the three buttons for a passage
_ARROWS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_SENTENCE_KEYS = {keys.NEXT_TURN: 1, keys.PREVIOUS_TURN: -1}
_START_KEYS = {"[": -1, "]": 1}


def _is_same(first: Passage, second: Passage) -> bool:
    return replace(first, memo=second.memo) == second


class Marking(Input):
    """The codes, and the tools for the current passage. The words are selected in the item's own reader."""

    def __init__(self, criterion: Criterion, session: RatingSession, perform: Perform) -> None:
        super().__init__(criterion, session, perform)
        self._reader: CodedReader | None = None
        self._selection = Selection({})
        self._picked: Passage | None = None
        self._own_proposals: list[str] = []
        self._is_recoding = False
        self._keyed = {code.key: str(code.value) for code in criterion.options if code.key}
        self.query = field("Find a code", _FIND)
        self.codes = CodeList(criterion.codebook)
        self.memo = field("Memo", f"Memo ({keys.MEMO})")
        self.about = Readout(12, LEFT)
        self.query.textChanged.connect(self.codes.narrow)
        self.codes.chosen.connect(self._take)
        self.memo.textEdited.connect(self.typed)
        for editor in (self.query, self.memo):
            editor.installEventFilter(self)
        self._buttons = row(
            quiet_button(f"Adjust ({keys.ADJUST})", partial(perform, self._adjust), "link"),
            quiet_button(f"Recode ({keys.RECODE})", partial(perform, self._ask_for_another_code), "link"),
            quiet_button("Remove", partial(perform, self._remove), "link"),
            STRETCH,
            spacing=2,
        )
        self._tools = holding(column(self.about, self.memo, self._buttons, spacing=3))
        self._how = label(_HOW, "small", wrap=True)
        for part in (self.query, self.codes, self._tools, self._how):
            self.body.addWidget(part)
        self.offer_none("Nothing to mark")

    def use(self, reader: CodedReader) -> None:
        """Takes the reader that shows the item."""
        self._reader = reader
        reader.selected.connect(self._selected_by_mouse)
        reader.picked.connect(self._pick)
        reader.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        reader.customContextMenuRequested.connect(self._offer_codes)

    @property
    def current(self) -> Passage | None:
        """The passage that Adjust, Recode, Remove and the memo are about."""
        if self._picked is None or self.session.item is None:
            return None
        return next((each for each in self.session.passages if _is_same(each, self._picked)), None)

    # Showing

    def restyle(self) -> None:
        self.codes.restyle()
        self.about.restyle(reading_size(12), LEFT)
        fit_abreast = reading_size(12) <= _LARGEST_ABREAST
        self._buttons.setDirection(
            QBoxLayout.Direction.LeftToRight if fit_abreast else QBoxLayout.Direction.TopToBottom
        )

    def reset(self) -> None:
        item = self.session.item
        self._selection = Selection(self.criterion.codable(item.view) if item else {})
        self._picked = None
        self._own_proposals = self.session.own_proposals(self.criterion)
        self._stop_finding()

    def display(self) -> None:
        super().display()
        passages = self.session.passages
        self.codes.offer_proposed(sorted({*self._own_proposals, *(each.code for each in passages if each.proposal)}))
        if self._none:
            self._none.setVisible(not passages)
        self._show_current()

    def show_in_text(self, question: Question) -> None:
        """Shows the passages of an answer in the item, and a judge's if they are in view."""
        if not self._reader:
            return
        session = self.session
        codebook = self.criterion.codebook
        (slot,) = question.slots
        coded = as_coded(passages_in(session.answers.get(slot, RETRACTED).value), codebook)
        if session.judge:
            theirs = passages_in(session.judge.answers.get(slot, RETRACTED).value)
            coded += as_coded(theirs, codebook, session.judge.title)
        is_open = question is session.question
        self._reader.show_coded(coded, self.current if is_open else None)
        if is_open and self._selection:
            self._reader.select(self._selection.start, self._selection.end)
        else:
            self._reader.deselect()

    def _show_current(self) -> None:
        current = self.current
        self._tools.setVisible(current is not None)
        self._how.setVisible(current is None)
        self.memo.setText(current.memo if current else "")
        if not self.memo.hasFocus():
            self.memo.setCursorPosition(0)
        if current and self.session.item:
            words = self.session.item.view.turns[current.turn - 1].text[current.start : current.end]
            self.about.show_text(f"{self.criterion.codebook.label_of(current.code)}: {quoted(words)}", "ink")

    def _show_selection(self) -> None:
        """Shows a selection that has moved. The current passage is let go once the selection has left it."""
        current = self.current
        if not current or not any(map(current.overlaps, self._selection.passages(""))):
            self._picked = None
        self._show_current()
        self.show_in_text(self.session.question)
        if self._reader and self._selection:
            self._reader.bring_into_view(self._selection.focus)

    # The memo is typed as part of the answer, so that it is saved and recovered as any typed answer is.

    def typed_text(self) -> str | None:
        current = self.current
        if current is None or self.memo.text().strip() == current.memo or not self.memo.isModified():
            return None
        changed = replace(current, memo=self.memo.text().strip())
        return cell_text(tuple(changed if each == current else each for each in self.session.passages))

    # Keys and clicks

    def take_key(self, event: QKeyEvent) -> bool:
        if self.query.hasFocus() or self.memo.hasFocus() or not self._reader:
            return False
        key = key_name(event)
        is_shifted = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
        if self._move(event, self._reader, is_shifted):
            self._show_selection()
        elif key == keys.NEXT_PASSAGE:
            self._go_to_passage(-1 if is_shifted else 1)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace) and not event.isAutoRepeat():
            self.perform(self._remove)
        else:
            return False
        return True

    def _move(self, event: QKeyEvent, reader: CodedReader, is_shifted: bool) -> bool:
        """Moves the selection, if the key does that. With none, the arrows go between questions and items."""
        selection = self._selection
        key = key_name(event)
        go = selection.extend if is_shifted else selection.move
        step = _ARROWS.get(Qt.Key(event.key()), 0)
        is_by_turn = event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not key
        if not selection:
            if key not in _SENTENCE_KEYS and not (step and (is_shifted or is_by_turn)):
                return False
            selection.begin(reader.place_at(QPoint(0, 0)), Stride.TURN if is_by_turn else Stride.SENTENCE)
        elif key in ("Left", "Right"):
            go(Stride.WORD, -step if reader.is_right_to_left(selection.focus.turn) else step)
        elif is_by_turn:
            go(Stride.TURN, step)
        elif key in ("Up", "Down", *_SENTENCE_KEYS):
            go(Stride.SENTENCE, step or _SENTENCE_KEYS[key])
        elif event.text() in _START_KEYS:
            selection.move_start(_START_KEYS[event.text()])
        elif event.key() == Qt.Key.Key_Escape:
            selection.clear()
        else:
            return False
        return True

    def action_for(self, key: str) -> Callable[[], object] | None:
        if key in self._keyed:
            return partial(self._mark, self._keyed[key])
        actions: dict[str, Callable[[], object]] = {
            keys.FIND_OPTION: self.query.setFocus,
            keys.ADJUST: self._adjust,
            keys.RECODE: self._ask_for_another_code,
            keys.MEMO: self._open_memo,
        }
        return actions.get(key) or super().action_for(key)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self.memo and event.type() is QEvent.Type.FocusOut and self.is_edited:
            self.perform(lambda: None)
        if watched is self.query and event.type() is QEvent.Type.FocusOut and not self.query.text():
            self._stop_finding()
        if not isinstance(event, QKeyEvent) or event.type() is not QEvent.Type.KeyPress:
            return False
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.codes.step(_ARROWS[Qt.Key(event.key())] if watched is self.query else 0)
        elif is_enter(event) and watched is self.query and self.codes.currentRow() >= 0:
            self._take(self.codes.entries[self.codes.currentRow()].code)
        elif is_enter(event) or event.key() == Qt.Key.Key_Escape:
            self._stop_finding()
            self._back_to_the_text()
        else:
            return False
        return True

    def _back_to_the_text(self) -> None:
        if self._reader:
            self._reader.setFocus()

    def _stop_finding(self) -> None:
        self._is_recoding = False
        self.query.clear()
        self.query.setPlaceholderText(_FIND)
        self.codes.setCurrentRow(-1)

    def _take(self, code: str) -> None:
        """Gives the code that was chosen from the list."""
        self.perform(partial(self._recode if self._is_recoding else self._mark, code))
        self._stop_finding()
        self._back_to_the_text()

    def _selected_by_mouse(self, start: Place, end: Place) -> None:
        if not self.isVisible():
            return
        here = [
            each for each in self.session.passages if each.turn == start.turn and each.start <= start.offset < each.end
        ]
        if start == end and here:  # Another click goes on to the next that is here.
            current = self.current
            self._pick(here[(here.index(current) + 1) % len(here)] if current in here else here[0], scrolls=False)
        else:
            self._selection.cover(start, end)
            self._show_selection()

    def _offer_codes(self, point: QPoint) -> None:
        """Lists the codes at the pointer, for the words that are selected."""
        if not (self.isVisible() and self._reader and self._selection):
            return
        menu = QMenu(self._reader)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for entry in self.codes.entries:
            name = shortened(entry.name).replace("&", "&&")
            menu.addAction(f"{'    ' if entry.is_child else ''}{name}\t{entry.key}", partial(self._take, entry.code))
        menu.popup(self._reader.viewport().mapToGlobal(point))

    def _pick(self, passage: Passage, scrolls: bool = True) -> None:
        if not (self.isVisible() and self._reader):
            return
        self._back_to_the_text()  # which saves a memo on the passage before
        self._picked = passage
        self._selection.cover(Place(passage.turn, passage.start), Place(passage.turn, passage.end))
        self._show_current()
        self.show_in_text(self.session.question)
        if scrolls:
            self._reader.bring_into_view(Place(passage.turn, passage.start))

    def _go_to_passage(self, step: int) -> None:
        passages = self.session.passages
        if not (passages and self._reader):
            return
        if current := self.current:
            at = passages.index(current) + step
        else:
            here = self._selection.start if self._selection else self._reader.place_at(QPoint(0, 0))
            at = sum(Place(each.turn, each.start) < here for each in passages) + min(step, 0)
        self._pick(passages[at % len(passages)])

    # Changes, each of which is run by `perform`

    def _selected(self, code: str) -> list[Passage]:
        if passages := self._selection.passages(code):
            return passages
        role = self.criterion.target.role
        words = f"the {role}'s words" if role else "some words"
        raise InputError(f"Select {words} first: drag, or press {keys.NEXT_TURN}.")

    def _required(self) -> Passage:
        if current := self.current:
            return current
        raise InputError(f"Go to a passage first: click it, or press {keys.NEXT_PASSAGE}.")

    def _put(self, removed: list[Passage], added: list[Passage]) -> None:
        self.session.change_passages(removed, added)
        (self._picked,) = self.criterion.codebook.current(added[-1:])

    def _mark(self, code: str) -> None:
        self._put([], self._selected(code))

    def _recode(self, code: str) -> None:
        current = self._required()
        self._put([current], [replace(current, code=code)])

    def _adjust(self) -> None:
        """Moves the current passage onto the selected words."""
        current = self._required()
        wanted = [replace(each, memo=current.memo) for each in self._selected(current.code)]
        if wanted == [current]:
            raise InputError("Select the words that it should have, and then adjust it.")
        self._put([current], wanted)

    def _remove(self) -> None:
        self.session.change_passages([self._required()])

    def _ask_for_another_code(self) -> None:
        self._required()
        self._is_recoding = True
        self.query.setPlaceholderText("Type its new code, or click one")
        self.query.setFocus()

    def _open_memo(self) -> None:
        self._required()
        self.memo.setFocus()
