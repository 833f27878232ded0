"""Agreement on passages, from a ratings table."""

import json
from random import Random

import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import samples
import simulated_coders
from earwitness.domain.errors import InputError
from earwitness.domain.estimate import Undefined
from earwitness.domain.judges.can_stand_in import Verdict
from earwitness.domain.passages.text_shape import TextShape
from earwitness.domain.rating.rating_row import RatingRow, RowStatus
from earwitness.workflows.agreement import analysing


def row(rater, text, *spans, item="one", **fields):
    """A span is a start, an end and perhaps a code."""
    marked = [{"turn": 1, "start": start, "end": end, "code": "".join(code) or "a"} for start, end, *code in spans]
    shape = TextShape.of({1: text}).written()
    return RatingRow(item, rater, json.dumps(marked), "codes", level="passages", text_shape=shape, **fields)


def analysed(*rows):
    (result,) = analysing.of_rows(rows).criteria
    return result


def test_the_published_example_of_two_coders_on_24_positions():
    # Krippendorff (1995). Without spaces, each character is a word, so one text serves for both figures.
    text = "字" * 24
    code = analysed(row("Ana", text, (2, 10), (14, 20)), row("Ben", text, (4, 8), (15, 17))).codes["a"]
    assert code.alpha.value == pytest.approx(0.3286, abs=5e-5)
    assert code.kappa.value == pytest.approx(0.3846, abs=5e-5)
    assert code.dice.value == pytest.approx(2 * 6 / (14 + 6))
    assert (code.found_by_another, code.passages) == (4, 4)
    assert code.alpha.no_interval == "it rests on a single item"


def test_splitting_a_passage_or_marking_it_twice_changes_nothing():
    text = "one two three four five six seven eight"
    split = [(4, 7), (8, 13), (14, 18), (6, 15)]
    code = analysed(row("Ana", text, (4, 18)), row("Ben", text, *split)).codes["a"]
    assert code.alpha.value == 1
    assert (code.found_by_another, code.passages) == (2, 2)


def test_a_word_is_marked_if_any_of_it_is_but_kappa_goes_by_characters():
    text = "aaaa bbbb cccc dddd"
    code = analysed(row("Ana", text, (5, 9)), row("Ben", text, (6, 7))).codes["a"]
    assert code.alpha.value == 1
    observed, expected = 16 / 19, (4 * 1 + 15 * 18) / 19**2
    assert code.kappa.value == pytest.approx((observed - expected) / (1 - expected))


_TEXTS = st.lists(st.sampled_from(["we", "moved", "👩‍👩‍👧", "cafe\u0301,", "שלום", "—"]), min_size=1, max_size=12)
_SPANS = st.lists(st.tuples(st.floats(0, 0.99), st.floats(0, 1), st.sampled_from("ab")), max_size=4)


@given(
    st.lists(st.tuples(_TEXTS, st.dictionaries(st.sampled_from("ABCD"), _SPANS, min_size=1)), min_size=1, max_size=5)
)
def test_word_alpha_equals_the_krippendorff_package(items):
    rows = []
    columns = {"a": [], "b": []}  # for each word, each rater's 1, 0 or no answer
    for number, (words, raters) in enumerate(items):
        text = " ".join(words)
        spans = {}
        for rater, shares in raters.items():
            starts = [(int(start * len(text)), end, code) for start, end, code in shares]
            spans[rater] = [(at, at + 1 + int(end * (len(text) - at - 1)), code) for at, end, code in starts]
            rows.append(row(rater, text, *spans[rater], item=str(number), scale='["a", "b"]'))
        at = 0
        for word in words:
            own = set(range(at, at + len(word)))
            at += len(word) + 1
            for code, column in columns.items():
                marked = {r: any(c == code and own & set(range(s, e)) for s, e, c in spans[r]) for r in raters}
                column.append([marked.get(rater, np.nan) for rater in "ABCD"])
    assume(any(len(raters) > 1 for _, raters in items))
    found = analysed(*rows).codes
    for code, column in columns.items():
        data = np.array(column, dtype=float)
        compared = data[(~np.isnan(data)).sum(axis=1) > 1]
        if np.nanmin(compared) == np.nanmax(compared):
            assert found[code].alpha.reason is Undefined.NO_VARIATION
        else:
            expected = krippendorff.alpha(data.T, level_of_measurement="nominal")
            assert found[code].alpha.value == pytest.approx(expected, abs=1e-9)


def test_only_items_that_two_people_submitted_count():
    text = "one two three four"
    shared = [row("Ana", text, (0, 7)), row("Ben", text, (4, 13))]
    long = "word " * 500
    others = [row("Ana", long, item="two"), row("Ben", long, item="two")._replace(value="", status=RowStatus.SKIPPED)]
    result = analysed(*shared, *others)
    assert result.codes["a"].alpha.value == analysed(*shared).codes["a"].alpha.value == pytest.approx(1 - 7 * 2 / 16)
    assert result.excluded == {"skipped": 1}


def test_nothing_to_mark_is_an_answer_and_an_unused_code_is_undefined():
    text = "one two three four"
    result = analysed(row("Ana", text, (0, 3), scale='["a", "b"]'), row("Ben", text))
    assert result.codes["a"].alpha.value == pytest.approx(0)
    assert (result.codes["a"].found_by_another, result.codes["a"].passages) == (0, 1)
    assert result.codes["b"].alpha.reason is Undefined.NO_VARIATION
    assert result.alpha.value == result.codes["a"].alpha.value


