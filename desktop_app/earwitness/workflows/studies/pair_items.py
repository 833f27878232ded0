"""Cutting drawn pairs into items, each side with a source of its own."""

from collections.abc import Collection, Sequence

from earwitness.domain.ids import new_id
from earwitness.domain.pairs.controls import ControlPair
from earwitness.domain.pairs.drawn_pair import DrawnPair
from earwitness.domain.pairs.sides import CONTROL
from earwitness.domain.studies.excerpts import Interview, Span
from earwitness.domain.studies.item import Item, Origins, Side, SideKind
from earwitness.domain.studies.study import Plan, Split
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import Cutter, Place


def origins(pair: DrawnPair, test: Collection[Interview] | None = None) -> Origins:
    """Returns where a pair came from. `test` is the interviews of the test split, if there is one."""
    split = Split.NONE
    if test is not None:
        split = Split.TEST if pair.left.interview in test else Split.TUNING
    return Origins.of_pair(_side(pair.left), _side(pair.right), pair.matched)._replace(split=split)


def control_origins(pair: ControlPair) -> Origins:
    """Returns where a control pair came from. Its borrowed turns are numbered as the item's turns are."""
    sound = _side(pair.sound)
    poor = _side(pair.poor.span)._replace(system=CONTROL, kind=SideKind.POOR)
    if pair.is_poor_left:
        return Origins.of_pair(poor, sound)._replace(borrowed=pair.poor.borrowed)
    before = pair.sound.stop - pair.sound.start
    borrowed = tuple(turn._replace(position=before + turn.position) for turn in pair.poor.borrowed)
    return Origins.of_pair(sound, poor)._replace(borrowed=borrowed)


def _side(span: Span) -> Side:
    return Side(span.interview.revision, span.start + 1, span.stop, span.interview.group)


def cut(project: Project, plan: Plan, pairs: Sequence[Origins]) -> list[tuple[Item, Origins]]:
    """Returns these pairs as new items, in the same order, with the plan's masks applied to each side."""
    views = Cutter(project, plan).whole_views([Place.of_sides(pair.sides, pair.borrowed) for pair in pairs])
    return [(Item(new_id(), view), pair) for view, pair in zip(views, pairs, strict=True)]
