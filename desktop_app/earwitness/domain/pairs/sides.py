"""The two sides of a pair, and what a judge's answers in both orders come to."""

from typing import NamedTuple

LEFT = "left"  # It is the name of a block, and the answer that chooses it. A judge reads it first.
RIGHT = "right"
TIE = "tie"
SIDES = (LEFT, RIGHT)
CHOICES = (*SIDES, TIE)
FOR_LEFT = {LEFT: 1.0, RIGHT: 0.0, TIE: 0.5}

HUMAN = "human"  # the system of a side that a person said, where pairs are drawn across origins
CONTROL = "control"  # the system of a known-poor side

# The turn of the slot in which a judge's `Orders` are stored, beside the answer that they come to.
ORDERS_TURN = 1


def mirrored(choice: str) -> str:
    """Returns the answer that chooses the same excerpt once the sides have been swapped."""
    return {LEFT: RIGHT, RIGHT: LEFT}.get(choice, choice)


class Orders(NamedTuple):
    """A judge's two answers to one pair. Each names a side as the judge saw it, so "left" twice is a flip."""

    as_shown: str
    swapped: str

    @classmethod
    def read(cls, cell: str) -> "Orders | None":
        """Reads what `written` wrote, or returns None if it is anything else."""
        answers = cell.split()
        return cls(*answers) if len(answers) == 2 and set(answers) <= set(CHOICES) else None

    def written(self) -> str:
        """Returns the two answers as one cell."""
        return " ".join(self)

    @property
    def is_consistent(self) -> bool:
        """Whether it chose the same excerpt, or a tie, both times."""
        return self.as_shown == mirrored(self.swapped)

    @property
    def answer(self) -> str:
        """What the two come to, for the pair as people see it. An answer that the order changes is a tie."""
        return self.as_shown if self.is_consistent else TIE
