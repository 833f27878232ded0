"""All that an interviewer is told, and what it gives back. None of it can hold a memory or an insight."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from earwitness.domain.studies.blind_view import BlindTurn
from earwitness.domain.transcripts.transcript import Guide, Topic
from earwitness.llm.model_client import ModelClient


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

    @property
    def points(self) -> list[tuple[str, str]]:
        """Each subtopic after its heading, in the guide's order. A heading without any stands for itself."""
        points = []
        for topic in self.topics:
            points += [(topic.name, subtopic) for subtopic in topic.subtopics or (topic.name,)]
        return points


class Moment(NamedTuple):
    """Where one interview stands."""

    turns: Sequence[BlindTurn]
    minutes_left: float
    answers_left: int
    seed: int
    conversation: str
    answers_expected: float  # still to come, at the participant's pace so far
    notes: Mapping[str, Any]  # those of the interviewer's last question


class Question(NamedTuple):
    words: str
    notes: Mapping[str, Any] | None = None  # They are saved with the turn, so a resumed interviewer knows its place.


Interviewer = Callable[[ModelClient, Moment], Awaitable[Question | None]]  # None ends the interview.
