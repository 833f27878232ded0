import io

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image
from pypdf import PdfReader

from earwitness.domain.document import Document, Figure, Paragraph, Section, Table
from earwitness.reports import fonts, lines
from earwitness.reports.drawing import Drawing, write
from earwitness.reports.pdf import pdf
from earwitness.reports.pdf_pages import WIDTH
from earwitness.reports.pdf_text import Setter, Style

NO_FONT = "no font for some of the characters"


def pages_of(*sections):
    reader = PdfReader(io.BytesIO(pdf(Document("Title", "", "", sections))))
    return [page.extract_text() for page in reader.pages]


def label(text):
    return Drawing(200, 40, lambda axes: write(axes, 10, 20, text, "black", 20))


def ink(text):
    """For each column of pixels in the PNG, from the first with ink to the last, how much it has."""
    dark = (np.asarray(Image.open(io.BytesIO(label(text).png())).convert("L")) < 128).sum(axis=0)
    return np.trim_zeros(dark)


@pytest.fixture
def only_built_in_fonts(monkeypatch):
    monkeypatch.setattr(fonts, "_family_with", lambda *_: "")


@pytest.mark.skipif("Noto Sans CJK SC" not in font_manager.get_font_names(), reason="Noto Sans CJK is not installed")
def test_chinese_and_japanese_are_set_as_text_each_in_its_own_font():
    (page,) = pages_of(Section("访谈", (Paragraph("夜勤は大変です"), Figure(label("回答的深度"), "", ""))))
    assert all(text in page for text in ("访谈", "夜勤は大変です", "回答的深度"))
    assert NO_FONT not in page
    assert fonts.drawable("直す").face.families[-1] == "Noto Sans CJK JP"
    assert fonts.drawable("直接").face.families[-1] == "Noto Sans CJK SC"
    assert Image.open(io.BytesIO(label("访谈").png())).height == 120


@pytest.mark.parametrize("part", [Paragraph("访谈"), Figure(label("访谈"), "", "")])
def test_a_pdf_says_so_if_no_font_has_a_character(only_built_in_fonts, part):
    (page,) = pages_of(Section("S", (part,)))
    assert NO_FONT in page
    assert "□□" in page


def test_a_png_gains_a_line_that_says_so_if_no_font_has_a_character(only_built_in_fonts):
    whole, lacking = (np.asarray(Image.open(io.BytesIO(label(text).png())).convert("L")) for text in ("ab", "访谈"))
    assert (lacking[len(whole) :] < 200).any()


def test_arabic_letters_are_joined():
    assert ink("سلسل").all()  # Unjoined, there would be gaps between them.
    assert not ink("س\u200cل\u200cس\u200cل").all()


def test_hebrew_is_drawn_from_the_right():
    drawn = ink("לי")  # The first letter is much taller than the second.
    assert drawn[len(drawn) // 2 :].sum() > 1.5 * drawn[: len(drawn) // 3].sum()


def test_each_answer_stays_beside_its_right_to_left_rater():
    (line,) = Setter().lines("שרה: 3; דוד: 4; from the interview", Style(8), 0, WIDTH)
    from_the_left = [words.text.strip("\u200f") for words in sorted(line, key=lambda words: words.x)]
    assert from_the_left == ["שרה", ": 3; ", "דוד", ": 4; from the interview"]


def test_a_hebrew_paragraph_starts_on_its_first_line_and_is_set_against_the_right():
    first, *_, last = Setter().lines("ראשון " + "מילה " * 40 + "אחרון", Style(8), 0, 200)
    assert "ראשון" in first[0].text
    assert "אחרון" in last[0].text
    assert last[0].x + fonts.width(last[0].text, last[0].face, 8) == pytest.approx(200, abs=0.5)


@pytest.mark.parametrize("room", range(4, 10))
def test_japanese_breaks_between_characters_but_not_before_a_stop_or_after_an_opening_bracket(room):
    text = "夜勤は、ちょっと「大変」です。家族に（毎日）言われます。"
    found = lines.broken(text, room, len)
    assert "".join(found) == text
    assert max(map(len, found)) <= room
    assert not [line for line in found if line[0] in "、。」）ょっ" or line[-1] in "「（"]


def test_a_section_can_start_a_page_and_every_page_is_numbered():
    first, second = pages_of(Section("One", (Paragraph("a"),)), Section("Two", (Paragraph("b"),), new_page=True))
    assert ("Page 1 of 2" in first, "Page 2 of 2" in second, "Two" in first) == (True, True, False)


@pytest.mark.parametrize("filled", range(54, 64, 2))
def test_a_heading_stays_with_the_first_rows_of_its_table(filled):
    table = Table("Caption", ("Head", "n"), tuple((f"row{number:02}", "1") for number in range(20)))
    pages = pages_of(Section("S", (Paragraph("x\n" * filled),)), Section("Heading", (Paragraph("Lead"), table)))
    (page,) = [page for page in pages if "Heading" in page]
    assert all(text in page for text in ("Lead", "Caption", "row00", "row01"))
