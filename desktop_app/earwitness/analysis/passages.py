"""Agreement on a criterion that marks passages: between people code by code, and of each judge with them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np
from scipy import sparse

from earwitness.analysis.criterion_answers import CriterionAnswers, JudgeRows
from earwitness.analysis.judge_validation import Sample, Terms, biases_in
from earwitness.analysis.markings import Markings
from earwitness.analysis.people import People
from earwitness.domain.agreement.results import CodeResult, CriterionResult
from earwitness.domain.estimate import Estimate, Method, Undefined
from earwitness.domain.judges.can_stand_in import AltTest
from earwitness.domain.judges.judge_results import JudgeResult
from earwitness.domain.studies.levels import Level
from earwitness.domain.words import plural
from earwitness.stats import passages
from earwitness.stats.alt_test import of_distances
from earwitness.stats.passages import ALL_CODES, Coded, Marking
from earwitness.stats.ratings import Floats, Ints, Ratings
from earwitness.stats.resampling import Statistic, estimate, never_certain


def analysed(answers: CriterionAnswers, terms: Terms | None) -> CriterionResult:
    """Returns agreement on each code and on all together. Given `terms`, it tests the judges too."""
    people = answers.people
    markings = Markings(answers)
    units = markings.coded(people) if markings.has_text else []
    reason = people.ratings.lacking(units_needed=1) if markings.has_text else Undefined.NO_TEXT
    alpha, codes = _by_code(units, markings.labels, people.ratings, reason)
    given = [passage for answer in people.ratings.code.tolist() for passage in markings.passages(answer)]
    about_codes = []
    if proposed := sum(bool(passage.proposal) for passage in given):
        about_codes.append(
            f"Left out: {plural(proposed, 'passage')} with a code that was proposed, and is not in the codebook."
        )
    judges: tuple[JudgeResult, ...] = ()
    if terms and markings.has_text:
        judges = tuple(_validated(judge, answers, markings, units, terms) for judge in answers.judges)
    return CriterionResult(
        name=answers.name,
        label=answers.measured.label,
        level=Level.NOMINAL,
        unit="item",
        n_items=people.units["item"].nunique(),
        n_units=people.ratings.n_units,
        n_ratings=len(people.ratings.code),
        raters=tuple(people.names),
        by_interview=people.ratings.by_interview,
        estimates={"alpha": alpha},
        pairs=(),
        pairs_left_out=0,
        without_rater={},
        distribution={label: code.chosen for label, code in codes.items()},
        excluded=answers.excluded(),
        disagreements=(),
        judges=judges,
        codes=codes,
        after_discussion=answers.after_discussion(),
        marks_passages=True,
        about_codes=tuple(about_codes),
    )


def _figures(
    statistics: Mapping[int, Statistic], ratings: Ratings, reason: Undefined | None = None
) -> dict[int, Estimate]:
    return estimate({code: reason or statistic for code, statistic in statistics.items()}, ratings)


def _alphas(features: sparse.csr_array, ratings: Ratings, reason: Undefined | None = None) -> dict[int, Estimate]:
    if not reason and not features.nnz:
        reason = Undefined.NO_ITEM_WITH_TWO_RATINGS
    found = _figures(passages.alphas(features), ratings, reason)
    return {code: passages.allowing_for_luck(each, features, code, ratings.cluster_of) for code, each in found.items()}


def _by_code(
    units: Sequence[Coded], labels: Sequence[str], ratings: Ratings, reason: Undefined | None
) -> tuple[Estimate, dict[str, CodeResult]]:
    """Returns alpha for all the codes together, and each code's figures by its label."""
    features = passages.among(units, len(labels))
    alphas = _alphas(features, ratings, reason)
    dices = _figures(passages.dices(features), ratings, reason)
    kappas = _figures(passages.kappas(units, len(labels)), ratings, reason)
    marked, found = passages.found_by_others(units)
    chosen: Counter[int] = Counter()
    used: Counter[int] = Counter()
    disputed: Counter[int] = Counter()
    for unit in units:
        own = Counter(code for marking in unit.markings.values() for code in marking.words)
        chosen.update(own)
        used.update(own.keys())
        disputed.update(code for code in own if len({each.words.get(code) for each in unit.markings.values()}) > 1)
    results = {}
    for code, label in enumerate(labels):
        kappa = replace(never_certain(kappas[code]), is_coefficient=True)
        counts = (chosen[code], used[code], disputed[code])
        results[label] = CodeResult(alphas[code], never_certain(dices[code]), *counts, kappa, marked[code], found[code])
    return alphas[ALL_CODES], results


