"""A small study whose passages have been coded, for the tests."""

import samples
from earwitness.domain.passages.passage import Passage, in_order
from earwitness.domain.studies.study import NO_COMPARISON, Plan, Unit
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubric_editing, study_design

CODES = [
    {"value": "Money", "anchor": "What things cost", "examples": ["the rent went up"]},
    {"value": "Rent", "parent": "Money"},
    {"value": "Family"},
]
QUESTION = "How was the move?"
ANSWER = "The rent went up twice, so my sister took us in. It was cheap but crowded."


def rubric(codes=CODES, others=(), **settings):
    criterion = {"name": "codes", "question": "Which passages fit?", "scale": "passages", "options": codes}
    return rubric_editing.checked({"name": "moves", "criteria": [criterion | settings, *others]})


def interview(name, answer=ANSWER, **fields):
    turns = [("Ines", "interviewer", QUESTION), ("Pavel", "participant", answer)]
    turns += [("Ines", "interviewer", "And now?"), ("Pavel", "participant", f"Now we are settled, in flat {name}.")]
    return {"id": name, "turns": [dict(zip(("speaker", "role", "text"), t, strict=True)) for t in turns], **fields}


def study(project, records=None, raters=("Ana", "Ben"), using=None, name="Moves", **plan):
    """Imports interviews, by default three, and makes a study in which each is one item."""
    samples.add(project, records or [interview(f"i{number}") for number in range(3)])
    wanted = Plan(raters, **{"compare": NO_COMPARISON, "unit": Unit.INTERVIEW} | plan)
    return study_design.create(project, name, study_design.preview(project, using or rubric(), wanted))


def passage(view, words, code, memo=""):
    """The first place where an item has these words."""
    number, text = next((at, turn.text) for at, turn in enumerate(view.turns, 1) if words in turn.text)
    return Passage(number, text.index(words), text.index(words) + len(words), code, memo)


def code_all(project, study, person, *marks):
    """Marks the same words in each of a person's items. A mark is the words, a code, and perhaps a memo."""
    session = RatingSession(project, study, person)
    while session.item:
        session.answer(in_order(passage(session.item.view, *mark) for mark in marks))
        assert session.submit()
    return session
