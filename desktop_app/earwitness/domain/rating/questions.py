"""The questions that a rubric puts about one item, and whether they have been answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.study import State


@dataclass(frozen=True, slots=True)
class Prompt:
    """One stop on the way through an item: one slot, or all the turns that a criterion marks."""

    criterion: Criterion
    facet: str
    slots: tuple[Slot, ...]

    @property
    def turns(self) -> tuple[int, ...]:
        return tuple(slot.turn for slot in self.slots if slot.turn)

    def is_answered(self, answers: Mapping[Slot, Answer]) -> bool:
        return all(slot in answers and answers[slot].settles for slot in self.slots)

    def is_open(self, answers: Mapping[Slot, Answer]) -> bool:
        return not self.criterion.optional and not self.is_answered(answers)


def prompts_for(rubric: Rubric, view: BlindView) -> list[Prompt]:
    prompts = []
    parts = {"", *(block.name for block in view.blocks)}
    for criterion in (each for each in rubric.criteria if each.only_with in parts):
        role = criterion.target.role
        turns = view.numbers_of(role) if role else (0,)
        for facet in criterion.facets:
            slots = tuple(Slot(criterion.name, turn, facet) for turn in turns)
            if criterion.marks_turns and slots:
                prompts.append(Prompt(criterion, facet, slots))
            else:
                prompts += [Prompt(criterion, facet, (slot,)) for slot in slots]
    return prompts


def state_of(prompts: Sequence[Prompt], answers: Mapping[Slot, Answer]) -> State:
    given = [answers[slot] for prompt in prompts for slot in prompt.slots if slot in answers]
    if any(answer.settles for answer in given) and not any(prompt.is_open(answers) for prompt in prompts):
        return State.DONE
    return State.SKIPPED if any(answer.status is Status.SKIPPED for answer in given) else State.PENDING
