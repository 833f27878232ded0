"""How people name the two sides of a pair, and the side that won."""

import re
from collections.abc import Iterable, Iterator, Sequence
from shlex import quote
from typing import NamedTuple

from earwitness.domain.doubt import Rival
from earwitness.domain.pairs.sides import CHOICES, LEFT, RIGHT, TIE
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.rating.values import as_number, cell_text
from earwitness.domain.words import listed, quoted
from earwitness.formats.sheets import first_named, header_key

_MARKS = (
    *(("left", "right"), ("a", "b"), ("1", "2"), ("x", "y")),
    *(("first", "second"), ("i", "j"), ("0", "1"), ("home", "away")),
)
_SYSTEMS = (
    "model",
    "system",
    "method",
    "generator",
    "agent",
    "bot",
    "llm",
    "player",
    "team",
    "candidate",
    "alternative",
    "condition",
    "source",
)
_THINGS = ["option", "item", "object", "stimulus", "image", "id", "response", "answer", "output"]
_OUTCOMES = (
    ("winner", "loser"),
    ("won", "lost"),
    ("winning", "losing"),
    ("chosen", "notchosen"),
    ("chosen", "rejected"),
)
WON_AND_LOST = [
    (form.format(won), form.format(lost))
    for form in ("{}", "{}id", "{}name", *(f"{noun}{{}}" for noun in _SYSTEMS), *(f"{{}}{noun}" for noun in _SYSTEMS))
    for won, lost in _OUTCOMES
    if (form, lost) != ("{}", "rejected")  # Those are the texts, in data for training.
]
_SIDE = re.compile(
    rf"(?:{'|'.join([*_SYSTEMS, *_THINGS, 'assistant', 'text', 'side'])})?"
    r"(?:(?P<left>left|first|a|(?<=\D)1|x)|right|second|b|(?<=\D)2|y)(?:vote|wins?|won|(?:is)?better)?"
)
_TIE = re.compile(r"(?:tied?|draw|equal|same|both|neither|nopreference)(?:vote|both|bad|good|inconsistent|are|ly)*")
_NO_VOTE = ("", "na", "nan", "null", "skip", "skipped", "error", "invalid")


