import re
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spoken
from earwitness.domain.datasets.pseudonyms import Pseudonym
from earwitness.domain.speech import matching
from earwitness.domain.speech.alignment import Alignment, HeardRow
from earwitness.domain.speech.hearing import HeardWord, Span, joined
from earwitness.domain.verify import edits
from earwitness.workflows.verify.fixes import fix_for
from spoken import OTHER_TALK, TALK, changed, compared, hearing, start_of, turns


def texts_after(finding, written):
    return tuple(turn.text for turn in finding.suggestion.applied(turns(written)))


def test_a_true_transcript_has_no_findings():
    assert compared(TALK) == []


@pytest.mark.parametrize(
    ("said", "written", "kind", "turn", "heard"),
    [
        ("fifteen", "fifty", "misheard", 2, "fifteen"),
        ("did not like", "did like", "misheard", 2, "not"),
        ("they can stand", "they can't stand", "misheard", 8, "can"),
        ("The pay is modest", "The pay is not modest", "misheard", 8, ""),
        (" before anyone comes aboard.", "", "omitted", 4, "before anyone comes aboard."),
        (
            " Then we cross the river until it gets dark.",
            "",
            "omitted",
            4,
            "Then we cross the river until it gets dark.",
        ),
        ("for you now?", "for you now? Please take your time.", "invented", 3, ""),
        ("We check", "Nobody told me why. We check", "invented", 4, ""),
        (
            "my uncle still ran the ferry",
            "a lorry driver sold cheap oranges",
            "misheard",
            2,
            "my uncle still ran the ferry.",
        ),
    ],
)
def test_a_fault_is_found_and_taking_what_was_heard_mends_it(said, written, kind, turn, heard):
    faulty = changed(said, written)
    (finding,) = compared(faulty)
    assert (finding.kind, finding.turns, finding.suggestion.heard) == (kind, (turn,), heard)
    assert texts_after(finding, faulty) == TALK


def test_a_finding_has_the_time_of_its_words_and_its_reason_quotes_nothing():
    (finding,) = compared(changed("fifteen", "fifty"))
    assert finding.time == (start_of(1, 2), start_of(1, 3))
    assert (finding.span, finding.reason) == ((10, 15), "Another number was heard.")


def test_numbers_and_negations_come_before_earlier_findings():
    faulty = changed("they can", "they cannot", changed(" at the harbour?", "?", changed("been working", "")))
    assert [finding.kind for finding in compared(faulty)] == ["misheard", "omitted"]


def test_a_whole_exchange_that_was_left_out_comes_back_as_its_own_turns():
    faulty = (*TALK[:2], *TALK[4:])
    (finding,) = compared(faulty)
    assert finding.suggestion.applied(turns(faulty)) == turns()


@pytest.mark.parametrize("kept", [slice(2, None), slice(None, 6)])
def test_a_transcript_of_part_of_the_recording_has_one_omission(kept):
    (finding,) = compared(TALK[kept])
    assert (finding.kind, finding.suggestion.applied(turns(TALK[kept]))) == ("omitted", turns())


def test_an_invented_exchange_is_one_finding_and_goes_whole():
    faulty = (*TALK[:4], *OTHER_TALK[:2], *TALK[4:])
    (finding,) = compared(faulty)
    assert (finding.kind, finding.turns, texts_after(finding, faulty)) == ("invented", (5, 6), TALK)


def test_another_interviews_recording_is_one_finding():
    (finding,) = compared(TALK, hearing(OTHER_TALK))
    assert (finding.kind, finding.turns, finding.suggestion) == ("wrong_recording", (), None)


@pytest.mark.parametrize(
    "said",
    [
        "Um, I started, uh, fifteen",
        "Well, you know, I mean, like, I started fifteen",
        "I started, I started, I, I started fifteen",
        "I started, I started off there, I started fifteen",
        "Yeah, okay, yeah, so, I started fifteen",
        "I started fifteen, fifteen",
        "I started, I don't know, fifteen",
        "We used to, I started fifteen",
    ],
)
def test_a_tidied_transcript_is_not_faulted(said):
    assert compared(TALK, hearing(changed("I started fifteen", said))) == []


