"""A judge's rows of a ratings table, set against the people's."""

from collections.abc import Mapping, Sequence

import numpy as np

from earwitness.analysis.coding import Coding
from earwitness.analysis.people import People
from earwitness.domain.agreement.disagreement import Disagreement, JudgeAnswer
from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.judges.judge_results import Cell, CorpusMean, JudgeResult
from earwitness.domain.rating.rating_row import RatingRow, RowStatus, Unit
from earwitness.domain.studies.study import Drawn, Split
from earwitness.domain.transcripts.transcript import Origin
from earwitness.stats.alpha import alpha
from earwitness.stats.alt_test import alt_test, distance
from earwitness.stats.corpus_mean import Scores, corpus_means
from earwitness.stats.judge import compare, slope, verdict_statistics
from earwitness.stats.ratings import Ints, Ratings
from earwitness.stats.resampling import estimate


def validate(rows: Sequence[RatingRow], people: People, epsilon: float, assisted: bool) -> JudgeResult:
    """Compares one judge, whose rows these are, with the people.

    Its first run is the one compared, on the test split if it has been there.
    """
    runs = runs_of(rows, people.coding)
    sampled = [row for row in rows if row.repeat == 1 and row.drawn != Drawn.CORPUS]
    splits = {row.judge_split for row in sampled}
    split = next((split for split in (Split.TEST, Split.TUNING) if split in splits), Split.NONE)
    compared = [row for row in sampled if row.judge_split == split]
    first = runs.get(1, {})
    answers = {unit: row for unit, row in first.items() if row.judge_split == split and row.drawn != Drawn.CORPUS}
    ratings = people.ratings
    said = people.said
    judge = _codes(answers, people)

    measures = people.measures()
    found = compare(ratings, judge, people.only_measure())
    estimates = found.estimates | _biases(answers, judge, people) | _steadiness(runs, people)
    if split is Split.TEST and Split.TUNING in splits:
        tuned = _codes({unit: row for unit, row in first.items() if row.judge_split == Split.TUNING}, people)
        estimates |= estimate({"tuning_alpha": verdict_statistics(ratings, tuned)["alpha"]}, ratings)

    def count(status: RowStatus) -> int:
        return len({row.unit for row in compared if row.status is status} - set(answers))

    def cases(cell: Cell | None) -> list[Disagreement]:
        given = judge[ratings.unit]
        gaps = np.where(given >= 0, distance(ratings, np.maximum(given, 0), ratings.code), 0) if len(given) else given
        sizes = np.bincount(ratings.unit, gaps, ratings.n_units) / np.maximum(ratings.sizes, 1)
        wanted = sizes > 0
        if cell:
            inside = (ratings.code == said.index(cell.person)) & (given == said.index(cell.judge))
            wanted = np.bincount(ratings.unit[inside], minlength=ratings.n_units) > 0
        return [
            people.disagreement(
                unit,
                float(sizes[unit]),
                JudgeAnswer(rows[0].rater, said[judge[unit]], answers[people.units[unit]].note),
            )
            for unit in np.argsort(-sizes, kind="stable").tolist()
            if wanted[unit]
        ]

    matrix = [] if found.confusion is None else found.confusion.tolist()
    return JudgeResult(
        name=rows[0].rater,
        estimates=estimates,
        alt_test=alt_test(ratings, judge, people.names, epsilon),
        scored=len(answers),
        failed=count(RowStatus.FAILED),
        not_applicable=count(RowStatus.NOT_APPLICABLE),
        unanswered=sum(people.splits.get(unit[0], "") == split and unit not in answers for unit in people.units),
        ties=found.ties,
        confusion={said[code]: dict(zip(said, counts, strict=True)) for code, counts in enumerate(matrix)},
        recall={said[code]: each for code, each in found.recall.items()},
        share_of=next(iter(measures)) if len(measures) == 1 else "",
        split=split,
        runs=len(runs),
        assisted=assisted,
        corpus=_corpus(rows, first, answers, judge, people),
        cases=cases,
    )


