"""An item's unsubmitted answers as they are stored."""

from typing import NamedTuple

from earwitness.domain.json_text import Number, compact_json, from_json
from earwitness.domain.rating.rating import Answer, Draft, Edit, Slot

_Answers = list[tuple[Slot, Answer]]


class _Stored(NamedTuple):
    kept: _Answers
    moves: list[_Answers | Edit]
    seconds: Number
    typing: _Answers | None = None  # The first format has none.


def encoded_draft(draft: Draft) -> str:
    """Returns the JSON that `drafts.draft` holds."""
    moves = [move if isinstance(move, Edit) else list(move.items()) for move in draft.moves]
    return compact_json(_Stored(list(draft.kept.items()), moves, draft.seconds, list(draft.typing.items())))


def decoded_draft(encoded: str) -> Draft:
    """Reads what `encoded_draft` wrote."""
    kept, moves, seconds, typing = from_json(_Stored, encoded)
    made = tuple(move if isinstance(move, Edit) else dict(move) for move in moves)
    return Draft(dict(kept), made, seconds, dict(typing or ()))
