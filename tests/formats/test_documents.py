import io
import json

import docx
import pytest

import documents
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Column, Notes
from earwitness.domain.transcripts.transcript import Role
from earwitness.formats import limits
from samples import read, said


def speakers(text, name="a.txt", **options):
    return [turn.speaker for turn in read(name, text, **options)[0].turns]


@pytest.mark.parametrize(
    "aside",
    [
        "First: the rent.",
        "Note: I was ill.",
        "Here is the thing: I left.",
        "Patience: That is all.",
        "She said: Go home.",
        "10:30 was too late.",
        "https://example.org had it.",
        "Monday: Work.",
    ],
)
def test_a_colon_inside_speech_starts_no_speaker(aside):
    (found,) = read(
        "a.txt", f"Interviewer: Why?\n\nParticipant: Two things.\n\n{aside}\n\nInterviewer: And?\n\nParticipant: No."
    )
    assert said(found) == [("i", "Why?"), ("p", f"Two things.\n\n{aside}"), ("i", "And?"), ("p", "No.")]


def test_someone_who_speaks_once_is_still_a_speaker():
    assert speakers("Ann: Why?\nBo: Rent.\nCy: Can I add something.\nAnn: When?\nBo: May.")[2] == "Cy"


def test_everyone_in_a_focus_group_is_a_speaker():
    names = ["Moderator", "P1", "P2", "Moderator", "P1 & P2", "P4", "Several", "Unidentified female", "P2"]
    assert speakers("\n".join(f"{name}: Well, no." for name in names)) == names


def test_a_doubtful_label_is_mentioned_and_the_user_can_settle_it_either_way():
    text, notes = (
        "Interviewer: Why?\nParticipant: Rent.\nMum: Tell her about Bo.\nInterviewer: When?\nParticipant: May.",
        Notes(),
    )
    assert "Mum" not in speakers(text, notes=notes)
    assert notes.warnings == ["read as speech, not as a speaker: “Mum”."]
    assert "Mum" in speakers(text, roles={"Mum": Role.OTHER})
    assert "Mum" not in speakers(f"{text}\nMum: Go on.", not_speakers=("mum",))


def test_a_cover_page_is_metadata():
    cover = "Oral history\nInterview ID: 007\nDate: 3 March 2025\n"
    cover += "Interviewer: Dana Cole\nInterviewee: Ravi Shah\nFunder: None\n\n"
    (found,) = read("a.txt", cover + "RS: Is it on?\nDC: Yes.\nRS: Are you sure?\nDC: Start with school.")
    details = found.details
    assert (found.id, details.date, details.interviewer, details.person) == (
        "007",
        "3 March 2025",
        "Dana Cole",
        "Ravi Shah",
    )
    assert details.metadata == {"title": "Oral history", "Funder": "None"}
    assert [turn.role[0] for turn in found.turns] == ["p", "i", "p", "i"]


def test_a_short_greeting_under_a_date_is_speech():
    assert said(read("a.txt", "Date: 2025-03-03\nInterviewer: Hello\nParticipant: Hi")[0]) == [
        ("i", "Hello"),
        ("p", "Hi"),
    ]


def test_section_titles_and_later_dates_stay_out_of_the_turns():
    (found,) = read("a.md", "Q: Why?\n\nA: Rent.\n\n## Second visit\nDate: 4 March 2025\n\nQ: And now?\n\nA: Fine.")
    assert [turn.text for turn in found.turns] == ["Why?", "Rent.", "And now?", "Fine."]
    assert found.turns[2].metadata == {"heading": "Second visit", "date": "4 March 2025"}


def test_a_numbered_list_inside_an_answer_is_not_a_question():
    (found,) = read("a.txt", "1. Why move?\nThree things:\n1. rent\n2. work\n3. family\n\n2. Describe the day.\nLong.")
    assert said(found) == [
        ("i", "Why move?"),
        ("p", "Three things:\n1. rent\n2. work\n3. family"),
        ("i", "Describe the day."),
        ("p", "Long."),
    ]