def test_a_stammered_negation_and_the_fillers_of_a_verbatim_transcript_are_no_fault():
    assert compared(TALK, hearing(changed("I did not like", "I didn't, I didn't like"))) == []
    assert compared(changed("I started", "Um, uh, mm-hmm, erm [laughs] (2.5) I, I, I started")) == []


@pytest.mark.parametrize(
    ("written", "heard"),
    [
        ("15", "fifteen"),
        ("nineteen ninety-five", "1995"),
        ("two thousand and five", "2005"),
        ("twenty oh five", "2005"),
        ("a hundred and twenty", "120"),
        ("1,500", "fifteen hundred"),
        ("two thirty", "2:30"),
        ("2:00", "two"),
        ("2.5", "two point five"),
        ("twenty-first", "21st"),
        ("25.50", "twenty-five fifty"),
        ("five five five one two", "555-12"),
        ("3 million", "three million"),
        ("two", "to"),
        ("１５", "fifteen"),
    ],
)
def test_one_number_written_in_two_ways_is_the_same(written, heard):
    assert compared(changed("fifteen", written), hearing(changed("fifteen", heard))) == []


@pytest.mark.parametrize(
    ("written", "heard"),
    [("1995", "nineteen ninety-six"), ("five", "fifteen"), ("20", "200"), ("15", "1.5"), ("25", "two point five")],
)
def test_two_numbers_are_told_apart(written, heard):
    (finding,) = compared(changed("fifteen", written), hearing(changed("fifteen", heard)))
    assert finding.suggestion.heard == heard


def test_speech_that_the_recogniser_passed_over_is_not_called_invented():
    whole = hearing()
    lost = [word for word in whole.words if not start_of(3, 3) <= word.start < start_of(3, 9)]
    assert compared(TALK, replace(whole, words=lost)) == []
    speech = joined((Span(word.start, word.end) for word in lost), 0.05)
    assert [finding.kind for finding in compared(TALK, replace(whole, words=lost, speech=speech))] == ["invented"]


def test_what_the_transcriber_could_not_make_out_is_no_omission():
    assert compared(changed("before anyone comes aboard", "[inaudible 00:12]")) == []


def test_a_negation_is_found_in_german_and_an_omission_in_chinese():
    german = (
        "Wie gefällt Ihnen die Arbeit auf der Fähre?",
        "Am Anfang mochte ich sie nicht besonders, aber heute schon.",
    )
    (finding,) = compared(changed("nicht ", "", german), hearing(german, language="de"))
    assert finding.kind == "misheard"
    said = "我在港口工作了很多年，每天早上检查绳子和机器，然后开船过河。"
    words = [HeardWord(each, at * 0.3, at * 0.3 + 0.3, 0.9) for at, each in enumerate(re.findall(".[，。]?", said))]
    written = (said.replace("每天早上检查绳子和机器，", ""),)
    (finding,) = compared(written, replace(hearing(language="zh"), words=words))
    assert texts_after(finding, written) == (said,)


def test_a_turn_in_the_other_voice_is_found_and_given_back():
    faulty = edits.assign(turns(), range(2, 3), spoken.SPEAKERS[1])
    (finding,) = compared(faulty)
    assert (finding.kind, finding.turns, finding.suggestion.applied(faulty)) == ("wrong_speaker", (3,), turns())


def test_a_question_buried_in_an_answer_is_split_out_with_its_times():
    buried = turns()[1]._replace(text=" ".join(TALK[1:4]), start=start_of(1), end=start_of(4) - spoken.PAUSE)
    faulty = (turns()[0], buried, *turns()[4:])
    (finding,) = compared(faulty)
    mended = finding.suggestion.applied(faulty)
    assert [turn[:3] for turn in mended] == [turn[:3] for turn in turns()]
    assert [turn.start for turn in mended[1:4]] == [start_of(1), start_of(2), start_of(3)]


