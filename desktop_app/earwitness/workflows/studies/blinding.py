"""The blinding audit: what on the surface of the items would give their group away."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earwitness.domain.studies import masking
from earwitness.domain.studies.cues import Blinding, Cue, CueResult
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.study import NO_COMPARISON, Plan, Study
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import count_words, natural_order, shortened
from earwitness.reports.blinding import blinding_json, blinding_parts, blinding_sentence, cue_cells
from earwitness.stats.ratings import Floats
from earwitness.stats.separation import separation, stacked
from earwitness.store.studies import studies
from earwitness.workflows.project import Project
from earwitness.workflows.studies.cutting import Cutter, Place
from earwitness.workflows.studies.study_design import Preview

__all__ = ["blinding_json", "blinding_parts", "blinding_sentence", "cue_cells"]

MOST_ITEMS, _VOCABULARY = 1000, 200
_LENGTHS = ("Words in an answer", "Words in the longest answer", "Words in all answers")
_IN_TEXT = (Cue.MARKDOWN, Cue.ASSISTANT, Cue.MARKS, Cue.NAMES, Cue.TYPOGRAPHY)


class _Shown(NamedTuple):
    place: Place
    group: str
    view: BlindView


def of_preview(project: Project, preview: Preview) -> Blinding | None:
    spans = preview.draw.spans[:MOST_ITEMS]
    places = list(map(Place.of, spans))
    views = Cutter(project, preview.plan).views(places)
    return _audit(project, preview.plan, [_Shown(places[i], spans[i].interview.group, view) for i, view in views])


def of_study(project: Project, study: Study) -> Blinding | None:
    """None if the study compares no groups."""
    shown = [
        _Shown(Place(s.revision, s.first_turn - 1, s.last_turn), s.group, studies.item(project.db, s.item).view)
        for s in list(studies.sources(project.db, study.id).values())[:MOST_ITEMS]
        if s.revision and s.group
    ]
    return _audit(project, study.plan, shown)


def _audit(project: Project, plan: Plan, items: Sequence[_Shown]) -> Blinding | None:
    groups = sorted({item.group for item in items}, key=natural_order)
    if len(groups) < 2 or plan.compare in (None, NO_COMPARISON):
        return None
    # In an order that depends on the words alone, so that a preview and its study get the same folds.
    items, cutter = sorted(items, key=lambda item: item.view.turns), Cutter(project, plan)
    numbers: dict[str, int] = {}
    interview = np.array([numbers.setdefault(item.place.revision, len(numbers)) for item in items])
    group = np.array([groups.index(item.group) for item in items])

    def result(features: Floats, shown: Floats, measure: str, example: str = "") -> CueResult:
        by_group = {name: float(shown[group == at].mean()) for at, name in enumerate(groups)}
        return CueResult(separation(features, group, interview), by_group, measure, example)

    cues, surface = {}, []
    for cue in _IN_TEXT:
        hits = [
            [h for t in i.view.turns for h in masking.found(cue, t.text, cutter.names(i.place.revision))] for i in items
        ]
        counts = np.array([len(each) for each in hits], dtype=float)
        surface.append(np.log1p(_styles(items) if cue is Cue.TYPOGRAPHY else counts[:, None]))
        commonest = Counter(hit.strip() for each in hits for hit in each).most_common(1)
        cues[cue] = result(surface[-1], np.sign(counts), "", shortened(commonest[0][0], 30) if commonest else "")
    answers, questions = _lengths(items, Role.PARTICIPANT), _lengths(items, Role.INTERVIEWER)
    wording = _wording(items)
    widest = int(np.ptp([np.log1p(answers[group == at].mean(axis=0)) for at in range(len(groups))], axis=0).argmax())
    cues[Cue.LENGTH] = result(np.log1p(answers), answers[:, widest], _LENGTHS[widest])
    cues[Cue.INTERVIEWER] = result(
        np.hstack([wording, np.log1p(questions[:, :1])]), questions[:, 0], "Words in a question"
    )
    together = np.hstack([*surface, np.log1p(answers), np.log1p(questions[:, :1])])
    return Blinding(plan.compare or "", len(items), stacked(together, wording, group, interview), cues)


def _said(item: _Shown, role: Role) -> list[str]:
    return [turn.text for turn in item.view.turns if turn.role is role and turn.text != masking.HIDDEN]


def _styles(items: Sequence[_Shown]) -> Floats:
    """Whether each is used. How often says more about the speaker's words than about the style."""
    texts = ("\n".join(turn.text for turn in item.view.turns) for item in items)
    return np.array([[bool(style.search(text)) for style in masking.STYLES] for text in texts], dtype=float)


def _lengths(items: Sequence[_Shown], role: Role) -> Floats:
    """Mean words in a turn, the longest turn, and all the words."""
    words = ([count_words(text) for text in _said(item, role)] or [0] for item in items)
    return np.array([(sum(each) / len(each), max(each), sum(each)) for each in words], dtype=float)


def _wording(items: Sequence[_Shown]) -> Floats:
    """Which of the interviewers' commonest words each item has."""
    held = [set(re.findall(r"\w+", " ".join(_said(item, Role.INTERVIEWER)).casefold())) for item in items]
    common = Counter(word for words in held for word in sorted(words)).most_common(_VOCABULARY)
    vocabulary = [word for word, count in common if count > 2]
    return np.array([[word in words for word in vocabulary] for words in held], dtype=float)
