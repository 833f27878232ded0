"""The questions that a rubric puts about one item, and whether they have been answered."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from earwitness.domain.rating.rating import Answer, Slot, Status
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.study import State


@dataclass(frozen=True, slots=True)
class Question:
    """One question about an item: one slot, or all the turns that a criterion marks."""

    criterion: Criterion
    facet: str
    slots: tuple[Slot, ...]

    @property
    def turns(self) -> tuple[int, ...]:
        """The turns that it is about; none if it is about the whole item."""
        return tuple(slot.turn for slot in self.slots if slot.turn)

    def is_answered(self, answers: Mapping[Slot, Answer]) -> bool:
        """Returns whether each of its slots has a value or is not applicable."""
        return all(slot in answers and answers[slot].settles for slot in self.slots)

    def is_open(self, answers: Mapping[Slot, Answer]) -> bool:
        """Returns whether it must still be answered before the item can be submitted."""
        return not self.criterion.optional and not self.is_answered(answers)


def questions_for(rubric: Rubric, view: BlindView) -> list[Question]:
    """Returns the questions that a rubric puts about an item, in the order in which they are asked."""
    questions = []
    parts = {"", *(block.name for block in view.blocks)}
    for criterion in rubric.criteria:
        if criterion.only_with not in parts:
            continue
        role = criterion.asked_of_each
        turns = view.numbers_of(role) if role else (0,)
        for facet in criterion.facets:
            slots = tuple(Slot(criterion.name, turn, facet) for turn in turns)
            if criterion.marks_turns and slots:
                questions.append(Question(criterion, facet, slots))
            else:
                questions += [Question(criterion, facet, (slot,)) for slot in slots]
    return questions


def state_of(questions: Sequence[Question], answers: Mapping[Slot, Answer]) -> State:
    """Returns where a rater who has submitted these answers stands with the item."""
    given = []
    for question in questions:
        for slot in question.slots:
            if slot in answers:
                given.append(answers[slot])
    if any(answer.settles for answer in given) and not any(question.is_open(answers) for question in questions):
        return State.DONE
    return State.SKIPPED if any(answer.status is Status.SKIPPED for answer in given) else State.PENDING
