"""The sample project's coded study. Its simulated coders go by the words in a sentence, and are not steady."""

import re
from collections.abc import Iterator, Sequence
from itertools import count
from random import Random

from earwitness.bundled import resource
from earwitness.domain.passages.passage import PROPOSED, Passage
from earwitness.domain.studies.study import NO_COMPARISON, Plan, Unit
from earwitness.workflows.project import Project
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubrics, study_design

_SENTENCE = re.compile(r"\S[^.!?]*[.!?]*")
# For each code, the words that bring it to a coder's mind, and how often they then mark the sentence.
_CUES = {
    "Family": (r"mum|mother|dad|father|sister|brother|wife|husband|partner|daughter|sons?|kids|children|family", 0.95),
    "Colleagues": (r"colleagues?|manager|boss|team|supervisor|staff|clients?|coworkers?", 0.9),
    "Other people": (r"neighbours?|friends?|someone|landlord|carers?|doctor", 0.75),
    "Body": (r"sleep\w*|slept|tired\w*|exhaust\w*|eat|eating|awake|body|bed|ill", 0.9),
    "Feelings": (r"feel\w*|felt|guilt\w*|lonel\w*|afraid|angry|worr\w*|cried|proud|relief", 0.7),
    f"{PROPOSED}Money": (r"money|pay|paid|rent|cost|pounds|euros|bank", 0.6),
}
_PART_OF_A_SENTENCE = 0.2
_SECONDS = 120  # that pass whenever a simulated coder looks at the clock
_WITH_A_MEMO = 0.1
_MEMO = "Simulated: a real coder might say here why the code fits."


def add_study(project: Project, name: str, dataset: str, simulated: Sequence[str], person: str) -> None:
    """Makes a study of whole interviews with two coders for each, and has the simulated ones do their part."""
    rubric = rubrics.load(str(resource("sample", "codebook.toml")))
    plan = Plan((*simulated, person), 16, (dataset,), NO_COMPARISON, Unit.INTERVIEW, overlap=2, seed=7)
    study = study_design.create(project, name, study_design.preview(project, rubric, plan))
    for rater in simulated:
        session = RatingSession(project, study, rater, count(0, _SECONDS).__next__)
        while session.item:
            passages: list[Passage] = []
            for turn, text in session.question.criterion.codable(session.item.view).items():
                passages += _marked(turn, text, Random(f"{rater}/{text}"))
            if passages:
                session.change_passages(added=passages)
            else:
                session.none_of_these()
            session.submit()


def _marked(turn: int, text: str, random: Random) -> Iterator[Passage]:
    for sentence in _SENTENCE.finditer(text):
        for code, (cues, likelihood) in _CUES.items():
            cue = re.search(rf"\b(?:{cues})\b", sentence[0], re.IGNORECASE)
            if cue and random.random() < likelihood:
                start, end = sentence.span()
                if random.random() < _PART_OF_A_SENTENCE and (comma := sentence[0].find(", ", cue.end())) > 0:
                    end = start + comma + 1
                yield Passage(turn, start, end, code, _MEMO if random.random() < _WITH_A_MEMO else "")
