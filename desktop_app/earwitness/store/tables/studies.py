"""The tables of studies, their rubrics, draws and items."""

from typing import Annotated, NamedTuple

from earwitness.store.tables.columns import Code, Holds, Id, Label, OwnStep, SpeechName, WordsColumn, in_json
from earwitness.store.tables.table import OwnedBy, Owner, Table


class StoredRubric(NamedTuple):
    version: Id
    definition: Label


RUBRICS = Table("rubrics", StoredRubric, packed=("version", "definition"))


class StoredStudy(NamedTuple):
    id: Id
    name: Label
    name_key: Label
    rubric_version: Id
    plan: Label
    created: Code
    shown_judge: Id | None = None


STUDIES = Table("studies", StoredStudy, packed=("id", "name", "name_key", "rubric_version"))


class StoredDraw(NamedTuple):
    id: Id
    study_id: Id
    kind: Code
    seed: int
    warnings: Annotated[str, WordsColumn(Holds.WARNING, in_json)]  # They name groups, and a group may be a person.
    created: Code
    last_transcript: int


DRAWS = Table("draws", StoredDraw)


class StoredItem(NamedTuple):
    id: Id
    study_id: Id
    view: OwnStep
    is_practice: bool


ITEMS = Table("items", StoredItem, [OwnedBy(Owner.ITEM, "id")], packed=("id", "study_id", "view", "is_practice"))


class StoredItemSource(NamedTuple):
    item_id: Id
    draw_id: Id
    revision_id: Id | None
    first_turn: int
    last_turn: int
    group_name: SpeechName
    key: SpeechName
    interview: SpeechName
    split: Code


ITEM_SOURCES = Table("item_sources", StoredItemSource, [OwnedBy(Owner.ITEM, "item_id")])


class StoredBorrowedTurn(NamedTuple):
    item_id: Id
    position: int
    revision_id: Id
    turn: int


BORROWED_TURNS = Table("borrowed_turns", StoredBorrowedTurn, [OwnedBy(Owner.ITEM, "item_id")])
