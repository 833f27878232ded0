"""The one set of colour tokens, for the window, charts and reports."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Colours:
    ink: str
    muted: str
    line: str
    control: str  # the edge of a field or a button
    ground: str
    sidebar: str
    card: str
    people: str
    people_tint: str
    on_people: str
    caution: str
    caution_tint: str
    good: str
    bad: str


LIGHT = Colours(
    ink="#1c2430",
    muted="#5d6877",
    line="#dfe3e8",
    control="#c9d0d9",
    ground="#f6f7f9",
    sidebar="#edeff3",
    card="#ffffff",
    people="#1f5fbf",
    people_tint="#e7eefb",
    on_people="#ffffff",
    caution="#8a5100",
    caution_tint="#fdf0d9",
    good="#17703a",
    bad="#b3261e",
)

DARK = Colours(
    ink="#e6eaf0",
    muted="#9fa9b8",
    line="#323a46",
    control="#475161",
    ground="#161a21",
    sidebar="#11141a",
    card="#1e242d",
    people="#7fb0ff",
    people_tint="#223450",
    on_people="#0e1a2e",
    caution="#f0b95c",
    caution_tint="#3a2e17",
    good="#6fcf97",
    bad="#ff9088",
)

# Behind coded words, in either theme. A code's name is always beside it, so they repeat.
_OF_CODES = ("#e6a100", "#2f8fdd", "#21a366", "#d9569b", "#8a6fe0", "#e2682a", "#14a7ad", "#8f9a1c")


def colour_of_code(position: int) -> str:
    """Returns the colour of the code at this position in its codebook."""
    return _OF_CODES[position % len(_OF_CODES)]
