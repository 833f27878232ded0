"""The places where coders' passages differ, with the coders side by side. One key keeps one, both or neither."""

from collections.abc import Callable, Collection
from functools import partial
from itertools import chain
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QWidget

from earwitness.domain.errors import InputError
from earwitness.domain.passages.adjudication import RULE, Codings, Ruling, Spot, Version
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating import reserved_keys
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.options import MOST_KEYED_OPTIONS
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed, plural, shortened
from earwitness.ui.actions import BY_NAME, Command
from earwitness.ui.context import Context
from earwitness.ui.key_names import key_name
from earwitness.ui.rating.guidelines import GuidelinesDialog
from earwitness.ui.team.coder_column import CoderColumn
from earwitness.ui.widgets import messages
from earwitness.ui.widgets.basic import column, holding, label, row, scrolling, tooltip
from earwitness.ui.widgets.cards import CardList, CardText
from earwitness.ui.widgets.controls import KeyHint, OptionButton, Readout
from earwitness.ui.widgets.painting import LEFT
from earwitness.workflows.passages import adjudicating

_BOTH = Command("both", "", "Keep both", "B")
_NEITHER = Command("neither", "", "Keep neither", reserved_keys.NONE_OF_THESE)
_TICKED = Command("ticked", "", "Keep the ticked", "Enter")
_HINTS = (_BOTH, _NEITHER, _TICKED, BY_NAME["undo"], BY_NAME["guidelines"])


class _Case(NamedTuple):
    item: int  # among the disputed ones
    spot: Spot


