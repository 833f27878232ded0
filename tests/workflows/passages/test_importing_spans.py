import json
from pathlib import Path

import pytest

import refi
import samples

TEXT = "Well 🙂🙂 the rent went up, so we moved."
DIALOGUE = [{"author": "Ines:", "text": "How was the move?"}, {"author": "Pavel:", "text": TEXT}]


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, value):
    Path(name).write_text(json.dumps(value), "utf-8")
    return name


def label(start, end, text, code="Rent", **more):
    value = {"start": start, "end": end, "text": text, "labels": [code]}
    return {"id": "r1", "from_name": "label", "to_name": "shown", "type": "labels", "value": value, **more}


def task(data, *results, **more):
    annotations = [
        {"completed_by": {"email": name}, "result": own} for name, own in zip(("ana", "ben"), results, strict=False)
    ]
    return {"id": 7, "data": data, "annotations": annotations, **more}


@pytest.mark.parametrize(("start", "end"), [(12, 16), (14, 18)])  # Its earlier versions count UTF-16 units.
def test_label_studios_labels_become_passages(cli, project, start, end):
    comment = {"id": "r1", "type": "textarea", "value": {"start": start, "end": end, "text": ["Twice"]}}
    choice = {"type": "choices", "value": {"choices": ["Sad"]}}
    model = {"model_version": "small", "result": [label(0, 4, "Well", "Filler")]}
    one = task(
        {"about": "A longer field that nobody was shown. " * 3, "body": TEXT},
        [label(start, end, "rent"), comment, choice],
        [],
        predictions=[model],
    )
    one["annotations"].append({"completed_by": 3, "was_cancelled": True, "result": []})
    done = cli("import", project.path, written("export.json", [one]), "--strict")
    assert refi.codings(project) == {
        ("task-7", "ana"): [("rent", "Rent", "Twice")],
        ("task-7", "ben"): [],
        ("task-7", "small"): [("Well", "Filler")],
    }
    assert ("1 skip" in done.err, "1 answer that is not a span" in done.err) == (True, True)


def test_label_studios_paragraphs_become_turns(cli, project):
    def region(start, start_offset, end, end_offset, text):
        value = {"start": start, "end": end, "startOffset": start_offset, "endOffset": end_offset, "text": text}
        return {"from_name": "label", "to_name": "talk", "value": value | {"paragraphlabels": ["Rent"]}}

    one = task(
        {"id": "i1", "dialogue": DIALOGUE},
        [region("1", 14, "1", 18, "rent")],
        [region("0", 12, "1", 4, "move?\n\nWell")],
    )
    assert cli("import", project.path, written("export.json", [one])).code == 0
    assert refi.codings(project) == {
        ("i1", "ana"): [("rent", "Rent")],
        ("i1", "ben"): [("move?", "Rent"), ("Well", "Rent")],
    }
    assert [turn[:2] for turn in refi.turns(project)["i1"]] == [("Ines", "interviewer"), ("Pavel", "participant")]


def flat_exports():
    spans = [label(12, 16, "rent")["value"]]
    row = {"id": 7, "text": TEXT, "label": spans, "annotator": 1, "annotation_id": 4}
    return written("min.json", [row]), samples.table(
        Path("flat.csv"), ",".join(row), [(row | {"label": json.dumps(spans)}).values()]
    )


@pytest.mark.parametrize("which", [0, 1])
def test_label_studios_flat_exports_import_too(cli, project, which):
    assert cli("import", project.path, flat_exports()[which]).code == 0
    assert refi.codings(project) == {("task-7", "1"): [("rent", "Rent")]}


def test_offsets_that_miss_their_quotation_are_a_doubt(cli, project):
    done = cli(
        "import", project.path, written("export.json", [task({"text": TEXT}, [label(12, 16, "moved")])]), "--json"
    )
    assert "other words than the file quotes" in done.json["doubts"][0]["reason"]


@pytest.mark.parametrize(
    ("data", "result", "cause"),
    [
        ({"text": TEXT}, label(12, 160, "rent"), "runs from 12 to 160"),
        ({"text": "/data/upload/1/a.txt"}, label(0, 4, "Well"), "not their text"),
        ({"text": TEXT}, label(0, None, "Well"), "damaged"),
    ],
)
def test_a_span_with_no_place_stores_nothing(cli, project, data, result, cause):
    done = cli("import", project.path, written("export.json", [task(data, [result])]))
    assert (done.code, cause in done.err, refi.turns(project)) == (1, True, {})


SPANS = [{"schema": "codes", "name": "Rent", "title": "Rent", "start": 14, "end": 18}]


def potato_exports():
    records = [
        {"instance_id": "i1", "user_id": "ana", "labels": {}, "spans": {"codes": SPANS}},
        {"instance_id": "i1", "user_id": "ben", "labels": {"mood": {"sad": "true"}}, "spans": {}},
        {"instance_id": "i1", "user_id": "cy", "labels": {}, "spans": {}},
    ]
    rows = [["i1", "ana", "", json.dumps(SPANS)], ["i1", "ben", "true", ""], ["i1", "cy", "", ""]]
    table = samples.table(Path("annotations.csv"), "instance_id,user_id,mood.sad,codes._spans", rows)
    return samples.jsonl(Path("annotations.jsonl"), records), table


@pytest.mark.parametrize("which", [0, 1])
def test_potatos_spans_take_their_text_from_the_data_file(cli, project, which):
    export = potato_exports()[which]
    assert "data file" in cli("import", project.path, export).err
    data = written("data.json", [{"id": "i1", "text": TEXT.replace("Well ", "<b>Well</b>    ")}])
    assert cli("import", project.path, export, data).code == 0
    assert refi.codings(project) == {("i1", "ana"): [("rent", "Rent")], ("i1", "ben"): []}


def test_potatos_earlier_layout_has_a_folder_for_each_user(cli, project):
    for user, start, words in (("ana", 12, "rent"), ("ben", 12, "rent went")):
        span = {"start": start, "end": start + len(words), "span": words, "annotation": "Rent"}
        record = {"id": "i1", "displayed_text": TEXT, "label_annotations": {}, "span_annotations": [span]}
        Path(user).mkdir()
        samples.jsonl(Path(user, "annotated_instances.jsonl"), [record])
    assert cli("import", project.path, "*/annotated_instances.jsonl", "--strict").code == 0
    assert refi.codings(project) == {("i1", "ana"): [("rent", "Rent")], ("i1", "ben"): [("rent went", "Rent")]}


def test_a_ratings_reader_that_meets_spans_says_how_to_import_them(cli):
    full = written("export.json", [task({"text": TEXT}, [label(12, 16, "rent")])])
    project_file = refi.project_file(Path("a.qdpx"), {})
    for path in (full, project_file, *flat_exports(), *potato_exports()):
        assert "`earwitness import`" in cli("agreement", path).err, path
