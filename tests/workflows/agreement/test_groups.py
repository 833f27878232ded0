import json
from collections import Counter
from random import Random

import numpy as np
import pytest
from scipy import stats

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.study import Unit
from earwitness.formats.transcripts.published_writing import TRAITS
from earwitness.workflows.agreement import analysing, reporting
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import extending, studies

LEVELS = ("Low", "Medium", "High")


def realism(item, rater, value, origin, transcript="", **more):
    scale = {"level": "ordinal", "scale": "[1, 2, 3, 4]"}
    return RatingRow(item, rater, str(value), "realism", transcript=transcript, origin=origin, **scale, **more)


def guess(item, rater, value, origin, **more):
    return RatingRow(
        item, rater, value, "guess", origin=origin, level="nominal", scale='["human", "generated"]', **more
    )


def test_a_large_p_is_called_inconclusive_and_not_no_difference():
    # Means of 3.51 and 3.34 from two raters, on 50 excerpts a group.
    pairs = {
        "generated": [(4, 4)] * 31 + [(3, 4)] + [(3, 3)] * 13 + [(2, 2)] * 4 + [(1, 1)],
        "human": [(4, 4)] * 26 + [(3, 3)] * 16 + [(2, 2)] * 7 + [(1, 1)],
    }
    rows = [
        realism(f"{origin}{n}", rater, value, origin)
        for origin, own in pairs.items()
        for n, pair in enumerate(own)
        for rater, value in zip("AB", pair, strict=True)
    ]
    found = analysing.of_rows(rows)
    (difference,) = found.criteria[0].breakdowns[0].differences.values()
    assert difference.these_raters.p == pytest.approx(0.28, abs=0.03)
    (sentence,) = reporting.comparison_sentences(found)
    assert "3.34 for human and 3.51 for generated" in sentence
    assert "inconclusive" in sentence
    assert "no difference" not in sentence


def test_raters_are_averaged_within_items_and_items_within_interviews():
    random, rows, means, items = Random(1), [], {"human": [], "generated": []}, {"human": [], "generated": []}
    for number in range(14):
        origin, own = ("human", "generated")[number % 2], []
        for item in range(random.randint(1, 5)):
            given = [random.randint(1, 4) for _ in range(random.randint(1, 3))]
            rows += [realism(f"{number}/{item}", f"r{r}", value, origin, f"t{number}") for r, value in enumerate(given)]
            own.append(np.mean(given))
        means[origin].append(np.mean(own))
        items[origin] += own
    rows += [realism("corpus", "J", 4, "human", "t99", rater_kind="judge", drawn="corpus")]
    rows += [realism("0/0", "late", 1, "human", "t0", counted=False, saw="judge")]
    (found,) = analysing.of_rows(rows).criteria[0].breakdowns
    welch, ours = (
        stats.ttest_ind(means["generated"], means["human"], equal_var=False),
        found.differences["generated", "human"].these_raters,
    )
    assert (ours.t, ours.p, ours.estimate.low, ours.estimate.high) == pytest.approx(
        (*welch, *welch.confidence_interval())
    )
    error = sum(np.var(own, ddof=1) / len(own) for own in means.values()) ** 0.5
    assert ours.t == pytest.approx((np.mean(means["generated"]) - np.mean(means["human"])) / error)
    assert {g.name: g.mean.value for g in found.groups} == pytest.approx({o: np.mean(own) for o, own in items.items()})


def test_any_field_can_divide_the_items_and_an_unknown_one_is_refused():
    rows = [
        realism(f"i{n}", "A", n % 4 + 1, "", groups=json.dumps({"site": "NSE"[n % 3]} if n else {})) for n in range(13)
    ]
    (found,) = analysing.of_rows(rows, by=["Site"]).criteria[0].breakdowns
    assert ([group.name for group in found.groups], len(found.differences), found.unknown) == (["E", "N", "S"], 3, 1)
    with pytest.raises(InputError, match="Fields that do: site"):
        analysing.of_rows(rows, by=["age"])


