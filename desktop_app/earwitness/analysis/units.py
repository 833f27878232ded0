"""The units of a ratings table. A unit is one thing rated: an item, or a turn or a facet of one."""

import numpy as np
import pandas as pd

from earwitness.domain.rating.columns import categorical, numbered, parts
from earwitness.domain.rating.ratings_table import RatingsTable
from earwitness.stats.ratings import Ints


def with_units(table: RatingsTable) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Returns the table's answers with a column `unit`, and a frame of units that those numbers index.

    A unit has its item's place among the table's items (`item`) and name (`key`), its `turn` and `facet`, the number of
    its `interview`, `has_interview`, and its item's `origin`, `drawn` and `judge_split`. Units and interviews are
    numbered in the order of their names, so that the order of a file's rows changes no resample.
    """
    answers = table.answers
    items = table.items
    item, keys = parts(answers["item"])
    facet, facets = parts(answers["facet"])
    turn = answers["turn"].to_numpy(np.int64)

    key_ranks = _ranks(keys)
    turn_ranks, turns = pd.factorize(turn, sort=True)
    place = (key_ranks[item] * len(turns) + turn_ranks) * len(facets) + _ranks(facets)[facet]
    unit, places = pd.factorize(place, sort=True)
    example = np.empty(len(places), dtype=np.int64)
    example[unit] = np.arange(len(unit))

    # An item whose interview is unknown is a cluster of its own.
    transcripts = items["transcript"].tolist()
    has_interview = (items["transcript"] != "").to_numpy()
    interview = np.where(has_interview, len(keys) + _ranks(transcripts), key_ranks)
    own = item[example].astype(np.int64)
    units = pd.DataFrame(
        {
            "item": own,
            "key": answers["item"].array.take(example),
            "turn": turn[example],
            "facet": answers["facet"].array.take(example),
            "interview": interview[own],
            "has_interview": has_interview[own],
            **{column: categorical(items[column].tolist())[own] for column in ("origin", "drawn", "judge_split")},
        }
    )
    return answers.assign(unit=unit), units


def clusters_of(units: pd.DataFrame) -> Ints:
    """Numbers the interviews of these units from 0."""
    return np.unique(units["interview"].to_numpy(), return_inverse=True)[1]


def _ranks(names: list[str]) -> Ints:
    """Returns each name's place among the different names, in order."""
    numbers, different = numbered(names)
    ranks = np.empty(len(different), dtype=np.int64)
    ranks[sorted(range(len(different)), key=different.__getitem__)] = np.arange(len(different))
    return ranks[numbers]
