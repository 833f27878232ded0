"""Files that release 0.1.0 misread or refused. Each is model-written, and stands for its kind."""

import pytest

import samples
from earwitness.domain.transcripts.read_options import Concern, Notes

PLOT = [
    "How did you come to the allotment?",
    "A neighbour moved away and I took over her plot.",
    "What did you plant first?",
    "Beans, and a row of onions along the fence.",
    "Who helps you with it?",
    "My brother does the watering on Saturdays.",
]
MOVE = [
    "Why did you move to the city?",
    "For work, mostly, and my sister.",
    "What was the hardest part?",
    "Finding a flat that I could afford.",
    "Would you do it again?",
    "Yes, I think that I would.",
]
ROLES = ("Interviewer", "Participant")
FIRST_NAMES = ("Mara", "Theo")
FULL_NAMES = ("Mara Quill", "Theo Brandt")
MACHINE_NAMES = ("SPEAKER_00", "SPEAKER_01")
LONGER = " It took us most of that first spring to clear the beds and mend the gate by the lane."


def read(name, **options):
    notes = Notes()
    (found,) = samples.read(name, (samples.FIXTURES / "misread" / name).read_bytes(), notes, **options)
    assert notes.account.unexplained == 0
    return found, notes


def spoken(found):
    return [(turn.speaker, turn.text) for turn in found.turns]


def in_turn(speakers, texts):
    return [(speakers[index % 2], text) for index, text in enumerate(texts)]


def ending(texts, question, answer):
    return [text + (question, answer)[index % 2] for index, text in enumerate(texts)]


PLAIN = {
    "heading_statement.md": (
        ROLES,
        [
            *PLOT[:4],
            "So you prefer things that are easy to grow.",
            "Mostly, yes, though I did try melons once.",
            *PLOT[4:],
        ],
    ),
    "styled_labels.md": (ROLES, PLOT + PLOT[:2]),
    "noscribe_overlap.txt": (("S00", "S01"), [*PLOT[:2], "Oh, how lucky.", "It was overgrown.", *PLOT[2:]]),
    "line_numbers.pdf": (("MS. QUILL", "MR. BRANDT"), ending(PLOT, "", LONGER) * 3),
    "chat_tiers.cha": (("INV", "PAR"), PLOT),
    "praat.TextGrid": (FIRST_NAMES, PLOT),
    "elan.eaf": (FIRST_NAMES, PLOT),
    "turn_ids.txt": (("Moderator", "Participant 1"), PLOT),
    "cover_lines.txt": (("Q", "Brandt"), PLOT),
    "observer_notes.md": (
        ("ENTREVISTADOR", "P1"),
        [
            *("¿Cómo llegó al huerto?", "Una vecina me dejó su parcela.", "¿Qué plantó primero?"),
            *("Judías y cebollas.", "¿Quién le ayuda?", "Mi hermano riega los sábados."),
        ],
    ),
    "speaker_case.csv": (FIRST_NAMES, PLOT),
    "aws_transcribe.json": (("spk_0", "spk_1"), PLOT),
    "words_and_paragraphs.json": (FIRST_NAMES, PLOT),
    "blockquote_questions.md": (ROLES, PLOT),
    "meet_parentheses.vtt": (FULL_NAMES, PLOT),
    "qualcoder_braces.txt": (FIRST_NAMES, PLOT),
    "noscribe_editor.vtt": (("S00", "S01"), PLOT),
    "atrain_timestamps.txt": (MACHINE_NAMES, ending(PLOT, "\nTake your time.", "\nThat is all, really.")),
    "teams_pasted.txt": (FULL_NAMES, PLOT),
    "tab_spaces.pdf": (ROLES, PLOT),
    "textbox.docx": (ROLES, [*MOVE[:3], "IN THE BOX, finding a flat.", *MOVE[4:]]),
    "webex.vtt": (("Dana Lee", "Sam Lee"), MOVE),
    "youtube_rolling.vtt": (("", ""), ["why did you move", "for work mostly", "and my sister"]),
    "empty_cue_then_id.vtt": (("Dana", "Sam"), [MOVE[0], f"{MOVE[1]} {MOVE[3]}", *MOVE[4:]]),
    "escapes.xlsx": (ROLES, [MOVE[0], f"{MOVE[1]}\nmore", MOVE[2], f"{MOVE[3]}\nmore a_x0041_b", *MOVE[4:]]),
    "name_then_initials.csv": (
        FULL_NAMES,
        [
            *("We have an hour. Shall we begin?", "Will it be recorded?", f"It will. {PLOT[0]}"),
            *("A neighbour moved away—I took over her plot.", PLOT[2], "Beans, and onions."),
            *("Who helps you?", "My brother does."),
        ],
    ),
    "row_for_each_coder.csv": (("interviewer", "participant"), [*PLOT[:4], "So you like it there.", "Most days I do."]),
}


