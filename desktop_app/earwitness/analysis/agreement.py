"""The analysis of a whole ratings table: agreement, judges, groups and guesses, criterion by criterion."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from earwitness.analysis import groups, guesses
from earwitness.analysis.cautions import exclusion_caution
from earwitness.analysis.coding import coding_of, stated
from earwitness.analysis.criterion_answers import CriterionAnswers, interviews_of, rows_by_criterion
from earwitness.domain.agreement.comparison import GUESS, SCORE
from earwitness.domain.agreement.results import UNNAMED, Analysis, CriterionResult
from earwitness.domain.bulk_memory import uncollected
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.rating.blind_answers import JUDGE
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.studies.study import DEFAULT_EPSILON, RevealPolicy, Split


@uncollected()
def of_rows(
    rows: Sequence[RatingRow],
    rubric: Sequence[Criterion] = (),
    progress: Progress = QUIETLY,
    epsilon: float | None = None,
    by: Sequence[str] = (),
) -> Analysis:
    """Analyses a ratings table. If any rater is excluded, it is analysed a second time with everyone.

    `epsilon` overrides the table's allowance in the alternative annotator test, and `by` names the fields to break the
    results down by.
    """
    known = {criterion.name: criterion for criterion in rubric if criterion.level}
    by_criterion = rows_by_criterion(rows, known)
    kinds = {(row.rater, row.rater_kind) for row in rows}
    judges = {rater for rater, kind in kinds if kind == RaterKind.JUDGE}
    interviews = interviews_of(rows)
    policy = stated("the table", rows, "reveal_policy")
    planned = stated("the table", rows, "epsilon")
    stated("the table", rows, "rubric_version")  # Answers to two versions are not answers to one question.
    allowance = float(planned or DEFAULT_EPSILON) if epsilon is None else epsilon
    assisted = policy == RevealPolicy.FROM_START or any(row.saw and row.counts and JUDGE in row.saw for row in rows)
    grouping = groups.grouping(rows, by)

    warnings: list[str] = []
    answers = {name: CriterionAnswers(name or UNNAMED, own, judges, warnings) for name, own in by_criterion.items()}
    raters = {name: own.everyone(known.get(name), interviews) for name, own in answers.items()}
    results: list[CriterionResult] = []
    for name, (people, *judged) in raters.items():
        progress.report(f"Computing agreement on {name or UNNAMED}", len(results) / len(by_criterion))
        right = guesses.truths(by_criterion[name], people)
        scorers = raters.get(SCORE, []) if name == GUESS else []
        results.append(
            replace(
                answers[name].result(known.get(name), people, allowance, assisted, progress),
                breakdowns=tuple(groups.breakdowns(people, judged, grouping)),
                guessing=tuple(guesses.scored(raters[name], scorers, right)) if right else (),
            )
        )

    excluded = dict(sorted({(row.rater, row.excluded) for row in rows if row.excluded}))
    everyone = None
    if excluded:
        everyone = of_rows([row.readmitted for row in rows], rubric, progress, epsilon, by)
        results = [
            replace(result, cautions=(*result.cautions, exclusion_caution(excluded, full)))
            for result, full in zip(results, everyone.criteria, strict=True)
        ]
    shared = _shared_items(by_criterion.values(), judges)
    return Analysis(
        tuple(results),
        n_items=len(shared),
        n_interviews=len({interviews.get(item) or (item,) for item in shared}) if interviews else 0,
        raters=tuple(sorted({rater for result in results for rater in result.raters})),
        warnings=tuple(warnings),
        excluded=excluded,
        fields=tuple(grouping.values),
        with_excluded=everyone,
        reveal=_reveal_policy(policy, assisted),
        tried_on_test=tuple(sorted({r.rater for r in rows if r.rater in judges and r.judge_split == Split.TEST})),
    )


def scale_warnings(rows: Sequence[RatingRow]) -> list[str]:
    """Returns what placing the values on their scales would warn of, and raises what it would refuse."""
    warnings: list[str] = []
    for name, own in rows_by_criterion(rows, ()).items():
        coding_of(name or UNNAMED, own, warnings)
    return warnings


def _shared_items(criteria: Iterable[Sequence[RatingRow]], judges: set[str]) -> set[str]:
    """Returns the items that have counted answers from two or more people."""
    answers: set[tuple[str, str]] = set()
    for rows in criteria:
        answers |= {(row.item, row.rater) for row in rows if row.counts and row.rater not in judges}
    raters = Counter(item for item, _ in answers)
    return {item for item, count in raters.items() if count > 1}


def _reveal_policy(policy: str, assisted: bool) -> RevealPolicy | None:
    if assisted:
        return RevealPolicy.FROM_START
    return RevealPolicy(policy) if policy else None
