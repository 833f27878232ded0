"""A judge against people, in words and tables."""

from collections.abc import Iterator, Mapping, Sequence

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
    """Yields each judge's verdict as a sentence or, if there are many judges, one sentence on the best."""
    results: dict[str, list[JudgeResult]] = {name: [] for name in analysis.judges}
    for judge in _every_result(analysis):
        results[judge.name].append(judge)
    if len(results) > _MOST_IN_A_HEADLINE and not any(own[0].assisted for own in results.values()):
        yield _best_judges(results, len(analysis.criteria))
    else:
        yield from map(_one_judge, results.values())


def _every_result(analysis: Analysis) -> list[JudgeResult]:
    """Lists every judge's result on every criterion."""
    judges: list[JudgeResult] = []
    for result in analysis.criteria:
        judges += result.judges
    return judges


def _passes(own: Sequence[JudgeResult]) -> int:
    return sum(judge.verdict is Verdict.CAN_STAND_IN for judge in own)


def _best_judges(results: Mapping[str, Sequence[JudgeResult]], criteria: int) -> str:
    most = max(map(_passes, results.values()))
    if not most:
        return f"Of {len(results)} judges, none is shown to stand in."
    best = listed(quoted(name) for name, own in results.items() if _passes(own) == most)
    on = f"{most} of {plural(criteria, 'criterion', 'criteria')}"
    return f"Of {len(results)} judges, {best} can stand in for a rater on {on}."


def _one_judge(own: Sequence[JudgeResult]) -> str:
    first = own[0]
    lead = "The" if first.split is Split.NONE else f"{_ON[first.split].strip().capitalize()}, the"
    verdicts = [judge.verdict for judge in own]
    if len(set(verdicts)) == 1:
        return f"{lead} judge {quoted(first.name)} {_SAYS[first.verdict]}."
    on = f"{_passes(own)} of {len(own)} criteria"
    if worse := verdicts.count(Verdict.WORSE):
        on += f", and is worse than the raters on {worse}"
    return f"{lead} judge {quoted(first.name)} can stand in for a rater on {on}."


def judge_cautions(analysis: Analysis) -> Iterator[str]:
    """Yields the cautions on judges that hold for the study as a whole."""
    if analysis.reveal is RevealPolicy.FROM_START:
        yield "The study is assisted: people saw a judge's answers as they rated, so their own are not independent."
    if analysis.reveal is RevealPolicy.AFTER_EACH and analysis.judges:
        yield "Raters saw a judge after each item and may have picked up its habits, which would flatter it."
    judges = _every_result(analysis)
    untested = sorted({judge.name for judge in judges if judge.split is Split.TUNING})
    if untested:
        yield f"Not yet run on the test split: {listed(map(quoted, untested))}. Their figures are provisional."
    if patchy := sorted({judge.name for judge in judges if judge.is_patchy}):
        yield f"Over a tenth of what people rated has no score from {listed(map(quoted, patchy))}, and is left out."
    weak = []
    for result in analysis.criteria:
        if any(judge.verdict is Verdict.CAN_STAND_IN and _people_differ(judge) for judge in result.judges):
            weak.append(quoted(result.label))
    if weak:
        yield f"On {listed(dict.fromkeys(weak))}, standing in means little, since people themselves agree little."
    if analysis.saw_early:
        yield f"Saw a judge before finishing, and may have picked up its habits: {listed(analysis.saw_early)}."
    tried = len(analysis.tried_on_test)
    if tried > 1:
        yield f"{tried} judges have been tried on the test split. The best of several looks better than it is."
    elif len(analysis.judges) > 1 and not tried and not untested:
        yield f"{len(analysis.judges)} judges are compared. The best of several looks better than it is."


