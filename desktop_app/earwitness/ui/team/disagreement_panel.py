"""One disagreement: the question, and who gave which answer and why."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QFrame

from earwitness.domain.rating.values import Value
from earwitness.domain.studies.options import MOST_KEYED_OPTIONS
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.team.final_labels import Label, Opinion, consensus
from earwitness.domain.words import listed, plural, shortened
from earwitness.ui.widgets.basic import STRETCH, clear, column, field, holding, label, scrolling
from earwitness.ui.widgets.controls import OptionButton

_MOST_NOTES = 30


def _choices(criterion: Criterion, case: Label) -> dict[str, Value]:
    """Returns what each key settles on: the whole scale where it has keys, and otherwise the answers given."""
    has_keys = bool(criterion.options) and all(option.key for option in criterion.options)
    if has_keys and not criterion.answer_scale.allows_several:
        return {option.key: option.value for option in criterion.options}
    values = [opinion.value for opinion in case.people]
    agreed, _ = consensus(criterion, values)
    given = (*values, agreed, case.value, *(opinion.value for opinion in case.judges))
    distinct = {value for value in given if value is not None}
    commonest_first = sorted(distinct, key=lambda value: (-values.count(value), repr(value)))
    return {str(key): value for key, value in enumerate(commonest_first[:MOST_KEYED_OPTIONS], 1)}


def _who(names: Sequence[str], hides_names: bool) -> str:
    return plural(len(names), "rater") if hides_names else listed(names, limit=6)


def _standing(criterion: Criterion, case: Label) -> str:
    """Returns who settled a case, or what its label is if nobody does."""
    if case.adjudicator:
        return f"Settled by {case.adjudicator}."
    if case.value is None:
        return "If not settled: open, with no label."
    rule = "the lower median" if criterion.level and criterion.level.is_ordered else "the commonest"
    return f"If not settled: {criterion.describe(case.value)}, {rule}."


class DisagreementPanel(QFrame):
    def __init__(self, settle: Callable[[Value], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(264)
        self._settle = settle
        self._body = column(spacing=7)
        self.choices: dict[str, Value] = {}
        self.other = field("Another answer", "Another answer (/)")
        self.setLayout(
            column((scrolling(holding(column(self._body, STRETCH))), 1), self.other, margins=(14, 12, 14, 14))
        )

    def show_case(self, criterion: Criterion, case: Label, hides_names: bool) -> None:
        """Shows a case's question, a button for each answer to choose from, and the reasons that were given."""
        clear(self._body)
        self.choices = _choices(criterion, case)
        question = [criterion.question, case.slot.facet]
        if criterion.marks_turns:
            question.append("Is the marked turn one?")
        self._add("\n".join(filter(None, question)), "heading")
        self._add_choices(criterion, case, hides_names)
        if case.declined:
            self._add(f"Not applicable, said {_who(case.declined, hides_names)}.", "warning")
        if case.in_conflict:
            who = _who(case.in_conflict, hides_names)
            self._add(f"Not counted, until you settle the conflict on the Team page: {who}.", "warning")
        self._add(_standing(criterion, case), "small")
        noted = [opinion for opinion in case.people if opinion.note]
        noted.sort(key=lambda opinion: opinion.note)
        for opinion in noted[:_MOST_NOTES]:
            self._add_opinion(criterion, opinion, "A rater" if hides_names else opinion.rater, "heading")
        for opinion in case.judges:
            self._add_opinion(criterion, opinion, opinion.rater, "judge")
        allows_several = criterion.answer_scale.allows_several
        if allows_several:
            self._add(f"Options: {'; '.join(option.label for option in criterion.options)}", "small")
        self.other.clear()
        self.other.setPlaceholderText("Another set: first; second (/)" if allows_several else "Another answer (/)")
        self.other.setVisible(allows_several or len(self.choices) < len(criterion.points))

    def _add(self, text: str, look: str) -> None:
        self._body.addWidget(label(text, look, wrap=True))

    def _add_choices(self, criterion: Criterion, case: Label, hides_names: bool) -> None:
        for key, value in self.choices.items():
            raters = [opinion.rater for opinion in case.people if opinion.value == value]
            who = _who(raters, hides_names) if raters else ""
            is_judges = any(opinion.value == value for opinion in case.judges)
            option = OptionButton(key, shortened(criterion.describe(value), 200), who)
            option.show_choosers(False, "Judge" if is_judges else "")
            option.setChecked(bool(case.adjudicator) and case.value == value)
            option.clicked.connect(partial(self._choose, value))
            self._body.addWidget(option)

    def _add_opinion(self, criterion: Criterion, opinion: Opinion, name: str, look: str) -> None:
        self._body.addSpacing(4)
        self._add(f"{name}: {shortened(criterion.describe(opinion.value))}", look)
        if opinion.note:
            self._add(shortened(opinion.note, 1200), "reason")

    def _choose(self, value: Value, _: bool = False) -> None:
        self._settle(value)
