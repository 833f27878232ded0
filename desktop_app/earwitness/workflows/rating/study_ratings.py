"""A study's ratings, read from its project as a ratings table. Reports and exports are both made from it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.json_text import compact_json
from earwitness.domain.pairs.sides import ORDERS_TURN
from earwitness.domain.passages.passage import passages_in
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import Reveal, blind_then_current, is_spoiled
from earwitness.domain.rating.columns import (
    Positions,
    categorical,
    combined,
    converted,
    from_codes,
    numbered,
    ranks,
    texts_of,
    where,
)
from earwitness.domain.rating.long_frame import frame_of_rows, long_frame, rows_of_frame, stacked
from earwitness.domain.rating.rating import REMARK, RETRACTED, Answer, RaterKind, Rating, Slot, Status, standing
from earwitness.domain.rating.rating_row import FREE_TEXT, PASSAGES, RatingRow, RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable, given_after_discussion
from earwitness.domain.rating.values import Value, cell_text
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import Drawn, RevealPolicy, Study, StudyKind
from earwitness.store.rating import raters, ratings
from earwitness.store.studies import studies
from earwitness.store.team import exclusions
from earwitness.workflows.project import Project
from earwitness.workflows.studies import item_fields, pair_fields


class _Entry(NamedTuple):
    """What a row says, apart from its item. Many rows share one."""

    rater: str  # an id
    slot: Slot
    answer: Answer
    status: RowStatus
    saw: str = ""
    remark: Answer = RETRACTED


def table(project: Project, study: Study, progress: Progress = QUIETLY) -> RatingsTable:
    """Returns the study's ratings table, control items included. Its answers are in no particular order."""
    return RatingsTable.from_frame(_read(project, study, progress)[0], study.rubric.criteria, study.plan.mapping)


def rows(project: Project, study: Study, progress: Progress = QUIETLY) -> list[RatingRow]:
    """Returns the study's ratings one by one, without those of control items."""
    found = frame(project, study, progress)
    return rows_of_frame(found[where(found["drawn"], lambda drawn: drawn != Drawn.CONTROL)])


def frame(project: Project, study: Study, progress: Progress = QUIETLY) -> pd.DataFrame:
    """Returns the study's ratings as a long frame, in the order of its items. Control items are in it."""
    return _in_order(*_read(project, study, progress), study)


@uncollected()
def _read(project: Project, study: Study, progress: Progress) -> tuple[pd.DataFrame, list[str]]:
    """Returns the study's ratings as a long frame, and its items in order."""
    with project.db.reading():
        sources = studies.sources(project.db, study.id, corpus_too=True, controls_too=True)
        item, entry, entries = _entries(project, study, list(sources), progress)
        progress.check()
        columns = _of_answers(project, study, entry, entries)
        columns |= _of_items(project, study, sources, item, columns["criterion"])
        found = long_frame(columns | _of_the_study(study, columns["criterion"]), len(item))
        found = _with_orders(study, found)
        found["answer_words"] = _answer_words(project, found)
        if study.plan.kind is StudyKind.SCREEN:
            found = _with_reviewers(project, study, found, sources)
    if untried := list(_untried(found, sources)):
        found = stacked([found, frame_of_rows(untried)])
    discussed = given_after_discussion(found, study.plan.reveal, study.plan.after_discussion)
    found["counted"] |= discussed & ~where(found["excluded"], bool)
    return found, list(sources)