def side_columns(header: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Yields each two headers that could name the left and the right system, the likeliest first."""
    forms = [*_forms(_SYSTEMS), *_forms(_THINGS), "{}"]
    keys = [(LEFT, RIGHT)]
    keys += [(form.format(left), form.format(right)) for form in forms for left, right in _MARKS]
    named = {header_key(name.removeprefix("Input.")): name for name in reversed(header)}  # as Mechanical Turk has it
    for left, right in keys:
        if left in named and right in named:
            yield named[left], named[right]


def side_asked(header: str) -> str | None:
    """Returns the side of which a header such as `is_A_selected` or `left_won` says yes or no."""
    match = re.fullmatch(r"(?:is)?(\w+?)(?:is|was)?(?:selected|chosen|preferred|better|won|wins)", header_key(header))
    side = side_said(match[1]) if match else None
    return side if side in (LEFT, RIGHT) else None


def names_a_system(header: str) -> bool:
    """Whether a header says that its cells are systems, and not the texts that they gave."""
    return any(noun in header_key(header) for noun in _SYSTEMS)


def _forms(nouns: Iterable[str]) -> Iterator[str]:
    for noun in nouns:
        for ending in ("", "name", "id"):
            yield from (f"{noun}{{}}{ending}", f"{{}}{noun}{ending}", f"{noun}{ending}{{}}")


def count_columns(header: Sequence[str]) -> tuple[str, ...]:
    """Returns the headers that count the left's wins, the right's and any ties, or nothing."""
    forms = ["win{}", "wins{}", "{}win", "{}wins", "votes{}", "{}votes", "winnermodel{}", "model{}wins"]
    keys = [("wij", "wji"), ("wins", "losses"), ("winnera", "winnerb")]
    keys += [(form.format(left), form.format(right)) for form in forms for left, right in _MARKS]
    for both in keys:
        found = [first_named(header, [key]) for key in both]
        if all(found):
            ties = first_named(header, ("tij", "ties", "tie", "draws", "draw", "winnertie", "votestie", "tievotes"))
            return tuple(filter(None, [*found, ties]))
    return ()


def side_said(cell: str) -> str | None:
    """Returns the choice that a cell puts into words, "" if it says that there was no vote, or else None."""
    key = header_key(cell)
    if key in _NO_VOTE:
        return TIE if cell == "=" else ""
    if _TIE.fullmatch(key):
        return TIE
    if match := _SIDE.fullmatch(key):
        return LEFT if match["left"] else RIGHT
    return {"l": LEFT, "r": RIGHT}.get(key)


class Read(NamedTuple):
    """A column of votes. A cell that is no choice stays as it was written, to be refused with its place."""

    values: list[str]
    doubt: str = ""
    rivals: tuple[Rival, ...] = ()

    @property
    def understood(self) -> float:
        """The share of its filled cells that are choices."""
        given = [value for value in self.values if value]
        return sum(value in CHOICES for value in given) / max(len(given), 1)


def read_votes(cells: Sequence[str], lefts: Sequence[str], rights: Sequence[str], choices: Choices) -> Read:
    """Reads a column that gives each winner in words, by its name or by a number, whichever fits the most cells."""
    settled = {cell: choices.same[cell] for cell in set(cells) if choices.same.get(cell) in CHOICES}
    words = {cell: settled.get(cell) or side_said(cell) for cell in set(cells)}
    unsaid = sorted(cell for cell, said in words.items() if said is None)
    codes, is_sure, other = _codes(unsaid)
    by_side = Read([codes.get(cell, cell) if (said := words[cell]) is None else said for cell in cells])
    names = []
    for cell, left, right in zip(cells, lefts, rights, strict=True):
        by_name = {right.casefold(): RIGHT, left.casefold(): LEFT, "": ""}.get(cell.casefold())
        names.append(settled.get(cell) or by_name or (str(words[cell]) if words[cell] in ("", TIE) else f"\0{cell}"))
    named = Read(names)
    if named.understood >= by_side.understood and named.understood:
        named = Read([cell if name.startswith("\0") else name for name, cell in zip(names, cells, strict=True)])
        sides = {cell: side for cell, side in zip(cells, by_side.values, strict=True) if side in (LEFT, RIGHT)}
        if by_side.understood < 1 or named.values == by_side.values or set(sides) & set(choices.labels):
            return named
        first = min(sides)
        as_names = Rival("They name the system", f"--label {quote(first)}", {"labels": (first,)})
        doubt = f"The votes could name a system or a side. {_described(sides, names_only=True)} were taken as systems."
        return Read(named.values, doubt, (as_names, _rival(sides)))
    if not codes or is_sure:
        return by_side
    doubt = f"The votes are numbers, whose meaning was guessed. They were taken as {_described(codes)}."
    return Read(by_side.values, doubt, tuple(_rival(each) for each in (codes, other) if each))


def _codes(cells: Sequence[str]) -> tuple[dict[str, str], bool, dict[str, str]]:
    """Returns the likeliest meaning of each number, whether that is sure, and the next likeliest meanings."""
    numbers = {cell: cell_text(number) for cell in cells if (number := as_number(cell)) is not None}
    given = set(numbers.values())
    readings: tuple[tuple[dict[str, str], dict[str, str]], ...] = (
        ({"1": LEFT, "2": RIGHT}, {}),
        ({"1": LEFT, "0": RIGHT, "0.5": TIE}, {"0": LEFT, "1": RIGHT, "0.5": TIE}),
        ({"1": LEFT, "2": RIGHT, "0": TIE}, {"0": LEFT, "1": RIGHT, "2": TIE}),
        ({"1": LEFT, "2": RIGHT, "3": TIE}, {"1": LEFT, "2": TIE, "3": RIGHT}),
        ({"1": LEFT, "-1": RIGHT, "0": TIE}, {"-1": LEFT, "1": RIGHT, "0": TIE}),
    )
    for likely, other in readings:
        if given <= likely.keys():
            rival = {cell: other[number] for cell, number in numbers.items() if other}
            return {cell: likely[number] for cell, number in numbers.items()}, not other, rival
    return {}, False, {}


def _described(meanings: dict[str, str], names_only: bool = False) -> str:
    return listed(quoted(cell) if names_only else f"{cell} = {side}" for cell, side in sorted(meanings.items()))


def _rival(meanings: dict[str, str]) -> Rival:
    options = " ".join(f"--same={quote(f'{cell}={side}')}" for cell, side in sorted(meanings.items()))
    return Rival(_described(meanings), options, {"same": meanings})