def runs_of(rows: Sequence[RatingRow], coding: Coding) -> dict[int, dict[Unit, RatingRow]]:
    """Returns each run's answers. Two that differ are a conflict, and are left out."""
    runs: dict[int, dict[Unit, RatingRow]] = {}
    clashes = set()
    for row in rows:
        if row.counts:
            known = runs.setdefault(row.repeat, {}).setdefault(row.unit, row)
            if coding.codes[known.value] != coding.codes[row.value]:
                clashes.add((row.repeat, row.unit))
    for repeat, unit in clashes:
        del runs[repeat][unit]
    return runs


def _codes(answers: Mapping[Unit, RatingRow], people: People) -> Ints:
    codes = people.coding.codes
    return np.array([codes[answers[unit].value] if unit in answers else -1 for unit in people.units], dtype=np.int64)


def _biases(answers: Mapping[Unit, RatingRow], judge: Ints, people: People) -> dict[str, Estimate]:
    values = people.only_measure()
    if values is None or not (judge >= 0).any():
        return {}
    excess = values[judge] - people.unit_means(values)
    rows = [answers.get(unit) for unit in people.units]
    words = np.array([row.answer_words if row else 0 for row in rows])
    human, generated = (
        np.array([bool(row and row.origin == origin) for row in rows]) for origin in (Origin.HUMAN, Origin.GENERATED)
    )
    wanted = {}
    if words.any():
        wanted["length_bias"] = slope(excess, np.log2(np.maximum(words, 1)), words > 0, Undefined.ONE_LENGTH)
    if human.any() and generated.any():
        wanted["origin_bias"] = slope(excess, generated.astype(float), human | generated, Undefined.NO_VARIATION)
    return estimate(wanted, people.ratings)


def _steadiness(runs: Mapping[int, Mapping[Unit, RatingRow]], people: People) -> dict[str, Estimate]:
    if len(runs) < 2:
        return {}
    units = sorted({unit for run in runs.values() for unit in run})
    entries = [
        (index, number, people.coding.codes[runs[repeat][unit].value])
        for index, unit in enumerate(units)
        for number, repeat in enumerate(sorted(runs))
        if unit in runs[repeat]
    ]
    unit, run, code = np.array(entries, dtype=np.int64).T
    ratings = Ratings(unit, run, code, people.clusters(units), people.coding.categories, bool(people.interviews))
    return estimate({"repeat_alpha": alpha(ratings)}, ratings)


def _corpus(
    rows: Sequence[RatingRow],
    first: Mapping[Unit, RatingRow],
    answers: Mapping[Unit, RatingRow],
    judge: Ints,
    people: People,
) -> tuple[CorpusMean, ...]:
    """Estimates the corpus's means from the judge's scores, corrected by people's on the sample.

    In a table that does not say how its items were drawn, the corpus is what only the judge rated.
    """
    is_stated = any(row.drawn for row in rows)
    rated = set(people.units)
    corpus = sorted(
        unit for unit, row in first.items() if (row.drawn == Drawn.CORPUS if is_stated else unit not in rated)
    )
    if not corpus:
        return ()
    shared = np.flatnonzero(judge >= 0).tolist()
    sample = [unit for unit in shared if answers[people.units[unit]].drawn == (Drawn.RANDOM if is_stated else "")]
    clusters = people.clusters([*(people.units[unit] for unit in sample), *corpus])
    codes = [people.coding.codes[first[unit].value] for unit in corpus]
    failed = len({r.unit for r in rows if r.repeat == 1 and r.status is RowStatus.FAILED} - set(first))
    untried = any(row.drawn == Drawn.CORPUS and row.status is RowStatus.MISSING for row in rows)
    declared = people.coding.categories.declared
    found = []
    for label, values in people.measures().items():
        means = corpus_means(
            Scores(people.unit_means(values)[sample], clusters[: len(sample)]),
            values[judge[sample]],
            Scores(values[codes], clusters[len(sample) :]),
            by_cluster=is_stated,
            bounds=(0, 1) if label else (float(declared.min()), float(declared.max())),
        )
        figures = {"corrected": means.corrected, "people": means.people, "judge": means.judge}
        if shared and not sample:
            figures |= dict.fromkeys(("corrected", "people"), Estimate(None, reason=Undefined.NOT_RANDOM))
        if untried:
            figures |= dict.fromkeys(("corrected", "judge"), Estimate(None, reason=Undefined.UNFINISHED))
        weight = None if figures["corrected"].value is None else means.weight
        found.append(CorpusMean(label, figures, weight, is_stated, len(corpus), failed))
    return tuple(found)
