"""One interview of InterviewPlayground (Ivey et al., 2026)."""

from collections.abc import Callable, Sequence

from earwitness.domain.simulation.setting import Participant
from earwitness.domain.simulation.simulation import Ending
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.simulation.playground.briefing import Interviewer, Moment
from earwitness.simulation.playground.interviewers import END
from earwitness.simulation.playground.participant import Respondent, seconds_taken
from earwitness.simulation.playground.plan import PlaygroundPlan
from earwitness.simulation.prompts import seed_for


async def interview(
    client: ModelClient,
    plan: PlaygroundPlan,
    interviewer: Interviewer,
    participant: Participant,
    conversation: str,
    begun: Sequence[Turn],
    grown: Callable[[Sequence[Turn]], object],
) -> Ending:
    """Holds an interview from the turns `begun`, tells `grown` of every turn, and returns how it ended.

    It raises `CallFailedError` where a turn cannot be had.
    """
    turns = list(begun)
    respondent = Respondent(participant, plan, client, conversation)
    while True:
        if turns and (turns[-1].metadata or {}).get("closing"):
            return Ending.CHOICE
        if turns and turns[-1].role is Role.INTERVIEWER:
            turns.append(await respondent.answer(turns))
            grown(turns)
        minutes = seconds_taken(turns, participant.traits["verbosity"]) / 60
        answers = len(turns) // 2
        minutes_left = plan.minutes - minutes
        answers_left = plan.answers - answers
        if minutes_left <= 0:
            return Ending.TIME
        if answers_left <= 0:
            return Ending.TURN_LIMIT
        seed = seed_for(plan.seed, "question", participant.name, len(turns))
        expected = min(answers_left, minutes_left * answers / minutes) if minutes else answers_left
        notes = turns[-2].metadata if answers else None
        heard = BlindView.of(turns).turns
        said = await interviewer(
            client, Moment(heard, minutes_left, answers_left, seed, conversation, expected, notes or {})
        )
        is_closing = said is None or END in said.words
        if is_closing and not turns:
            raise CallFailedError("The interviewer ended the interview before it had asked anything.")
        if said is None or not (words := said.words.replace(END, "").strip()):
            return Ending.CHOICE
        metadata = {"closing": True} if is_closing else said.notes
        turns.append(Turn(Role.INTERVIEWER.label, Role.INTERVIEWER, words, metadata=metadata))
        grown(turns)
