"""Words, selections and offsets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import Codebook
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.quoting import located
from earwitness.domain.passages.selection import Place, Selection, Stride
from earwitness.domain.passages.shifting import Change, changes_between, shifted
from earwitness.domain.passages.text_shape import TextShape, TurnShape
from earwitness.domain.studies.options import Option


@given(st.dictionaries(st.integers(1, 500), st.text("ab \n\u0301😀字ש", max_size=30), max_size=4))
def test_a_texts_shape_is_read_back_from_its_cell(texts):
    shape = TextShape.of(texts)
    assert TextShape.read(shape.written()) == shape


def test_a_word_is_between_spaces_or_one_character_of_a_script_without_them():
    text = "cafe\u0301, 👩‍👩‍👧 我们ok น้ำ"
    shape = TurnShape.of(text)
    words = [text[start:end] for start, end in zip(shape.starts, shape.ends, strict=True)]
    assert words == ["cafe\u0301,", "👩‍👩‍👧", "我", "们", "ok", "น้", "ำ"]


@pytest.mark.parametrize(
    ("marked", "after"),
    [
        ("met", "met"),
        ("at home", "at home"),
        ("met Ada Quill at", "met [x] at"),
        ("Quill at", "[x] at"),
        ("met Ad", "met [x]"),
        ("da Qu", "[x]"),
    ],
)
def test_a_passage_stays_on_its_words_and_takes_all_of_a_replacement_that_it_touched(marked, after):
    before = "😀 I met Ada Quill at home"
    passage = Passage(1, before.index(marked), before.index(marked) + len(marked), "a")
    moved = shifted(passage, [Change(8, 17, 3)])
    assert "😀 I met [x] at home"[moved.start : moved.end] == after


def test_a_passage_whose_words_were_all_taken_out_is_gone():
    changes = changes_between("we (laughs) left", "we left")
    assert shifted(Passage(1, 3, 11, "a"), changes) is None
    assert shifted(Passage(1, 12, 16, "a"), changes) == Passage(1, 3, 7, "a")


TEXTS = {2: "Dr. Lee left. We stayed on!\nIt rained", 4: "Then spring came."}


def selected(selection):
    return [TEXTS[each.turn][each.start : each.end] for each in selection.passages("a")]


def test_keys_select_by_word_sentence_and_turn():
    selection = Selection(TEXTS)
    selection.begin(Place(1, 0), Stride.SENTENCE)
    assert selected(selection) == ["Dr. Lee left."]
    selection.move(Stride.SENTENCE, 1)
    selection.extend(Stride.WORD, 1)
    assert selected(selection) == ["We stayed on!\nIt"]
    selection.move_start(-1)
    selection.extend(Stride.TURN, 1)
    selection.extend(Stride.WORD, 1)
    assert selected(selection) == ["left. We stayed on!\nIt rained", "Then"]
    selection.move(Stride.WORD, -1)
    selection.extend(Stride.SENTENCE, -1)
    assert selected(selection) == ["Dr. Lee left."]
    for _ in range(5):
        selection.move(Stride.TURN, 1)
    assert selected(selection) == ["Then spring came."]


def test_the_mouse_selects_whole_words_and_only_those_that_can_be_coded():
    selection = Selection(TEXTS)
    selection.cover(Place(2, 33), Place(4, 6))
    assert selected(selection) == ["rained", "Then spring"]
    selection.cover(Place(3, 0), Place(3, 9))
    assert not selection


CODEBOOK = Codebook((Option("cost", "What it costs"),))


def quoting(quotation, turn=2, code="cost"):
    texts = {2: "😀 The rent went up.\nThe rent, in the cafe\u0301 too."}
    (found,) = located([{"turn": turn, "quotation": quotation, "code": code}], texts, CODEBOOK)
    return texts[2][found.start : found.end], found.code


def test_a_quotation_is_found_whether_its_apostrophe_is_curly_or_straight():
    (found,) = located([{"quotation": "didn't pay", "code": "cost"}], {2: "I didn’t pay."}, CODEBOOK)
    assert (found.start, found.end) == (2, 12)


def test_a_quotation_is_found_whatever_its_spacing_and_encoding_of_accents():
    assert quoting("went up. The rent") == ("went up.\nThe rent", "cost")
    assert quoting("went up", turn=7) == ("went up", "cost")  # It is there once, so the wrong number leaves no doubt.
    assert quoting(" the caf\xe9 ", code="what it costs") == ("the cafe\u0301", "cost")


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ({"quotation": "The rent rose."}, "is not in the text"),
        ({"quotation": "the rent went up"}, "is not in the text"),
        ({"quotation": "rent ... up"}, "is not in the text"),
        ({"quotation": "ent went"}, "is not in the text"),
        ({"quotation": "the cafe"}, "is not in the text"),
        ({"quotation": " "}, "is not in the text"),
        ({"quotation": "The rent"}, "occurs more than once"),
        ({"quotation": "The rent", "turn": 1}, "occurs more than once"),
        ({"quotation": "went up", "code": "price"}, "not in the codebook"),
        ({"quotation": "went up", "code": "proposed: price"}, "not in the codebook"),
    ],
)
def test_a_near_quotation_is_a_failure_and_never_a_guess(entry, cause):
    with pytest.raises(InputError, match=cause):
        quoting(**entry)
