import json
import unicodedata
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import documents
import samples
from earwitness.domain.datasets.release import ExportOptions, Format
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.domain.transcripts.transcript import TranscriptFilter
from earwitness.workflows.datasets import exporting
from earwitness.workflows.project import check
from earwitness.workflows.transcripts import browsing, importing

TALK = "Q: Why?\nA: Rent.\n"


def folder(files):
    for name, content in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path("in")


def load(project, path, **options):
    return importing.import_files(project, [path], ReadOptions(), **options)


def contents(project, dataset=None):
    summaries = (s for s in browsing.each_summary(project) if dataset in (None, s.dataset))
    return [(s.id, s.details, browsing.turns(project, s.revision)) for s in summaries]


def test_a_folder_brings_its_subfolders_zip_files_and_metadata_sheet(project):
    path = folder(
        {
            "P10.txt": TALK,
            "site/P2.docx": documents.word("Q: When?", "A: May."),
            "more.zip": documents.zipped(
                {"007.txt": TALK, "__MACOSX/._007.txt": b"\0", "inner.zip": documents.zipped({"P4.txt": TALK})}
            ),
            "broken.json": '{"turns": [',
            "P10.mp3": b"\0",
            ".DS_Store": b"\0",
            "metadata.csv": "ID;Origin;Age\n007;generated;40\np2;human;51\nP99;human;1\n",
        }
    )
    result = load(project, path)
    found = {name: (details.origin, details.metadata) for name, details, _ in contents(project)}
    assert found == {
        "007": ("generated", {"Age": "40"}),
        "P2": ("human", {"Age": "51"}),
        "P4": ("unknown", {}),
        "P10": ("unknown", {}),
    }
    assert [failure.reason for failure in result.failed] == ["broken.json, line 1: the JSON stops short."]
    assert result.warnings == [
        "Skipped, not being transcripts: P10.mp3.",
        "metadata.csv: it has no row for “P4” and “P10”.",
        "metadata.csv: no transcript matches “P99”.",
    ]


def test_two_files_of_one_name_are_both_kept_and_importing_again_adds_nothing(project):
    path = folder({"a/talk.txt": TALK, "b/talk.txt": "Q: When?\nA: May.", "c/talk.md": TALK})
    assert [(r.imported, r.duplicates) for r in (load(project, path), load(project, path))] == [(2, 1), (0, 3)]
    assert [name for name, *_ in contents(project)] == ["talk", "b/talk.txt"]


def test_an_update_never_lands_on_another_files_interview(project):
    load(project, folder({"a/talk.txt": TALK, "b/talk.txt": "Q: When?\nA: May."}))
    folder({"b/talk.txt": "Q: When?\nA: June."})
    assert load(project, Path("in/b/talk.txt"), update=True).updated == 1
    assert [(name, turns[1].text) for name, _, turns in contents(project)] == [
        ("talk", "Rent."),
        ("b/talk.txt", "June."),
    ]


def test_two_files_that_give_one_id_different_texts_do_not_update_each_other(project):
    path = folder({f"{name}.csv": f"interview,speaker,text\nP1,Q,Why?\nP1,A,{name}" for name in ("one", "two")})
    assert "one.csv has a different transcript with the id “P1”" in load(project, path, update=True).failed[0].reason
    assert contents(project)[0][2][1].text == "one"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (documents.zipped({"a.txt": b"a" * 40_000_000}), "over the limit of 200 times its size"),
        (
            documents.zipped(
                {"b.zip": documents.zipped({"c.zip": documents.zipped({"d.zip": documents.zipped({"e.txt": TALK})})})}
            ),
            "nested more than 3 deep",
        ),
        (documents.zipped({"a.txt": TALK})[:-9], "it is damaged"),
        (documents.zipped({}), "holds no files"),
    ],
    ids=["huge", "deep", "cut", "empty"],
)
def test_a_zip_file_past_the_limits_is_refused(project, content, cause):
    assert cause in load(project, folder({"x.zip": content})).failed[0].reason


def test_a_playground_study_keeps_its_guide_traits_and_order(project):
    def person(name, *said):
        turns = [
            {"role": role, "content": text} for role, text in zip(("interviewer", "participant"), said, strict=False)
        ]
        return {
            "name": name,
            "persona": "A baker",
            "verbosity": "Low",
            "memories": [{"content": "m"}],
            "transcript": turns,
        }

    study = {
        "insights": ["Rent rose"],
        "research_questions": ["Why move?"],
        "interview_guide": [{"topic": "Home", "subtopics": ["Rent", "Space"]}],
        "participants": [person("Zoe", "Why?", "Rent."), person("Idle"), person("Abe", "Why?", "Space.")],
    }
    result = load(project, folder({"study.json": json.dumps(study)}))
    (_, zoe, _), (_, abe, _) = contents(project)
    assert (zoe.origin, zoe.person, abe.person, abe.metadata["sequence"]) == ("generated", "Zoe", "Abe", 3)
    assert zoe.metadata == {"persona": "A baker", "verbosity": "Low", "memories": [{"content": "m"}], "sequence": 1}
    guide = browsing.all_datasets(project)[0].guide
    assert (guide.subtopics, guide.research_questions, guide.insights) == (
        ["Rent", "Space"],
        ("Why move?",),
        ("Rent rose",),
    )
    assert "1 participant not yet interviewed" in result.warnings[0]


