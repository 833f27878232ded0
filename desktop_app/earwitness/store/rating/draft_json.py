"""An item's unsubmitted answers as they are stored."""

from earwitness.domain.json_text import Number, compact_json, from_json
from earwitness.domain.rating.rating import Answer, Draft, Slot

_Answers = list[tuple[Slot, Answer]]


def encoded_draft(draft: Draft) -> str:
    """Returns the JSON that `drafts.draft` holds."""
    moves = [list(move.items()) for move in draft.moves]
    return compact_json([list(draft.kept.items()), moves, draft.seconds])


def decoded_draft(encoded: str) -> Draft:
    """Reads what `encoded_draft` wrote."""
    kept, moves, seconds = from_json(tuple[_Answers, list[_Answers], Number], encoded)
    return Draft(dict(kept), tuple(dict(move) for move in moves), seconds)
