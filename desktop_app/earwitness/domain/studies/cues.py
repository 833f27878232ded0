"""Surface cues that can give an item's group away."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from earwitness.domain.estimate import Estimate

TELLING = 0.7  # the AUC from which a cue is worth masking


class Cue(StrEnum):
    """A feature of the text that is no part of what was said."""

    MARKDOWN = "markdown"
    ASSISTANT = "assistant-phrases"
    MARKS = "transcriber-marks"
    NAMES = "names"
    TYPOGRAPHY = "typography"
    LENGTH = "length"
    INTERVIEWER = "interviewer"

    @property
    def label(self) -> str:
        return _WORDS[self].label

    @property
    def mask(self) -> str:
        """What masking it does, in the words of a report."""
        return _WORDS[self].mask


class _Words(NamedTuple):
    label: str
    mask: str


_WORDS = {
    Cue.MARKDOWN: _Words("Markdown or paragraphs", "markdown and line breaks were removed"),
    Cue.ASSISTANT: _Words("Assistant phrases", "an assistant's stock phrases were removed"),
    Cue.MARKS: _Words("Transcriber's marks", "transcriber's marks, time stamps and stage directions were removed"),
    Cue.NAMES: _Words(
        "Names",
        "names that were detected were removed where used in address, and otherwise replaced by [name]",
    ),
    Cue.TYPOGRAPHY: _Words("Style of punctuation", "quotes, dashes and ellipses were put in one style"),
    Cue.LENGTH: _Words("Length", "long answers were cut"),
    Cue.INTERVIEWER: _Words("Interviewer's wording", "the interviewer's words were hidden"),
}


@dataclass(frozen=True)
class CueResult:
    """How well one cue tells the groups apart."""

    auc: Estimate
    by_group: Mapping[str, float]
    measure: str  # what `by_group` is the mean of; empty for the share of items that have the cue
    example: str = ""


@dataclass(frozen=True)
class Blinding:
    """How well the groups can be told apart by the surface of the items, as raters see them."""

    field: str
    items: int
    auc: Estimate  # of every cue together
    cues: Mapping[Cue, CueResult]

    @property
    def telling(self) -> list[Cue]:
        """The cues that give the group away by themselves."""
        return [cue for cue, found in self.cues.items() if is_telling(found.auc)]

    @property
    def is_leaky(self) -> bool:
        """Whether any cue, or all of them together, give the group away."""
        return bool(self.telling) or is_telling(self.auc)


def is_telling(auc: Estimate) -> bool:
    """Returns whether an AUC is high enough to matter, and clearly better than chance."""
    return auc.value is not None and auc.value >= TELLING and (auc.low is None or auc.low > 0.5)