def _entries(
    project: Project, study: Study, items: Sequence[str], progress: Progress
) -> tuple[Positions, Positions, list[_Entry]]:
    """Returns the item and the entry of each row, as places among `items` and among the entries.

    Most ratings were given once and never changed, and each is a row as it stands. Where a rater changed an answer to
    an item, remarked on it or was shown others' answers to it, their history on that item is worked through.
    """
    db = project.db
    place = {name: index for index, name in enumerate(items)}
    rated, encoded = ratings.in_bulk(db, study.id)
    item = np.fromiter(map(place.get, rated, repeat(-1)), np.int64, len(rated))
    entry, different = numbered(encoded)
    given = [ratings.given(text) for text in different]
    entry = entry[item >= 0]  # The rest are practice, gold or repeats.
    item = item[item >= 0]

    rater_of, rater_ids = numbered([each.rater for each in given])
    slot_of, slots = numbered([each.slot for each in given])
    meeting = item * len(rater_ids) + rater_of[entry]  # of a rater with an item
    has_history = [each.replaces or each.slot == REMARK or each.answer.status is Status.RETRACTED for each in given]
    is_involved = (
        np.array(has_history, dtype=bool)[entry] | pd.Index(meeting * len(slots) + slot_of[entry]).duplicated()
    )

    reveals: dict[int, list[Reveal]] = defaultdict(list)
    number = {rater: index for index, rater in enumerate(rater_ids)}
    for reveal in ratings.reveals_of_study(db, study.id):
        if reveal.item in place and reveal.rater in number:
            reveals[place[reveal.item] * len(rater_ids) + number[reveal.rater]].append(reveal)
    involved = {*meeting[is_involved].tolist(), *reveals}

    entries = [_Entry(each.rater, each.slot, each.answer, RowStatus.of(each.answer.status)) for each in given]
    worked_items = []
    for each in involved:
        progress.check()
        own_item, own_rater = divmod(each, len(rater_ids))
        history = ratings.of_item(db, study.id, items[own_item], rater_ids[own_rater])
        for own in _from_history(study, history, reveals.get(each, [])):
            worked_items.append(own_item)
            entries.append(own)
    is_plain = ~np.isin(meeting, list(involved))
    item = np.concatenate([item[is_plain], np.array(worked_items, dtype=np.int64)])
    used, entry = np.unique(np.concatenate([entry[is_plain], np.arange(len(given), len(entries))]), return_inverse=True)
    return item, entry, [entries[index] for index in used.tolist()]


def _from_history(study: Study, history: Sequence[Rating], reveals: Sequence[Reveal]) -> list[_Entry]:
    """Returns one rater's entries on one item: each slot's blind answer, then its current one where that differs."""
    current = standing(history)
    remark = current.pop(REMARK, [RETRACTED])[-1]
    found = []
    for slot, answers, saw in blind_then_current(history, current, reveals, study.plan.reveal):
        for answer in answers:
            status = RowStatus.CONFLICT if len(answers) > 1 else RowStatus.of(answer.status)
            found.append(_Entry(history[0].rater, slot, answer, status, saw, remark))
    if not found and remark != RETRACTED:
        first = Slot(study.rubric.criteria[0].name)
        found.append(_Entry(history[0].rater, first, RETRACTED, RowStatus.MISSING, "", remark))
    return found


def _of_answers(project: Project, study: Study, entry: Positions, entries: Sequence[_Entry]) -> dict[str, Any]:
    """Returns the columns that say who answered what."""
    who = {rater.id: rater for rater in raters.all_raters(project.db)}
    left_out = exclusions.standing(project.db, study.id)
    codebooks = {each.name: each.codebook for each in study.rubric.criteria if each.marks_passages}

    def value_of(entry: _Entry) -> Value | None:
        if entry.answer.value and entry.slot.criterion in codebooks:
            return codebooks[entry.slot.criterion].current(passages_in(entry.answer.value))
        return entry.answer.value

    texts = {
        "rater": [who[each.rater].name for each in entries],
        "rater_kind": [who[each.rater].kind.value for each in entries],
        "excluded": [left_out.get(each.rater, "") for each in entries],
        "criterion": [each.slot.criterion for each in entries],
        "facet": [each.slot.facet for each in entries],
        "value": [cell_text(value_of(each)) for each in entries],
        "note": [each.answer.note or each.remark.note for each in entries],
        "status": [each.status.value for each in entries],
        "saw": [each.saw for each in entries],
    }
    counted = []
    for each in entries:
        is_blind = not is_spoiled(each.saw, study.plan.reveal)
        counted.append(each.status is RowStatus.ANSWERED and is_blind and each.rater not in left_out)
    return {
        **{name: from_codes(entry, own) for name, own in texts.items()},
        "turn": np.array([each.slot.turn for each in entries], dtype=np.int64)[entry],
        "repeat": np.array([each.slot.repeat for each in entries], dtype=np.int64)[entry],
        "flagged": np.array([bool(each.remark.value) for each in entries], dtype=bool)[entry],
        "counted": np.array(counted, dtype=bool)[entry],
    }


