"""What some coders marked at one disputed place, with the text around it."""

from collections.abc import Callable, Collection, Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QCheckBox, QFrame

from earwitness.domain.passages.adjudication import Spot, Version
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.selection import Place
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.words import cut_at_a_word, shortened
from earwitness.ui.widgets.basic import STRETCH, clear, column, holding, label, row, scrolling, tick
from earwitness.ui.widgets.coded_reader import CodedReader, as_coded
from earwitness.ui.widgets.controls import OptionButton

_EACH_END = 50  # characters


def _by_its_ends(text: str) -> str:
    """Shortens a passage in the middle, since it is at the ends that coders differ."""
    flat = " ".join(text.split())
    if len(flat) <= 2 * _EACH_END:
        return flat
    end = flat[-_EACH_END:]
    return f"{cut_at_a_word(flat, _EACH_END)} {end.partition(' ')[2] or end}"


class CoderColumn(QFrame):
    def __init__(self, size: int, toggled: Callable[[Passage, bool], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setMinimumWidth(250)
        self._toggled = toggled
        self._view: BlindView | None = None
        self._place = Place(1, 0)
        self.ticks: dict[Passage, QCheckBox] = {}
        self.reader = CodedReader("Excerpt", size, has_margin=False)
        self.reader.document().setDocumentMargin(12)
        self.reader.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._top = column(margins=(9, 9, 9, 0))
        self._list = column(spacing=3)
        listing = scrolling(holding(column(self._list, STRETCH, margins=(9, 0, 9, 4))))
        listing.setFixedHeight(130)
        self.setLayout(column(self._top, (self.reader, 1), listing, spacing=4, margins=(3, 3, 3, 6)))
        self._laid_out = QTimer(self, singleShot=True, interval=0)
        self._laid_out.timeout.connect(lambda: self.reader.bring_into_view(self._place))

    def show_version(
        self,
        view: BlindView,
        spot: Spot,
        version: Version,
        memos: Sequence[str],
        codebook: Codebook,
        keep: OptionButton,
    ) -> None:
        """Shows the text at a spot, `keep` above it, and below it each passage with its memos."""
        if view is not self._view:
            self._view = view
            self.reader.show_passages(passages_of(view))
        self.reader.show_coded(as_coded(version.passages, codebook))
        self._place = Place(spot.turn, spot.start)
        self._laid_out.start()
        clear(self._top)
        clear(self._list)
        self._top.addWidget(keep)
        self.ticks = {}
        for passage, memo in zip(version.passages, memos, strict=True):
            words = _by_its_ends(view.turns[passage.turn - 1].text[passage.start : passage.end])
            name = codebook.label_of(passage.code)
            box = self.ticks[passage] = tick(shortened(name, 26))
            box.setAccessibleName(f"{name}: {words}")
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(lambda is_ticked, passage=passage: self._toggled(passage, is_ticked))
            self._list.addLayout(row(box, STRETCH))
            self._list.addWidget(label(f"“{words}”", "small", wrap=True))
            if memo:
                self._list.addWidget(label(f"Memo: {shortened(memo, 600)}", "reason", wrap=True))
        if not version.passages:
            self._list.addWidget(label("Nothing else marked here.", "muted", wrap=True))

    def show_ticked(self, passages: Collection[Passage]) -> None:
        """Ticks these passages, and no others."""
        for passage, box in self.ticks.items():
            box.setChecked(passage in passages)
