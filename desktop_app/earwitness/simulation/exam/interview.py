"""One interview of LLM-as-an-Interviewer: a handler for each state of `domain.exam`."""

import json
from collections.abc import Callable, Sequence
from typing import Any

from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.simulation.exam import (
    ERRORS,
    KINDS,
    NOT_MODIFIED,
    ExamPlan,
    Problem,
    Seat,
    State,
    Step,
    Way,
    known,
    state_after,
    step_of,
    turn_of,
    withheld,
)
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import tokens
from earwitness.llm.model_client import CallFailedError, ModelClient
from earwitness.llm.replies import storable
from earwitness.llm.structured import object_schema, only_object, text_at, texts_schema
from earwitness.simulation.exam.answer_check import gives_away, is_exactly
from earwitness.simulation.prompts import filled, prompts_of, seed_for, version_of

_TEXT, _FLAG = {"type": "string"}, {"type": "boolean"}
_GRADE = object_schema({"reason": _TEXT, "correct": _FLAG, "error": {"type": "string", "enum": [*ERRORS, "none"]}})
_FOLLOW_UP = object_schema({"kind": {"type": "string", "enum": list(KINDS)}, "question": _TEXT, "answer": _TEXT})
_DRAFTS = 2  # of feedback


def prompt_version() -> str:
    return version_of(prompts_of("exam"))


def _as_lines(turns: Sequence[Turn]) -> str:
    return "\n".join(json.dumps({turn.speaker: turn.text}, ensure_ascii=False) for turn in turns)


def _flag_at(document: Any, key: str) -> bool:
    if not isinstance(found := document.get(key), bool):
        raise UnusableError(Fault.UNPARSEABLE, f"the reply's {key} is neither true nor false.")
    return found


