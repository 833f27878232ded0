"""Properties that hold for every reader."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import samples
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.workflows.transcripts import sources
from layouts import LAYOUTS, written

DIALOGUE = (
    "Could you tell me how you came to work nights at the café, and what you made of it at first?",
    "There were two reasons: the pay, and my son. It’s 6:30 when I get home, so I see him off to school every day.",
    "What is hardest?",
    "None",
    "And now?",
    'My manager said: "sleep is for days", R&D <or> not; I laughed.',
)
WORDS = [
    "we",
    "left",
    "007",
    "NA",
    "naïve",
    "“so”",
    "it's",
    "3:15",
    "why:",
    "a,b",
    "x;y",
    '"no"',
    "R&D",
    "(well)",
    "=1",
    "é",
    "Rome",
    "well-off",
]
TEXT_LAYOUTS = [name for name in LAYOUTS if not name.endswith(("docx", "xlsx", "pdf"))]


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_dialogue(name):
    (found,) = samples.read(name, written(name, DIALOGUE))
    assert samples.said(found) == list(zip("ipipip", DIALOGUE, strict=True))


@pytest.mark.parametrize("name", [name for name in LAYOUTS if name not in ("no-header.csv", "unknown-header.csv")])
def test_a_layout_is_recognised_by_content_and_not_by_its_name(name):
    content = written(name, DIALOGUE)
    assert samples.said(samples.read("export.dat", content)[0]) == samples.said(samples.read(name, content)[0])


@pytest.mark.parametrize("name", TEXT_LAYOUTS)
def test_however_the_text_is_saved_it_reads_the_same(name):
    text = written(name, DIALOGUE).decode().replace("\r\n", "\n")
    expected = samples.read(name, text)
    for encoding, line_end in (("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-16-be", "\n"), ("utf-8", "\r")):
        assert samples.read(name, text.replace("\n", line_end).encode(encoding)) == expected, encoding
    with suppress(UnicodeEncodeError):
        assert samples.read(name, text.encode("cp1252")) == expected


@pytest.mark.parametrize("name", LAYOUTS)
@settings(max_examples=12)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=30), min_size=4, max_size=8))
def test_no_spoken_word_is_lost_or_reordered(name, turns):
    texts = [f"So then {' '.join(words)}{'?.'[index % 2]}" for index, words in enumerate(turns[: len(turns) // 2 * 2])]
    (found,) = samples.read(name, written(name, texts))
    assert [turn.text.split() for turn in found.turns] == [text.split() for text in texts]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_damaged_file_gives_a_result_or_an_error_that_names_it(name):
    samples.check_damaged_copies(name, written(name, DIALOGUE), 40 if name in TEXT_LAYOUTS else 8)


@pytest.mark.parametrize(
    ("name", "transcripts", "turns", "interviewer"),
    [
        ("anthropic_creatives_24.csv", 24, 505, "AI"),
        ("anthropic_work_0003.md", 1, 27, "AI"),
        ("hitsave_qcubed.md", 1, 53, "Jonas Rosland"),
        ("changelog_founders_talk_52.md", 1, 149, "Adam Stacoviak"),
        ("teams_2022.vtt", 1, 100, None),
        ("teams_lorem.vtt", 1, 10, "Interviewer, First"),
        ("zoom_meeting001.vtt", 1, 30, None),
        ("podcastindex_example.srt", 1, 10, None),
        ("podcastindex_example.vtt", 1, 2, None),
        ("goodboy_whisper.vtt", 1, 753, None),
        ("goodboy_whisper.txt", 1, 753, None),
        ("seenunseen_E05.json", 1, 22, "Amit Varma"),
        ("yield_messages_first50.jsonl", 50, 300, "assistant"),
        ("wuttke_human_i1.csv", 1, 43, "Interviewer"),
        ("wuttke_ai_led.csv", 9, 261, "assistant"),
        ("qux360_interview_A.docx", 1, 32, "Jordan Lee"),
        ("qux360_interview_A.csv", 1, 32, "Jordan Lee"),
        ("response_1.txt", 1, 64, "Interviewer"),
    ],
)
def test_public_files_give_their_counts_with_no_options(name, transcripts, turns, interviewer):
    inspection = sources.inspect(sources.Selection([samples.public(f"transcripts/{name}")]), ReadOptions())
    found = inspection.transcripts
    everything = [turn for transcript in found for turn in transcript.turns]
    assert inspection.doubts == []
    assert (inspection.failed, len(found), len(everything)) == ([], transcripts, turns)
    if interviewer:
        assert {turn.role for turn in everything if turn.speaker == interviewer} == {"interviewer"}
