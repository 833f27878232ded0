"""A rating packet's work. Rows stay rows until something about them is unusual, which is what keeps this quick."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.rating.blind_answers import JUDGE, PEERS
from earwitness.domain.rating.questions import Question, questions_for, state_of
from earwitness.domain.rating.rating import Action, Status, standing, submitted
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.study import State, Study
from earwitness.domain.team.packet import Packet, at_odds, damaged, decoded, texts
from earwitness.domain.words import quoted
from earwitness.store.datasets import erasures
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.tables.rating import RATINGS, REVEALS, STEPS, ReturnedRating, ReturnedReveal, ReturnedStep
from earwitness.store.tables.table import Table
from earwitness.store.team import disputes, packet_returns
from earwitness.store.team.packet_returns import PacketReturn
from earwitness.workflows.project import Project
from earwitness.workflows.team.packets.erased_since import criteria_in_words, take_out_erased
from earwitness.workflows.team.packets.merged import Merged

_ACTIONS = {action.value for action in Action} - {Action.JUDGE}
_SETTLING = {Status.ANSWERED.value, Status.NOT_APPLICABLE.value}

_Place = tuple[str, int, str]  # a criterion, a turn and a facet
_REMARK: _Place = ("", 0, "")


class _Form(NamedTuple):
    """What a study asks about one item."""

    questions: list[Question]
    places: set[_Place]
    needed: set[_Place]  # for the item to be done


class RatingsMerger:
    """Merges rating packets, remembering from one to the next what it has already checked."""

    def __init__(self, project: Project) -> None:
        self._db = project.db
        self._forms: dict[tuple[str, str], _Form] = {}
        self._sound: set[tuple[str, str, str, str | None]] = set()  # answers known to be on their scale

    def merge(self, returned: PacketReturn, result: Merged) -> None:
        """Adds whatever is new in one person's work, and counts it in `result`."""
        db = self._db
        packet = returned.packet
        study = studies.by_id(db, packet.study)
        rater = raters.by_id(db, packet.rater)
        assert study is not None
        assert rater is not None
        if not study.has_had(packet.rubric):
            raise InputError(f"it answers another version of the rubric than {quoted(study.name)} now has.")
        result.rater = rater.name

        queue = Queue(db, study.id, rater.id)
        allowed = queue.ever_assigned()
        known = packet_returns.known_steps(db, packet)
        steps = _new_steps(returned.rows(ReturnedStep), known, allowed)
        by_item = _new_ratings(returned.rows(ReturnedRating), steps, known, allowed, result)
        if erasures.latest(db) > packet.erasures:
            take_out_erased(db, study, packet, by_item, result)
        had_work = set(known.values())
        states = {}
        rows = []
        for item, own in by_item.items():
            self._check_passages(study, item, own)
            states[item] = self._check(study, packet, item, own, item in had_work)
            rows += own
        reveals = _reveals(returned.rows(ReturnedReveal), allowed)

        packet_returns.add_rows(db, STEPS, steps, study_id=study.id, rater_id=rater.id)
        packet_returns.add_rows(db, RATINGS, rows, study_id=study.id, rater_id=rater.id, repeat=1)
        packet_returns.add_rows(db, REVEALS, reveals, study_id=study.id, rater_id=rater.id)
        self._spoil_successors(study, packet, reveals)
        settled = {item: state or self._settle(study, packet, item) for item, state in states.items()}
        queue.set_states(settled, {step.item_id for step in steps if step.action == Action.SUBMIT})
        if known:
            self._require_alike(study, returned, allowed)

        notes = sum(not row.criterion for row in rows)
        result.added.update(ratings=len(rows) - notes, notes=notes)

    def _require_alike(self, study: Study, returned: PacketReturn, allowed: set[str]) -> None:
        """Raises unless the project now holds each record as the packet has it, apart from what an erasure changed."""
        has_erased = erasures.latest(self._db) > returned.packet.erasures
        in_words = criteria_in_words(study)
        tables: list[tuple[Table[Any], list[Any]]] = [
            (STEPS, returned.rows(ReturnedStep)),
            (RATINGS, returned.rows(ReturnedRating)),
            (REVEALS, returned.rows(ReturnedReveal)),
        ]
        for table, rows in tables:
            own = [row for row in rows if row.item_id in allowed]
            stored = packet_returns.as_stored(self._db, table, [row.id for row in own])
            for row in own:
                kept = stored.get(row.id)
                if kept and has_erased and table is RATINGS:
                    kept = kept._replace(note=row.note, value=row.value if row.criterion in in_words else kept.value)
                if kept != row:
                    raise at_odds(row.id)

    def _spoil_successors(self, study: Study, packet: Packet, reveals: Sequence[ReturnedReveal]) -> None:
        """Repeats reveals on the same text in later studies, where no answer can be shown to have come first."""
        order = [each.id for each in studies.all_studies(self._db)]
        later = order[order.index(study.id) + 1 :]
        if not later:
            return
        for reveal in reveals:
            for other, twin in studies.twins(self._db, reveal.item_id):
                if other in later:
                    id_ = f"r{content_hash(reveal.id + twin)[:19]}"
                    repeated = reveal._replace(id=id_, item_id=twin, known="[]", midway=0)
                    packet_returns.add_rows(self._db, REVEALS, [repeated], study_id=other, rater_id=packet.rater)

    def _form(self, study: Study, item: str) -> _Form:
        has_turns = any(criterion.asked_of_each for criterion in study.rubric.criteria)
        key = (study.id, item if has_turns else "")
        if key not in self._forms:
            view = studies.item(self._db, item).view if has_turns else BlindView(())
            form = _Form(questions_for(study.rubric, view), {_REMARK}, set())
            for question in form.questions:
                places = [(slot.criterion, slot.turn, slot.facet) for slot in question.slots]
                form.places.update(places)
                if not question.criterion.optional:
                    form.needed.update(places)
            self._forms[key] = form
        return self._forms[key]

    def _check(
        self, study: Study, packet: Packet, item: str, rows: Sequence[ReturnedRating], had_work: bool
    ) -> State | None:
        """Refuses answers that the rater could not have given, and returns the item's state if they make it plain."""
        form = self._form(study, item)
        places = {(row.criterion, row.turn, row.facet) for row in rows}
        if not places <= form.places:
            raise damaged("it answers a question that the study does not ask")
        is_plain = not had_work
        for row in rows:
            answer = (study.id, row.criterion, row.status, row.value)
            if answer not in self._sound:
                _check_answer(study, row.criterion, row.status, row.value)
                self._sound.add(answer)
            if row.supersedes != "[]" or row.status not in _SETTLING:
                is_plain = False
        if is_plain and len(places) == len(rows) and form.needed and places >= form.needed:
            return State.DONE

        earlier = {}
        for rating in ratings.of_item(self._db, study.id, item, packet.rater):
            earlier[rating.id] = (rating.slot.criterion, rating.slot.turn, rating.slot.facet)
        for row in rows:
            place = (row.criterion, row.turn, row.facet)
            if any(earlier.get(replaced) != place for replaced in texts(row.supersedes)):
                raise damaged("an answer replaces one that is not this person's to the same question")
            earlier[row.id] = place
        return None

    def _check_passages(self, study: Study, item: str, rows: Sequence[ReturnedRating]) -> None:
        """Refuses a passage that is outside the item's text, or has no code of the study's."""
        for criterion in study.rubric.criteria:
            if not criterion.marks_passages:
                continue
            view = studies.item(self._db, item).view
            for row in rows:
                if row.criterion == criterion.name and row.value:
                    try:
                        criterion.check_within(criterion.parse(row.value), view)
                    except InputError as error:
                        raise damaged(error.cause.rstrip(".")) from None

    def _settle(self, study: Study, packet: Packet, item: str) -> State:
        """Returns an item's state from all of the rater's answers, and marks it if two of them clash."""
        history = ratings.of_item(self._db, study.id, item, packet.rater)
        clashes = any(len(answers) > 1 for answers in standing(history).values())
        disputes.mark(self._db, disputes.RATING, item, packet.rater, clashes)
        return state_of(self._form(study, item).questions, submitted(history))


