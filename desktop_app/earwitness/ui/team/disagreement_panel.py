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
    """By key: the whole scale where it has keys, and otherwise the answers that were given."""
    if not criterion.answer_scale.allows_several and criterion.options and all(o.key for o in criterion.options):
        return {option.key: option.value for option in criterion.options}
    values = [opinion.value for opinion in case.people]
    given = (*values, consensus(criterion, values)[0], case.value, *(opinion.value for opinion in case.judges))
    distinct = sorted({value for value in given if value is not None}, key=lambda v: (-values.count(v), repr(v)))
    return {str(key): value for key, value in enumerate(distinct[:MOST_KEYED_OPTIONS], 1)}


class Panel(QFrame):
    def __init__(self, settle: Callable[[Value], object]) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(264)
        self._settle, self._body, self.choices = settle, column(spacing=7), dict[str, Value]()
        self.other = field("Another answer", "Another answer (/)")
        self.setLayout(
            column((scrolling(holding(column(self._body, STRETCH))), 1), self.other, margins=(14, 12, 14, 14))
        )

    def show_case(self, criterion: Criterion, case: Label, hides_names: bool) -> None:
        def who(opinions: Sequence[Opinion]) -> str:
            return plural(len(opinions), "rater") if hides_names else listed((o.rater for o in opinions), limit=6)

        clear(self._body)
        self.choices = _choices(criterion, case)
        self._body.addWidget(
            label(
                "\n".join(
                    filter(
                        None, [criterion.question, case.slot.facet, "Is the marked turn one?" * criterion.marks_turns]
                    )
                ),
                "heading",
                wrap=True,
            )
        )
        for key, value in self.choices.items():
            theirs = [opinion for opinion in case.people if opinion.value == value]
            option = OptionButton(key, shortened(criterion.describe(value), 200), who(theirs) if theirs else "")
            option.show_choosers(False, "Judge" * any(opinion.value == value for opinion in case.judges))
            option.setChecked(bool(case.adjudicator) and case.value == value)
            option.clicked.connect(partial(self._choose, value))
            self._body.addWidget(option)
        for names, told in (
            (case.declined, "Not applicable, said {}."),
            (case.in_conflict, "Not counted, until you settle the conflict on the Team page: {}."),
        ):
            if names:
                self._body.addWidget(
                    label(
                        told.format(plural(len(names), "rater") if hides_names else listed(names, limit=6)),
                        "warning",
                        wrap=True,
                    )
                )
        rule = "the lower median" if criterion.level and criterion.level.is_ordered else "the commonest"
        standing = "open, with no label" if case.value is None else f"{criterion.describe(case.value)}, {rule}"
        self._body.addWidget(
            label(
                f"Settled by {case.adjudicator}." if case.adjudicator else f"If left: {standing}.", "small", wrap=True
            )
        )
        noted = [opinion for opinion in sorted(case.people, key=lambda o: o.note) if opinion.note]
        for opinion, look in [*((o, "heading") for o in noted[:_MOST_NOTES]), *((o, "judge") for o in case.judges)]:
            name = "A rater" if hides_names and look == "heading" else opinion.rater
            self._body.addSpacing(4)
            self._body.addWidget(label(f"{name}: {shortened(criterion.describe(opinion.value))}", look, wrap=True))
            if opinion.note:
                self._body.addWidget(label(shortened(opinion.note, 1200), "reason", wrap=True))
        if criterion.answer_scale.allows_several:
            self._body.addWidget(
                label(f"Options: {'; '.join(option.label for option in criterion.options)}", "small", wrap=True)
            )
        self.other.clear()
        self.other.setPlaceholderText(
            "Another set: first; second (/)" if criterion.answer_scale.allows_several else "Another answer (/)"
        )
        self.other.setVisible(criterion.answer_scale.allows_several or len(self.choices) < len(criterion.points))

    def _choose(self, value: Value, _: bool = False) -> None:
        self._settle(value)
