"""A judge against people, in words and tables."""

from collections.abc import Iterator

from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.estimate import TENTATIVE
from earwitness.domain.judge_results import (
    ALT_TEST_ITEMS,
    JUDGE_ESTIMATE_NAMES,
    TOLERATED_SHORTFALL,
    JudgeResult,
    Verdict,
)
from earwitness.domain.results import Analysis, CriterionResult
from earwitness.domain.words import plural, quoted

_SAYS = {
    Verdict.TOO_FEW: f"has no verdict, which takes two people with {ALT_TEST_ITEMS} shared items each",
    Verdict.CAN_STAND_IN: "can stand in for a rater",
    Verdict.WORSE: "agrees with the raters less than they do with each other",
    Verdict.INCONCLUSIVE: "has been shown neither to match the raters nor to be worse",
}

METHOD = (
    "A judge's α is taken over a table with one row for each person's answer beside the judge's, and is compared "
    "with the people's α on the same items by a paired interval. The alternative annotator test (Calderon, Reichart "
    f"and Dror, 2025) sets the judge against each person with {ALT_TEST_ITEMS} or more items, with Benjamini-Yekutieli "
    "correction at 0.05. A judge can stand in if it wins against half of them or more, the interval of its α lies "
    "above both 0 and half the people's α, and the interval of the difference reaches 0 or lies above "
    f"−{TOLERATED_SHORTFALL}. Otherwise it is worse if that interval lies below 0. Failed calls are left out."
)


def judge_sentences(analysis: Analysis) -> Iterator[str]:
    verdicts: dict[str, list[Verdict]] = {}
    for judge in (judge for result in analysis.criteria for judge in result.judges):
        verdicts.setdefault(judge.name, []).append(judge.verdict)
    for name, found in verdicts.items():
        if len(set(found)) == 1:
            yield f"The judge {quoted(name)} {_SAYS[found[0]]}."
        else:
            passed = f"{found.count(Verdict.CAN_STAND_IN)} of {len(found)} criteria"
            worse = f", and is worse than the raters on {n}" if (n := found.count(Verdict.WORSE)) else ""
            yield f"The judge {quoted(name)} can stand in for a rater on {passed}{worse}."


def judge_parts(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    test, people = judge.alt_test, judge.estimates["people_alpha"]
    rows = [
        (label, str(e), f"{e.n:,}" if e.n else "–")
        for name, label in JUDGE_ESTIMATE_NAMES.items()
        if (e := judge.estimates.get(name))
    ]
    yield Table(
        f"{judge.name} against people: {judge.verdict.label.lower()}",
        ("Statistic", "Value (95% interval)", "n"),
        tuple(rows),
    )
    calls = judge.scored + judge.failed
    rule = "the lower of two medians is taken" if result.level.is_ordered else "two modes are left out"
    yield Paragraph(
        f"It failed on {judge.failed:,} of {plural(calls, result.unit)} ({judge.failed / max(calls, 1):.0%}). "
        "The median person is steadier than any real one, so that figure flatters a judge; "
        f"{rule} ({plural(judge.ties, 'tie')})."
    )
    if people.value is not None and people.value < TENTATIVE:
        yield Paragraph(
            "People themselves agree little here, so the criterion is unreliable whoever rates it.", caution=True
        )
    if test.people:
        caption = (
            f"Alternative annotator test, ε = {test.epsilon:g}: winning rate {test.winning_rate:.2f}, "
            f"advantage probability {test.advantage_probability:.2f}"
        )
        tested = tuple(
            (
                p.name,
                f"{p.n:,}",
                f"{p.advantage:.0%}",
                "< 0.001" if p.adjusted_p < 0.001 else f"{p.adjusted_p:.3f}",
                "yes" if p.judge_wins else "no",
            )
            for p in test.people
        )
        yield Table(caption, ("Against", "n", "Judge as good", "Adjusted p", "Judge wins"), tested)
        if judge.alpha.clusters < judge.alpha.n:
            shared = "an interview" if result.by_interview else "an item"
            yield Paragraph(
                f"That test takes {result.unit}s to be independent, but several here share {shared}.", caution=True
            )
    if judge.confusion:
        counts = tuple(
            (label, *(f"{n:,}" for n in row.values()), str(judge.recall.get(label, "–")))
            for label, row in judge.confusion.items()
        )
        yield Table("People's answers (rows) and the judge's (columns)", ("", *judge.confusion, "Recall"), counts)
