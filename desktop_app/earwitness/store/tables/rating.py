"""The tables of raters, their queues, and what they have answered and seen."""

from typing import Annotated, NamedTuple

from earwitness.domain.passages.passage import passages_in, reworded
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.studies.scales import SCALES
from earwitness.store.rating.draft_json import decoded_draft, encoded_draft
from earwitness.store.tables.columns import Code, Eraser, Holds, Id, Label, WordsColumn, in_answer
from earwitness.store.tables.table import (
    BUILT_ANEW,
    WITH_RATER,
    WITH_STUDY,
    Blanked,
    GoesWith,
    IfKnown,
    OwnedBy,
    Owner,
    Parent,
    Returned,
    Table,
)

_OF_AN_ITEM = [OwnedBy(Owner.ITEM, "item_id")]


class StoredRater(NamedTuple):
    id: Id
    name: Label
    name_key: Label
    kind: Code
    settings: Label | None = None  # of a judge that is run from here; never a key


RATERS = Table("raters", StoredRater, packed=("id", "name", "name_key", "kind"))


class StoredFormerRater(NamedTuple):
    id: Id
    rater_id: Id


FORMER_RATERS = Table("former_raters", StoredFormerRater, deleted=[WITH_RATER])


class StoredFilingName(NamedTuple):
    name: Label
    rater_id: Id | None  # None: its rater has gone, and nobody else may file under it


FILING_NAMES = Table(
    "filing_names", StoredFilingName, deleted=[GoesWith(Parent.RATER, "rater_id", Blanked("rater_id = NULL"))]
)


class StoredAssignment(NamedTuple):
    study_id: Id
    rater_id: Id
    position: int
    id: Id
    item_id: Id
    state: Code


ASSIGNMENTS = Table("assignments", StoredAssignment, _OF_AN_ITEM, packed=BUILT_ANEW, deleted=[WITH_STUDY, WITH_RATER])


class StoredReassignment(NamedTuple):
    item_id: Id
    rater_id: Id


REASSIGNED = Table("reassigned", StoredReassignment, _OF_AN_ITEM, deleted=[WITH_RATER])


class StoredStep(NamedTuple):
    id: Id
    study_id: Id
    rater_id: Id
    item_id: Id
    action: Code
    undoes: Id | None
    seconds: float | None
    created: Code


class ReturnedStep(NamedTuple):
    id: str
    item_id: str
    action: str
    undoes: str | None
    seconds: float | None
    created: str


STEPS = Table(
    "steps",
    StoredStep,
    _OF_AN_ITEM,
    packed=("study_id", "rater_id", *ReturnedStep._fields),
    returned=Returned(ReturnedStep, "rater_id = ?1", IfKnown.FAIL),
    deleted=[WITH_STUDY, WITH_RATER],
)

_SCALES_IN_WORDS = ", ".join(f"'{scale.name}'" for scale in SCALES.values() if scale.can_hold_words)
# The study and name of each criterion that is answered in words.
FREE_TEXT_CRITERIA = (
    "SELECT s.id, json_extract(c.value, '$.name') FROM studies s JOIN rubrics ON version = rubric_version, "
    f"json_each(definition, '$.criteria') c WHERE json_extract(c.value, '$.scale') IN ({_SCALES_IN_WORDS})"
)
_IS_FREE_TEXT = f"(study_id, criterion) IN ({FREE_TEXT_CRITERIA})"


class StoredRating(NamedTuple):
    id: Id
    step_id: Id
    study_id: Id
    item_id: Id
    rater_id: Id
    criterion: Label
    turn: int
    facet: Label
    repeat: int
    status: Code
    value: Annotated[str, WordsColumn(Holds.NOTE, in_answer, _IS_FREE_TEXT, author="rater_id")] | None
    note: Annotated[str, WordsColumn(Holds.NOTE, author="rater_id")]
    supersedes: Code


class ReturnedRating(NamedTuple):
    id: str
    step_id: str
    item_id: str
    criterion: str
    turn: int
    facet: str
    status: str
    value: str | None
    note: str
    supersedes: str


RATINGS = Table(
    "ratings",
    StoredRating,
    [*_OF_AN_ITEM, OwnedBy(Owner.JUDGE_SHOWN_IT, "rater_id", on_deletion=Blanked("note = ''"))],  # It may quote it.
    packed=("study_id", "rater_id", "repeat", *ReturnedRating._fields),
    returned=Returned(ReturnedRating, "rater_id = ?1 AND repeat = 1", IfKnown.FAIL),
    deleted=[WITH_STUDY, WITH_RATER],
)


class StoredReveal(NamedTuple):
    id: Id
    study_id: Id
    item_id: Id
    rater_id: Id
    shown: Code
    known: Code
    created: Code
    midway: bool  # whether the rater still had items to rate


class ReturnedReveal(NamedTuple):
    id: str
    item_id: str
    shown: str
    known: str
    created: str
    midway: int


REVEALS = Table(
    "reveals",
    StoredReveal,
    _OF_AN_ITEM,
    packed=("study_id", "rater_id", *ReturnedReveal._fields),
    returned=Returned(ReturnedReveal, "rater_id = ?1", IfKnown.SKIP),
    deleted=[WITH_STUDY, WITH_RATER],
)


class StoredPastReveal(NamedTuple):
    rater_id: Id
    shown: Code
    revision_id: Id
    first_turn: int
    last_turn: int
    prepared: Id  # a hash of the item's key if a simulation made it, and otherwise empty
    criteria: Label  # their names, as JSON


PAST_REVEALS = Table("past_reveals", StoredPastReveal, [OwnedBy(Owner.REVISION, "revision_id")], deleted=[WITH_RATER])


def _in_draft(cell: str, eraser: Eraser) -> str:
    """Rewrites the notes, free-text answers and memos of a draft, and no option that was chosen."""

    def scrubbed(slot: Slot, answer: Answer) -> Answer:
        value = answer.value
        if passages := passages_in(value):
            value = tuple(reworded(passage, eraser.scrubber.text) for passage in passages)
        elif slot.criterion in eraser.free_text and isinstance(value, str):
            value = eraser.scrubber.text(value)
        return Answer(answer.status, value, eraser.scrubber.text(answer.note))

    return encoded_draft(decoded_draft(cell).rewritten(scrubbed))


class StoredDraft(NamedTuple):
    item_id: Id
    rater_id: Id
    draft: Annotated[str, WordsColumn(Holds.NOTE, _in_draft)]


DRAFTS = Table("drafts", StoredDraft, _OF_AN_ITEM, deleted=[WITH_RATER])
