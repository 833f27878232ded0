"""An item's text as it is put before a reader, in the window and in a browser alike."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.transcripts.transcript import Role


class ShownTurn(NamedTuple):
    """A turn, or a block beside the turns, as the reader shows it."""

    heading: str
    role: Role
    text: str


def passages_of(view: BlindView, numbered: Collection[Role] = ()) -> list[ShownTurn]:
    """Returns an item's turns, followed by those of its blocks that have text. A pair's say which side they are.

    The turns of the roles in `numbered` are headed with the number that a rater knows them by, counted for each role.
    """
    passages = []
    counts: Counter[Role] = Counter()
    for block in view.blocks:
        side = f"{block.name.capitalize()} side · " if view.is_pair else ""
        for turn in block.turns:
            heading = side + turn.role.label
            if turn.role in numbered:
                counts[turn.role] += 1
                heading += f" · turn {counts[turn.role]}"
            passages.append(ShownTurn(heading, turn.role, turn.text))
    for block in view.blocks:
        if block.text:
            passages.append(ShownTurn(block.name.capitalize(), Role.OTHER, block.text))
    return passages
