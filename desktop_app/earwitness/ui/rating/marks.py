"""How each turn is shown while the current question is about it."""

from earwitness.domain.rating.rating import Slot
from earwitness.ui.rating.form import describe
from earwitness.ui.widgets.reader import Mark
from earwitness.workflows.rating.rating_session import RatingSession


def siblings(session: RatingSession) -> dict[int, int]:
    """The turns that the current criterion is about, each with the index of its prompt."""
    now = session.prompt
    same = ((i, p) for i, p in enumerate(session.prompts) if p.criterion is now.criterion and p.facet == now.facet)
    return {turn: index for index, prompt in same for turn in prompt.turns}


def marks(session: RatingSession, pointed_at: int) -> dict[int, Mark]:
    prompt, found = session.prompt, {}
    criterion, marked = prompt.criterion, session.marked_turns(prompt)
    for number, (turn, index) in enumerate(siblings(session).items(), 1):
        slot = Slot(criterion.name, turn, prompt.facet)
        judged = session.judge.answers.get(slot) if session.judge else None
        judge = f"{session.judge.title}: {describe(criterion, judged)}" if session.judge and judged else ""
        if criterion.marks_turns:
            key = str(number) if number <= 9 else ""
            found[turn] = Mark(key, "✓ Marked" * (turn in marked), turn in marked, turn == pointed_at, judge)
        else:
            own = describe(criterion, session.answers.get(slot))
            found[turn] = Mark("", own, index == session.cursor, judge=judge)
    return found