def test_text_with_no_speakers_is_unassigned_with_a_warning():
    notes = Notes()
    (found,) = read("a.txt", "[00:05] So why did you move?\n[00:09] The thing is: rent.\n", notes)
    assert [turn[:4] for turn in found.turns] == [
        ("", "other", "So why did you move?", 5),
        ("", "other", "The thing is: rent.", 9),
    ]
    assert "no speakers were found" in notes.warnings[0]


def test_cues_keep_their_times_however_they_are_padded():
    (teams,) = read(
        "a.vtt", "WEBVTT\n\n0:0:-6.-820 --> 0:0:8.20\n<v Cole, Dana>Why\n\n0:1:2.5 --> 0:1:3.500\n<v Cole, Dana>not?"
    )
    (srt,) = read(
        "a.srt", "1\n01:00:01,250 --> 01:00:02,000\nAnn: How many?\n\n2\n01:00:02,000 --> 01:00:03,000\nBo: 3\n"
    )
    assert [turn[2:5] for turn in (*teams.turns, *srt.turns)] == [
        ("Why not?", 0, 63.5),
        ("How many?", 3601.25, 3602),
        ("3", 3602, 3603),
    ]


@pytest.mark.parametrize(
    ("labels", "interviewer", "is_guess"),
    [
        (("Respondent", "Interviewer 2"), "Interviewer 2", False),
        (("Ravi", "Dana (host)"), "Dana (host)", False),
        (("Participant", "Dana"), "Dana", False),
        (("B", "I"), "I", False),
        (("A", "B"), "A", True),
        (("user", "assistant"), "user", True),
        (("assistant", "user"), "assistant", True),
    ],
)
def test_roles_come_from_labels_first_and_then_from_who_asks(labels, interviewer, is_guess):
    notes = Notes()
    (found,) = read("a.txt", "{0}: Why?\n{1}: Rent.\n{0}: When?\n{1}: May.".format(*labels), notes)
    assert {turn.speaker for turn in found.turns if turn.role is Role.INTERVIEWER} == {interviewer}
    assert any("is a guess" in warning for warning in notes.warnings) == is_guess


def test_the_user_can_overrule_a_role_and_join_two_labels():
    text = "Dana: Why?\nRavi: Rent.\nRavi (phone): Mostly.\nDana: When?\nRavi (phone): May."
    (found,) = read("a.txt", text, roles={"ravi": Role.INTERVIEWER}, same={"Ravi (phone)": "Ravi"})
    assert said(found) == [("p", "Why?"), ("i", "Rent.\n\nMostly."), ("p", "When?"), ("i", "May.")]


def test_a_row_for_each_turn_keeps_ids_and_answers_as_typed():
    found = read(
        "t.csv",
        "id,speaker,text,topic,mood\n007,Q,Pets?,Home,calm\n8,Q,Job?,Work,\n007,A,None,Home,sad\n8,A,NA,Work,\n",
    )
    assert [(t.id, t.details.topic, said(t)) for t in found] == [
        ("007", "Home", [("i", "Pets?"), ("p", "None")]),
        ("8", "Work", [("i", "Job?"), ("p", "NA")]),
    ]
    assert [turn.metadata for turn in found[0].turns] == [{"mood": "calm"}, {"mood": "sad"}]


