"""The tables of studies, their rubrics, draws and items."""

import json
from typing import Annotated, NamedTuple

from earwitness.domain.json_text import compact_json
from earwitness.store.tables.columns import (
    Code,
    Eraser,
    FileName,
    Holds,
    Id,
    Label,
    OwnStep,
    SpeechName,
    WordsColumn,
    in_json,
    in_name,
)
from earwitness.store.tables.table import (
    WITH_STUDY,
    Blanked,
    GoesWith,
    OwnedBy,
    Owner,
    Parent,
    Table,
)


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


STUDIES = Table(
    "studies",
    StoredStudy,
    packed=("id", "name", "name_key", "rubric_version"),
    deleted=[GoesWith(Parent.RATER, "shown_judge", Blanked("shown_judge = NULL"))],
)


def _in_paths(cell: str, eraser: Eraser) -> str:
    return compact_json([in_name(path, eraser) for path in json.loads(cell)])


class StoredTableMapping(NamedTuple):
    study_id: Id
    paths: Annotated[str, WordsColumn(Holds.FILE_NAME, _in_paths)]
    datasets: Label
    choices: Label


TABLE_MAPPINGS = Table("table_mappings", StoredTableMapping, deleted=[WITH_STUDY])


class StoredDraw(NamedTuple):
    id: Id
    study_id: Id
    kind: Code
    seed: int
    warnings: Annotated[str, WordsColumn(Holds.WARNING, in_json)]  # They name groups, and a group may be a person.
    created: Code
    last_transcript: int


DRAWS = Table("draws", StoredDraw, deleted=[WITH_STUDY])


class StoredItem(NamedTuple):
    id: Id
    study_id: Id
    view: OwnStep
    is_practice: bool


ITEMS = Table(
    "items",
    StoredItem,
    [OwnedBy(Owner.ITEM, "id")],
    packed=("id", "study_id", "view", "is_practice"),
    deleted=[WITH_STUDY],
)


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


class StoredTableLink(NamedTuple):
    item_id: Id
    name: FileName  # Like a file's, it may be a person's.
    target: FileName
    turn: int  # 0 where the link is to another name


TABLE_LINKS = Table("table_links", StoredTableLink, [OwnedBy(Owner.ITEM, "item_id")])


class StoredBorrowedTurn(NamedTuple):
    item_id: Id
    position: int
    revision_id: Id
    turn: int


BORROWED_TURNS = Table("borrowed_turns", StoredBorrowedTurn, [OwnedBy(Owner.ITEM, "item_id")])


class StoredPairSide(NamedTuple):
    item_id: Id
    side: int
    revision_id: Id
    first_turn: int
    last_turn: int
    system: SpeechName
    kind: Code
    matched: Code  # what it has in common with the other side


PAIR_SIDES = Table("pair_sides", StoredPairSide, [OwnedBy(Owner.ITEM, "item_id")])

_GroupName = Annotated[str, WordsColumn(Holds.WARNING, in_name)]  # A group may be a person.


class StoredReplacement(NamedTuple):
    study_id: Id
    reason: Code
    is_control: bool
    group_name: _GroupName
    other_group: _GroupName


REPLACEMENTS = Table("replacements", StoredReplacement, deleted=[WITH_STUDY])


class StoredReplacedTurns(NamedTuple):
    study_id: Id
    revision_id: Id
    first_turn: int
    last_turn: int


REPLACED_TURNS = Table(
    "replaced_turns", StoredReplacedTurns, [OwnedBy(Owner.REVISION, "revision_id")], deleted=[WITH_STUDY]
)
