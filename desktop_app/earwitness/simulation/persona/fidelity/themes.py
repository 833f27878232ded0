"""The themes of held-out pairs, by which a comparison is broken down."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Rubric, with_keys
from earwitness.domain.transcripts.qa_pairs import pairs_of
from earwitness.simulation import hidden_studies
from earwitness.simulation.hidden_studies import JudgeAnswers
from earwitness.simulation.persona.fidelity.metrics import THEMES
from earwitness.store.judges import calls
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.studies import rubrics

THEME = "theme"  # the criterion, and the field


class Tagged(NamedTuple):
    judge: str  # empty: the tags came with the transcripts
    themes: Mapping[tuple[str, int], tuple[str, ...]]  # by the revision and first turn of a pair


def latest(project: Project) -> Rubric:
    """Returns the rubric of the themes that were last used, or else the built-in one."""
    tagged = hidden_studies.under(project, [THEMES])
    return tagged[-1].rubric if tagged else rubrics.load(THEMES)


def rubric_of(themes: Sequence[str]) -> Rubric:
    """Returns the rubric for tagging with these themes, or with the built-in four if none is given."""
    rubric = rubrics.load(THEMES)
    names = list(dict.fromkeys(filter(None, map(str.strip, themes))))
    if len(names) == 1:
        raise InputError("Give two or more themes.")
    (criterion,) = rubric.criteria
    if not names or names == [option.value for option in criterion.options]:
        return rubric
    options = with_keys(tuple(Option(name, name) for name in names), criterion.scale)
    return replace(rubric, criteria=(replace(criterion, options=options),))


def key_of(revision: str, turn: int) -> str:
    """Returns the key of the item for the pair that begins at this turn."""
    return f"{revision}/{turn}"


def tagged(project: Project, revisions: Collection[str]) -> Tagged:
    """Returns the tags of the latest judge to try the latest list, or else those that came with the transcripts."""
    for study in reversed(hidden_studies.under(project, [THEMES])):
        if not any(key.partition("/")[0] in revisions for key in hidden_studies.items_of(project, study)):
            continue
        for judge in hidden_studies.judges_of(project, [THEMES]):
            if calls.last_kind(project.db, study.id, judge.rater.id):
                given = hidden_studies.answers(project, study.rubric)[judge.rater.id]
                return Tagged(judge.rater.name, _judged(given, revisions))
    return Tagged("", _imported(project, revisions))


def _judged(given: JudgeAnswers, revisions: Collection[str]) -> dict[tuple[str, int], tuple[str, ...]]:
    found: dict[tuple[str, int], tuple[str, ...]] = {}
    for key, (_, answers) in given.items():
        revision, turn = key.split("/")
        theme = hidden_studies.value_of(answers, THEME)
        if revision in revisions and isinstance(theme, str):
            found[revision, int(turn)] = (theme,)
    return found


def _imported(project: Project, revisions: Collection[str]) -> dict[tuple[str, int], tuple[str, ...]]:
    found = {}
    for revision in revisions:
        for pair in pairs_of(transcripts.turns(project.db, revision)):
            tags = pair.metadata.get("tags")
            if isinstance(tags, list) and tags:
                found[revision, pair.first_turn] = tuple(dict.fromkeys(map(str, tags)))
    return found