def test_a_blank_speaker_continues_the_turn_and_a_blank_id_the_interview():
    found = read(
        "t.csv", "interview;speaker;text;start\na;Q;Why?;1,5\n;A;Rent.;2\n;;And work.;3\nb;Q;When?;0\n;A;May.;1"
    )
    assert [(t.id, len(t.turns)) for t in found] == [("a", 2), ("b", 2)]
    assert (found[0].turns[0].start, found[0].turns[1].text) == (1.5, "Rent.\nAnd work.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,question,answer\nP1,Why?,Rent.\nP2,Why?,Work."),
        ("a.csv", "Wer,Question,Answer\nP1,Why?,Rent.\nP1,When?,May.\nP2,Why?,Work."),
        ("a.csv", "ID,Case,Speaker,Text\n1,P1,Q,Why?\n2,P1,A,Rent.\n3,P2,Q,When?\n4,P2,A,Work."),
        (
            "a.csv",
            "ResponseId,Q1,Q2\nResponse ID,Describe your move.,Why?\n"
            '"{""ImportId"":1}",,\nP1,Far.,Rent.\nP2,Near.,Work.',
        ),
        (
            "a.json",
            json.dumps(
                {
                    n: [{"speaker": "Q", "text": "Why?"}, {"speaker": "A", "text": a}]
                    for n, a in (("P1", "Rent."), ("P2", "Work."))
                }
            ),
        ),
    ],
)
def test_two_interviews_in_one_file_are_not_run_together(name, content):
    first, second = read(name, content)
    assert (first.id, second.id, second.turns[-1].text) == ("P1", "P2", "Work.")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Q: How did you come here?\nA: By bus.\nQ: How did you come here?\nA: On foot.", "may be several interviews"),
        ("Ann: So.\nAnn: And then.\nAnn: Well.", "only one speaker"),
        ("Q: Why?\nA: Rent.\nTom's wife: And work.\nQ: When?\nA: May.", "not as a speaker: “Tom's wife”"),
    ],
)
def test_a_reading_that_may_be_wrong_comes_with_a_warning(text, warning):
    read("a.txt", text, notes := Notes())
    assert warning in notes.warnings[0]


def test_times_in_thousandths_are_recognised():
    (found,) = read(
        "a.json", json.dumps({"utterances": [{"speaker": "A", "start": 5250, "end": 6100, "text": "Why so?"}]})
    )
    assert found.turns[0][3:5] == (5.25, 6.1)


def test_columns_can_be_named():
    content = "speaker,text,english\nQ,Warum?,Why?\nA,Miete.,Rent."
    assert said(read("t.csv", content, columns={Column.TEXT: "English"})[0]) == [("i", "Why?"), ("p", "Rent.")]


def test_a_survey_has_a_column_for_each_question():
    (found,) = read("t.csv", "respondent,age,Why move?,When?\nP1,40,Rent.,May.")
    assert (found.id, found.details.metadata, said(found)) == (
        "P1",
        {"age": "40"},
        [("i", "Why move?"), ("p", "Rent."), ("i", "When?"), ("p", "May.")],
    )


def test_excel_cells_are_read_as_they_are_shown():
    found = read(
        "t.xlsx",
        documents.excel(
            P1=[["speaker", "text"], ["Q", "Age?"], ["A", 40]], P2=[["speaker", "text"], ["Q", "Sum?"], ["A", "=1+1"]]
        ),
    )
    assert [(t.id, t.turns[1].text) for t in found] == [("P1", "40"), ("P2", "=1+1")]


def test_a_tracked_insertion_in_word_is_kept_and_a_deletion_is_not():
    document = docx.Document(
        io.BytesIO(documents.word("Q: Why?", [("A: Rent", False), (" rose", False), (" fell", False)]))
    )
    for run, tag in zip(document.paragraphs[1].runs[1:], ("w:ins", "w:del"), strict=True):
        run._r.addprevious(change := docx.oxml.OxmlElement(tag))
        change.append(run._r)
    document.save(saved := io.BytesIO())
    assert read("a.docx", saved.getvalue())[0].turns[1].text == "Rent rose"


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Στην Αθήνα, κοντά στη θάλασσα. Άλλα χρόνια.", ["iso8859_7", "cp1253"]),
        ("Καλημέρα", ["iso8859_7"]),
        ("В Москве, рядом с рекой.", ["cp1251", "koi8_r", "iso8859_5"]),
        ("W Łodzi, później we Wrocławiu. Było świetnie.", ["cp1250", "iso8859_2"]),
        ("À Besançon, près de la forêt. C’était l’été.", ["cp1252", "mac_roman"]),
        ("It’s fine", ["cp1252"]),
        ("東京で育ちました。大変でした。", ["cp932"]),
    ],
)
def test_code_pages_are_read_with_a_warning_that_they_are_guessed(text, encodings):
    for encoding in encodings:
        notes = Notes()
        assert read("a.txt", f"Q: Where?\r\nA: {text}".encode(encoding), notes)[0].turns[1].text == text
        assert "its encoding is a guess" in notes.warnings[0]


