from pathlib import Path

import planted
import samples
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.workflows.transcripts import importing, rivals
from earwitness.workflows.transcripts.sources import Selection


def readings_of(project, name, content):
    Path(name).write_bytes(content)
    selection = Selection([Path(name)])
    (doubt,) = importing.survey(project, selection, name, ReadOptions(), "New").notes.doubts
    return rivals.readings(project, selection, name, ReadOptions(), "New", doubt)


def test_readings_are_shown_from_where_they_part(project):
    talk = f"Q: Why?\nA: Rent.\nQ: Where?\nA: {'far away and ' * 40}à Besançon, près de la forêt. C’était l’été."
    kept, mac, *_ = readings_of(project, "a.txt", talk.encode("cp1252"))
    assert kept.summary == "4 turns · Q and A"
    assert kept.turns[0].text.startswith("…")
    assert "à Besançon" in kept.turns[0].text
    assert "Besançon".encode("cp1252").decode("mac_roman") in mac.turns[0].text


def test_neither_a_doubt_nor_its_readings_quote_someone_who_withdrew(project, cli):
    record = planted.clean()[0] | {"person": "Zed"}
    record["turns"][1]["speaker"] = "<Quarrington>"
    samples.add(project, [record], "his.jsonl")
    samples.jsonl("again.jsonl", [record])
    selection = Selection([Path("again.jsonl")])

    def doubt():
        (found,) = importing.survey(project, selection, "again.jsonl", ReadOptions(), "New").notes.doubts
        return found

    assert "Quarrington" in str(doubt())
    assert cli("erase", "person", project.path, "Zed", "--yes").code == 0
    shown = rivals.readings(project, selection, "again.jsonl", ReadOptions(), "New", doubt())
    assert "Quarrington" not in f"{doubt()} {shown}"
