"""What a further draw gives, whether of excerpts or of pairs."""

from collections.abc import Sequence
from typing import NamedTuple

from earwitness.domain.studies.excerpts import Span
from earwitness.domain.studies.item import Item, Origins


class FurtherItems(NamedTuple):
    """Items that have been drawn and cut, and are yet to be stored."""

    items: Sequence[tuple[Item, Origins]]
    spans: Sequence[Sequence[Span]]  # of each item: its one, or the two of a pair
    controls: Sequence[tuple[Item, Origins]]
    about_lengths: Sequence[str]  # warnings
    about_controls: Sequence[str]
    about_left_out: Sequence[str]  # as greetings, or for its length
