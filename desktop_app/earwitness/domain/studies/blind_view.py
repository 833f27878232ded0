"""What a rater is given of an item."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from earwitness.domain.pairs.sides import LEFT, RIGHT, SIDES
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import count_words

HIDDEN = "[hidden]"  # the whole text of a turn that a mask hides
NOTE = "note"  # the name of a block that says why an item has no text
_TELLING = 20  # characters


class BlindTurn(NamedTuple):
    role: Role
    text: str


class Block(NamedTuple):
    """A named part of an item: turns, or running text."""

    name: str
    turns: tuple[BlindTurn, ...] = ()
    text: str = ""


@dataclass(frozen=True, slots=True)
class BlindView:
    """All that a rater is given. It has no field for origin, source, names, times or others' answers."""

    blocks: tuple[Block, ...]

    @classmethod
    def of(cls, turns: Iterable[Turn]) -> "BlindView":
        """Returns the view of an excerpt, with nothing of its turns but roles and text."""
        return cls((Block("excerpt", tuple(BlindTurn(turn.role, turn.text) for turn in turns)),))

    @classmethod
    def of_pair(cls, left: "BlindView", right: "BlindView") -> "BlindView":
        """Returns two excerpts as the sides of a pair."""
        return cls((Block(LEFT, left.turns), Block(RIGHT, right.turns)))

    @property
    def is_pair(self) -> bool:
        return tuple(block.name for block in self.blocks) == SIDES

    @property
    def sides(self) -> tuple["BlindView", "BlindView"]:
        """The left and the right of a pair, each as an excerpt."""
        left, right = (BlindView((Block("excerpt", block.turns),)) for block in self.blocks)
        return left, right

    def swapped(self) -> "BlindView":
        """Returns a pair with its sides changed over."""
        return BlindView.of_pair(*reversed(self.sides))

    @property
    def turns(self) -> tuple[BlindTurn, ...]:
        """The turns of every block, in order. Ratings number them from 1."""
        turns: tuple[BlindTurn, ...] = ()
        for block in self.blocks:
            turns += block.turns
        return turns

    @property
    def first_answer(self) -> str:
        """What stands for the item in a list. A question would not do, as scripts repeat, and nor would a bare yes."""
        answers = [turn.text for turn in self.turns if turn.role is Role.PARTICIPANT]
        for text in answers:
            if len(text) >= _TELLING:
                return text
        if answers:
            return max(answers, key=len)
        return self.turns[0].text if self.turns else self.blocks[0].text

    def rated_text(self, turn: int) -> str:
        """Returns the words of one turn or, for turn 0, of the whole item, with a line for each turn and its role."""
        if turn:
            return self.turns[turn - 1].text
        lines = []
        for block in self.blocks:
            if self.is_pair:
                lines.append(f"[{block.name.capitalize()} side]")
            lines += [f"{each.role.capitalize()}: {each.text}" for each in block.turns]
            if block.text and block.name != NOTE:
                lines.append(block.text)
        return "\n".join(lines)

    def answer_words(self, turn: int) -> int:
        """Returns the length of what is rated: that turn or, for turn 0, all that the participant says."""
        rated = [self.turns[turn - 1]] if turn else [each for each in self.turns if each.role is Role.PARTICIPANT]
        return sum(count_words(each.text) for each in rated)

    def place_in(self, turns: Sequence[Turn], is_whole: bool) -> int | None:
        """Returns the number of the turn at which this text stands unchanged in a revision, if it does."""
        own = list(self.turns)
        said = [(turn.role, turn.text) for turn in turns]
        if not own or (is_whole and len(own) != len(said)):
            return None
        for at, turn in enumerate(said):
            if turn == own[0] and said[at : at + len(own)] == own:
                return at + 1
        return None

    def numbers_of(self, role: Role) -> tuple[int, ...]:
        """Returns the numbers of one speaker's turns, counted from 1."""
        return tuple(number for number, turn in enumerate(self.turns, 1) if turn.role is role)
