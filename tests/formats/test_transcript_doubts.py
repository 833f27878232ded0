"""Doubts about a reading, and the account of a file's words."""

import json
import re
import shlex
import time
from contextlib import suppress
from pathlib import Path

import pytest

import documents
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import Concern, Notes
from earwitness.formats.transcripts import ledger, reading
from layouts import LAYOUTS, written
from samples import read

TALK = "Ann: Why did you move?\nBo: For the rent.\nAnn: When was that?\nBo: In May."


def table(*rows, header="speaker,text"):
    return "\n".join([header, *rows])


def segments(*speakers):
    said = [{"start": n, "end": n + 1, "text": f"Is it part {n}?", "speaker": who} for n, who in enumerate(speakers)]
    return json.dumps({"segments": said})


NUMBERED = " ".join(f"and the road went on for a while {number}" for number in range(1, 11))
DOUBTFUL = [
    (Concern.ENCODING, "a.txt", "Q: Où?\nA: À Besançon, près de la forêt.".encode("cp1252")),
    (Concern.ODD_LABELS, "a.txt", "Q: Why?\nA: Rent.\nQ: When?\nA: May.\nScore: Good work."),
    (Concern.NAMES_ALIKE, "a.txt", f"Interviewer: I am Ann.\nBo: Hello.\n{TALK}\n{TALK}"),
    (Concern.INTERVIEWER, "a.txt", "Ann: so you moved\nBo: yes for the rent\nAnn: and then\nBo: in May"),
    (Concern.ODD_LABELS, "a.csv", table("<b>Ann</b>,Why so?", "Bo,For the rent.")),
    (Concern.ODD_LABELS, "a.csv", table(*(f"u{n},It was fine by me." for n in range(8)))),
    (Concern.NAMES_ALIKE, "a.csv", table("Dr Lee,Why so?", "Bo,For rent.", "Dr. Lee,And when?", "Bo,In May.")),
    (Concern.NAMES_ALIKE, "a.csv", table("Interviewer,Why so?", "Bo,For rent.", "Interviwer,And when?", "Bo,In May.")),
    (Concern.LABELS_IN_SPEECH, "a.csv", table("Ann,Why so?", "Bo,For rent. Ann: And when? Bo: In May.")),
    (Concern.LABELS_IN_SPEECH, "a.txt", "Q: Why?\nA: Rent.\nTom's wife: And work.\nQ: When?\nA: May."),
    (Concern.SINGLE_WORDS, "a.csv", table(*["Ann,open", "Bo,neutral"] * 4)),
    (Concern.TIMES, "a.csv", table("Ann,Why [00:01] so?", "Bo,For [00:04] rent [00:09] mostly.")),
    (Concern.NUMBERS, "a.csv", table("Ann,Why so?", f"Bo,{NUMBERED}")),
    (Concern.MARKUP, "a.csv", table("Ann,<p>Why so?</p>", "Bo,<p>For rent.</p>")),
    (Concern.REPEATS, "a.csv", table(*["Ann,Why did you move?"] * 2, *["Bo,For the rent."] * 2)),
    (Concern.UNNAMED_TURNS, "a.json", segments("A", "A", "", "B")),
    (Concern.NO_SPEAKERS, "a.txt", "Ann ~ why did you move\n\nBo ~ for the rent"),
    (Concern.ONE_SPEAKER, "a.txt", "Ann: So.\nAnn: And then.\nAnn: Well."),
    (Concern.SEVERAL_INTERVIEWS, "a.txt", "Q: How did you come here?\nA: By bus.\nQ: How did you come here?\nA: No."),
    (Concern.COLUMNS, "a.csv", table("Ann,q,Why did you move here?", "Bo,a,It was the rent.", header="speaker,text,x")),
    (Concern.BLANK_PAGES, "a.pdf", documents.pdf(TALK.split("\n"), [])),
    (Concern.LONG_COVER, "a.txt", "We spoke of the farm and of the years after it.\n" * 12 + TALK),
    (
        Concern.LOST_WORDS,
        "a.json",
        json.dumps({"messages": [{"role": "user", "content": [{"type": "x", "x": "Gone"}, "Hi there"]}]}),
    ),
    (
        Concern.EMPTY_ROWS,
        "a.csv",
        table("Ann,Why did you move here?,", "Bo,,It was the rent.", "Bo,In May.,", header="speaker,text,more"),
    ),
    (
        Concern.ONE_TURN_EACH,
        "a.csv",
        table("1,Ann,Why so?", "2,Bo,For rent.", "3,Ann,And when?", header="case,speaker,text"),
    ),
]


