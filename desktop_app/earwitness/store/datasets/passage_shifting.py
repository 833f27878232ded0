"""Keeping stored passages on their words through a permanent redaction. Only for use while erasing."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial

from earwitness.domain.datasets.scrubbing import Scrubber
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.passages.passage import Passage, passages_in
from earwitness.domain.passages.shifting import Change, Moved, all_shifted, by_item, changes_between
from earwitness.domain.rating.rating import Answer, Slot
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.verify.edits import REDACTED
from earwitness.store.database import Database
from earwitness.store.datasets.erasure_rewriting import rewrite
from earwitness.store.rating.draft_json import decoded_draft, encoded_draft
from earwitness.store.studies import studies
from earwitness.store.tables.rating import DRAFTS, RATINGS
from earwitness.store.tables.team import PASSAGE_RULINGS

_Changes = Mapping[int, Sequence[Change]]  # by turn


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
        of_item = [studies.study_of(db, item) or "", item]
        is_own = "study_id = ? AND item_id = ?"
        rewrite(db, RATINGS, "value", partial(_in_list, changes), f"{is_own} AND substr(value, 1, 2) = '[{{'", of_item)
        rewrite(db, DRAFTS, "draft", partial(_in_draft, changes), "item_id = ?", [item])
        for column in PASSAGE_RULINGS.words:
            rewrite(db, PASSAGE_RULINGS, column, partial(_in_list, changes), is_own, of_item)


def _in_list(changes: _Changes, cell: str) -> str:
    return compact_json(all_shifted(from_json(list[Passage], cell), changes))


def _in_draft(changes: _Changes, cell: str) -> str:
    def moved(_: Slot, answer: Answer) -> Answer:
        passages = passages_in(answer.value)
        return answer._replace(value=all_shifted(passages, changes)) if passages else answer

    return encoded_draft(decoded_draft(cell).rewritten(moved))
