"""A judge against people, in words and tables."""

from collections.abc import Iterator, Sequence

from earwitness.domain.agreement.results import Analysis, CriterionResult
from earwitness.domain.document import Paragraph, Part, Table
from earwitness.domain.estimate import FEW_CLUSTERS, TENTATIVE, Estimate, p_text
from earwitness.domain.judges.can_stand_in import ALT_TEST_ITEMS, TOLERATED_SHORTFALL, Verdict
from earwitness.domain.judges.judge_results import JUDGE_ESTIMATE_NAMES, JudgeResult
from earwitness.domain.studies.study import RevealPolicy, Split
from earwitness.domain.words import listed, plural, quoted
from earwitness.reports import cells

_MOST_IN_A_HEADLINE = 2
_FEW_CASES = 10
_SAYS = {
    None: "has no verdict, because raters answered with a judge's scores in view",
    Verdict.TOO_FEW: f"has no verdict, which takes two people with {ALT_TEST_ITEMS} shared items each",
    Verdict.CAN_STAND_IN: "can stand in for a rater",
    Verdict.WORSE: "agrees with the raters less than they do with each other",
    Verdict.INCONCLUSIVE: "has been shown neither to match the raters nor to be worse",
}
_ON = {Split.NONE: "", Split.TUNING: " on the tuning items", Split.TEST: " on the test split"}
_SHOWN = {
    RevealPolicy.NEVER: "The rating screen never showed a judge's answers.",
    RevealPolicy.AFTER_LAST: (
        "The rating screen offered a judge's answers, if there were any by then, only after a rater's last item."
    ),
    RevealPolicy.AFTER_EACH: "Raters were shown a judge's answers to each item after submitting their own.",
    RevealPolicy.FROM_START: "Raters were shown a judge's answers while they rated, so the study is assisted.",
}


def judge_sentences(analysis: Analysis) -> Iterator[str]:
    results = {
        name: [judge for result in analysis.criteria for judge in result.judges if judge.name == name]
        for name in analysis.judges
    }
    passes = {name: sum(judge.verdict is Verdict.CAN_STAND_IN for judge in own) for name, own in results.items()}
    if len(results) > _MOST_IN_A_HEADLINE and not any(own[0].assisted for own in results.values()):
        best = listed(quoted(name) for name, count in passes.items() if count == max(passes.values()))
        on = f"{max(passes.values())} of {plural(len(analysis.criteria), 'criterion', 'criteria')}"
        found = f"{best} can stand in for a rater on {on}" if any(passes.values()) else "none is shown to stand in"
        yield f"Of {len(results)} judges, {found}."
        return
    for name, own in results.items():
        verdicts = [judge.verdict for judge in own]
        lead = f"{_ON[own[0].split]}, the".lstrip(" ,").capitalize()
        if len(set(verdicts)) == 1:
            yield f"{lead} judge {quoted(name)} {_SAYS[verdicts[0]]}."
        else:
            worse = f", and is worse than the raters on {n}" if (n := verdicts.count(Verdict.WORSE)) else ""
            on = f"{passes[name]} of {len(own)} criteria{worse}"
            yield f"{lead} judge {quoted(name)} can stand in for a rater on {on}."


def judge_cautions(analysis: Analysis) -> Iterator[str]:
    """What holds for the study as a whole."""
    if analysis.reveal is RevealPolicy.FROM_START:
        yield "The study is assisted: people saw a judge's answers as they rated, so their own are not independent."
    if analysis.reveal is RevealPolicy.AFTER_EACH and analysis.judges:
        yield "Raters saw a judge after each item and may have picked up its habits, which would flatter it."
    if untested := sorted({j.name for result in analysis.criteria for j in result.judges if j.split is Split.TUNING}):
        yield f"Not yet run on the test split: {listed(map(quoted, untested))}. Their figures are provisional."
    judges = [judge for result in analysis.criteria for judge in result.judges]
    if patchy := sorted({judge.name for judge in judges if judge.is_patchy}):
        yield f"Over a tenth of what people rated has no score from {listed(map(quoted, patchy))}, and is left out."
    passed = (
        (result, judge)
        for result in analysis.criteria
        for judge in result.judges
        if judge.verdict is Verdict.CAN_STAND_IN
    )
    if weak := dict.fromkeys(quoted(result.label) for result, judge in passed if _people_differ(judge)):
        yield f"On {listed(weak)}, standing in means little, since people themselves agree little."
    if analysis.saw_early:
        yield f"Saw a judge before finishing, and may have picked up its habits: {listed(analysis.saw_early)}."
    if (tried := len(analysis.tried_on_test)) > 1:
        yield f"{tried} judges have been tried on the test split. The best of several looks better than it is."
    elif len(analysis.judges) > 1 and not tried and not untested:
        yield f"{len(analysis.judges)} judges are compared. The best of several looks better than it is."


