"""Studies of pairs, for the tests."""

import samples
from earwitness.domain.studies.study import Unit
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.transcripts import browsing


def study(project, rubric="which-is-human", **plan):
    """Four pairs for Ana and Ben. An empty project is first given six human interviews and six generated ones."""
    if not browsing.listed_datasets(project):
        samples.add(project, samples.interviews())
    return samples.study(project, rubric, unit=Unit.PAIR, **plan)


def vote(project, made, person, choose=lambda item: "left"):
    """Answers the one question of each of a person's pairs."""
    session = RatingSession(project, made, person)
    while session.item:
        session.answer(choose(session.item))
        assert session.submit()


def said_where(project):
    """The transcript of every answer. The made-up answers are all different."""
    found = {}
    for summary in browsing.each_summary(project):
        found |= {turn.text: summary for turn in browsing.turns(project, summary.revision)[1::2]}
    return found


def speakers(project, view):
    """The transcripts on the left and the right of a pair, found from its words and not from its stored sources."""
    where = said_where(project)
    return [where[side.turns[1].text] for side in view.sides]
