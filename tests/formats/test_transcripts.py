from pathlib import Path

import pytest

import samples
from earwitness.domain.errors import InputError
from earwitness.domain.reading import ReadOptions
from earwitness.workflows import importing


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(importing.read(Path(name), ReadOptions(**options), lambda _: None))


def said(transcript):
    return [(turn.role[0], turn.text) for turn in transcript.turns]


def test_labelled_text_keeps_paragraphs_and_a_colon_in_speech():
    (found,) = read("talk.txt", "Interviewer: Why?\nParticipant: Two things.\n\nFirst: rent.\nInterviewer: And?\n")
    assert (found.id, said(found)) == ("talk", [("i", "Why?"), ("p", "Two things.\n\nFirst: rent."), ("i", "And?")])


def test_the_speaker_who_asks_interviews_unless_told_otherwise():
    text = "User: Why?\nAssistant: Rent.\nUser: When?\nAssistant: May.\n"
    assert said(read("a.txt", text)[0])[0] == ("i", "Why?")
    assert said(read("a.txt", text, interviewers=("assistant",))[0])[0] == ("p", "Why?")


def test_a_row_for_each_turn_is_grouped_by_id():
    found = read("t.csv", "id,speaker,text,topic\n007,Q,Pets?,Home\n8,Q,Job?,Work\n007,A,None,Home\n8,A,NA,Work\n")
    assert [(t.id, t.details.topic, said(t)) for t in found] == [
        ("007", "Home", [("i", "Pets?"), ("p", "None")]),
        ("8", "Work", [("i", "Job?"), ("p", "NA")]),
    ]


def test_a_row_for_each_interview_is_split_into_turns():
    (found,) = read("t.csv", 'transcript_id,text\nx,"Assistant: Ready?\n\nUser: Yes.\nAI: Why?\nUser: "\n')
    assert said(found) == [("i", "Ready?"), ("p", "Yes."), ("i", "Why?")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", " \n", "a.txt: the file is empty"),
        ("a.txt", bytes(range(256)) * 9, "a.txt: this is a binary file"),
        ("a.jsonl", '{"id": "a", "turns": [{"speaker": "Q"}]}', "a.jsonl, line 1, turn 1: .*text"),
        ("a.jsonl", '{"id": "a", "turns": [{"role": "boss", "text": "Hi"}], "origin": "human"}\n{', "a.jsonl, line"),
        ("a.csv", "x,y\n1,2\n", "a.csv, row 1: no column holds the text"),
        ("a.csv", 'speaker,text\nQ,"Why?\nA,Because\n', "a.csv, row 2: a quotation mark is never closed"),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_cause(name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_the_public_interviews_have_their_turns_and_roles():
    found = list(
        importing.read(samples.public("transcripts/anthropic_creatives_24.csv"), ReadOptions(), lambda _: None)
    )
    assert (len(found), sum(len(transcript.turns) for transcript in found)) == (24, 505)
    cast = {(turn.speaker, turn.role) for transcript in found for turn in transcript.turns}
    assert cast == {("Assistant", "interviewer"), ("AI", "interviewer"), ("User", "participant")}