def test_voices_that_are_not_sure_raise_nothing():
    unsure = [word._replace(is_voice_sure=False) for word in hearing().words]
    assert compared(edits.assign(turns(), range(2, 3), spoken.SPEAKERS[1]), replace(hearing(), words=unsure)) == []


@pytest.mark.parametrize("mark", ["[redacted]", "[NAME]", "XXX", "<person>", "****", "(name removed)"])
def test_a_redaction_is_no_fault_however_much_it_hides(mark):
    assert compared(changed("Margaret Holloway keeps the books for", mark)) == []
    assert compared(changed("fifteen", mark)) == []


def test_a_pseudonym_is_no_fault():
    key = [Pseudonym("Margaret Holloway keeps the books", "Rowan")]
    assert compared(changed("Margaret Holloway keeps the books", "Rowan"), key=key) == []


@pytest.mark.parametrize(
    "spelt", ["Margaret Holloway", "Margret Hollaway", "Marguerite Ollawee", "0117 4960 123", "001", "M -A -I -A"]
)
def test_an_omission_never_brings_back_a_name_that_is_redacted_elsewhere(spelt):
    said = changed("Then we cross", f"Then {spelt} takes us across")
    written = changed("Margaret Holloway", "[redacted]", changed(" Then we cross the river until it gets dark.", ""))
    (finding,) = compared(written, hearing(said))
    assert finding.suggestion.heard == "Then [redacted] takes us across the river until it gets dark."


@pytest.mark.parametrize("spelt", ["Margaret", "Margret", "margaret"])
def test_an_omission_never_brings_back_the_original_of_a_pseudonym(spelt):
    said = changed("Margaret Holloway", "Somebody", changed("Then we cross", f"Then {spelt} takes us across"))
    written = changed(f" Then {spelt} takes us across the river until it gets dark.", "", said)
    (finding,) = compared(written, hearing(said), key=[Pseudonym("Margaret", "Rowan")])
    assert finding.suggestion.heard == "Then [redacted] takes us across the river until it gets dark."


def test_a_dismissal_outlives_another_edit_of_the_same_turn():
    faulty = changed("fifteen", "fifty")
    (before,), (after,) = compared(faulty), compared(changed("I started", "Um, so I started", faulty))
    assert (before.mark == after.mark, before.span == after.span) == (True, False)


def test_every_word_has_a_time_even_one_that_was_not_heard():
    alignment = Alignment(turns(changed("my uncle", "my, um, cousin")), HeardRow(hearing()))
    text = alignment.turns[1].text
    assert alignment.word_at(1, text.index("ferry") + 2).time.start == start_of(1, 11)
    assert alignment.word_at(1, text.index("cousin")).time.start == start_of(1, 7)
    word = alignment.word_said_at(start_of(1, 2) + 0.1)
    assert text[word.start : word.stop] == "fifteen"


ROWS = st.lists(st.sampled_from("abcdefgh"), max_size=120)


@given(ROWS, ROWS)
def test_matches_are_equal_words_in_the_same_order(ours, theirs):
    pairs = matching.matches(ours, theirs)
    assert all(ours[a] == theirs[b] for a, b in pairs)
    assert all(a < c and b < d for (a, b), (c, d) in pairwise(pairs))
    assert matching.matches(ours, ours) == [(at, at) for at in range(len(ours))]


PIECES = st.sampled_from(
    ["", "don't", "not", "[redacted]", "50", "um,", "😀", "“so”", "—", "three green bottles fell", "\n"]
)


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 20), st.integers(0, 8), PIECES), max_size=5))
def test_any_suggestion_can_be_taken_and_leaves_no_empty_turn(changes):
    texts = [text.split() for text in TALK]
    for turn, start, length, piece in changes:
        texts[turn][start : start + length] = [piece]
    written = turns([" ".join(words).strip() or "." for words in texts])
    for finding in compared(written):
        if finding.suggestion and finding.suggestion.is_ready:
            mended = finding.suggestion.applied(written)
            assert mended != written
            assert all(turn.text.strip() for turn in mended)


