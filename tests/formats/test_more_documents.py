"""RTF, OpenDocument, CHAT, ELAN and TextGrid, and near misses of other layouts."""

import json

import pytest

import documents
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Concern, Notes
from samples import read, said

EXCHANGE = [("i", "Where?"), ("p", "The café.")]


def open_document(body, styles=""):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "text", "table", "style")
    )
    content = f"<office:document-content {spaces}>{styles}<office:body>{body}</office:body></office:document-content>"
    return documents.zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})


def test_rtf_keeps_accents_and_emoji_and_drops_its_tables_of_fonts():
    rtf = r"{\rtf1\ansi{\fonttbl{\f0 Arial;}}\f0{\b Q:} Where?\par {\b A:} The caf\'e9. \u-10179?\u-8638?\par}"
    (found,) = read("a.rtf", rtf, notes := Notes())
    assert (said(found), notes.doubts) == ([("i", "Where?"), ("p", "The café. 🙂")], [])


def test_hidden_text_in_rtf_is_doubted():
    read("a.rtf", r"{\rtf1 Q: Where?\par A: Home.{\v secret}\par}", notes := Notes())
    assert list(notes.concerns) == [Concern.STRUCK_TEXT]


def test_an_open_document_text_leaves_out_comments_and_hidden_text():
    styles = '<style:style style:name="H"><style:text-properties text:display="none"/></style:style>'
    body = (
        "<office:text><text:p>Q:<text:tab/>Where?</text:p><text:p>A: The<text:s/>"
        "<office:annotation><text:p>Check this</text:p></office:annotation>"
        '<text:span text:style-name="H">secret</text:span>café.</text:p></office:text>'
    )
    (found,) = read("a.odt", open_document(body, styles), notes := Notes())
    assert (said(found), notes.account.dropped) == (EXCHANGE, {"comments and footnotes": 2, "hidden text": 1})


def sheet(*rows, repeats=1):
    written = ""
    for cells in rows:
        written += f'<table:table-row table:number-rows-repeated="{repeats}">'
        written += "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in cells)
        written += '<table:table-cell table:number-columns-repeated="16000"/></table:table-row>'
    blank = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    return open_document(f"<office:spreadsheet><table:table>{written}{blank}</table:table></office:spreadsheet>")


def test_an_open_document_sheet_is_a_table():
    assert said(read("a.ods", sheet(("speaker", "text"), ("Q", "Where?"), ("A", "The café.")))[0]) == EXCHANGE


def test_chat_joins_continued_lines_and_reads_time_bullets():
    chat = "@Begin\n@Participants:\tMOT Mother, EXP Investigator\n"
    chat += "*EXP:\tWhere? \x151000_2500\x15\n*MOT:\tThe\n\tcafé.\n@End"
    (found,) = read("a.cha", chat, notes := Notes())
    assert (said(found), found.turns[0][3:5], notes.doubts) == (EXCHANGE, (1, 2.5), [])


def short_textgrid(**tiers):
    text = f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n9\n<exists>\n{len(tiers)}\n'
    for start, (name, words) in enumerate(tiers.items()):
        text += f'"IntervalTier"\n"{name}"\n0\n9\n1\n{start}\n{start + 1}\n"{words}"\n'
    return text


def test_a_tier_that_may_not_be_a_speaker_is_doubted_and_can_be_left_out():
    grid = short_textgrid(Q="Where?", A='The ""Oak"", 2 doors down.', comments="door slams")
    read("a.TextGrid", grid, notes := Notes())
    assert notes.concerns[Concern.TIERS].rivals[1].options == "--not-speaker comments"
    (found,) = read("a.TextGrid", grid, notes := Notes(), not_speakers=("comments",))
    assert (said(found), notes.doubts) == ([("i", "Where?"), ("p", 'The "Oak", 2 doors down.')], [])