def judge_method(analysis: Analysis) -> Iterator[str]:
    if analysis.reveal:
        yield _SHOWN[analysis.reveal]
    if not analysis.judges:
        return
    judges = [judge for result in analysis.criteria for judge in result.judges]
    yield (
        "A judge's α is taken over a table with one row for each person's answer beside the judge's, and is compared "
        "with the people's α on the same items by a paired interval. The alternative annotator test (Calderon, "
        f"Reichart and Dror, 2025) sets the judge against each person with {ALT_TEST_ITEMS} or more items, with "
        "Benjamini-Yekutieli correction at 0.05. A judge can stand in if it wins against half of them or more, the "
        "interval of its α lies above both 0 and half the people's α, and the interval of the difference reaches 0 or "
        f"lies above −{TOLERATED_SHORTFALL}. Otherwise it is worse if that interval lies below 0. Failed calls are "
        f"left out.{' Of repeated runs, only the first is compared with people.' * any(j.runs > 1 for j in judges)}"
    )
    if not any(judge.alt_test.people for judge in judges):
        yield "Nobody had enough items for that test, so it was not run."
    if any(judge.split for judge in judges):
        yield (
            "Some interviews were held back at random as a test split. A judge that has been run on it is compared "
            f"with people on those items alone. Judges tried on it: {len(analysis.tried_on_test)}."
        )
    if any(judge.corpus for judge in judges):
        yield (
            "A corrected mean uses power-tuned prediction-powered inference (Angelopoulos, Duchi and Zrnic, 2023): "
            "people's mean on the sample, plus λ times the judge's mean on the corpus less its mean on the sample."
        )


def _failures(judge: JudgeResult) -> str:
    tried = judge.scored + judge.failed + judge.not_applicable
    return f"{judge.failed:,} of {tried:,} ({judge.failed / max(tried, 1):.0%})"


def judges_table(criteria: Sequence[CriterionResult]) -> Table:
    """Every judge side by side."""
    rows = tuple(
        (
            result.label,
            f"{judge.name}{f' ({judge.split})' if judge.split else ''}",
            *(cells.brief(judge.estimates.get(name)) for name in ("alpha", "difference", "mean_difference")),
            f"{judge.alpha.n:,} of {judge.alpha.n + judge.unanswered:,}",
            _failures(judge),
            judge.verdict_label,
        )
        for result in criteria
        for judge in result.judges
    )
    header = (
        "Criterion",
        "Judge",
        "Judge α",
        "Minus people's α",
        "Judge minus person",
        "Compared",
        "Failed",
        "Verdict",
    )
    return Table("Judges against people", header, rows)


def standing(result: CriterionResult, judge: JudgeResult) -> str:
    """The verdict, with the two things that it can hide."""
    parts = [f"{judge.verdict_label}{_ON[judge.split]}."]
    if (excess := judge.estimates.get("mean_difference")) and excess.value is not None:
        unit = f"in the share of {quoted(judge.share_of)}" if judge.share_of else "in scale points"
        parts.append(f"Judge minus person, {unit}: {excess}.")
    parts.append(f"Failed {result.unit}s: {_failures(judge)}.")
    parts += [f"Called not applicable: {judge.not_applicable:,}."] * bool(judge.not_applicable)
    return " ".join(parts + [f"Rated by people but not by it: {judge.unanswered:,}."] * bool(judge.unanswered))


