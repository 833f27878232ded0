"""A judge's answers to a pair as people see it and with its sides swapped, as the ratings that are stored."""

from collections.abc import Mapping

from earwitness.domain.pairs.sides import ORDERS_TURN, Orders
from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.studies.rubric import Rubric


def holds_orders(rubric: Rubric, slot: Slot) -> bool:
    """Says whether a slot has a judge's two answers to a pair, and so is no answer itself."""
    return slot.turn == ORDERS_TURN and any(c.name == slot.criterion and c.chooses_a_side for c in rubric.criteria)


def combined(rubric: Rubric, as_shown: Mapping[Slot, Answer], swapped: Mapping[Slot, Answer]) -> dict[Slot, Answer]:
    """Returns one answer for each question, and beside each choice of side the two that it comes from.

    Any other question has the answer that was given as people see the pair.
    """
    found = dict(as_shown)
    for slot, first in as_shown.items():
        second = swapped.get(slot)
        if second is None or not rubric.criterion(slot.criterion).chooses_a_side:
            continue
        if first.status is not Status.ANSWERED or second.status is not Status.ANSWERED:
            found[slot] = second if first.status is Status.ANSWERED else first
            continue
        orders = Orders(str(first.value), str(second.value))
        note = first.note
        if not orders.is_consistent:
            told = f"Counted as a tie: it answered “{first.value}”, and “{second.value}” with the sides swapped."
            note = f"{told} {note}".strip()
        found[slot] = Answer(Status.ANSWERED, orders.answer, note)
        found[slot._replace(turn=ORDERS_TURN)] = Answer(Status.ANSWERED, orders.written())
    return found
