"""Each rater's queue of items in a study, and the drafts that they have not submitted."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from earwitness.domain.ids import new_id
from earwitness.domain.json_text import compact_json
from earwitness.domain.rating.rating import Answer, Draft, Slot, Status
from earwitness.domain.studies.study import State, Tally
from earwitness.store.database import Database, Row
from earwitness.store.rating.ratings import as_value

_OWN = "FROM assignments WHERE study_id = ? AND rater_id = ?"
_LEFT = (
    "SELECT count(*) FROM assignments INDEXED BY assignments_left "
    "WHERE study_id = ? AND rater_id = ? AND state != 'done' AND state"
)
_RELIEVED_OF_SOME = "SELECT DISTINCT rater_id FROM reassigned JOIN items i ON i.id = item_id WHERE study_id = ?"
_STATES = {state.value: state for state in State}


@dataclass(frozen=True)
class Queue:
    db: Database
    study: str
    rater: str

    def fill(self, items: Iterable[tuple[str, State]]) -> None:
        self.db.run_many(
            "INSERT INTO assignments VALUES (?, ?, ?, ?, ?, ?)",
            ((self.study, self.rater, i, new_id(), item, state.value) for i, (item, state) in enumerate(items, 1)),
        )

    def rearrange(self, items: Sequence[tuple[str, State]]) -> None:
        """Whatever the queue loses is remembered, so that late work on it is still taken."""
        lost = self.states().keys() - {item for item, _ in items}
        self.db.run_many("INSERT OR IGNORE INTO reassigned VALUES (?, ?)", ((item, self.rater) for item in lost))
        self.db.run(f"DELETE {_OWN}", self.study, self.rater)
        self.fill(items)

    def ever_assigned(self) -> set[str]:
        sql = "SELECT item_id FROM reassigned JOIN items i ON i.id = item_id WHERE study_id = ? AND rater_id = ?"
        return {
            item for (item,) in self.db.all(f"SELECT item_id {_OWN} UNION ALL {sql}", *(self.study, self.rater) * 2)
        }

    def set_states(self, states: Mapping[str, State]) -> None:
        """An item that was taken away comes back, if it turns out to be done."""
        known = self.states()
        self.db.run_many(
            "UPDATE assignments SET state = ? WHERE item_id = ? AND rater_id = ?",
            [(state.value, item, self.rater) for item, state in states.items() if known.get(item, state) is not state],
        )
        if late := sorted(item for item, state in states.items() if item not in known and state is State.DONE):
            self.rearrange([*self.states().items(), *((item, State.DONE) for item in late)])

    def item_at(self, position: int) -> str | None:
        found: str | None = self.db.value(f"SELECT item_id {_OWN} AND position = ?", self.study, self.rater, position)
        return found

    def position_of(self, item: str) -> int | None:
        sql = "SELECT position FROM assignments WHERE item_id = ? AND rater_id = ?"
        found: int | None = self.db.value(sql, item, self.rater)
        return found

    def positions(self, state: State, after: int = 0, limit: int = -1) -> list[int]:
        """Of items that are pending, or skipped."""
        rows = self.db.all(
            "SELECT position FROM assignments INDEXED BY assignments_left WHERE study_id = ? AND rater_id = ? "
            "AND state != 'done' AND state = ? AND position > ? ORDER BY position LIMIT ?",
            self.study,
            self.rater,
            state.value,
            after,
            limit,
        )
        return [position for (position,) in rows]

    def states(self) -> dict[str, State]:
        """In the order of the queue."""
        rows = self.db.all(f"SELECT item_id, state {_OWN} ORDER BY position", self.study, self.rater)
        return {item: _STATES[state] for item, state in rows}

    def tally(self) -> Tally:
        """A queue has no holes, so its length is its last position."""
        total, skipped, pending = self.db.all(
            f"SELECT (SELECT coalesce(max(position), 0) {_OWN}), ({_LEFT} = 'skipped'), ({_LEFT} = 'pending')",
            *(self.study, self.rater) * 3,
        )[0]
        return Tally(total - skipped - pending, skipped, pending)

    def set_state(self, item: str, state: State) -> None:
        self.db.run(
            "UPDATE assignments SET state = ?1 WHERE item_id = ?2 AND rater_id = ?3 AND state != ?1",
            state.value,
            item,
            self.rater,
        )

    def draft(self, item: str) -> Draft:
        encoded = self.db.value("SELECT draft FROM drafts WHERE item_id = ? AND rater_id = ?", item, self.rater)
        if encoded is None:
            return Draft()
        kept, moves, seconds = json.loads(encoded)
        return Draft(_decoded(kept), tuple(map(_decoded, moves)), seconds)

    def save_draft(self, item: str, draft: Draft) -> None:
        if not draft.kept and not draft.moves:
            self.db.run("DELETE FROM drafts WHERE item_id = ? AND rater_id = ?", item, self.rater)
            return
        encoded = compact_json([[*draft.kept.items()], [[*move.items()] for move in draft.moves], draft.seconds])
        self.db.run("INSERT OR REPLACE INTO drafts VALUES (NULL, ?, ?, ?)", item, self.rater, encoded)

    def last_drafted(self) -> int | None:
        found: int | None = self.db.value(
            "SELECT position FROM drafts d CROSS JOIN assignments a USING (item_id, rater_id) "
            "WHERE study_id = ? AND rater_id = ? AND state = 'pending' ORDER BY d.seq DESC LIMIT 1",
            self.study,
            self.rater,
        )
        return found


def tallies(db: Database, study: str) -> dict[str, Tally]:
    """Someone whose work has all been reassigned is still a rater."""
    counts: dict[str, dict[str, int]] = {rater: {} for (rater,) in db.all(_RELIEVED_OF_SOME, study)}
    sql = "SELECT rater_id, state, count(*) FROM assignments WHERE study_id = ? GROUP BY 1, 2"
    for rater, state, count in db.all(sql, study):
        counts.setdefault(rater, {})[state] = count
    return {rater: Tally(**states) for rater, states in counts.items()}


def _decoded(entries: list[Row]) -> dict[Slot, Answer]:
    return {Slot(*slot): Answer(Status(status), as_value(value), note) for slot, (status, value, note) in entries}


def relieved(db: Database, study: str) -> set[str]:
    """Raters who have had work taken away, and have none left."""
    left = tallies(db, study)
    return {rater for (rater,) in db.all(_RELIEVED_OF_SOME, study) if not left[rater].pending}