def test_interviewsim_people_keep_their_order_tags_and_profiles_though_their_ids_clash(project):
    def person(name):
        pairs = [{"qa_id": "q1", "question": "Why?", "response": name, "tags": ["values"]}]
        interviews = [{"interview_id": f"i{n}", "sequence": n, "qa_pairs": pairs} for n in (2, 1)]
        return json.dumps(
            {
                "schema_version": "1.0",
                "personality_id": name,
                "personality": {"profile": "Actor"},
                "interviews": interviews,
            }
        )

    result = load(
        project,
        folder(
            {"ann/prepared_input.json": person("ann"), "ann/metrics.json": "{}", "bo/prepared_input.json": person("bo")}
        ),
    )
    found = contents(project)
    assert (result.failed, [(name, d.person) for name, d, _ in found]) == (
        [],
        [("i1", "ann"), ("i2", "ann"), ("bo/i1", "bo"), ("bo/i2", "bo")],
    )
    assert (found[0][1].metadata, found[0][2][1].metadata) == (
        {"profile": "Actor", "sequence": 1},
        {"qa_id": "q1", "tags": ["values"]},
    )


def test_changed_text_is_shown_as_a_difference(project):
    load(project, folder({"a.txt": f"{TALK}Q: When?\nA: May."}))
    result = load(project, folder({"a.txt": f"{TALK}Q: When?\nA: June.\nQ: Sure?"}))
    assert [(d.turn, d.before, d.after) for d in result.changes[0].differences] == [
        (4, "May.", "June."),
        (5, "", "Sure?"),
    ]
    assert "Turn 4 was “May.” and is now “June.”" in result.failed[0].reason


def test_undoing_an_import_puts_everything_back(corpus):
    before = contents(corpus)
    update = samples.interview("other", "generated", topic="New") | {"id": "h0"}
    update["turns"][1]["text"] = "Walrus."
    second = samples.add(corpus, [update, *(samples.interview(f"n{i}") for i in range(60))], update=True)
    third = samples.add(corpus, [samples.interview("x")], dataset="Other")
    assert [importing.undo(corpus, result.id) for result in (second, third)] == [61, 1]
    assert (contents(corpus), [d.name for d in browsing.all_datasets(corpus)], check(corpus).problems) == (
        before,
        ["Interviews"],
        (),
    )
    samples.add(corpus, [samples.interview("again")])
    assert browsing.matching(corpus, TranscriptFilter(search="walrus")) == []


def test_an_import_that_something_rests_on_is_not_undone(corpus):
    (first,) = importing.past(corpus)
    later = samples.add(corpus, [samples.interview("h0", topic="New")], update=True)
    with pytest.raises(InputError, match="Undo that first"):
        importing.undo(corpus, first.id)
    importing.undo(corpus, later.id)
    samples.study(corpus)
    with pytest.raises(InputError, match="“Pilot” has items from it"):
        importing.undo(corpus, first.id)
    assert browsing.count(corpus) == 12


TEXT = (
    st.one_of(
        st.sampled_from(["007", "NA", "None", "=1+1", "'=x", "Q: a\nA: b", '"', "a\n\nb", "system"]),
        st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=12),
    )
    .map(str.strip)
    .filter(bool)
)
METADATA = st.dictionaries(
    st.sampled_from(["age", "date", "text", "metadata x"]),
    st.one_of(TEXT, st.integers(0, 9), st.lists(TEXT, max_size=2)),
    min_size=1,
    max_size=3,
)
TURN = st.fixed_dictionaries(
    {
        "speaker": st.one_of(TEXT.map(partial(unicodedata.normalize, "NFC")), st.just("")),
        "role": st.sampled_from(["interviewer", "participant", "other"]),
        "text": TEXT,
    },
    optional={"start": st.integers(0, 9999).map(lambda n: n / 8), "metadata": METADATA},
)
RECORD = st.fixed_dictionaries(
    {"id": TEXT, "origin": st.sampled_from(["human", "unknown"]), "turns": st.lists(TURN, min_size=1, max_size=4)},
    optional={"topic": TEXT, "person": TEXT, "metadata": METADATA},
)


@pytest.mark.parametrize("kind", ["jsonl", "csv"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(RECORD, min_size=1, max_size=3, unique_by=lambda record: record["id"]))
def test_export_then_import_is_the_identity(project, kind, records):
    first, second = new_id(), new_id()
    samples.add(project, records, dataset=first)
    exporting.export(project, first, Path(f"out.{kind}"), ExportOptions(Format(kind), everything=True))
    load(project, Path(f"out.{kind}"), dataset=second)
    exporting.export(project, second, Path("again.jsonl"), ExportOptions(everything=True))
    assert [json.loads(line) for line in Path("again.jsonl").read_text("utf-8").rstrip("\n").split("\n")] == records
