"""LLM-as-an-Interviewer (Kim et al., 2024): one model examines another. Its turns are an interview's whole state."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import Enum, StrEnum, auto
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.transcript import Role, Turn

SYSTEM, RUBRIC = "exam", "examiner-steps"
ATTEMPTS, FOLLOW_UPS, MOST = 3, 2, 20
ERRORS = ("concept", "misreading", "calculation")
KINDS = ("reasoning", "clarification", "facts")  # of follow-up
EXACT = "Exact check"  # the judge of what needed no model
NOT_MODIFIED = "The modification failed."


class Problem(NamedTuple):
    """A question as its file has it."""

    question: str
    answer: str
    solution: str = ""
    topic: str = ""

    @property
    def key(self) -> str:
        return content_hash(" ".join(self.question.split()))[:16]


class Way(StrEnum):
    """Of modifying a question."""

    NONE = "none"
    WITHHOLD = "withhold"
    PARAPHRASE = "paraphrase"
    RELATED = "related"

    @property
    def label(self) -> str:
        return {"none": "original", "withhold": "fact withheld", "paraphrase": "paraphrased"}.get(self, self.value)


class Step(StrEnum):
    QUESTION = "question"
    REQUEST = "request"
    FACT = "fact"
    ANSWER = "answer"
    FEEDBACK = "feedback"
    FOLLOW_UP = "follow-up"
    FOLLOW_UP_ANSWER = "follow-up answer"
    FOLLOW_UP_RETRY = "follow-up retry"  # only in a log
    ASIDE = "aside"  # only in a log: a greeting, or a farewell

    @property
    def role(self) -> Role:
        return Role.PARTICIPANT if self is Step.REQUEST or self.is_graded else Role.INTERVIEWER

    @property
    def is_graded(self) -> bool:
        return self in (Step.ANSWER, Step.FOLLOW_UP_ANSWER, Step.FOLLOW_UP_RETRY)


def turn_of(step: Step, text: str, role: Role | None = None, **known: Any) -> Turn:
    role = role or step.role
    speaker = "Candidate" if role is Role.PARTICIPANT else role.label
    return Turn(speaker, role, text, metadata={"step": step.value, **known})


def known(turn: Turn, name: str) -> Any:
    return (turn.metadata or {}).get(name)


def step_of(turn: Turn) -> Step:
    return next((step for step in Step if step == known(turn, "step")), Step.ASIDE)


def withheld(turns: Sequence[Turn]) -> str:
    """The fact that the candidate has still to ask for, if there is one."""
    return "" if any(step_of(turn) is Step.FACT for turn in turns) else known(turns[0], "withheld") or ""


@dataclass(frozen=True)
class ExamPlan:
    questions: str  # the name of the set
    candidate: Model  # In imported logs, models have a name and no address.
    interviewer: Model
    grader: Model
    way: Way = Way.PARAPHRASE
    attempts: int = ATTEMPTS
    follow_ups: int = FOLLOW_UPS
    seed: int = 0
    material: str = ""  # a hash of the questions
    version: str = ""  # of the prompts

    @property
    def models(self) -> list[Model]:
        return [self.candidate, self.interviewer, self.grader]

    @property
    def is_imported(self) -> bool:
        return not self.candidate.base_url

    @property
    def is_self_graded(self) -> bool:
        return self.candidate[:2] == self.grader[:2] and not self.is_imported

    @property
    def label(self) -> str:
        return f"{self.candidate.name}, {'imported' if self.is_imported else self.way.label}"

    def check(self) -> None:
        if not (1 <= self.attempts <= MOST and 0 <= self.follow_ups <= MOST):
            raise InputError(f"An interview has from 1 to {MOST} attempts, and up to {MOST} follow-ups.")

    def to_json(self) -> str:
        return compact_json(asdict(self))


class State(Enum):
    MODIFY = auto()
    ANSWER = auto()
    LISTEN = auto()  # for a request for the withheld fact
    SUPPLY = auto()
    GRADE = auto()
    FEEDBACK = auto()
    FOLLOW_UP = auto()
    DONE = auto()


def state_after(turns: Sequence[Turn], plan: ExamPlan) -> State:
    """Every transition. A request for the withheld fact uses no attempt."""
    if not turns:
        return State.MODIFY
    last, steps = turns[-1], [step_of(turn) for turn in turns]
    if last.role is Role.INTERVIEWER:
        return State.ANSWER
    if steps[-1] is Step.REQUEST:
        return State.SUPPLY
    if known(last, "correct") is None:
        may_be_asking = steps[-1] is Step.ANSWER and withheld(turns) and known(last, "asks") is None
        return State.LISTEN if may_be_asking else State.GRADE
    if steps[-1] is Step.ANSWER and not known(last, "correct") and steps.count(Step.ANSWER) < plan.attempts:
        return State.FEEDBACK
    return State.FOLLOW_UP if steps.count(Step.FOLLOW_UP) < plan.follow_ups else State.DONE


class Seat(NamedTuple):
    """What one conversation of an exam is about."""

    conversation: str
    problem: Problem
    repeat: int  # from 1
    revision: str | None  # as it finished, whatever has been corrected since


class Finding(NamedTuple):
    """One point of a model's summary."""

    is_strength: bool
    text: str
    evidence: tuple[str, ...]  # conversations