def test_a_dependent_tier_in_elan_is_counted_and_is_not_speech():
    tier = (
        '<TIER TIER_ID="gloss" PARENT_REF="Mara"><ANNOTATION><REF_ANNOTATION ANNOTATION_REF="a0">'
        "<ANNOTATION_VALUE>Wie kam das</ANNOTATION_VALUE></REF_ANNOTATION></ANNOTATION></TIER></ANNOTATION_DOCUMENT>"
    )
    elan = (samples.FIXTURES / "misread" / "elan.eaf").read_text().replace("</ANNOTATION_DOCUMENT>", tier)
    (found,) = read("a.eaf", elan, notes := Notes())
    assert (len(found.turns), notes.account.dropped["dependent tiers"]) == (6, 3)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", '<?xml version="1.0"?>\n<Trans><Turn>Hello</Turn></Trans>', "this XML is not a kind"),
        ("a.eaf", "<ANNOTATION_DOCUMENT><TIER>", "it is damaged, or is not an ELAN file"),
        ("a.TextGrid", short_textgrid(Q="Where?")[:-14], "it is damaged, or is not a TextGrid"),
        ("a.TextGrid", short_textgrid(Q=""), "none of its tiers holds any speech"),
        ("a.odp", open_document("<office:presentation/>"), "neither a text nor a spreadsheet"),
        ("a.ods", sheet(("a", "b"), repeats=10**9), "over the limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_with_no_sensible_reading_is_refused(name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(name, content)


def test_line_numbers_in_a_text_are_dropped_but_numbers_said_are_kept():
    lines = ["Q: How many?", "A: About", "12 or so.", "Q: When?", "A: In 1990.", "Q: Why?", "A: Rent.", "Q: Thanks."]
    (found,) = read("a.txt", "\n".join(f"{number}  {line}" for number, line in enumerate(lines, 1)))
    assert [turn.text for turn in found.turns[:4]] == ["How many?", "About 12 or so.", "When?", "In 1990."]


def test_a_cue_said_twice_is_not_a_rolling_caption():
    cues = [f"00:0{n}.000 --> 00:0{n}.900\n{text}" for n, text in enumerate(["No.", "No.", "No.", "Never."])]
    assert len(read("a.vtt", "\n\n".join(["WEBVTT", *cues]))[0].turns) == 4


def test_only_whole_entities_are_spelt_out_and_only_once():
    assert (
        read("a.txt", "Q: Who?\nA: R&D &amp; a.org/?x&copy=1 &notes;")[0].turns[1].text
        == "R&D & a.org/?x&copy=1 &notes;"
    )
    assert read("a.html", "<p>Q: What?</p><p>A: Type &amp;lt;</p>")[0].turns[1].text == "Type &lt;"


def test_with_a_row_for_each_coder_and_no_numbers_a_second_yes_is_kept():
    talk = [("Q", "Ready?"), ("A", "Yes."), ("Q", "Sure?"), ("A", "Yes.")]
    rows = [f"{who},{text},{coder}" for coder in ("Ana", "Ben") for who, text in talk]
    (found,) = read("a.csv", "\n".join(["speaker,text,coder", *rows]))
    assert [(turn.speaker, turn.text) for turn in found.turns] == talk


def test_two_channels_that_overlap_keep_their_phrases_whole():
    def channel(label, start, text):
        items = [
            {"start_time": str(start + n), "end_time": str(start + n + 0.9), "alternatives": [{"content": word}]}
            for n, word in enumerate(text.split())
        ]
        return {"channel_label": label, "items": items}

    channels = [channel("ch_0", 0, "where was it?"), channel("ch_1", 1.5, "the old café")]
    items = channels[0]["items"] + channels[1]["items"]
    results = {"transcripts": [], "channel_labels": {"channels": channels}, "items": items}
    (found,) = read("a.json", json.dumps({"results": results}), notes := Notes())
    assert [(turn.speaker, turn.text) for turn in found.turns] == [("ch_0", "where was it?"), ("ch_1", "the old café")]
    assert notes.doubts == []


def test_codes_in_brackets_and_groups_are_speakers():
    (found,) = read("a.txt", "[id1] why?\n[id2] rent.\n[id1] when?\n[id2] in May.")
    assert [turn.speaker for turn in found.turns] == ["id1", "id2"] * 2
    (found,) = read("a.txt", "Researcher: Ready?\n\n[noise]\n\nTeacher: Are we?\n\nMultiple Students: Yes.")
    assert found.turns[-1].speaker == "Multiple Students"


def test_a_time_on_every_line_makes_no_speakers_of_short_sentences():
    lines = [
        "so we began there",
        "Yep.",
        "and it went on",
        "for a long while",
        "until the end",
        "Yep.",
        "or so",
        "I think",
        "it did",
    ]
    (found,) = read("a.txt", "\n".join(f"00:00:0{second} {line}" for second, line in enumerate(lines)))
    assert [(turn.speaker, turn.start, turn.text) for turn in found.turns] == [("", *each) for each in enumerate(lines)]


def test_lower_case_speakers_in_brackets_are_told_from_sounds():
    (found,) = read(
        "a.txt", "[doctor] where ?\n[patient] here .\n[coughing] sorry .\n[doctor] ok ?\n[patient] no .\n[coughing] oh"
    )
    assert [turn.speaker for turn in found.turns] == ["doctor", "patient"] * 2


def test_a_subtitle_s_style_codes_are_not_speech():
    assert read("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{\\c&HFF&}Go on")[0].turns[0].text == "Go on"


def test_a_rare_time_stamp_stays_so_that_a_file_imported_before_is_still_the_same():
    (found,) = read("a.txt", "Q: Why so?\nA: The rent.\n" * 10 + "[00:09:00] And work.", notes := Notes())
    assert (found.turns[-1].text, notes.doubts) == ("The rent.\n[00:09:00] And work.", [])


def test_a_numbered_prompt_with_no_answer_is_not_part_of_the_answer_before():
    (found,) = read("a.txt", "1. Why move?\n\nRent.\n\n2. Think of that day.\n\n3. Who came?\n\nMy son.")
    assert said(found) == [
        ("i", "Why move?"),
        ("p", "Rent."),
        ("i", "Think of that day.\n\nWho came?"),
        ("p", "My son."),
    ]
