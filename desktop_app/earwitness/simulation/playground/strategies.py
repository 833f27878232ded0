"""The interviewers whose course is set by rule: guide probing, narrative and exploratory.

The rule chooses each move, and the model is given one small task at a time, so that a small model keeps to it too.
"""

from collections.abc import Sequence

from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.studies.blind_view import BlindTurn
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import quoted
from earwitness.llm.model_client import ModelClient
from earwitness.llm.structured import object_schema, only_object, text_at
from earwitness.simulation.playground.briefing import Brief, Interviewer, Moment, Question
from earwitness.simulation.prompts import filled, prompts_of

MOST_PROBES = 2
STORY_MOVES = ("invite", "onward", "look_back")
_THREAD = 4  # questions, the first of which opens it
_VERDICTS = ("detailed", "vague", "declined")
_VERDICT_SCHEMA = object_schema({"verdict": {"type": "string", "enum": list(_VERDICTS)}})


def probing(model: Model, brief: Brief) -> Interviewer:
    """Returns an interviewer that takes each subtopic in turn, and probes only an answer that lacks detail."""
    prompts = prompts_of("playground")["probing"]
    points = brief.points

    async def lacks_detail(client: ModelClient, moment: Moment, subtopic: str, said: str) -> bool:
        task = [Message("user", filled(prompts["check"], subtopic=subtopic, said=said))]
        verdict = await client.insist(model, task, moment.seed, _verdict, _VERDICT_SCHEMA, moment.conversation)
        return verdict == "vague"

    async def ask(client: ModelClient, moment: Moment) -> Question | None:
        begun = moment.notes.get("subtopic_number", 0)
        probes = moment.notes.get("probe", 0)
        has_room = moment.answers_expected > len(points) - begun
        if begun and probes < (MOST_PROBES if has_room else 1):
            _, subtopic = points[begun - 1]
            said = _latest(moment.turns, probes + 1)
            if await lacks_detail(client, moment, subtopic, said):
                task = filled(prompts["probe"], topic=brief.topic, subtopic=subtopic, said=said)
                return Question(
                    await _worded(client, model, moment, task), {"subtopic_number": begun, "probe": probes + 1}
                )
        if begun == len(points):
            return None
        heading, subtopic = points[begun]
        task = filled(prompts["open"], topic=brief.topic, heading=heading, subtopic=subtopic)
        return Question(await _worded(client, model, moment, task), {"subtopic_number": begun + 1, "probe": 0})

    return ask


def narrative(model: Model, brief: Brief) -> Interviewer:
    """Returns an interviewer that draws out one story for each heading. It is never shown the subtopics."""
    prompts = prompts_of("playground")["narrative"]

    async def ask(client: ModelClient, moment: Moment) -> Question | None:
        told, step = divmod(len(moment.turns) // 2, len(STORY_MOVES))
        if told == len(brief.topics):
            return None
        heading = brief.topics[told].name
        task = filled(prompts[STORY_MOVES[step]], topic=brief.topic, heading=heading, said=_latest(moment.turns, step))
        return Question(await _worded(client, model, moment, task))

    return ask


def exploratory(model: Model, brief: Brief) -> Interviewer:
    """Returns an interviewer that follows the participant's lead until time is up. It is never shown the guide."""
    prompts = prompts_of("playground")["exploratory"]
    aims = brief.research_questions or (brief.topic,)

    async def ask(client: ModelClient, moment: Moment) -> Question | None:
        threads, step = divmod(len(moment.turns) // 2, _THREAD)
        if step:
            task = filled(prompts["follow"], topic=brief.topic, said=_latest(moment.turns, step))
        else:
            openings = "\n".join(f"- {turn.text}" for turn in moment.turns[:: 2 * _THREAD])
            task = filled(
                prompts["open"], topic=brief.topic, aim=aims[threads % len(aims)], asked=openings or "Nothing."
            )
        return Question(await _worded(client, model, moment, task))

    return ask


async def _worded(client: ModelClient, model: Model, moment: Moment, task: str) -> str:
    return await client.say(model, [Message("user", task)], moment.seed, moment.conversation)


def _latest(turns: Sequence[BlindTurn], exchanges: int) -> str:
    """Returns the last few exchanges as the lines of a prompt."""
    lines = []
    for turn in turns[len(turns) - 2 * exchanges :]:
        speaker = "Interviewer" if turn.role is Role.INTERVIEWER else "Participant"
        lines.append(f"{speaker}: {' '.join(turn.text.split())}")
    return "\n".join(lines)


def _verdict(text: str) -> str:
    verdict = text_at(only_object(text, {"verdict"}), "verdict").casefold()
    if verdict not in _VERDICTS:
        raise UnusableError(Fault.UNPARSEABLE, f"the interviewer called an answer {quoted(verdict)}.")
    return verdict
