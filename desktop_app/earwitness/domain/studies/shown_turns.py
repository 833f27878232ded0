"""An item's text as it is put before a reader, in the window and in a browser alike."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from earwitness.domain.characters import has_right_to_left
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


def is_right_to_left(text: str) -> bool:
    """Says whether most of a text's words are written from the right. With as many each way, the first decides."""
    if text.isascii() or not has_right_to_left(text):
        return False
    from_the_right = []
    for word in text.split():
        for character in word:
            direction = unicodedata.bidirectional(character)
            if direction in ("L", "R", "AL"):
                from_the_right.append(direction != "L")
                break
    lead = from_the_right.count(True) - from_the_right.count(False)
    if lead == 0 and from_the_right:
        return from_the_right[0]
    return lead > 0