def test_a_proposed_code_is_left_out_and_counted():
    text = "one two three four"
    result = analysed(row("Ana", text, (0, 3), (8, 13, "proposed: New")), row("Ben", text, (0, 3)))
    assert list(result.codes) == ["a"]
    assert result.alpha.value == 1
    assert result.about_codes[0].startswith("Left out: 1 passage with a code that was proposed")


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        ('[{"turn": 1, "start": 0, "end": 9, "code": "a"}]', "from 0 to 9 in turn 1, which has 7 characters"),
        ('[{"turn": 2, "start": 0, "end": 2, "code": "a"}]', "turn 2, which cannot be coded"),
        ('[{"turn": 1, "start": 3, "end": 3, "code": "a"}]', "ends after it starts"),
        ('[{"turn": 1, "start": 0, "end": 2, "code": "z"}]', "“z” is not one of the codes"),
        ('[{"turn": 1, "start": 0}]', "is not a list of passages"),
    ],
)
def test_a_passage_that_cannot_be_names_its_row(value, cause):
    bad = row("Ben", "one two", scale='["a"]')._replace(value=value, file="coded.csv", place="row 3")
    with pytest.raises(InputError, match=f"coded.csv, row 3: .*{cause}"):
        analysed(row("Ana", "one two"), bad)


def test_a_table_of_passages_without_its_text_gets_a_reason_and_no_number(cli):
    marked = '[{"turn": 1, "start": 0, "end": 3, "code": "a"}]'
    rows = [(item, rater, marked if item == "x" else "[]") for item in "xy" for rater in ("Ana", "Ben")]
    outcome = cli("agreement", samples.table("coded.csv", "item,rater,value", rows), "--json")
    (criterion,) = outcome.json["criteria"]
    assert criterion["alpha"]["value"] is criterion["codes"]["a"]["alpha"]["value"] is None
    assert "does not say where the items' words are" in criterion["alpha"]["reason"]


def test_the_interval_is_by_interview_and_covers_the_truth():
    truth = analysed(*simulated_coders.rows(Random(0), 2500)).codes["common"].alpha.value
    covered = 0
    for seed in range(1, 101):
        alpha = analysed(*simulated_coders.rows(Random(seed), 15, items=2)).codes["common"].alpha
        assert (alpha.n, alpha.clusters) == (30, 15)
        covered += alpha.low <= truth <= alpha.high
    assert 88 <= covered <= 99


@pytest.mark.parametrize(("slips", "verdict"), [(0.1, Verdict.CAN_STAND_IN), (0.6, Verdict.WORSE)])
def test_a_judge_gets_a_verdict_and_figures_for_each_code(slips, verdict):
    (judge,) = analysed(*simulated_coders.rows(Random(1), 80, judge_slips=slips)).judges
    assert judge.verdict is verdict
    common = judge.codes["common"]
    assert common["difference"].value == pytest.approx(common["alpha"].value - common["people_alpha"].value)
    assert ("common" in judge.weak_codes) == (verdict is Verdict.WORSE)


def test_a_judges_alpha_is_over_each_persons_words_beside_its_own():
    text = "a b c d e f"
    people = [row("Ana", text, (0, 3)), row("Ben", text, (2, 7))]
    (judge,) = analysed(*people, row("Model", text, (0, 5), rater_kind="judge")).judges
    table = [[1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0, 0], [1, 1, 1, 0, 0, 0] * 2]
    assert judge.alpha.value == pytest.approx(krippendorff.alpha(table, level_of_measurement="nominal"))
    assert judge.verdict is Verdict.TOO_FEW


def test_a_code_in_a_few_interviews_is_never_called_reliable():
    text = "w " * 60
    rows = []
    for number in range(40):
        for rater, end in (("Ana", 41), ("Ben", 43 + 2 * number)):
            rows.append(row(rater, text, *[(0, end)] * (number < 2), item=str(number), transcript=str(number)))
    alpha = analysed(*rows).codes["a"].alpha
    assert alpha.value > 0.95
    assert alpha.low == pytest.approx(alpha.value * 2 / (2 + 1.96**2), abs=1e-3)  # Wilson's, for two of two


def test_a_code_that_one_coder_missed_twice_is_not_written_off():
    text = "w " * 60
    rows = []
    for number in map(str, range(40)):
        rows.append(row("Ana", text, *[(0, 9)] * (number in ("0", "1")), item=number, transcript=number))
        rows.append(row("Ben", text, item=number, transcript=number))
    alpha = analysed(*rows).codes["a"].alpha
    assert alpha.high == pytest.approx(1 - (1 - alpha.value) * 2 / (2 + 1.96**2), abs=1e-3)  # two of two


def test_a_judge_that_misses_a_small_code_in_one_group_is_biased():
    random = Random(3)
    text = "w " * 200
    rows = []
    for number in range(120):
        origin = ("human", "generated")[number % 2]
        for rater in ("Ana", "Ben", "Model"):
            spans = [(0, 200 + 2 * random.randrange(40), "big"), (380, 385, "small")]
            kind = "judge" if rater == "Model" else ""
            own = spans[:1] if kind and origin == "generated" else spans
            rows.append(row(rater, text, *own, item=str(number), origin=origin, rater_kind=kind))
    (judge,) = analysed(*rows).judges
    assert judge.verdict is Verdict.INCONCLUSIVE
    assert [bias.share_of for bias in judge.biases if bias.is_disqualifying] == ["small"]
