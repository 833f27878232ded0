"""The blinding audit: what on the surface of the items would give their group away."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from earwitness.domain.studies import masking
from earwitness.domain.studies.blind_view import HIDDEN, BlindView
from earwitness.domain.studies.cues import Blinding, Cue, CueResult
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import count_words, natural_order, shortened
from earwitness.stats.ratings import Floats
from earwitness.stats.separation import separation, stacked

_VOCABULARY = 200
_FEWEST_PAIRINGS = 4
_LENGTHS = ("Words in an answer", "Words in the longest answer", "Words in all answers")
_IN_TEXT = (Cue.MARKDOWN, Cue.ASSISTANT, Cue.MARKS, Cue.NAMES, Cue.TYPOGRAPHY)


class ShownItem(NamedTuple):
    """An item as raters see it, with the revision and the group that it comes from."""

    revision: str
    group: str
    view: BlindView
    pairing: str = ""  # of interviews, for a side of a pair


def audit(field: str, items: Sequence[ShownItem], names: Mapping[str, frozenset[str]]) -> Blinding:
    """Measures how well each cue, and all of them together, tell two or more groups apart.

    `names` holds the people's names that are known for each revision.
    """
    groups = sorted({item.group for item in items}, key=natural_order)
    # In an order that depends on the words alone, so that a preview and its study get the same folds.
    items = sorted(items, key=lambda item: item.view.turns)
    # A pairing stays in one fold. Otherwise a side would be scored by what its matched partner had taught.
    units = [item.pairing for item in items]
    if len(set(units)) < _FEWEST_PAIRINGS:
        units = [f"{item.revision} {item.group}" for item in items]
    numbers: dict[str, int] = {}
    interview = np.array([numbers.setdefault(unit, len(numbers)) for unit in units])
    group = np.array([groups.index(item.group) for item in items])

    def result(features: Floats, shown: Floats, measure: str, example: str = "") -> CueResult:
        by_group = {name: float(shown[group == at].mean()) for at, name in enumerate(groups)}
        return CueResult(separation(features, group, interview), by_group, measure, example)

    cues = {}
    surface = []
    for cue in _IN_TEXT:
        hits = [_hits(cue, item.view, names[item.revision]) for item in items]
        counts = np.array([len(each) for each in hits], dtype=float)
        features = np.log1p(_styles(items) if cue is Cue.TYPOGRAPHY else counts[:, None])
        surface.append(features)
        cues[cue] = result(features, np.sign(counts), "", _commonest(hits))

    answers = _lengths(items, Role.PARTICIPANT)
    mean_lengths = [np.log1p(answers[group == at].mean(axis=0)) for at in range(len(groups))]
    widest = int(np.ptp(mean_lengths, axis=0).argmax())
    cues[Cue.LENGTH] = result(np.log1p(answers), answers[:, widest], _LENGTHS[widest])

    questions = _lengths(items, Role.INTERVIEWER)
    question_length = np.log1p(questions[:, :1])
    wording = _wording(items)
    cues[Cue.INTERVIEWER] = result(np.hstack([wording, question_length]), questions[:, 0], "Words in a question")

    together = np.hstack([*surface, np.log1p(answers), question_length])
    return Blinding(field, len(items), stacked(together, wording, group, interview), cues)


def _hits(cue: Cue, view: BlindView, names: frozenset[str]) -> list[str]:
    hits = []
    for turn in view.turns:
        hits += masking.found(cue, turn.text, names)
    return hits


def _commonest(hits: Sequence[Sequence[str]]) -> str:
    counts = Counter[str]()
    for own in hits:
        counts.update(hit.strip() for hit in own)
    if not counts:
        return ""
    ((hit, _),) = counts.most_common(1)
    return shortened(hit, 30)


def _said(item: ShownItem, role: Role) -> list[str]:
    return [turn.text for turn in item.view.turns if turn.role is role and turn.text != HIDDEN]


def _styles(items: Sequence[ShownItem]) -> Floats:
    """Returns whether each item uses each style. How often says more about the speaker's words than the style."""
    texts = ("\n".join(turn.text for turn in item.view.turns) for item in items)
    return np.array([[bool(style.search(text)) for style in masking.STYLES] for text in texts], dtype=float)


def _lengths(items: Sequence[ShownItem], role: Role) -> Floats:
    """Returns each item's mean words in a turn, the words in its longest turn, and all its words."""
    words = ([count_words(text) for text in _said(item, role)] or [0] for item in items)
    return np.array([(sum(each) / len(each), max(each), sum(each)) for each in words], dtype=float)


def _wording(items: Sequence[ShownItem]) -> Floats:
    """Returns which of the interviewers' commonest words each item has."""
    held = [set(re.findall(r"\w+", " ".join(_said(item, Role.INTERVIEWER)).casefold())) for item in items]
    common = Counter(word for words in held for word in sorted(words)).most_common(_VOCABULARY)
    vocabulary = [word for word, count in common if count > 2]
    return np.array([[word in words for word in vocabulary] for words in held], dtype=float)