def judge_parts(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    yield Paragraph(standing(result, judge))
    yield from (Paragraph(text, caution=True) for text in _cautions(result, judge))
    if judge.corpus:
        yield from _corpus(result, judge)
    rows = tuple(
        (label, str(e), cells.size(e))
        for name, label in JUDGE_ESTIMATE_NAMES.items()
        if (e := judge.estimates.get(name))
    )
    yield Table("", ("Statistic", "Value (95% interval)", "n"), rows)
    rule = "the lower of two medians is taken" if result.level.is_ordered else "two modes are left out"
    yield Paragraph(
        "The median person is steadier than any real one, so that figure flatters a judge; "
        f"{rule} ({plural(judge.ties, 'tie')})."
    )
    if judge.alt_test.people:
        yield from _alt_test(result, judge)
    if judge.confusion:
        counts = tuple(
            (label, *(f"{n:,}" for n in row.values()), _recall(judge.recall.get(label)))
            for label, row in judge.confusion.items()
        )
        yield Table("People's answers (rows) and the judge's (columns)", ("", *judge.confusion, "Recall"), counts)


def _recall(found: Estimate | None) -> str:
    if found and found.low is not None and found.low == found.high:  # None or all: that is no certainty.
        return f"{found.figure} (no interval)"
    return str(found or "–")


def _people_differ(judge: JudgeResult) -> bool:
    people = judge.estimates["people_alpha"].value
    return people is not None and people < TENTATIVE


def _cautions(result: CriterionResult, judge: JudgeResult) -> Iterator[str]:
    if _people_differ(judge):
        yield "People themselves agree little here, so the criterion is unreliable whoever rates it."
    if judge.alpha.low is not None and judge.alpha.clusters < FEW_CLUSTERS:
        few = plural(judge.alpha.clusters, "interview" if result.by_interview else "item")
        yield f"The judge's intervals rest on only {few}. Below {FEW_CLUSTERS} they tend to be too narrow."
    for name, kinds in (
        ("length_bias", ("longer", "shorter")),
        ("origin_bias", ("generated", "human")),
    ):
        bias = judge.estimates.get(name)
        if bias and bias.low is not None and bias.high is not None and (bias.low > 1e-9 or bias.high < -1e-9):
            share = f", in the share of {quoted(judge.share_of)}," if judge.share_of else ""
            yield (
                f"Compared with people, the judge scores{share} higher on {kinds[bias.high < 0]} text than on "
                f"{kinds[bias.high >= 0]}."
            )


def _alt_test(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    test = judge.alt_test
    caption = (
        f"Alternative annotator test, ε = {test.epsilon:g}: winning rate {test.winning_rate:.2f}, "
        f"advantage probability {test.advantage_probability:.2f}"
    )
    tested = tuple(
        (p.name, f"{p.n:,}", f"{p.advantage:.0%}", p_text(p.adjusted_p), "yes" if p.judge_wins else "no")
        for p in test.people
    )
    yield Table(caption, ("Against", "n", "Judge as good", "Adjusted p", "Judge wins"), tested)
    if judge.alpha.clusters < judge.alpha.n:
        shared = "an interview" if result.by_interview else "an item"
        yield Paragraph(f"That test takes {result.unit}s to be independent, but several here share {shared}.", True)


def corpus_table(judge: JudgeResult) -> Table:
    rows = tuple(
        (
            f"Share of {quoted(mean.share_of)}" if mean.share_of else "Mean",
            str(mean.estimates["corrected"]),
            *(cells.brief(mean.estimates[name]) for name in ("people", "judge")),
            "–" if mean.weight is None else f"{mean.weight:.2f}",
        )
        for mean in judge.corpus
    )
    return Table("Over the whole corpus", ("", "Corrected", "People alone", "Judge alone", "λ"), rows)


def _corpus(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    yield corpus_table(judge)
    mean = judge.corpus[0]
    people, corpus = mean.estimates["people"], mean.estimates["judge"]
    failed = f", and failed on {mean.failed:,}" if mean.failed else ""
    text = f"Apart from the sample, the judge scored {plural(mean.scored, result.unit)} of the corpus{failed}."
    if mean.weight is None:
        yield Paragraph(text)
        return
    text += f" People's answers on {people.n:,} correct it."
    if mean.by_interview:
        yield Paragraph(f"{text} Each of its {plural(corpus.clusters, 'interview')} has the same weight.")
    else:
        yield Paragraph(f"{text} That holds only if the items that people rated were chosen at random.", True)
    shares = {each.share_of: each.estimates["people"].value or 0 for each in judge.corpus if each.share_of}
    if rare := [quoted(label) for label, share in shares.items() if min(share, 1 - share) * people.n < _FEW_CASES]:
        yield Paragraph(
            f"The sample has under {_FEW_CASES} cases with or without {listed(rare)}: expect a wider error.", True
        )
