"""The ratings table: what a study set out to measure, its items, and every answer.

A project, a file and a user's frame all load into it. It is what is analysed and what is exported, so a report and an
export cannot differ. This module imports pandas, so nothing that the window starts with may import it.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from earwitness.domain.agreement.results import UNNAMED
from earwitness.domain.errors import InputError
from earwitness.domain.json_text import compact_json
from earwitness.domain.pairs.sides import CHOICES, SIDES
from earwitness.domain.rating.blind_answers import PEERS, is_spoiled
from earwitness.domain.rating.columns import (
    Mask,
    compacted,
    converted,
    distinct,
    first_of_each,
    from_codes,
    parts,
    where,
)
from earwitness.domain.rating.long_frame import error_at, frame_of_rows, long_frame, rows_of_frame
from earwitness.domain.rating.rating_row import FREE_TEXT, PASSAGES, RatingRow, RowStatus
from earwitness.domain.rating.values import as_set, cell_text
from earwitness.domain.rating.written_scales import parse_scale
from earwitness.domain.studies.levels import Level
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import RevealPolicy
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import listed, quoted

ITEM_COLUMNS = ("transcript", "original_key", "origin", "drawn", "judge_split", "groups")
ANSWER_COLUMNS = (
    *("item", "rater", "criterion", "value", "facet", "status", "saw", "rater_kind", "excluded", "note", "truth"),
    *("text_shape", "left", "right", "orders"),
    *("turn", "repeat", "answer_words", "flagged", "counted"),
    *("file", "place", "line", "column"),
)
_SETTLING = (RowStatus.ANSWERED, RowStatus.NOT_APPLICABLE, RowStatus.CONFLICT)


@dataclass(frozen=True)
class Measured:
    """One criterion, as the table describes it."""

    name: str  # as in the answers, so "" where a table names no criterion
    label: str
    level: Level | None = None  # None if neither the table nor a rubric states it
    scale: tuple[str, ...] = ()  # the declared points, in order
    labels: Mapping[str, str] = field(default_factory=dict)  # of the points, where a rubric gives them
    file: str = ""  # where its first row was read, for messages
    written_scale: str = ""  # the scale as its column spells it
    is_pair: bool = False  # It is answered with one side of a pair.


@dataclass(frozen=True)
class Design:
    """What holds for a whole table. What the table does not state is None or blank."""

    criteria: tuple[Measured, ...] = ()  # those that are answered with points of a scale
    passages: tuple[Measured, ...] = ()  # those that are answered with passages. Their points are codes.
    free_text: tuple[str, ...] = ()  # the names of those that have no statistic
    reveal: RevealPolicy | None = None
    epsilon: float | None = None
    margin: float | None = None
    compared: str = ""
    primary: str = ""
    after_discussion: bool = False
    rubric_version: str = ""
    mapping: tuple[str, ...] = ()  # sentences on how imported values were read

    @property
    def has_pairs(self) -> bool:
        return any(each.is_pair for each in self.criteria)


@dataclass(frozen=True, eq=False)
class RatingsTable:
    """A design, with a frame of items and a frame of answers.

    `items` has the `ITEM_COLUMNS` as plain text. It is indexed by item, in the order of the categories of
    `answers["item"]`, so an answer's item code is a position in it. `answers` has the `ANSWER_COLUMNS`, as in a long
    frame, and is indexed by position. Missing text is "" in both.
    """

    design: Design
    items: pd.DataFrame
    answers: pd.DataFrame

    @classmethod
    def from_rows(cls, rows: Sequence[RatingRow], rubric: Sequence[Criterion] | None = None) -> Self:
        """Makes a table of rows. Raises `InputError` if they contradict each other."""
        return cls.from_frame(frame_of_rows(rows), rubric)

    @classmethod
    def from_frame(
        cls, frame: pd.DataFrame, rubric: Sequence[Criterion] | None = None, mapping: Sequence[str] = ()
    ) -> Self:
        """Makes a table of a long frame. Raises `InputError` if it contradicts itself.

        The rubric's criteria come first, even those that have no answers.
        """
        frame = _without_stray_text(frame).reset_index(drop=True)
        frame = frame.assign(**{name: compacted(frame[name]) for name in ("item", "rater", "criterion")})
        items = _items(frame)
        design = replace(_design(frame, rubric or ()), mapping=tuple(mapping))
        return cls(design, items, frame[list(ANSWER_COLUMNS)])

    def __len__(self) -> int:
        return len(self.answers)

    @property
    def counts(self) -> Mask:
        """Marks the answers that go into the statistics."""
        answers = self.answers
        is_answered = where(answers["status"], lambda status: status == RowStatus.ANSWERED)
        discussed = given_after_discussion(answers, self.design.reveal or "", self.design.after_discussion)
        return (answers["counted"].to_numpy() | discussed) & is_answered & ~where(answers["excluded"], bool)

    def readmitted(self) -> Self:
        """Returns the table as it would be if no rater were excluded."""
        answers = self.answers
        is_blind = ~where(answers["saw"], lambda saw: is_spoiled(saw, self.design.reveal or ""))
        counted = np.where(where(answers["excluded"], bool), is_blind, answers["counted"])
        nobody = converted(answers["excluded"], lambda _: "")
        return replace(self, answers=answers.assign(counted=counted, excluded=nobody))

    def frame(self) -> pd.DataFrame:
        """Returns the table in the long format, where each row repeats what holds for its item and for the study."""
        return self._long(self.answers)

    def rows_at(self, positions: Sequence[int]) -> list[RatingRow]:
        """Returns the answers at these positions as rows."""
        return rows_of_frame(self._long(self.answers.iloc[list(positions)]))

    def _long(self, answers: pd.DataFrame) -> pd.DataFrame:
        design = self.design
        columns: dict[str, Any] = {name: answers[name] for name in ANSWER_COLUMNS}
        item_codes, _ = parts(answers["item"])
        for name in ITEM_COLUMNS:
            columns[name] = from_codes(item_codes, self.items[name].tolist())
        levels = {each.name: str(each.level or "") for each in design.criteria}
        levels |= {each.name: PASSAGES for each in design.passages}
        scales = {each.name: each.written_scale for each in (*design.criteria, *design.passages)}
        columns |= {
            "level": converted(answers["criterion"], lambda name: levels.get(name, FREE_TEXT)),
            "scale": converted(answers["criterion"], lambda name: scales.get(name, "")),
            "reveal_policy": design.reveal or "",
            "epsilon": cell_text(design.epsilon),
            "margin": cell_text(design.margin),
            "compared": design.compared,
            "primary_criterion": design.primary,
            "discussed_round": design.after_discussion,
            "rubric_version": design.rubric_version,
        }
        return long_frame(columns, len(answers))


def given_after_discussion(answers: pd.DataFrame, policy: str, has_same_items: bool) -> Mask:
    """Marks the answers that count although they are not blind, because no blind answer stands for them.

    People are shown each other's answers where they disagree, so leaving these out would keep only the items that had
    agreed. In a round that `has_same_items` as the one before, all count, whatever was shown.
    """
    is_later = where(answers["saw"], lambda saw: is_spoiled(saw, policy))
    if not is_later.any():
        return is_later
    questions = answers.groupby(["item", "rater", "criterion", "turn", "facet", "repeat"], observed=True, sort=False)
    question = questions.ngroup().to_numpy()
    is_blind_answer = ~is_later & where(answers["status"], lambda status: status in _SETTLING)
    has_blind_answer = np.isin(question, question[is_blind_answer])
    is_discussed = where(answers["saw"], lambda saw: has_same_items or PEERS in saw.split())
    is_answered = where(answers["status"], lambda status: status == RowStatus.ANSWERED)
    return is_later & is_answered & is_discussed & ~has_blind_answer


def _without_stray_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Leaves out what was typed in a box beside a criterion's options, which is no answer on its scale."""
    is_text = where(frame["level"], lambda level: level == FREE_TEXT)
    if not is_text.any():
        return frame
    on_a_scale = set(distinct(frame["criterion"][~is_text]))
    return frame[~(is_text & where(frame["criterion"], on_a_scale.__contains__))]


