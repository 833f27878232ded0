"""Applying, to the ratings that a packet sends back, the erasures that were made while it was out."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from earwitness.domain.datasets.tombstone import Tombstone
from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.passages.passage import PROPOSED, Passage, read_passages
from earwitness.domain.passages.shifting import all_shifted, by_item
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Study
from earwitness.domain.team.packet import Packet, damaged, decoded
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import name_key
from earwitness.store.database import Database
from earwitness.store.datasets import erasures
from earwitness.store.tables.rating import ReturnedRating
from earwitness.workflows.datasets.tombstones import WithdrawnNames
from earwitness.workflows.team.packets.merged import Merged


def criteria_in_words(study: Study) -> set[str]:
    """Returns the criteria whose answers can hold what a rater wrote."""
    return {criterion.name for criterion in study.rubric.criteria if criterion.answer_scale.can_hold_words}


def take_out_erased(
    db: Database, study: Study, packet: Packet, returned: dict[str, list[ReturnedRating]], result: Merged
) -> None:
    """Takes withdrawn names out of whatever the rater wrote, and blanks it on an item that has lost words.

    Which words an item lost is not known. Where they stood is, so passages are moved to stay on their own words.
    """
    tombstones = erasures.tombstones(db, packet.erasures)
    erased_from = {record for tombstone in tombstones for record in tombstone.records}
    names = WithdrawnNames(db, packet.erasures)
    marking = {criterion.name: criterion for criterion in study.rubric.criteria if criterion.marks_passages}
    in_words = criteria_in_words(study)
    for item, rows in returned.items():
        clean = _blanked if item in erased_from else names.taken_from
        for at, row in enumerate(rows):
            value = row.value
            has_words = bool(row.note)
            if value and row.criterion in marking:
                value, has_memos = _passages(marking[row.criterion], value, item, tombstones, clean)
                has_words |= has_memos
            elif value and row.criterion in in_words and isinstance(answer := decoded(value), str) and answer:
                value = compact_json(clean(answer))
                has_words = True
            rows[at] = row._replace(note=clean(row.note), value=value)
            if has_words and item in erased_from:
                result.blanked += 1
            elif has_words:
                result.unchecked += 1


def _blanked(text: str) -> str:
    return REDACTED if text else ""


def _passages(
    criterion: Criterion, value: str, item: str, tombstones: Sequence[Tombstone], clean: Callable[[str], str]
) -> tuple[str, bool]:
    """Returns an answer's passages as they stand after the erasures, and whether their rater wrote anything in them."""
    try:
        sent = read_passages(value)
    except InputError as error:
        raise damaged(error.cause.rstrip(".")) from None
    written = [_with_a_code(passage, criterion, clean) for passage in sent]
    has_words = any(passage.memo or passage.proposal for passage in written)
    passages = tuple(replace(passage, memo=clean(passage.memo)) for passage in written)
    for tombstone in tombstones:
        passages = all_shifted(passages, by_item(each for each in tombstone.moved if each.item == item).get(item, {}))
    return compact_json(passages), has_words


def _with_a_code(passage: Passage, criterion: Criterion, clean: Callable[[str], str]) -> Passage:
    """Returns a passage with its code's present name, or else as a proposal that is clear of the erased words.

    A name that the codebook no longer knows was erased from it. Proposals that lose their names stay apart.
    """
    if code := criterion.codebook.find(passage.code):
        return replace(passage, code=str(code.value))
    if passage.proposal and clean(passage.proposal) == passage.proposal:
        return passage
    return replace(passage, code=f"{PROPOSED}{REDACTED} {content_hash(name_key(passage.code))[:2]}")