def _of_items(
    project: Project, study: Study, sources: Mapping[str, ItemSource], item: Positions, criterion: pd.Categorical
) -> dict[str, Any]:
    """Returns the columns that say where each row's item came from."""
    known = item_fields.summaries(project, sources)
    spelt = cache(lambda fields: compact_json(dict(fields)))
    fields = item_fields.groups(study, known)
    for name, given in item_fields.from_table(study, sources).items():
        fields[name] = given | fields.get(name, {})
    groups = {name: spelt(tuple(held.items())) for name, held in fields.items() if held}
    each_source = sources.values()
    texts = {
        "item": list(sources),
        "transcript": list(item_fields.interview_names(sources).values()),
        "original_key": [source.key for source in each_source],
        "origin": [source.origin.value for source in each_source],
        "drawn": ["" if source.drawn is Drawn.TABLE else source.drawn.value for source in each_source],
        "judge_split": [source.split.value for source in each_source],
        "groups": [groups.get(name, "") for name in sources],
    }
    columns = {name: from_codes(item, own) for name, own in texts.items()}
    criteria = {each.name: each for each in study.rubric.criteria}
    if any(each.marks_passages for each in criteria.values()):
        columns["text_shape"] = combined(
            lambda name, own: _text_shape(project, criteria[name], own), criterion, columns["item"]
        )
    if any(criteria.keys() & summary.details.metadata.keys() for summary in known.values()):
        columns["truth"] = combined(
            lambda name, own: item_fields.truth(criteria[name], known.get(own)), criterion, columns["item"]
        )
    if any(source.sides for source in each_source):
        systems = pair_fields.systems(project, study, sources)
        columns["left"] = from_codes(item, [systems[name][0] for name in sources])
        columns["right"] = from_codes(item, [systems[name][1] for name in sources])
        columns["truth"] = combined(
            lambda name, own: pair_fields.truth(criteria[name], sources[own], systems[own]), criterion, columns["item"]
        )
    return columns


def _text_shape(project: Project, criterion: Criterion, item: str) -> str:
    if not criterion.marks_passages:
        return ""
    return TextShape.of(criterion.codable(studies.item(project.db, item).view)).written()


def _of_the_study(study: Study, criterion: pd.Categorical) -> dict[str, Any]:
    """Returns the columns that come from the plan and the rubric."""
    plan = study.plan
    measured = {each.name: each for each in study.rubric.criteria if each.level or each.marks_passages}
    levels = {name: str(each.level or PASSAGES) for name, each in measured.items()}
    return {
        "level": converted(criterion, lambda name: levels.get(name, FREE_TEXT)),
        "scale": converted(criterion, lambda name: cell_text(measured[name].points) if name in measured else ""),
        "reveal_policy": plan.reveal.value,
        "epsilon": cell_text(plan.epsilon),
        "rubric_version": f"v{study.rubric_version}",  # The letter stops a spreadsheet from reading it as a number.
        "margin": cell_text(plan.margin),
        "primary_criterion": plan.primary,
        "discussed_round": plan.after_discussion,
        "compared": "" if plan.kind is StudyKind.FROM_TABLE else plan.compare or "",
    }


