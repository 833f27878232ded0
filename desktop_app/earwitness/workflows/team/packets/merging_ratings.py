"""A rating packet's work. Rows stay rows until something about them is unusual, which is what keeps this quick."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.rating.questions import Prompt, prompts_for, state_of
from earwitness.domain.rating.rating import Action, RaterKind, Status, standing, submitted
from earwitness.domain.rating.values import cell_text
from earwitness.domain.studies.item import BlindView
from earwitness.domain.studies.study import State, Study
from earwitness.domain.team.packet import Packet, Parcel, Rows, damaged, decoded, texts
from earwitness.domain.verify.edits import REDACTED
from earwitness.domain.words import quoted
from earwitness.store.datasets import erasures
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import disputes, packet_returns, packets
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets.merged import Merged

_ACTIONS = {action.value for action in Action} - {Action.JUDGE}
_REMARK, _SETTLING = ("", 0, ""), {Status.ANSWERED.value, Status.NOT_APPLICABLE.value}
Row = Sequence[Any]


class _Form(NamedTuple):
    prompts: list[Prompt]
    slots: set[tuple[Any, ...]]
    needed: set[tuple[Any, ...]]


class RatingsMerger:
    def __init__(self, project: Project) -> None:
        self._db, self._forms = project.db, dict[tuple[str, str], _Form]()
        self._sound: set[tuple[Any, ...]] = set()  # answers known to be on their scale

    def merge(self, parcel: Parcel, result: Merged) -> None:
        db, packet = self._db, parcel.packet
        study, rater = studies.by_id(db, packet.study), raters.by_id(db, packet.rater)
        if study is None or rater is None or rater.kind in (RaterKind.JUDGE, RaterKind.KEY):
            raise InputError("its study or its rater is not in this project. Is this an older copy of the project?")
        if packet.rubric != study.rubric_version:
            raise InputError(f"it answers another version of the rubric than {quoted(study.name)} now has.")
        if packets.is_anothers(db, packet):
            raise damaged("it was made for someone else")
        result.rater, queue = rater.name, Queue(db, study.id, rater.id)
        allowed, known = queue.ever_assigned(), packet_returns.known_steps(db, packet)
        steps = _new_steps(parcel.tables["steps"], known, allowed)
        new, items = {row[0]: row[1] for row in steps}, defaultdict[str, list[Row]](list)
        for row in parcel.tables["ratings"]:
            if new.get(row[1]) == row[2]:
                items[row[2]].append(row)
            elif row[2] not in allowed:
                result.left_out["on items that were erased, or never this person's"] += 1
            elif known.get(row[1]) != row[2]:
                raise damaged("an answer belongs to no step")
        self._blank_notes(study, packet, items, result)
        had_work, states = set(known.values()), {}
        for item, rows in items.items():
            states[item] = self._check(study, packet, item, rows, item in had_work)
        rows = [row for own in items.values() for row in own]
        packet_returns.add_ratings(db, packet, steps, rows, reveals := _reveals(parcel.tables["reveals"], allowed))
        self._spoil_successors(study, packet, reveals)
        queue.set_states({item: state or self._settle(study, packet, item) for item, state in states.items()})
        notes = sum(not row[3] for row in rows)
        result.unchecked = notes * (erasures.latest(db) > packet.erasures)
        result.added.update(ratings=len(rows) - notes, notes=notes)

    def _spoil_successors(self, study: Study, packet: Packet, reveals: Rows) -> None:
        """No answer to the same text in a later study can be shown to have come before these."""
        order = [each.id for each in studies.all_studies(self._db)]
        if later := order[order.index(study.id) + 1 :]:
            for id_, item, shown, _, created, _ in reveals:
                for other, twin in studies.twins(self._db, item):
                    if other in later:
                        reveal = (f"r{content_hash(id_ + twin)[:19]}", twin, shown, "[]", created, 0)
                        packet_returns.add_ratings(self._db, packet._replace(study=other), (), (), [reveal])

    def _form(self, study: Study, item: str) -> _Form:
        has_turns = any(criterion.target.role for criterion in study.rubric.criteria)
        if (key := (study.id, item * has_turns)) not in self._forms:
            prompts = prompts_for(study.rubric, studies.item(self._db, item).view if has_turns else BlindView(()))
            slots = {slot[:3]: prompt.criterion.optional for prompt in prompts for slot in prompt.slots}
            self._forms[key] = _Form(
                prompts, {*slots, _REMARK}, {slot for slot, optional in slots.items() if not optional}
            )
        return self._forms[key]

    def _check(self, study: Study, packet: Packet, item: str, rows: Rows, had_work: bool) -> State | None:
        """The item's state, where these rows alone make it plain."""
        form = self._form(study, item)
        slots = {(row[3], row[4], row[5]) for row in rows}
        is_plain = not had_work
        if not slots <= form.slots:
            raise damaged("it answers a question that the study does not ask")
        for row in rows:
            if (answer := (study.id, row[3], row[6], row[7])) not in self._sound:
                _check_answer(study, row[3], row[6], row[7])
                self._sound.add(answer)
            is_plain = is_plain and row[9] == "[]" and row[6] in _SETTLING
        if is_plain and len(slots) == len(rows) and form.needed and slots >= form.needed:
            return State.DONE
        earlier = {rating.id: rating.slot[:3] for rating in ratings.of_item(self._db, study.id, item, packet.rater)}
        for row in rows:
            if any(earlier.get(each) != tuple(row[3:6]) for each in texts(row[9])):
                raise damaged("an answer replaces one that is not this person's to the same question")
            earlier[row[0]] = tuple(row[3:6])
        return None

    def _settle(self, study: Study, packet: Packet, item: str) -> State:
        history = ratings.of_item(self._db, study.id, item, packet.rater)
        clashes = any(len(answers) > 1 for answers in standing(history).values())
        disputes.mark(self._db, disputes.RATING, item, packet.rater, clashes)
        return state_of(self._form(study, item).prompts, submitted(history))

    def _blank_notes(self, study: Study, packet: Packet, items: dict[str, list[Row]], result: Merged) -> None:
        """What was erased is not known, so nothing that was written about that text can be let in."""
        since = {record for tombstone in erasures.tombstones(self._db, packet.erasures) for record in tombstone.records}
        free = {criterion.name for criterion in study.rubric.criteria if criterion.answer_scale.can_hold_words}
        for item in since & items.keys():
            for at, row in enumerate(items[item]):
                value = compact_json(REDACTED) if row[3] in free and row[7] else row[7]
                items[item][at] = (*row[:7], value, row[8] and REDACTED, row[9])
                result.blanked += items[item][at] != tuple(row)