def save(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize(("concern", "name", "content"), DOUBTFUL, ids=lambda value: str(value)[:20])
def test_each_sign_is_doubted_and_each_option_offered_ends_the_doubt(cli, concern, name, content):
    save(name, content)
    doubts = cli("inspect", name, "--json").json["doubts"]
    (doubt,) = (each for each in doubts if each["options"][0] == f"--accept {concern}")
    assert doubt["file"] == name
    for options in doubt["options"]:
        after = cli("inspect", name, *shlex.split(options), "--json").json["doubts"]
        assert f"--accept {concern}" not in [each["options"][0] for each in after]


@pytest.mark.parametrize(
    ("content", "options", "turns"),
    [
        (table("Ann,Why?", "Bo,Rent. Ann: When? Bo: May."), {"split_at": ("Ann", "Bo")}, "Why?|Rent.|When?|May."),
        (
            table("Ann,Why [00:01] so?", "Bo,At 6:30 [inaudible 00:01:02]"),
            {"drop": ("times",)},
            "Why so?|At 6:30 [inaudible 00:01:02]",
        ),
        (table("Ann,Why?", "Ann,Why?", "Bo,Rent.", "Ann,Why?"), {"drop": ("repeats",)}, "Why?|Rent.|Why?"),
        (
            table("Ann,At 40?", f"Bo,{NUMBERED}"),
            {"drop": ("numbers",)},
            "At 40?|" + " ".join(["and the road went on for a while"] * 10),
        ),
    ],
)
def test_a_correction_changes_only_what_it_names(content, options, turns):
    assert "|".join(turn.text for turn in read("a.csv", content, **options)[0].turns) == turns


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_plain_file_in_any_layout_has_no_doubt_and_loses_no_word(name):
    dialogue = ("How did you come to work nights?", "The pay, mostly. I get home at 6:30.", "And now?", "I like it.")
    read(name, written(name, dialogue), notes := Notes())
    assert (notes.doubts, notes.account.unexplained) == ([], 0)


@pytest.mark.parametrize("name", LAYOUTS)
def test_words_that_any_reader_loses_are_counted_and_doubted(name, monkeypatch):
    def careless(*arguments):
        for raw in honest(*arguments):
            for turn in raw.turns:
                turn.text = re.sub("purple|heron|feathers", "", turn.text)
            yield raw

    honest = reading._read_by_layout
    monkeypatch.setattr(reading, "_read_by_layout", careless)
    dialogue = ("What was there?", "Just some purple heron feathers there.", "And now?", "Not a thing.")
    read(name, written(name, dialogue), notes := Notes())
    assert notes.account.unexplained == 3
    assert "purple" in notes.concerns[Concern.LOST_WORDS].place


def test_a_file_too_large_to_hold_is_still_accounted_for(monkeypatch):
    monkeypatch.setattr(ledger, "_MOST_WAITING", 2)
    rows = [f'{n},Leeds,"Q: Why {"so " * 40}?\nA: Reason {n}."' for n in range(150)]
    found = read("a.csv", table(*rows, header="id,town,transcript"), notes := Notes())
    assert (len(found), notes.account.unexplained, notes.account.rows) == (150, 0, 150)


def test_inspect_counts_words_and_rows(cli):
    save("a.csv", table("Ann,Why did you move?,calm", "Bo,,tired", "Bo,For the rent.,sad", header="speaker,text,mood"))
    (account,) = cli("inspect", "a.csv", "--json").json["accounts"]
    dropped = {"the header and rows above it": 3, "rows with no speech": 2}
    assert account == {
        "file": "a.csv",
        "words": {"speech": 7, "metadata": 4, "dropped": dropped, "unexplained": 0},
        "rows": {"kept": 2, "dropped": {"rows with no speech": 1}},
    }
    assert "a.csv: 7 words of speech, 4 of labels and metadata, 5 dropped" in cli("inspect", "a.csv").out


def test_strict_stores_nothing_while_any_file_is_in_doubt(cli):
    files = [save("plain.txt", TALK), save("odd.json", segments("A", "A", "", "B"))]
    refused = cli("import", "p.earwitness", *files, "--strict", "--json")
    assert (refused.code, [doubt["file"] for doubt in refused.json["doubts"]]) == (1, ["odd.json"])
    assert not Path("p.earwitness").exists()
    assert cli("inspect", *files, "--strict").code == 1
    settled = cli("import", "p.earwitness", *files, "--strict", "--fill-speakers", "--json")
    assert (settled.code, settled.json["imported"], settled.json["doubts"]) == (0, 2, [])


def test_without_strict_a_file_in_doubt_is_imported_and_the_doubt_is_said_once(cli):
    result = cli("import", "p.earwitness", save("a.txt", "Ann: So.\nAnn: And then."), "--json")
    assert (result.code, result.json["imported"], len(result.json["doubts"])) == (0, 1, 1)
    assert result.err.count("only one speaker") == 1
    assert "only one speaker" in result.json["warnings"][0]


@pytest.mark.parametrize("filler", ["//Ann: ", "1 ", "[00:01] ", "Ann: ", "{:", "&a", "> ", '"a', ". A b", " "])
def test_a_very_long_line_is_read_or_refused_quickly(filler):
    began = time.process_time()
    with suppress(InputError):
        read("a.txt", f"{TALK}\nBo: x{filler * (300_000 // len(filler))}x")
    assert time.process_time() - began < 5


def test_an_import_remembers_which_transcripts_were_in_doubt(cli):
    cli("import", "p.earwitness", save("a.txt", "Ann: So.\nAnn: And then."), save("b.txt", TALK))
    (entry,) = cli("imports", "list", "p.earwitness", "--json").json["imports"]
    assert (entry["added"], entry["in_doubt"]) == (2, 1)
