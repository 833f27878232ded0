"""Keeping stored passages on their words, and with their codes, through an erasure. Only for use while erasing."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.passages.shifting import Change, Moved, all_shifted, by_item, changes_between
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.verify.edits import REDACTED
from earwitness.store.database import IN_LIST, Database, json_list
from earwitness.store.datasets.erasure_rewriting import rewrite
from earwitness.store.rating.draft_json import decoded_draft, encoded_draft
from earwitness.store.studies import studies
from earwitness.store.tables.rating import DRAFTS, RATINGS
from earwitness.store.tables.team import PASSAGE_RULINGS

_Rewriting = Callable[[Iterable[Passage]], tuple[Passage, ...]]


def moves_of(db: Database, items: Collection[str], scrubber: Scrubber, anew: Mapping[str, BlindView]) -> list[Moved]:
    """Returns how scrubbing is about to change the turns of those items in which passages can be marked.

    `anew` has the items that were cut again under their masks.
    """
    coded = {study.id for study in studies.all_studies(db) if any(c.marks_passages for c in study.rubric.criteria)}
    found = []
    for item in items:
        if studies.study_of(db, item) not in coded:
            continue
        for number, turn in enumerate(studies.item(db, item).view.turns, 1):
            if item in anew:
                changes = changes_between(turn.text, scrubber.text(anew[item].turns[number - 1].text))
            else:
                changes = [Change(start, stop, len(REDACTED)) for start, stop in scrubber.spans(turn.text)]
            if changes:
                found.append(Moved(item, number, changes))
    return found


def shift(db: Database, moved: Sequence[Moved]) -> None:
    """Moves the passages of every rating, draft and ruling on these items."""
    for item, changes in by_item(moved).items():
        _rewrite(db, studies.study_of(db, item) or "", "", [item], partial(all_shifted, changes=changes))


def respell(db: Database, study: str, criterion: str, current: _Rewriting) -> None:
    """Passes a criterion's passages, in every rating, draft and ruling, through `current`."""
    _rewrite(db, study, criterion, studies.item_ids(db, study), current)


def _rewrite(db: Database, study: str, criterion: str, items: Collection[str], change: _Rewriting) -> None:
    """Rewrites the passages on some of a study's items: on one criterion, or on all if that is blank."""

    def in_list(cell: str) -> str:
        return compact_json(change(from_json(list[Passage], cell)))

    def in_answer(slot: Slot, answer: Answer) -> Answer:
        passages = passages_in(answer.value)
        return answer._replace(value=change(passages)) if passages and criterion in ("", slot.criterion) else answer

    def in_draft(cell: str) -> str:
        return encoded_draft(decoded_draft(cell).rewritten(in_answer))

    is_own = f"study_id = ? AND ? IN ('', criterion) AND item_id {IN_LIST}"
    own = [study, criterion, json_list(items)]
    rewrite(db, RATINGS, "value", in_list, f"{is_own} AND substr(value, 1, 2) = '[{{'", own)
    rewrite(db, DRAFTS, "draft", in_draft, f"item_id {IN_LIST}", [json_list(items)])
    for column in PASSAGE_RULINGS.words:
        rewrite(db, PASSAGE_RULINGS, column, in_list, is_own, own)