def _design(frame: pd.DataFrame, rubric: Sequence[Criterion]) -> Design:
    def stated(column: str) -> str:
        return _stated("the table", frame, column)

    policy = stated("reveal_policy")
    epsilon = stated("epsilon")
    version = stated("rubric_version")  # Answers to two versions are not answers to one question.
    margin = stated("margin")
    known = {criterion.name: criterion for criterion in rubric if criterion.level or criterion.marks_passages}
    marked = set(distinct(frame["criterion"][where(frame["level"], lambda level: level == PASSAGES)]))
    marked |= {criterion.name for criterion in rubric if criterion.marks_passages}
    free_text = distinct(frame["criterion"][where(frame["level"], lambda level: level == FREE_TEXT)])
    codes, names = parts(frame["criterion"])
    described = frame[
        ["level", "scale", "value", "left", "orders", "rubric_version", "file", "place", "line", "column"]
    ]
    criteria = []
    for name in dict.fromkeys([*known, *names]):
        if name not in free_text:
            own = described[codes == names.index(name)] if name in names else described[:0]
            criteria.append(_measured(name, own, known.get(name)))
    return Design(
        criteria=tuple(each for each in criteria if each.name not in marked),
        passages=tuple(each for each in criteria if each.name in marked),
        free_text=tuple(free_text),
        reveal=RevealPolicy(policy) if policy else None,
        epsilon=float(epsilon) if epsilon else None,
        margin=float(margin) if margin else None,
        compared=stated("compared"),
        primary=stated("primary_criterion"),
        after_discussion=bool(frame["discussed_round"].any()),
        rubric_version=version,
    )