def _new_steps(steps: Sequence[ReturnedStep], known: Mapping[str, str], allowed: set[str]) -> list[ReturnedStep]:
    """Returns the steps on the rater's own items that the project does not have yet."""
    new = []
    item_of = dict(known)
    for step in steps:
        if step.id in known or step.item_id not in allowed:
            continue
        is_timed = step.seconds is None or 0 <= step.seconds < 1e9
        undoes_own = step.undoes is None or item_of.get(step.undoes) == step.item_id
        if step.action not in _ACTIONS or not is_timed or not undoes_own:
            raise damaged("one of its steps makes no sense")
        item_of[step.id] = step.item_id
        new.append(step)
    return new


def _new_ratings(
    rows: Sequence[ReturnedRating],
    new_steps: Sequence[ReturnedStep],
    known: Mapping[str, str],
    allowed: set[str],
    result: Merged,
) -> dict[str, list[ReturnedRating]]:
    """Returns the ratings of the new steps by item, and counts those that are left out."""
    item_of = {step.id: step.item_id for step in new_steps}
    by_item = defaultdict(list)
    for row in rows:
        if item_of.get(row.step_id) == row.item_id:
            by_item[row.item_id].append(row)
        elif row.item_id not in allowed:
            result.left_out["on items that were erased, or never this person's"] += 1
        elif known.get(row.step_id) != row.item_id:
            raise damaged("an answer belongs to no step")
    return by_item


def _reveals(reveals: Sequence[ReturnedReveal], allowed: set[str]) -> list[ReturnedReveal]:
    """Returns the reveals on the rater's own items, having checked them all."""
    own = []
    for reveal in reveals:
        if reveal.shown not in (PEERS, JUDGE):
            raise damaged("it does not say what its rater was shown")
        texts(reveal.known)  # which raises if it is no list of ids
        if reveal.item_id in allowed:
            own.append(reveal._replace(midway=bool(reveal.midway)))
    return own


def _check_answer(study: Study, name: str, status: str, encoded: str | None) -> None:
    if status not in tuple(Status) or (status == Status.ANSWERED) != (encoded is not None):
        raise damaged("an answer has no value, or should have none")
    if encoded is None:
        return
    value = decoded(encoded)
    criteria = {criterion.name: criterion for criterion in study.rubric.criteria}
    # The only answer to no criterion is whether the item is flagged.
    is_sound = criteria[name].answer_scale.accepts(value) if name in criteria else encoded in ("0", "1")
    if not is_sound:
        raise damaged(f"{quoted(encoded)} is not on the scale of {quoted(name)}")