def test_json_in_a_fence_and_a_log_in_colour_read_as_if_clean():
    fenced = '```json\n// made today\n[{"speaker": "Q", "text": "Why?"}, {"speaker": "A", "text": "Rent."}]\n```'
    for name, content in (("a.json", fenced), ("a.txt", "\x1b[32mQ: Why?\x1b[0m\nA: Rent.\0")):
        assert said(read(name, content)[0]) == [("i", "Why?"), ("p", "Rent.")]


def test_an_accent_beyond_what_is_detected_is_read_rightly_or_asks_for_the_encoding():
    text = "Q: Why?\nA: Rent.\n" * 15_000 + "Q: Where?\nA: Café"
    assert read("a.txt", text.encode())[0].turns[-1].text == "Café"
    with pytest.raises(InputError, match=r"line 30002: .*--encoding"):
        read("a.txt", text.encode("cp1252"))
    assert read("a.txt", text.encode("cp1252"), encoding="cp1252")[0].turns[-1].text == "Café"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_outranks_a_named_encoding(encoding):
    assert read("a.txt", "Q: Where?\nA: Café".encode(encoding), encoding="cp1252")[0].turns[1].text == "Café"


def test_plain_english_is_not_taken_for_an_escaped_encoding():
    assert read("a.txt", "Q: Which?\nA: C++ +AGE-x ~{ab~}")[0].turns[1].text == "C++ +AGE-x ~{ab~}"


def test_utf8_with_a_stray_byte_is_never_read_in_silence():
    content = "Q: Où?\nA: Café ".encode() + b"\xff"
    notes = Notes()
    read("a.txt", content, notes)
    assert "its encoding is a guess" in notes.warnings[0]
    with pytest.raises(InputError, match=r"a\.txt, line 2: the text is not valid UTF-8"):
        read("a.txt", content, encoding="utf-8")


def test_an_encoding_can_be_named():
    assert read("a.txt", "Q: Kur?\nA: Ąžuolas".encode("cp1257"), encoding="cp1257")[0].turns[1].text == "Ąžuolas"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "a.txt: the file is empty"),
        ("a.txt", bytes(range(256)) * 9, "a.txt: this is a binary file"),
        ("a.doc", b"\xd0\xcf\x11\xe0\xa1\xb1", "Save it as .docx"),
        ("a.docx", documents.word("Q: Why?")[:900], "it is damaged"),
        ("a.pdf", documents.pdf([], []), "it looks scanned"),
        ("a.vtt", "WEBVTT\n", "it holds no turns"),
        ("a.jsonl", '{"id": "a", "turns": [{"speaker": "Q"}]}', "a.jsonl, line 1, turn 1: .*text"),
        ("a.jsonl", '{"turns": [{"text": "Hi"}]}\n{"turns": [', "a.jsonl, line 2: the JSON stops short"),
        ("a.jsonl", '{"origin": "robot", "turns": [{"text": "Hi"}]}', "the origin “robot”"),
        ("a.jsonl", '{"turns": [{"text": "\\ud800"}]}', "half of a character"),
        ("a.json", '{"speakers": ["a"], "texts": ["x", "y"]}', "“speakers” has 1 entries but “texts” has 2"),
        ("a.json", '{"colour": "red"}', "no turns were found.*“colour”"),
        ("a.json", '{"a": ' + "[" * 100_000, "nested over the limit"),
        (
            "a.json",
            json.dumps({"turns": [{"text": "Hi"}], "x": json.loads("[" * 99 + "]" * 99)}),
            "nested over the limit",
        ),
        ("a.csv", "x,y\n1,2\n", "a.csv, row 1: no column holds the text"),
        ("a.csv", 'speaker,text\nQ,"Why?\nA,Because\n', "a.csv, row 2: a quotation mark is never closed"),
        ("a.csv", 'speaker,text\nQ,"Why?\nA,"Because"\n', "a.csv, row 2: a quotation mark is never closed"),
        ("a.csv", "speaker,text\nQ,Why?\nA,Well, rent\n", "a.csv, row 3: it has 3 cells but the header has 2"),
        ("a.txt", "Q: Why?\nA: " + "la " * 400_000, "turn 2 has 1,199,999 characters, over the limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_the_file_the_place_and_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_file_over_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "DOCUMENT_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read("a.txt", "Q: Why?\nA: Because.")