def _measured(name: str, own: pd.DataFrame, criterion: Criterion | None) -> Measured:
    """Describes a criterion from its own rows, and from the rubric where they are silent."""
    label = name or UNNAMED
    written = _stated(label, own, "scale")
    level = _stated(label, own, "level")
    file = own["file"].iloc[0] if len(own) else ""
    labels = {}
    if criterion:
        label = criterion.label
        level = level or criterion.level or ""
        written = written or cell_text(criterion.points)
        labels = {cell_text(option.value): option.label for option in criterion.options}
    if level == PASSAGES or (criterion and criterion.marks_passages):
        return Measured(name, label, None, as_set(written) or (), labels, file, written)
    scale = tuple(parse_scale(written)) if written else ()
    if level and level not in tuple(Level):
        raise InputError(f"the level {quoted(level)} is not {listed(Level, 'or')}.", file=file)
    if criterion.chooses_a_side if criterion else _chooses_a_side(own, scale):
        labels = {choice: choice.capitalize() for choice in CHOICES} | labels
        return Measured(name, label, Level.NOMINAL, scale or SIDES, labels, file, written, is_pair=True)
    return Measured(name, label, Level(level) if level else None, scale, labels, file, written)


def _chooses_a_side(own: pd.DataFrame, scale: tuple[str, ...]) -> bool:
    """Whether a criterion's rows are votes on pairs. In a study's export, those always name their systems."""
    has_sides = bool(where(own["left"], bool).any() or where(own["orders"], bool).any())
    if scale:
        return scale in (SIDES, CHOICES) and (has_sides or not where(own["rubric_version"], bool).any())
    return has_sides and bool(where(own["value"], lambda value: value.casefold() in CHOICES).any())


def _stated(name: str, frame: pd.DataFrame, column: str) -> str:
    """Returns the one value that the rows give in a column, or "". Two different values are an error."""
    values = [value for value in distinct(frame[column]) if value]
    if len(values) > 1:
        position = int(where(frame[column], lambda value: value == values[1]).argmax())
        raise error_at(frame, position, f"{quoted(name)} has more than one {column}: {listed(map(quoted, values))}.")
    return values[0] if values else ""


def _items(frame: pd.DataFrame) -> pd.DataFrame:
    """Gathers what the rows say of each item. One row can say it for all, but two may not differ."""
    _, names = parts(frame["item"])
    columns = {}
    for column in ITEM_COLUMNS:
        said, differing = _first_said(frame, column)
        for item, position in differing:
            here = frame[column].iloc[position]
            if column == "transcript":
                cause = (
                    f"the item {quoted(names[item])} is in the transcript {quoted(here)} here, but in "
                    f"{quoted(said[item])} on an earlier row. Give each item an id of its own."
                )
                raise error_at(frame, position, cause)
            said[item] = _reconciled(names[item], column, said[item], here)
        columns[column] = said
    return pd.DataFrame(columns, index=pd.Index(names, dtype=object, name="item"), dtype=object)


def _first_said(frame: pd.DataFrame, column: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Returns the first text that each item has in a column, and the item and position of each text that differs."""
    item_codes, names = parts(frame["item"])
    codes, texts = parts(frame[column])
    filled = np.flatnonzero(where(frame[column], bool))
    if not len(filled):
        return [""] * len(names), []
    owners, codes = item_codes[filled], codes[filled].astype(np.int64)
    first = np.append(codes, len(texts))[first_of_each(owners, len(names))]
    other = np.flatnonzero(codes != first[owners])
    other = other[~pd.DataFrame({"item": owners[other], "text": codes[other]}).duplicated().to_numpy()]
    said: list[str] = np.array([*texts, ""], dtype=object)[first].tolist()
    return said, list(zip(owners[other].tolist(), filled[other].tolist(), strict=True))


def _reconciled(item: str, column: str, earlier: str, later: str) -> str:
    """Returns what two different cells say of an item together, or raises `InputError` if they cannot both hold."""
    if column == "origin" and Origin.UNKNOWN in (earlier, later):
        return later if earlier == Origin.UNKNOWN else earlier
    if column != "groups":
        raise _more_than_one(item, column)
    fields = {name: value for name, value in json.loads(earlier).items() if value}
    for name, value in json.loads(later).items():
        if value and fields.setdefault(name, value) != value:
            raise _more_than_one(item, name)
    return compact_json(fields)


def _more_than_one(item: str, what: str) -> InputError:
    return InputError(f"The item {quoted(item)} has more than one {what}.")