@pytest.mark.parametrize("text", ["[music]", "Um.", "😀", "..."])
def test_a_transcript_with_no_words_is_not_the_recordings(text):
    assert [finding.kind for finding in compared((text,))] == ["wrong_recording"]


@pytest.mark.parametrize(
    "written", ["[music teacher]", "(...)", "[1]", "(name of her bookkeeper removed)", "NAME", "Jane", "P07"]
)
def test_no_way_of_replacing_a_name_is_undone(written):
    said = changed("Margaret Holloway", "Margaret Anne Holloway Smith")
    assert compared(changed("Margaret Holloway", written), hearing(said)) == []


def test_a_name_heard_in_place_of_other_words_is_not_taken_with_one_key():
    said = changed("Margaret Holloway", "Margaret Holloway, who lives by the water,")
    (finding,) = compared(changed("Margaret Holloway", "Jane"), hearing(said))
    assert (finding.kind, fix_for(finding, turns())) == ("omitted", None)


def test_a_mark_does_not_hide_a_negation_beside_it_or_whole_turns():
    (negation,) = compared(changed("I did not like", "[NAME] did like"))
    (long,) = compared((TALK[0], f"{TALK[1]} [phone rings]", *TALK[6:]))
    assert (negation.suggestion.heard, long.kind, long.suggestion) == ("not", "omitted", None)
    assert compared((TALK[0], f"{TALK[1]} [passage removed]", *TALK[6:])) == []


def test_the_same_questions_with_another_persons_answers_are_another_recording():
    answers = (OTHER_TALK[1], OTHER_TALK[3], "Not much, to be honest.", "Perhaps, if music makes them happy.")
    said = [text for pair in zip(TALK[::2], answers, strict=True) for text in pair]
    assert [finding.kind for finding in compared(TALK, hearing(said))] == ["wrong_recording"]


def test_text_beyond_the_end_of_the_recording_is_not_offered_for_removal():
    (finding,) = compared(TALK, hearing(TALK[:4]))
    assert ("only a part" in finding.reason, finding.suggestion, finding.turns) == (True, None, (5, 6, 7, 8))


def test_a_price_keeps_one_currency_sign():
    faulty = changed("fifteen", "$50")
    (finding,) = compared(faulty, hearing(changed("fifteen", "$15")))
    assert texts_after(finding, faulty) == changed("fifteen", "$15")


def test_without_sure_voices_words_go_by_the_pause_or_are_left_unassigned():
    unsure = replace(hearing(), words=[word._replace(is_voice_sure=False) for word in hearing().words])
    opening = changed("Only if they can stand the cold. ", "")
    (finding,) = compared(opening, unsure)
    assert texts_after(finding, opening) == TALK
    exchange = turns((*TALK[:2], *TALK[4:]))
    (finding,) = compared(exchange, unsure)
    assert finding.suggestion.applied(exchange)[2][:3] == ("", "other", " ".join(TALK[2:4]))


@pytest.mark.parametrize(("clock", "expected"), [(0, [start_of(2), start_of(3)]), (600, [None, None])])
def test_added_turns_are_timed_only_if_the_transcript_keeps_the_recordings_clock(clock, expected):
    timed = [turn._replace(start=clock + start_of(at)) for at, turn in enumerate(turns())]
    faulty = (*timed[:2], *timed[4:])
    (finding,) = compared(faulty)
    assert [turn.start for turn in finding.suggestion.applied(faulty)[2:4]] == expected


def test_a_fix_leaves_alone_a_neighbour_that_was_only_spelt_otherwise():
    for faulty in (changed(" before anyone comes aboard", ""), changed("engine", "engine of our tall wooden ship")):
        (finding,) = compared(faulty, hearing(changed("engine", "engines")))
        assert "the engine before anyone comes aboard" in texts_after(finding, faulty)[3]


def test_a_stammer_that_ends_without_its_negation_is_found():
    (finding,) = compared(changed("I did not like", "I did not, I did like"))
    assert finding.kind == "misheard"