def _with_orders(study: Study, found: pd.DataFrame) -> pd.DataFrame:
    """Moves a judge's two answers to each pair from their own row to that of the answer that they come to."""
    choosing = {criterion.name for criterion in study.rubric.criteria if criterion.chooses_a_side}
    is_orders = where(found["criterion"], choosing.__contains__) & (found["turn"].to_numpy() == ORDERS_TURN)
    if not is_orders.any():
        return found
    question = found.groupby(["item", "rater", "criterion", "facet", "repeat"], observed=True).ngroup().to_numpy()
    written = dict(zip(question[is_orders].tolist(), texts_of(found["value"][is_orders]), strict=True))
    orders = categorical([written.get(each, "") for each in question[~is_orders].tolist()])
    answers: pd.DataFrame = found[~is_orders].reset_index(drop=True)
    return answers.assign(orders=orders)


def _answer_words(project: Project, found: pd.DataFrame) -> Positions:
    """Returns the length of what was rated on each of a judge's rows in the sample, and 0 on the others."""
    is_judged = where(found["rater_kind"], lambda kind: kind == RaterKind.JUDGE)
    is_judged &= where(found["drawn"], lambda drawn: drawn != Drawn.CORPUS)
    places = list(zip(found["item"][is_judged].tolist(), found["turn"][is_judged].tolist(), strict=True))
    turns = defaultdict(set)
    for item, turn in places:
        turns[item].add(turn)
    lengths: dict[tuple[str, int], int] = {}
    for item, own in turns.items():
        view = studies.item(project.db, item).view
        lengths |= {(item, turn): view.answer_words(turn) for turn in own}
    words = np.zeros(len(found), dtype=np.int64)
    words[is_judged] = [lengths[place] for place in places]
    return words


def _with_reviewers(
    project: Project, study: Study, judged: pd.DataFrame, sources: Mapping[str, ItemSource]
) -> pd.DataFrame:
    """Adds reviewers' rows to a screen's. If any reviewer had its result in view, the study is an assisted one."""
    from earwitness.workflows.verify import screen  # It loads the model client, which no other study needs.

    interviews = item_fields.interview_names(sources)
    decided = []
    for row in screen.reviewers_rows(project, study):
        criterion = study.rubric.criterion(row.criterion)
        decided.append(
            row._replace(
                transcript=interviews[row.item],
                level=str(criterion.level),
                scale=cell_text(criterion.points),
                origin=sources[row.item].origin.value,
                drawn=Drawn.SCREEN.value,
                epsilon=cell_text(study.plan.epsilon),
            )
        )
    policy = RevealPolicy.FROM_START if any(row.saw for row in decided) else RevealPolicy.NEVER
    both = stacked([judged, frame_of_rows(decided)])
    return both.assign(reveal_policy=converted(both["reveal_policy"], lambda _: policy.value))


def _untried(found: pd.DataFrame, sources: Mapping[str, ItemSource]) -> Iterator[RatingRow]:
    """Yields blank rows for what a judge has yet to reach of a corpus, so that a part cannot pass for the whole."""
    begun = found[where(found["drawn"], lambda drawn: drawn == Drawn.CORPUS) & (found["repeat"] == 1)]
    if begun.empty:
        return
    interviews = item_fields.interview_names(sources)
    corpus = [item for item, source in sources.items() if source.drawn is Drawn.CORPUS]
    for row in rows_of_frame(begun.drop_duplicates(["rater", "criterion"])):
        tried = set(begun["item"][begun["rater"] == row.rater])
        blank = row._replace(
            value="",
            turn=0,
            note="",
            status=RowStatus.MISSING,
            counted=False,
            origin="",
            groups="",
            truth="",
            judge_split="",
            original_key="",
        )
        for item in corpus:
            if item not in tried:
                yield blank._replace(item=item, transcript=interviews[item])


def _in_order(found: pd.DataFrame, items: Sequence[str], study: Study) -> pd.DataFrame:
    """Sorts by item, rater, run, criterion, facet and turn. A blind answer stays before the one that followed it."""
    criteria = [criterion.name for criterion in study.rubric.criteria]
    keys = (
        ranks(found["item"], items),
        ranks(found["rater"]),
        found["repeat"].to_numpy(),
        ranks(found["criterion"], criteria),
        ranks(found["facet"]),
        found["turn"].to_numpy(),
    )
    return found.take(np.lexsort(keys[::-1])).reset_index(drop=True)
