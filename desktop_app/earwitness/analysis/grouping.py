"""The fields that divide a table's items into groups."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from earwitness.domain.agreement.comparison import SCORE
from earwitness.domain.errors import InputError
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.domain.studies.study import DEFAULT_MARGIN, NO_COMPARISON, Drawn
from earwitness.domain.transcripts.transcript import Origin
from earwitness.domain.words import listed, name_key, natural_order, quoted

Names = NDArray[np.object_]

_MOST_PAIRED = 4


@dataclass(frozen=True)
class Grouping:
    """The groups that a table's items are in, and which fields the analysis compares."""

    values: Mapping[str, Names]  # by field: each item's group, or ""
    shown: tuple[str, ...]
    margin: float
    planned: str
    at_stake: tuple[str, ...]  # the fields whose groups a judge must treat alike


def grouping(table: RatingsTable, by: Sequence[str]) -> Grouping:
    """Finds the fields that divide the items into groups, and chooses those to show.

    With no `by`, they are the field that the study compares and, if it is about origin or realism, origin and
    generator.
    """
    values = _fields(table.items)
    generators = set(values.get("generator", ())) - {""}
    if generators:
        is_human = (values["generator"] == "") & (values["origin"] == Origin.HUMAN)
        values["generator"] = np.where(is_human, values["origin"], values["generator"])
    usable = {field: values[field] for field in sorted(values) if len(names_in(values[field])) > 1}
    known = {name_key(field): field for field in usable}
    for field in by:
        if name_key(field) not in known:
            others = listed(usable, "or") or "none"
            raise InputError(f"{quoted(field)} does not divide these items into groups. Fields that do: {others}.")

    def among_known(fields: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(known[name_key(field)] for field in fields if name_key(field) in known))

    design = table.design
    planned = design.compared
    usual = [] if planned == NO_COMPARISON else [planned]
    if planned in ("", "origin", "generator") or any(criterion.name == SCORE for criterion in design.criteria):
        usual.append("origin")
        if len(generators) > 1:
            usual.append("generator")
    compared = [planned] if planned else by
    margin = DEFAULT_MARGIN if design.margin is None else design.margin
    return Grouping(usable, among_known(by or usual), margin, planned, among_known(["origin", *compared]))


def names_in(groups: Names) -> list[str]:
    """Lists the groups that occur, with the human one first."""
    return sorted(set(groups) - {""}, key=lambda name: (name != Origin.HUMAN, natural_order(name)))


def pairs_of(names: Sequence[str]) -> list[tuple[str, str]]:
    """Lists the pairs to compare, the later group first: every pair of a few groups, or else each with the first."""
    return [(b, a) for a, b in combinations(names, 2) if len(names) <= _MOST_PAIRED or a == names[0]]


def _fields(items: pd.DataFrame) -> dict[str, Names]:
    """Returns each item's value of each field. Items outside the study's sample have none."""
    is_sampled = ~items["drawn"].isin([Drawn.CORPUS, Drawn.CONTROL]).to_numpy()
    origins = items["origin"].to_numpy(object)
    found = {"origin": np.where(is_sampled & (origins != Origin.UNKNOWN), origins, "")}
    cell_of, cells = pd.factorize(items["groups"].to_numpy(object))
    parsed = [json.loads(cell or "{}") for cell in cells]
    for field in {field for fields in parsed for field in fields}:
        given = np.array([fields.get(field) or "" for fields in parsed], dtype=object)[cell_of]
        found[field] = np.where(is_sampled & (given != ""), given, found.get(field, ""))
    return found