def _new_steps(rows: Rows, known: dict[str, str], allowed: set[str]) -> list[Row]:
    new, seen = [], dict(known)
    for row in rows:
        id_, item, action, undoes, seconds, _ = row
        if id_ not in known and item in allowed:
            is_timed = seconds is None or (0 <= seconds < 1e9 and math.isfinite(seconds))
            if action not in _ACTIONS or not is_timed or (undoes is not None and seen.get(undoes) != item):
                raise damaged("one of its steps makes no sense")
            seen[id_] = item
            new.append(row)
    return new


def _reveals(rows: Rows, allowed: set[str]) -> list[Row]:
    if any(row[2] not in (PEERS, JUDGE) or texts(row[3]) is None for row in rows):
        raise damaged("it does not say what its rater was shown")
    return [row for row in rows if row[1] in allowed]


def _check_answer(study: Study, name: str, status: str, encoded: str | None) -> None:
    if status not in tuple(Status) or (status == Status.ANSWERED) != (encoded is not None):
        raise damaged("an answer has no value, or should have none")
    if encoded is not None:
        value = decoded(encoded)
        criterion = next((each for each in study.rubric.criteria if each.name == name), None)
        try:
            is_plain = isinstance(value, str | int | float) or (
                isinstance(value, list) and all(isinstance(v, str | int | float) for v in value)
            )
            is_sound = is_plain and (
                compact_json(criterion.parse(cell_text(value))) == compact_json(value)
                if criterion
                else encoded in ("0", "1")
            )
        except (InputError, OverflowError):
            is_sound = False
        if not is_sound:
            raise damaged(f"{quoted(encoded)} is not on the scale of {quoted(name)}")
