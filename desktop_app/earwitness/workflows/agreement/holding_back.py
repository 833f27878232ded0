"""Keeping from someone who is still rating the figures whose movement would tell them what they have just rated."""

from collections.abc import Sequence
from dataclasses import replace

from earwitness.analysis.agreement import analyse
from earwitness.domain.agreement.results import Analysis
from earwitness.domain.progress import Progress
from earwitness.domain.rating.columns import replaced, where
from earwitness.domain.rating.rating_row import RowStatus
from earwitness.domain.rating.ratings_table import RatingsTable


def without_own(
    found: Analysis, table: RatingsTable, rater: str, progress: Progress, by: Sequence[str] = ()
) -> Analysis:
    """Returns the table's analysis with its groups, guesses and votes taken from everyone but this rater."""
    is_own = where(table.answers["rater"], rater.__eq__)
    if not is_own.any():
        return found
    others = table.answers.assign(status=replaced(table.answers["status"], is_own, RowStatus.MISSING))
    apart = analyse(replace(table, answers=others), progress, by=by)
    left_out_of = "the votes by system" if table.design.has_pairs else "the groups and the guesses"
    said = f"Until you have finished rating, your own answers are left out of {left_out_of}."
    return replace(_with_groups_of(apart, found), held_back=said)


def _with_groups_of(apart: Analysis, found: Analysis) -> Analysis:
    criteria = []
    for result, own in zip(found.criteria, apart.criteria, strict=True):
        criteria.append(
            replace(
                result,
                breakdowns=own.breakdowns,
                controls=own.controls,
                guessing=own.guessing,
                preference=own.preference,
            )
        )
    everyone = None
    if found.with_excluded and apart.with_excluded:
        everyone = _with_groups_of(apart.with_excluded, found.with_excluded)
    return replace(found, criteria=tuple(criteria), with_excluded=everyone)
