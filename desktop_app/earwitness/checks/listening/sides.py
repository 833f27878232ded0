"""One side of a difference, written or heard, and whether it is only what a transcriber tidies away."""

from collections.abc import Sequence
from itertools import pairwise

from earwitness.domain.speech.tokens import Token

_NEAR = 4  # words on each side of a difference that a false start may repeat
_MOST_NEW = 3  # words of a false start that are not said again
_PADDING = {"yes", "okay", "so", "like", "well", "right", "and", "just", "actually", "basically", "sure"}
_PADDING_PHRASES = ("you know", "i mean", "all right", "kind of", "sort of", "i see")
_HEDGE = ["i", "do", "not", "know"]


class Side:
    """One side's tokens within a difference, and those around it."""

    def __init__(self, row: Sequence[Token], inside: range) -> None:
        self.tokens = row[inside.start : inside.stop]
        self.forms = [token.form or f"[{token.start}" for token in self.tokens]  # Each concealed word is another.
        self.before = [token.form for token in row[max(inside.start - _NEAR, 0) : inside.start]]
        self.after = [token.form for token in row[inside.stop : inside.stop + _NEAR]]
        self.around = [token.form for token in row[max(inside.start - 2 * _NEAR, 0) : inside.start]] + self.after
        self.numbers = [part for token in self.tokens for part in token.parts]

    def telling(self) -> list[str]:
        """Returns its words less the padding and stammering that a transcriber may leave out."""
        row = [*self.before[-1:], *self.forms, *self.after[:1]]
        padding = set()
        for at, pair in enumerate(pairwise(row), -len(self.before[-1:])):
            if " ".join(pair) in _PADDING_PHRASES:
                padding |= {at, at + 1}
        words = [form for at, form in enumerate(self.forms) if at not in padding and form not in _PADDING]
        return list(dict.fromkeys(words))

    def is_hedge(self) -> bool:
        """Says whether it is "I don't know" with at most a word or two, as people say while they think."""
        starts = range(len(self.forms))
        return len(self.forms) <= len(_HEDGE) + 2 and any(self.forms[at : at + len(_HEDGE)] == _HEDGE for at in starts)

    def repeats(self) -> bool:
        """Says whether it only says again what stands beside it."""
        return not set(self.telling()) - {*self.before, *self.after}

    def starts_again(self) -> bool:
        """Says whether it adds little, and opens as the words after it do or ends as those before it."""
        if len(set(self.telling()) - {*self.before, *self.after}) > _MOST_NEW:
            return False
        return self.forms[:2] == self.after[:2] or self.forms[-2:] == self.before[-2:]