def _validated(
    judge: JudgeRows, answers: CriterionAnswers, markings: Markings, units: Sequence[Coded], terms: Terms
) -> JudgeResult:
    """Compares a judge with the people. Its verdict is on all the codes together."""
    people = answers.people
    n_codes = len(markings.labels)
    sample = Sample(judge, answers)

    def marked(codes: Ints) -> list[Marking | None]:
        pairs = zip(people.units.index.tolist(), codes.tolist(), strict=True)
        return [markings.marking(unit, code) if code >= 0 else None for unit, code in pairs]

    judged = marked(sample.codes)
    by_code = _compared(units, judged, n_codes, people.ratings)
    estimates = by_code[ALL_CODES]
    if (tuned := sample.tuning_codes()) is not None:
        estimates["tuning_alpha"] = _alphas(passages.against(units, marked(tuned), n_codes), people.ratings)[ALL_CODES]
    runs = sample.runs[sample.runs["unit"].isin(people.units.index)]
    if runs["repeat"].nunique() > 1:
        as_raters = runs.assign(rater=runs["repeat"].astype(str).astype("category"))
        own = People.of(as_raters, answers.units, answers.coding, {})
        estimates["repeat_alpha"] = _alphas(passages.among(markings.coded(own), n_codes), own.ratings)[ALL_CODES]
    excesses = dict(zip(markings.labels, _excesses(units, judged, n_codes), strict=True))
    biases = biases_in(excesses, sample.codes >= 0, people, terms.grouping)
    result = sample.result(estimates, _alt_test(units, judged, people.names, terms.epsilon), biases, terms)
    return replace(result, codes={label: by_code[code] for code, label in enumerate(markings.labels)})


def _compared(
    units: Sequence[Coded], judged: Sequence[Marking | None], n_codes: int, ratings: Ratings
) -> dict[int, dict[str, Estimate]]:
    """Returns the three figures that a verdict rests on, for each code and for all."""
    shared = [unit if own else replace(unit, markings={}) for unit, own in zip(units, judged, strict=True)]
    among = passages.among(shared, n_codes)
    with_people = _alphas(passages.against(units, judged, n_codes), ratings)
    people = _alphas(among, ratings)
    # People's alpha knows nothing of items that one person coded.
    paired = [own if len(unit.markings) > 1 else None for unit, own in zip(units, judged, strict=True)]
    lacking = None if among.nnz else Undefined.NO_ITEM_WITH_TWO_RATINGS
    differences = _figures(passages.differences(passages.against(units, paired, n_codes), among), ratings, lacking)
    found = {}
    for code, alpha in with_people.items():
        difference = differences[code]
        if alpha.method is Method.WILSON:  # The difference is at least as uncertain as the judge's own alpha.
            difference = _widened(difference, (alpha.value or 0) - (alpha.low or 0))
        found[code] = {"alpha": alpha, "people_alpha": people[code], "difference": difference}
    return found


def _widened(found: Estimate, margin: float) -> Estimate:
    if found.value is None or found.low is None or found.high is None:
        return found
    low, high = min(found.low, found.value - margin), max(found.high, found.value + margin)
    return replace(found, low=low, high=high, method=Method.WILSON)


def _excesses(units: Sequence[Coded], judged: Sequence[Marking | None], n_codes: int) -> Floats:
    """Returns, by code and unit, how many more words the judge marked than people did, as a share of the larger number.

    As a share of all the words, even leaving a code out altogether would be a small bias.
    """
    excess = np.zeros((n_codes, len(units)))
    for at, (unit, own) in enumerate(zip(units, judged, strict=True)):
        if own is None:
            continue
        for code in {code for marking in (own, *unit.markings.values()) for code in marking.words}:
            judges = own.words.get(code, 0).bit_count()
            people = fmean(marking.words.get(code, 0).bit_count() for marking in unit.markings.values())
            excess[code, at] = (judges - people) / max(judges, people)
    return excess


def _alt_test(units: Sequence[Coded], judged: Sequence[Marking | None], names: list[str], epsilon: float) -> AltTest:
    raters = []
    own = []
    judges = []
    for unit, judge in zip(units, judged, strict=True):
        if judge is None or len(unit.markings) < 2:
            continue
        for rater, marking in unit.markings.items():
            others = [theirs for other, theirs in unit.markings.items() if other != rater]
            raters.append(rater)
            own.append(sum(passages.distance(marking, theirs) for theirs in others))
            judges.append(sum(passages.distance(judge, theirs) for theirs in others))
    return of_distances(np.array(raters, dtype=np.int64), np.array(own), np.array(judges), names, epsilon)