def judge_method(analysis: Analysis) -> Iterator[str]:
    """Yields the paragraphs on what raters were shown, and on how judges were compared with them."""
    if analysis.reveal:
        yield _SHOWN[analysis.reveal]
    if not analysis.judges:
        return
    judges = _every_result(analysis)
    repeats = ""
    if any(judge.runs > 1 for judge in judges):
        repeats = " Of repeated runs, only the first is compared with people."
    yield (
        "A judge's α is taken over a table with one row for each person's answer beside the judge's, and is compared "
        "with the people's α on the same items by a paired interval. The alternative annotator test (Calderon, "
        f"Reichart and Dror, 2025) sets the judge against each person with {ALT_TEST_ITEMS} or more items, with "
        "Benjamini-Yekutieli correction at 0.05. A judge can stand in if it wins against half of them or more, the "
        "interval of its α lies above both 0 and half the people's α, and the interval of the difference reaches 0 or "
        f"lies above −{TOLERATED_SHORTFALL}. Otherwise it is worse if that interval lies below 0. Failed calls are "
        f"left out.{repeats}"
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
    """Sets every judge side by side."""
    rows = []
    for result in criteria:
        for judge in result.judges:
            who = f"{judge.name} ({judge.split})" if judge.split else judge.name
            figures = [cells.brief(judge.estimates.get(name)) for name in ("alpha", "difference", "mean_difference")]
            compared = f"{judge.alpha.n:,} of {judge.alpha.n + judge.unanswered:,}"
            rows.append((result.label, who, *figures, compared, _failures(judge), judge.verdict_label))
    names = ("Judge α", "Minus people's α", "Judge minus person")
    header = ("Criterion", "Judge", *names, "Compared", "Failed", "Verdict")
    return Table("Judges against people", header, tuple(rows))


def standing(result: CriterionResult, judge: JudgeResult) -> str:
    """Gives the verdict with the two things that it can hide: a bias, and missing answers."""
    parts = [f"{judge.verdict_label}{_ON[judge.split]}."]
    excess = judge.estimates.get("mean_difference")
    if excess and excess.value is not None:
        unit = f"in the share of {quoted(judge.share_of)}" if judge.share_of else "in scale points"
        parts.append(f"Judge minus person, {unit}: {excess}.")
    parts.append(f"Failed {result.unit}s: {_failures(judge)}.")
    if judge.not_applicable:
        parts.append(f"Called not applicable: {judge.not_applicable:,}.")
    if judge.unanswered:
        parts.append(f"Rated by people but not by it: {judge.unanswered:,}.")
    return " ".join(parts)


def judge_parts(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    """Describes one judge on one criterion, for the report and the window alike."""
    yield Paragraph(standing(result, judge))
    yield from (Paragraph(text, caution=True) for text in _cautions(result, judge))
    if judge.corpus:
        yield from _corpus(result, judge)
    rows = []
    for name, label in JUDGE_ESTIMATE_NAMES.items():
        if estimate := judge.estimates.get(name):
            rows.append((label, str(estimate), cells.size(estimate)))
    yield Table("", ("Statistic", "Value (95% interval)", "n"), tuple(rows))
    rule = "the lower of two medians is taken" if result.level.is_ordered else "two modes are left out"
    yield Paragraph(
        "The median person is steadier than any real one, so that figure flatters a judge; "
        f"{rule} ({plural(judge.ties, 'tie')})."
    )
    if judge.alt_test.people:
        yield from _alt_test(result, judge)
    if judge.confusion:
        yield _confusion(judge)


def _confusion(judge: JudgeResult) -> Table:
    rows = []
    for label, given in judge.confusion.items():
        counts = [f"{count:,}" for count in given.values()]
        rows.append((label, *counts, _recall(judge.recall.get(label))))
    return Table("People's answers (rows) and the judge's (columns)", ("", *judge.confusion, "Recall"), tuple(rows))


def _recall(found: Estimate | None) -> str:
    if found and found.low is not None and found.low == found.high:  # None or all: that is no certainty.
        return f"{found.figure} (no interval)"
    return str(found) if found else cells.BLANK


def _people_differ(judge: JudgeResult) -> bool:
    people = judge.estimates["people_alpha"].value
    return people is not None and people < TENTATIVE


def _cautions(result: CriterionResult, judge: JudgeResult) -> Iterator[str]:
    if _people_differ(judge):
        yield "People themselves agree little here, so the criterion is unreliable whoever rates it."
    if judge.alpha.low is not None and judge.alpha.clusters < FEW_CLUSTERS:
        few = plural(judge.alpha.clusters, "interview" if result.by_interview else "item")
        yield f"The judge's intervals rest on only {few}. Below {FEW_CLUSTERS} they tend to be too narrow."
    share = f", in the share of {quoted(judge.share_of)}," if judge.share_of else ""
    for name, one, other in (("length_bias", "longer", "shorter"), ("origin_bias", "generated", "human")):
        bias = judge.estimates.get(name)
        if bias is None or bias.low is None or bias.high is None:
            continue
        if bias.low > 1e-9:
            yield f"Compared with people, the judge scores{share} higher on {one} text than on {other}."
        elif bias.high < -1e-9:
            yield f"Compared with people, the judge scores{share} higher on {other} text than on {one}."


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
        yield Paragraph(
            f"That test takes {result.unit}s to be independent, but several here share {shared}.", caution=True
        )


def corpus_table(judge: JudgeResult) -> Table:
    """Returns the corpus's means: corrected, from people alone, and from the judge alone."""
    rows = []
    for mean in judge.corpus:
        what = f"Share of {quoted(mean.share_of)}" if mean.share_of else "Mean"
        alone = [cells.brief(mean.estimates[name]) for name in ("people", "judge")]
        weight = cells.BLANK if mean.weight is None else f"{mean.weight:.2f}"
        rows.append((what, str(mean.estimates["corrected"]), *alone, weight))
    return Table("Over the whole corpus", ("", "Corrected", "People alone", "Judge alone", "λ"), tuple(rows))


def _corpus(result: CriterionResult, judge: JudgeResult) -> Iterator[Part]:
    yield corpus_table(judge)
    mean = judge.corpus[0]
    people = mean.estimates["people"]
    corpus = mean.estimates["judge"]
    failed = f", and failed on {mean.failed:,}" if mean.failed else ""
    text = f"Apart from the sample, the judge scored {plural(mean.scored, result.unit)} of the corpus{failed}."
    if mean.weight is None:
        yield Paragraph(text)
        return
    text += f" People's answers on {people.n:,} correct it."
    if mean.by_interview:
        yield Paragraph(f"{text} Each of its {plural(corpus.clusters, 'interview')} has the same weight.")
    else:
        yield Paragraph(f"{text} That holds only if the items that people rated were chosen at random.", caution=True)
    shares = {each.share_of: each.estimates["people"].value or 0 for each in judge.corpus if each.share_of}
    if rare := [quoted(label) for label, share in shares.items() if min(share, 1 - share) * people.n < _FEW_CASES]:
        yield Paragraph(
            f"The sample has under {_FEW_CASES} cases with or without {listed(rare)}: expect a wider error.",
            caution=True,
        )