@pytest.mark.parametrize("kind", ["person", "judge"])
def test_a_guess_at_origin_gets_accuracy_d_prime_and_auc(kind):
    random, rows, scores = Random(2), [], {"human": [], "generated": []}
    for origin, right in (("human", 16), ("generated", 12)):
        for n in range(20):
            scores[origin].append(random.randint(1 + (origin == "human"), 4))
            said = origin if n < right else {"human": "generated", "generated": "human"}[origin]
            rows += [guess(f"{origin}{n}", "A", said, origin, rater_kind=kind)]
            rows += [realism(f"{origin}{n}", "A", scores[origin][-1], origin, rater_kind=kind)]
    (found,) = analysing.of_rows(rows).criteria[0].guessing
    values = {name: estimate.value for name, estimate in found.estimates.items()}
    assert (found.is_judge, found.chance, values["accuracy"]) == (kind == "judge", 0.5, pytest.approx(0.7))
    assert values["d_prime"] == pytest.approx(stats.norm.ppf(12.5 / 21) - stats.norm.ppf(4.5 / 21))
    assert values["auc"] == pytest.approx(stats.mannwhitneyu(scores["human"], scores["generated"]).statistic / 400)
    assert all(e.low < e.value < e.high for e in found.estimates.values())


def test_a_perfect_guesser_is_not_given_certainty():
    rows = [guess(f"{o}{n}", "A", o, o, transcript=f"{o}{n}") for o in ("human", "generated") for n in range(5)]
    found = analysing.of_rows(rows).criteria[0].guessing[0].estimates
    assert found["accuracy"].low == pytest.approx(stats.binomtest(10, 10).proportion_ci(method="wilson").low)
    assert found["d_prime"].high - found["d_prime"].low > 2


def test_traits_are_drawn_balanced_and_scored_against_the_assigned_levels(project):
    random = Random(4)
    assigned = {f"p{n}": {trait: random.choices(LEVELS, (2, 3, 5))[0] for trait in TRAITS} for n in range(120)}
    records = [samples.interview(name, "generated", 2, metadata=levels) for name, levels in assigned.items()]
    samples.add(project, [*records, samples.interview("untraited", exchanges=2)])
    study = samples.study(project, "participant-traits", raters=("Ana",), items=12, unit=Unit.INTERVIEW)
    extending.extend(project, study, 6)
    drawn = {item.id: assigned[source.transcript] for item, source in studies.items(project, study)}
    assert set(Counter(pair for levels in drawn.values() for pair in levels.items()).values()) == {6}

    session = RatingSession(project, study, "Ana")
    while session.item:
        for trait in TRAITS:
            right = LEVELS.index(drawn[session.item.id][trait]) + 1
            session.answer({"memory": 2, "verbosity": min(right + 1, 3)}.get(trait, right))
        assert session.submit()
    found = {
        r.name: {n: e.value for n, e in r.guessing[0].estimates.items()}
        for r in analysing.of_study(project, study).criteria
    }
    assert found["knowledge"] == pytest.approx(
        {"accuracy": 1, "above_chance": 2 / 3, "kappa_linear": 1, "kappa_quadratic": 1}
    )
    assert found["memory"] == pytest.approx(
        {"accuracy": 1 / 3, "above_chance": 0, "kappa_linear": 0, "kappa_quadratic": 0}
    )
    # The mean distance is 2/3, squared or not. By chance it would be 8/9, and 4/3 squared.
    assert (found["verbosity"]["kappa_linear"], found["verbosity"]["kappa_quadratic"]) == pytest.approx((1 / 4, 1 / 2))


def test_the_figures_of_groups_do_not_move_as_their_viewer_rates(corpus):
    study = samples.study(corpus)
    samples.rate_all(corpus, study, "Ben", lambda _: 2)

    def seen_by(viewer):
        return [
            (r.breakdowns, r.guessing) for r in reporting.StudyReport(corpus, study, viewer=viewer).analysis.criteria
        ]

    before = seen_by("Ana")
    samples.rate(RatingSession(corpus, study, "Ana"))
    assert seen_by("ana") == before != seen_by("Ben")


def test_a_judges_guesses_are_scored_on_the_test_split_alone():
    rows = [
        guess(
            f"{split}{origin}{n}",
            "J",
            origin if split == "tuning" else "human",
            origin,
            rater_kind="judge",
            judge_split=split,
        )
        for split in ("tuning", "test")
        for origin in ("human", "generated")
        for n in range(3)
    ]
    (found,) = analysing.of_rows(rows).criteria[0].guessing
    assert (found.answers, found.estimates["accuracy"].value) == (6, 0.5)


def test_a_study_that_compares_nothing_is_broken_down_only_on_request():
    rows = [guess(f"{o}{n}", "A", o, o, compared="none") for o in ("human", "generated") for n in range(3)]
    assert [len(analysing.of_rows(rows, by=by).criteria[0].breakdowns) for by in ((), ["origin"])] == [0, 1]