class Interview:
    def __init__(self, board: ModelClient, plan: ExamPlan, seat: Seat, begun: Sequence[Turn]) -> None:
        self._board = board
        self._plan = plan
        self._seat = seat
        self._problem = seat.problem
        self._turns = list(begun)
        self._prompts = prompts_of("exam")

    async def conduct(self, grown: Callable[[Sequence[Turn]], object]) -> None:
        """Tells `grown` of each turn, an answer only once it has its grade. Raises `CallFailedError`."""
        handlers = {
            State.MODIFY: self._modify,
            State.ANSWER: self._answer,
            State.LISTEN: self._listen,
            State.SUPPLY: self._supply,
            State.GRADE: self._grade,
            State.FEEDBACK: self._feed_back,
            State.FOLLOW_UP: self._follow_up,
        }
        while (state := state_after(self._turns, self._plan)) is not State.DONE:
            await handlers[state]()
            if state_after(self._turns, self._plan) not in (State.LISTEN, State.GRADE):
                grown(self._turns)

    @property
    def _seed(self) -> int:
        return seed_for(self._plan.seed, self._problem.key, self._seat.repeat, len(self._turns))

    def _task(self, template: str, problem: Problem | None = None, **fills: str) -> list[Message]:
        about = filled(self._prompts["problem"], **(problem or self._problem)._asdict())
        return [Message("user", filled(template, problem=about, interview=_as_lines(self._turns), **fills))]

    def _note(self, **more: Any) -> None:
        self._turns[-1] = self._turns[-1]._replace(metadata={**(self._turns[-1].metadata or {}), **more})

    def _gives_away(self, text: str, seen: str) -> bool:
        return gives_away(text, self._problem.answer, self._problem.solution, seen)

    async def _modify(self) -> None:
        way = self._plan.way
        original = self._problem.question
        prompts = self._prompts["modify"]
        keys = ("question", "fact") if way is Way.WITHHOLD else ("question",)

        def read(text: str) -> Turn:
            question, *fact = (text_at(only_object(text, set(keys)), key) for key in keys)
            if tokens(question) == tokens(original):
                raise UnusableError(Fault.UNPARSEABLE, "the question is unchanged.")
            if self._gives_away("\n".join([question, *fact]), original):
                raise UnusableError(Fault.UNPARSEABLE, "the new question gives the answer away.")
            held = {"withheld": fact[0]} if fact else {}
            return turn_of(Step.QUESTION, question, None, modified=way.value, **held)

        if way is Way.NONE:
            return self._turns.append(turn_of(Step.QUESTION, original))
        task = self._task(prompts["frame"], task=prompts[way].strip())
        try:  # It is filed under no conversation, so that every candidate gets the same question.
            asked = await self._board.insist(self._plan.interviewer, task, self._seed, read, texts_schema(*keys))
        except CallFailedError as error:
            raise CallFailedError(f"{NOT_MODIFIED} {error}") from None
        return self._turns.append(asked)

    async def _answer(self) -> None:
        """The candidate is given the words of the turns, and never their metadata."""
        said = (Message("user" if turn.role is Role.INTERVIEWER else "assistant", turn.text) for turn in self._turns)
        messages = [Message("system", self._prompts["candidate"].strip()), *said]
        reply = await self._board.say(self._plan.candidate, messages, self._seed, self._seat.conversation)
        is_follow_up = step_of(self._turns[-1]) is Step.FOLLOW_UP
        self._turns.append(turn_of(Step.FOLLOW_UP_ANSWER if is_follow_up else Step.ANSWER, reply))

    async def _listen(self) -> None:
        turns, schema = self._turns, object_schema({"asks": _FLAG})
        task = self._task(self._prompts["listen"], fact=withheld(turns), question=turns[0].text, reply=turns[-1].text)

        def read(text: str) -> bool:
            return _flag_at(only_object(text, {"asks"}), "asks")

        if await self._board.insist(self._plan.interviewer, task, self._seed, read, schema, self._seat.conversation):
            turns[-1] = turn_of(Step.REQUEST, turns[-1].text)
        else:
            self._note(asks=False)

    async def _supply(self) -> None:
        self._turns.append(turn_of(Step.FACT, withheld(self._turns)))

    async def _grade(self) -> None:
        *_, asked, answer = self._turns
        is_main = step_of(answer) is Step.ANSWER
        # A follow-up's reference is a model's, and a number given without the withheld fact may be from memory.
        lacking = withheld(self._turns) if is_main else ""
        exact = is_exactly(answer.text, self._problem.answer) if is_main and not lacking else None
        if exact:
            return self._note(correct=True, exact=True)
        problem = (
            self._problem._replace(question=self._turns[0].text)
            if is_main
            else Problem(asked.text, known(asked, "reference"))
        )
        note = self._prompts["checked"] if exact is False else ""
        if lacking:
            note = filled(self._prompts["unasked"], fact=lacking)

        def read(text: str) -> dict[str, Any]:
            document = only_object(text, {"correct"})
            is_correct = exact is None and _flag_at(document, "correct")
            reason = document.get("reason")
            error = {"error": document["error"]} if not is_correct and document.get("error") in ERRORS else {}
            return {
                "correct": is_correct,
                **error,
                "reason": storable(reason.strip()) if isinstance(reason, str) else "",
            }

        task = self._task(self._prompts["grade"], problem, note=note)
        grade = await self._board.insist(self._plan.grader, task, self._seed, read, _GRADE, self._seat.conversation)
        return self._note(**grade, exact=exact is False)

    async def _feed_back(self) -> None:
        """A draft that gives the answer away is never shown. If every draft does, a set sentence stands in."""
        seen = "\n".join(turn.text for turn in self._turns if step_of(turn) in (Step.QUESTION, Step.FACT))
        for caught in range(_DRAFTS):
            task = self._task(self._prompts["feedback"], note=self._prompts["caught"] * bool(caught))
            draft = await self._board.say(self._plan.interviewer, task, self._seed, self._seat.conversation)
            if not self._gives_away(draft, seen):
                return self._turns.append(turn_of(Step.FEEDBACK, draft, caught=caught))
        return self._turns.append(turn_of(Step.FEEDBACK, self._prompts["neutral_feedback"], caught=_DRAFTS, set=True))

    async def _follow_up(self) -> None:
        def read(text: str) -> Turn:
            document = only_object(text, {"question"})
            kind, question, reference = (text_at(document, key) for key in ("kind", "question", "answer"))
            if kind not in KINDS:
                raise UnusableError(Fault.UNPARSEABLE, "the follow-up is of no known kind.")
            seen = "\n".join(turn.text for turn in self._turns)
            # A question that offers a choice must name its own answer among the others.
            answers_itself = " or " not in question and gives_away(question, reference, seen=seen)
            if answers_itself or self._gives_away(question, seen):
                raise UnusableError(Fault.UNPARSEABLE, "the follow-up gives the answer away.")
            return turn_of(Step.FOLLOW_UP, question, kind=kind, reference=reference)

        task = self._task(self._prompts["follow_up"])
        model = self._plan.interviewer
        self._turns.append(await self._board.insist(model, task, self._seed, read, _FOLLOW_UP, self._seat.conversation))
