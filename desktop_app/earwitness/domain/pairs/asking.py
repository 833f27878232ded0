"""Putting a rubric's questions to a pair."""

from dataclasses import replace

from earwitness.domain.errors import InputError
from earwitness.domain.judges.derived import in_order
from earwitness.domain.pairs.sides import HUMAN, TIE
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion, Rubric, Target
from earwitness.domain.studies.scales import Ordinal, Pair
from earwitness.domain.words import quoted

CONFIDENCE = Criterion(
    "confidence",
    "Confidence",
    "How sure are you?",
    Ordinal.name,
    Level.ORDINAL,
    options=(Option(1, "Guessing", key="1"), Option(2, "Fairly sure", key="2"), Option(3, "Certain", key="3")),
)
_EACH_SIDE = ("The left side", "The right side")
_ABOUT_PAIRS = """# Two at a time

In this study you see two excerpts side by side, and compare them. Which side an excerpt is on was decided by chance. \
Read both before you answer."""


def is_for_pairs(rubric: Rubric) -> bool:
    """Says whether a rubric chooses between two sides, and so can be asked of nothing else."""
    return any(criterion.chooses_a_side for criterion in rubric.criteria)


def is_side_by_side(rubric: Rubric) -> bool:
    """Says whether the items are pairs, with no question that needs the turns of both sides in one text."""
    needs_turns = any(criterion.asked_of_each or criterion.marks_passages for criterion in rubric.criteria)
    return is_for_pairs(rubric) and not needs_turns


def for_pairs(rubric: Rubric, tie: bool | None = None, confidence: bool = False) -> Rubric:
    """Returns the rubric as a study of pairs asks it. Doing this twice changes nothing.

    In a rubric for single excerpts, each scale that has a higher and a lower end becomes a choice of side. Other labels
    are asked of each side. `tie` offers a tie or takes it away, and None leaves a rubric for pairs as it is.
    """
    criteria = list(rubric.criteria)
    guidelines = rubric.guidelines
    if not is_for_pairs(rubric):
        criteria = [_compared(criterion) for criterion in criteria]
        guidelines = f"{_ABOUT_PAIRS}\n\n{guidelines}".strip()
        if not any(criterion.chooses_a_side for criterion in criteria):
            raise InputError(
                f"Nothing in the rubric {quoted(rubric.title)} has a higher and a lower end, so there is no side to "
                "choose. Give it a criterion on the scale “pair”."
            )
    if tie is not None:
        criteria = [_with_tie(each, tie) if each.chooses_a_side else each for each in criteria]
    if confidence and CONFIDENCE.name not in rubric.names:
        criteria.append(CONFIDENCE)
    return replace(rubric, guidelines=guidelines, criteria=tuple(criteria))


def _with_tie(criterion: Criterion, is_offered: bool) -> Criterion:
    options = [option for option in criterion.options if is_offered or option.value != TIE]
    if is_offered and TIE not in criterion.points:
        options.append(Pair.default_options[-1])
    return replace(criterion, options=Pair.with_keys(tuple(options)))


def _compared(criterion: Criterion) -> Criterion:
    """Returns a criterion for single excerpts as it is asked of a pair."""
    scale = criterion.answer_scale
    if criterion.level is None:
        return criterion
    right_answer = ""
    if criterion.marks_turns:
        lead = "Which side has more such turns?"
    elif criterion.level.is_ordered:
        points = in_order(criterion)
        low, high = criterion.describe(points[0]), criterion.describe(points[-1])
        lead = f"Which side is nearer to {quoted(high)}, and further from {quoted(low)}?"
    elif len(criterion.points) == 2 and not scale.allows_several:
        first = 1 if scale.can_mark_turns else criterion.points[0]
        lead = f"For which side is the answer more likely {quoted(criterion.describe(first))}?"
        right_answer = HUMAN if first == HUMAN else ""
    elif criterion.target is Target.ITEM:
        facets = (f"{facet} ({side})" if facet else side for facet in criterion.facets for side in _EACH_SIDE)
        return replace(criterion, facets=tuple(facets))
    else:
        return criterion
    anchors = [f"{option.label}: {option.anchor}" for option in criterion.options if option.anchor]
    return replace(
        criterion,
        question=f"{criterion.question} {lead}",
        help=" ".join(filter(None, [criterion.help, *anchors])),
        scale=Pair.name,
        level=Level.NOMINAL,
        target=Target.ITEM,
        options=Pair.with_keys(Pair.default_options),
        range=None,
        options_from="",
        right_answer=right_answer,
    )