class PassageDisputes(QWidget):
    counted = Signal(int)  # the places that are left

    def __init__(self, context: Context, study: Study, criterion: Criterion, disputed: adjudicating.Disputed) -> None:
        super().__init__()
        self._context = context
        self._study = study
        self._criterion = criterion
        self.items = list(disputed.items)
        self.cases = [_Case(at, spot) for at, coded in enumerate(self.items) for spot in coded.spots()]
        self.at = 0
        self._hides_names = False
        self._views: dict[str, BlindView] = {}  # of the items that have been opened
        self._versions: list[Version] = []
        self._ticked: set[Passage] = set()
        self._done: list[tuple[int, dict[Passage, Ruling | None]]] = []  # each case, and its rulings before
        self.columns: list[CoderColumn] = []
        self.list = CardList("Disagreements", self._face)
        self.count = label(look="small")
        self.standing = Readout(12, LEFT)
        self.status = Readout(12)
        self._beside = row(spacing=8)
        self._lay_out()
        self.list.show_rows(len(self.cases))
        self.list.clicked.connect(lambda index: self._attempt(partial(self._go_to, index.row())))
        context.restyled.connect(self._restyle)

    def _lay_out(self) -> None:
        hints = [KeyHint(command) for command in _HINTS]
        for command, hint in zip(_HINTS, hints, strict=True):
            hint.clicked.connect(partial(self._clicked, command.key))
        self.count.setToolTip(tooltip(RULE))
        listing = holding(column(self.count, (self.list, 1), spacing=4))
        listing.setFixedWidth(160)
        area = scrolling(holding(self._beside))
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        work = row(listing, (column((area, 1), self.standing, spacing=2), 1), spacing=12)
        self.setLayout(column((work, 1), row(*hints, (self.status, 1), spacing=9), spacing=2))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Coders side by side")

    def begin(self, hides_names: bool, case: int | None = None) -> None:
        """Opens a case, by default the first that is not settled."""
        self._hides_names = hides_names
        self._attempt(partial(self._go_to, self._first_unsettled(0) if case is None else case))

    def _restyle(self) -> None:
        for each in self.columns:
            each.reader.restyle(self._context.settings.text_size)

    def _is_settled(self, at: int) -> bool:
        item, spot = self.cases[at]
        return self.items[item].is_settled(spot)

    def _first_unsettled(self, start: int) -> int:
        return next(
            (at for at in chain(range(start, len(self.cases)), range(start)) if not self._is_settled(at)), start
        )

    def _codes(self, passages: Collection[Passage]) -> str:
        return listed(dict.fromkeys(self._criterion.codebook.label_of(each.code) for each in sorted(passages)), limit=4)

    def _face(self, at: int) -> CardText:
        """A card names no code until its item has been opened, since that is when seeing it is recorded."""
        item, spot = self.cases[at]
        coded = self.items[item]
        if coded.item not in self._views:
            return CardText(f"Item {item + 1}, turn {spot.turn}", "✓ Settled" if self._is_settled(at) else "")
        words = shortened(self._views[coded.item].turns[spot.turn - 1].text[spot.start : spot.end])
        if self._is_settled(at):
            return CardText(words, f"✓ {self._codes(coded.kept(self._offered(coded, spot))) or 'Neither'}")
        return CardText(words, self._codes(spot.passages), is_caution=True)

    def _offered(self, coded: Codings, spot: Spot) -> list[Passage]:
        return sorted({passage for version in coded.versions(spot) for passage in version.passages})

    def _go_to(self, at: int) -> None:
        at = max(0, min(at, len(self.cases) - 1))
        item, spot = self.cases[at]
        coded = self.items[item]
        context = self._context
        if coded.item not in self._views:
            self._views[coded.item] = adjudicating.open_item(context.project, self._study, coded, context.person)
        self.at = at
        self._versions = coded.versions(spot)
        kept = coded.kept(self._offered(coded, spot))
        self._show_versions(coded, spot, set(kept) if coded.is_settled(spot) else None)
        self._tick(kept)
        if coded.is_settled(spot):
            self.standing.show_text(f"Settled by {coded.rulings[spot.passages[0]].adjudicator}.")
        else:
            self.standing.show_text(
                f"If not settled: {self._codes(kept) or 'none of these'}, as only a majority's is final."
            )
        left = sum(not self._is_settled(each) for each in range(len(self.cases)))
        self.count.setText(f"{len(self.cases) - left:,} of {len(self.cases):,} settled")
        self.counted.emit(left)
        self.list.mark_row(at)
        self.list.viewport().update()
        self.setFocus()

    def _show_versions(self, coded: Codings, spot: Spot, settled_as: set[Passage] | None) -> None:
        while len(self.columns) < len(self._versions):
            self.columns.append(CoderColumn(self._context.settings.text_size, self._toggle))
            self._beside.addWidget(self.columns[-1], 1)
        for number, each in enumerate(self.columns, 1):
            each.setVisible(number <= len(self._versions))
        for number, (each, version) in enumerate(zip(self.columns, self._versions, strict=False), 1):
            who = listed(version.raters, limit=3)
            memos = []
            if version.is_judges:
                who = f"Judge: {who}"
            elif not version.raters:
                who = "Kept earlier"
            elif self._hides_names:
                who = plural(len(version.raters), "coder")
            for passage in version.passages:
                written = (coded.people.get(name, {}).get(passage, "") for name in version.raters)
                memos.append(" / ".join(filter(None, written)))
            keep = OptionButton(str(number) if number <= MOST_KEYED_OPTIONS else "", shortened(who), "Keep this")
            keep.setChecked(settled_as == set(version.passages))
            keep.clicked.connect(partial(self._keep_clicked, version))
            each.show_version(self._views[coded.item], spot, version, memos, self._criterion.codebook, keep)

    def _tick(self, passages: Collection[Passage]) -> None:
        self._ticked = set(passages)
        for each in self.columns:
            each.show_ticked(self._ticked)

    def _toggle(self, passage: Passage, is_ticked: bool) -> None:
        self._tick(self._ticked | {passage} if is_ticked else self._ticked - {passage})

    def _rule(self, at: int, wanted: dict[Passage, bool | None]) -> None:
        """Keeps each passage, drops it or, for None, leaves it open."""
        item, _ = self.cases[at]
        groups = ([each for each, own in wanted.items() if own is verdict] for verdict in (True, False, None))
        where = (self._context.project, self._study, self._criterion, self.items[item])
        self.items[item] = adjudicating.rule(*where, self._context.person, *groups)

    def _settle(self, kept: Collection[Passage]) -> None:
        item, spot = self.cases[self.at]
        coded = self.items[item]
        offered = self._offered(coded, spot)
        self._rule(self.at, {passage: passage in kept for passage in offered})
        self._done.append((self.at, {passage: coded.rulings.get(passage) for passage in offered}))
        self._go_to(self._first_unsettled(self.at))
        last = " That was the last." if self._is_settled(self.at) else ""
        self.status.show_text(f"Kept {plural(len(kept), 'passage') if kept else 'neither'}.{last}", "good")

    def _keep_ticked(self) -> None:
        if not self._ticked:
            raise InputError("Tick the passages to keep.")
        self._settle(self._ticked)

    def _undo(self) -> None:
        item, spot = self.cases[self.at]
        if not (self._done or self._is_settled(self.at)):
            raise InputError("There is nothing to undo.")
        at, before = self._done[-1] if self._done else (self.at, dict.fromkeys(self._offered(self.items[item], spot)))
        self._rule(at, {passage: ruling.is_kept if ruling else None for passage, ruling in before.items()})
        self._done = self._done[:-1]
        self._go_to(at)
        self.status.show_text("Undid that adjudication.")

    def _attempt(self, action: Callable[[], object]) -> None:
        with messages.reporting_on(self.status):
            self.status.show_text("")
            action()

    def _keep_clicked(self, version: Version, _: bool = False) -> None:
        self._attempt(partial(self._settle, version.passages))

    def _clicked(self, key: str, _: bool = False) -> None:
        actions: dict[str, Callable[[], object]] = {
            **dict.fromkeys(("Left", "Up"), partial(self._go_to, self.at - 1)),
            **dict.fromkeys(("Right", "Down"), partial(self._go_to, self.at + 1)),
            **{str(key): partial(self._settle, each.passages) for key, each in enumerate(self._versions, 1)},
            _BOTH.key: partial(self._settle, self.cases[self.at].spot.passages),
            _NEITHER.key: partial(self._settle, ()),
            _TICKED.key: self._keep_ticked,
            BY_NAME["undo"].key: self._undo,
            reserved_keys.GUIDELINES: self._show_guidelines,
        }
        if key in actions:
            self._attempt(actions[key])

    def _show_guidelines(self) -> None:
        GuidelinesDialog(self, self._study.rubric, self._context.settings.text_size).open()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        pages = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1, Qt.Key.Key_Space: 1}
        if event.key() in pages:
            for each in self.columns:
                scroll = each.reader.verticalScrollBar()
                scroll.setValue(scroll.value() + pages[Qt.Key(event.key())] * scroll.pageStep() * 4 // 5)
        elif not event.isAutoRepeat():  # A key held down must not settle the next.
            self._clicked(key_name(event))
