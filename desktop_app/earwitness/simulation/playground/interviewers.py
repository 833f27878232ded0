"""The interviewers. Each is given a brief and the words said so far, and so can see no memory and no insight."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.judges.calls import Message
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.studies.item import BlindTurn
from earwitness.domain.transcripts.transcript import Guide, Role, Topic
from earwitness.llm.model_client import ModelClient
from earwitness.simulation.playground import python_interviewer
from earwitness.simulation.playground.plan import InterviewerChoice, InterviewerKind
from earwitness.simulation.prompts import filled, prompts_of, seed_for, version_of

END = "[END]"


@dataclass(frozen=True)
class Brief:
    topic: str
    research_questions: tuple[str, ...]
    topics: tuple[Topic, ...]

    @classmethod
    def of(cls, topic: str, guide: Guide) -> "Brief":
        """Returns what an interviewer may know of a guide, which is not its insights."""
        return cls(topic, guide.research_questions, guide.topics)

    @property
    def fills(self) -> dict[str, str]:
        """The text for each name that a prompt may have in braces."""
        lines = []
        for topic in self.topics:
            lines.append(topic.name)
            lines += [f"- {subtopic}" for subtopic in topic.subtopics]
        guide = "\n".join(lines)
        questions = "\n".join(f"- {question}" for question in self.research_questions) or "None are given."
        return {"topic": self.topic, "guide": guide, "research_questions": questions}


class Moment(NamedTuple):
    """Where one interview stands."""

    turns: Sequence[BlindTurn]
    minutes_left: float
    answers_left: int
    seed: int
    conversation: str


Interviewer = Callable[[ModelClient, Moment], Awaitable[str | None]]  # None ends the interview.


def prepare(choice: InterviewerChoice, brief: Brief, seed: int) -> tuple[Interviewer, str]:
    """Returns the interviewer, and the version of its prompt or code. A user's Python is run from here on."""
    prompts = prompts_of("playground")["interviewer"]
    if choice.kind is InterviewerKind.PYTHON:
        function, version = python_interviewer.loaded(choice.source)
        return _calling(function, brief), version
    if choice.model is None:
        raise InputError("This interviewer needs a model.")
    if choice.kind is InterviewerKind.SCRIPTED:
        return _scripted(choice.model, brief, seed), version_of(prompts["script"])
    if choice.kind is InterviewerKind.PROMPT:
        parts = (choice.source, prompts["opening"], "{answer}")
    else:
        parts = (prompts["adaptive"], prompts["opening"], prompts["next"])
    return _prompted(choice.model, brief, *parts), version_of(*parts)


def unfilled(prompt: str) -> list[str]:
    """Returns the names in braces that nothing will take the place of."""
    blanks = dict.fromkeys(Brief("", (), ()).fills, "")
    return sorted(set(re.findall(r"\{\w+\}", filled(prompt, **blanks))))


def _scripted(model: Model, brief: Brief, seed: int) -> Interviewer:
    """Returns an interviewer that asks the guide's subtopics in order.

    One that is not yet a question is put into words once, and everyone is asked those words.
    """
    script = []
    for topic in brief.topics:
        subtopics = topic.subtopics or (topic.name,)
        script += [(topic.name, subtopic) for subtopic in subtopics]

    async def ask(client: ModelClient, moment: Moment) -> str | None:
        asked = len(moment.turns) // 2
        if asked >= len(script):
            return None
        heading, subtopic = script[asked]
        if subtopic.endswith(("?", "？", "؟")):
            return subtopic
        task = filled(
            prompts_of("playground")["interviewer"]["script"], topic=brief.topic, heading=heading, subtopic=subtopic
        )
        return await client.say(model, [Message("user", task)], seed_for(seed, "script", asked))

    return ask


def _prompted(model: Model, brief: Brief, system: str, opening: str, onward: str) -> Interviewer:
    async def ask(client: ModelClient, moment: Moment) -> str | None:
        messages = [Message("system", filled(system, **brief.fills)), Message("user", opening)]
        messages += [Message("assistant" if t.role is Role.INTERVIEWER else "user", t.text) for t in moment.turns]
        if moment.turns:
            left = {"minutes": max(1, round(moment.minutes_left)), "answers": moment.answers_left}
            messages[-1] = Message("user", filled(onward, answer=moment.turns[-1].text, **left))
        return await client.say(model, messages, moment.seed, moment.conversation)

    return ask


def _calling(function: Callable[..., Any], brief: Brief) -> Interviewer:
    async def ask(client: ModelClient, moment: Moment) -> str | None:
        transcript = [{"role": turn.role.value, "content": turn.text} for turn in moment.turns]
        about = {
            "topic": brief.topic,
            "research_questions": list(brief.research_questions),
            "interview_guide": [{"topic": t.name, "subtopics": list(t.subtopics)} for t in brief.topics],
            "minutes_left": moment.minutes_left,
            "seed": moment.seed,
        }

        return await python_interviewer.ask(partial(function, transcript, about), client.timeout)

    return ask