@pytest.mark.parametrize("name", PLAIN)
def test_it_gives_its_speakers_and_words_with_no_options_and_no_doubt(name):
    found, notes = read(name)
    assert spoken(found) == in_turn(*PLAIN[name])
    assert notes.doubts == []


def test_someone_who_only_finishes_sentences_is_a_speaker():
    found, notes = read("third_speaker_mid_sentence.srt")
    assert "".join(turn.speaker[0] for turn in found.turns) == "MTIMTMTMTMTIM"
    assert (found.turns[2].text, notes.doubts) == ("wet, very wet, all spring.", [])


def test_a_segment_with_no_speaker_is_unassigned_and_doubted():
    found, notes = read("whisperx_segment_no_speaker.json")
    expected = in_turn(MACHINE_NAMES, PLOT)
    expected[3] = ("", PLOT[3])
    assert spoken(found) == expected
    assert notes.concerns[Concern.UNNAMED_TURNS].place.startswith("turn 4 ")


def test_a_translation_with_gaps_is_offered_but_not_taken_for_the_speech():
    found, notes = read("translation_column.csv")
    assert (len(found.turns), spoken(found)[-1]) == (6, ("Theo", "Mein Bruder, samstags."))
    (doubt,) = notes.doubts
    assert doubt.rivals[1].options == "--column 'English Translation=text'"


def test_hidden_text_is_left_out_and_struck_text_is_doubted():
    found, notes = read("tracked.docx")
    assert spoken(found) == in_turn(ROLES, [MOVE[0], "For work, and [sister] STRUCK", *MOVE[2:]])
    assert list(notes.concerns) == [Concern.STRUCK_TEXT]
    found, notes = read("tracked.docx", drop=("struck",))
    assert (found.turns[1].text, notes.doubts) == ("For work, and [sister]", [])


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("كيف كان العمل من البيت؟", "كان صعبا جدا في البداية."),
        ("在宅勤務はどうでしたか？", "最初は大変でした。"),
        ("Πώς ήταν η δουλειά;", "Ήταν δύσκολη στην αρχή."),
    ],
)
def test_a_first_question_is_no_cover_field_in_any_script(question, answer):
    text = f"Interviewer: {question}\nParticipant: {answer}\n" * 2
    (found,) = samples.read("talk.txt", text.encode(), Notes())
    assert spoken(found) == in_turn(ROLES, [question, answer] * 2)


def test_covers_and_field_notes_become_metadata():
    cover, _ = read("cover_lines.txt")
    assert (cover.details.interviewer, cover.details.metadata["PLACE"]) == ("Mara Quill", "Town library")
    noted, _ = read("observer_notes.md")
    assert [turn.metadata for turn in noted.turns[1::2]] == [{"NOTA DE CAMPO": "habla con calma."}] * 3


@pytest.mark.parametrize(
    ("name", "starts"),
    [
        ("teams_pasted.txt", [3, 10, 77, 84, 151, 158]),
        ("atrain_timestamps.txt", [0, 8, 16, 24, 32, 40]),
        ("qualcoder_braces.txt", [0, 4, 8, 12, 16, 20]),
        ("elan.eaf", [0, 4, 8, 12, 16, 20]),
        ("praat.TextGrid", [0, 4, 8, 12, 16, 20]),
    ],
)
def test_times_are_kept(name, starts):
    assert [turn.start for turn in read(name)[0].turns] == starts


@pytest.mark.parametrize("name", PLAIN)
def test_a_damaged_copy_gives_a_result_or_an_error_that_names_it(name):
    samples.check_damaged_copies(
        name, (samples.FIXTURES / "misread" / name).read_bytes(), 8 if name.endswith(("docx", "xlsx", "pdf")) else 40
    )


@pytest.mark.parametrize("both", ["MQ and TB", "MQ & TB", "MQ/TB", "MQ und TB"])
@pytest.mark.parametrize(("name", "header", "mark"), [("a.csv", "speaker,text\n", ","), ("a.txt", "", ": ")])
def test_a_label_for_two_people_at_once_is_the_full_name_of_neither(both, name, header, mark):
    said = [(both, "Hello."), *zip(["MQ", "TB"] * 3, (text.replace(",", "") for text in PLOT), strict=True)]
    data = header + "".join(f"{speaker}{mark}{text}\n" for speaker, text in said)
    (found,) = samples.read(name, data.encode(), Notes())
    assert spoken(found)[-6:] == said[1:]


def test_nested_keys_in_front_matter_are_no_speakers():
    front = "---\nhost:\n  name: Mara Quill\nint:\n  name: Theo Brandt\ndraft: false\n---\n# A plot\n\n"
    said = list(zip(FIRST_NAMES * 3, PLOT, strict=True))
    (found,) = samples.read("index.md", front + "".join(f"{speaker}: {text}\n\n" for speaker, text in said))
    assert spoken(found) == said
