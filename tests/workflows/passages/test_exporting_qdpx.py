import zipfile

import pytest
from lxml import etree

import coded
import refi
import samples
from documents import written_text
from earwitness.domain.datasets.release import ExportOptions, Format
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.rating.rating_row import RatingRow
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.study import Unit
from earwitness.store.studies import studies as stored
from earwitness.workflows.datasets import outgoing, selection
from earwitness.workflows.passages import adjudicating, codebook_files, exchange, marked
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating import ratings_import, study_ratings
from earwitness.workflows.studies import studies

ANSWER = "Well 👩‍👧 the cafe\u0301 shut.\nPavel: كان الإيجار غاليا, <so> my sister Quillon took us in."
MARKS = [
    ("cafe\u0301", "Money", "A <memo> & more\non two lines"),
    ("الإيجار غاليا", "Rent"),
    ("my sister Quillon took", "Family"),
]


@pytest.fixture
def study(project):
    records = [coded.interview(f"i{n}", ANSWER, origin="human", person=f"P{n}", metadata={"site": n}) for n in range(2)]
    made = coded.study(project, records, ("Ana", "Ben", "Cy"), coded.rubric(target="participant-turn"))
    coded.code_all(project, made, "Ana", *MARKS, ("took us in", "proposed: Shelter"))
    coded.code_all(project, made, "Ben")
    return made


@pytest.fixture
def back(cli, tmp_path):
    opened = []

    def importing(path):
        done = cli("import", tmp_path / "back.earwitness", path, "--json", "--strict")
        assert done.code == 0, done.err
        opened.append(Project(tmp_path / "back.earwitness"))
        return opened[0]

    yield importing
    for each in opened:
        each.close()


def as_another_program_sees_it(path):
    """Each coding's user, code and words, by the standard alone."""
    with zipfile.ZipFile(path) as archive:
        root = etree.fromstring(archive.read("project.qde"))
        names = {each.get("guid"): each.get("name") for each in root.iter("{*}User", "{*}Code")}
        found = []
        for source in root.iter("{*}TextSource"):
            text = archive.read(source.get("plainTextPath").replace("internal:/", "sources")).decode()
            assert "\r" not in text
            assert not text.startswith("\ufeff")
            for coding in source.iter("{*}Coding"):
                start, end = (int(coding.getparent().get(edge)) for edge in ("startPosition", "endPosition"))
                found.append((names[coding.get("creatingUser")], names[coding[0].get("targetGUID")], text[start:end]))
    return found


def without_extras(path):
    bare = path.with_name("bare.qdpx")
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(bare, "w") as new:
        for name in old.namelist():
            if name != "earwitness.json":
                new.writestr(name, old.read(name))
    return bare


def test_a_study_comes_back_unchanged(project, study, back, tmp_path):
    done = exchange.export(project, study, tmp_path / "out.qdpx")
    assert done.sentence.startswith("Wrote 8 passages by 2 coders, in 2 sources")
    assert any("Basic Multilingual Plane" in warning for warning in done.warnings)
    assert as_another_program_sees_it(done.path)[:4] == [
        *(("Ana", code, words) for words, code, *_ in MARKS),
        ("Ana", "Shelter (proposed)", "took us in"),
    ]
    other = back(done.path)
    assert refi.turns(other) == refi.turns(project)
    assert refi.codings(other) == refi.codings(project)
    assert refi.codings(other)["i0", "Ben"] == []
    assert studies.named(other, "Moves").rubric.criteria == study.rubric.criteria
    assert check(other).problems == ()


def test_importing_an_export_into_its_own_project_adds_nothing(project, study, cli, tmp_path):
    exchange.export(project, study, tmp_path / "out.qdpx")
    done = cli("import", project.path, tmp_path / "out.qdpx", "--json").json
    assert (done["duplicates"], done["study"], done["is_new_study"]) == (2, "Moves", False)


def adjudicate_and_judge(project, study):
    criterion = study.rubric.criteria[0]
    first = adjudicating.codings(project, study, criterion)[0]
    adjudicating.rule(project, study, criterion, first, "Lead", kept=list(first.people["Ana"])[:1])
    value = '[{"turn": 2, "start": 0, "end": 4, "code": "Money"}]'
    ratings_import.import_rows(project, study, [RatingRow(first.item, "small", value, "codes", rater_kind="judge")])


@pytest.mark.parametrize("trip", [lambda path: path, without_extras])
def test_final_passages_never_return_as_a_rater_and_a_judge_stays_one(project, study, back, tmp_path, trip):
    adjudicate_and_judge(project, study)
    path = exchange.export(project, study, tmp_path / "out.qdpx").path
    users = {user for user, _, _ in as_another_program_sees_it(path)}
    assert users == {"Ana", "small (LLM judge)", "Final passages (adjudicated)"}
    other = back(trip(path))
    returned = studies.all_studies(other)[0]
    kinds = {each.rater.name: each.rater.kind for each in marked.current(other, returned, returned.rubric.criteria[0])}
    assert kinds.pop("small") is RaterKind.JUDGE
    assert kinds.keys() <= {"Ana", "Ben"}


def test_an_answer_given_after_seeing_others_does_not_come_back_as_blind(project, study, back, cli, tmp_path):
    item = next(iter(stored.sources(project.db, study.id)))
    ratings_import.import_rows(project, study, [RatingRow(item, "Ana", "[]", "codes", saw="peers")])
    done = exchange.export(project, study, tmp_path / "out.qdpx")
    assert any("after seeing" in warning for warning in done.warnings)
    other = back(done.path)
    rows = study_ratings.rows(other, studies.named(other, "Moves"))
    assert refi.codings(other)["i0", "Ana"] == refi.codings(project)["i0", "Ana"]
    assert [row.value.count('"code"') for row in rows if row.counts and row.rater == "Ana"] == [4, 4]
    assert len(as_another_program_sees_it(done.path)) == 4
    assert cli("imports", "undo", other.path).code == 0
    assert check(other).problems == ()


def test_an_export_that_was_changed_is_read_by_the_standard_alone(project, study, cli, tmp_path):
    path = exchange.export(project, study, tmp_path / "out.qdpx").path
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "edited.qdpx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'name="Ana"', b'name="Dee"'))
    done = cli("import", tmp_path / "new.earwitness", tmp_path / "edited.qdpx", "--json")
    assert (done.json["raters"], "has been changed" in done.err) == (["Dee"], True)


def test_exports_validate_against_the_published_schemas(project, study, cli, tmp_path):
    schema = etree.XMLSchema(file=str(refi.published("Project.xsd")))
    adjudicate_and_judge(project, study)
    exchange.export(project, study, tmp_path / "a.qdpx")
    coded.study(project, [coded.interview("more")], name="Second")
    release(cli, project, tmp_path / "b.qdpx")
    with Project.create(tmp_path / "plain.earwitness") as plain:
        samples.add(plain, samples.interviews(1))
        release(cli, plain, tmp_path / "c.qdpx")
    for name in "abc":
        with zipfile.ZipFile(tmp_path / f"{name}.qdpx") as archive:
            schema.assertValid(etree.fromstring(archive.read("project.qde")))
    codebook_files.write(study.rubric.criteria[0], tmp_path / "a.qdc")
    etree.XMLSchema(file=str(refi.published("Codebook.xsd"))).assertValid(etree.parse(tmp_path / "a.qdc"))


def test_a_study_without_passages_is_refused(corpus, tmp_path):
    with pytest.raises(InputError, match="marks no passages"):
        exchange.export(corpus, samples.study(corpus), tmp_path / "out.qdpx")


def release(cli, project, path, *options):
    done = cli(
        "export",
        project.path,
        "--dataset",
        "Interviews",
        "--format",
        "qdpx",
        "--all",
        "--out",
        path,
        "--json",
        *options,
    )
    assert done.code == 0, done.err
    return done.json


def test_a_release_moves_passages_across_pseudonyms(project, cli, back, tmp_path):
    study = coded.study(project, [coded.interview("i0", ANSWER)])
    coded.code_all(project, study, "Ana", ("sister Quillon", "Family", "Quillon told Mr Okafor"), ("us in", "Rent"))
    key = samples.table(tmp_path / "key.csv", "original,replacement", [["Quillon", "Kai"]])
    assert cli("deidentify", "apply", project.path, "--key", key, "--reviewer", "Ana").code == 0
    done = release(cli, project, tmp_path / "out.qdpx")
    assert "Quillon" not in written_text(tmp_path / "out.qdpx")
    assert "a memo, turn 2" in [each["place"] for each in done["leftovers"]]
    assert refi.codings(back(tmp_path / "out.qdpx")) == {
        ("i0", "Ana"): [("sister Kai", "Family", "Kai told Mr Okafor"), ("us in", "Rent")]
    }
    planned = selection.select(project, "Interviews", ExportOptions(Format.QDPX, everything=True))
    assert "a memo, turn 2" in [each.place for each in outgoing.first_leftovers(project, planned)]
    as_coded = exchange.export(project, study, tmp_path / "study.qdpx")
    assert "“Quillon”" in as_coded.warnings[0]


def test_a_release_puts_passages_that_were_marked_under_masks_on_the_real_words(project, cli, back, tmp_path):
    records = [coded.interview("i0", "Um, the rent [laughs] went up, uh, so my sister took us in.")]
    study = coded.study(project, records, masks=tuple(Cue))
    coded.code_all(project, study, "Ana", ("my sister", "Family"))
    (item,) = stored.sources(project.db, study.id)
    assert stored.item(project.db, item).view.turns[1].text != records[0]["turns"][1]["text"]
    release(cli, project, tmp_path / "out.qdpx")
    assert refi.codings(back(tmp_path / "out.qdpx")) == {("i0", "Ana"): [("my sister", "Family")]}


def test_an_anonymous_release_has_no_coders_name_and_no_memo(project, study, cli, tmp_path):
    done = release(cli, project, tmp_path / "out.qdpx", "--anonymous")
    assert len(as_another_program_sees_it(tmp_path / "out.qdpx")) == 8
    assert not any(word in written_text(tmp_path / "out.qdpx") for word in ('"Ana"', '"Ben"', "two lines"))
    assert any("2 memos" in warning for warning in done["warnings"])


def test_a_passage_whose_words_are_gone_is_counted_and_is_not_nothing_to_mark(project, cli, back, tmp_path):
    study = coded.study(project, [coded.interview("i0")])
    coded.code_all(project, study, "Ana", ("crowded", "Family"))
    coded.code_all(project, study, "Ben", ("my sister", "Family"))
    samples.retype(project, "i0", 1, "Yes. The rent went up twice, so my sister took us in.")
    done = release(cli, project, tmp_path / "out.qdpx")
    assert any("no certain place" in warning and "1 passage" in warning for warning in done["warnings"])
    assert refi.codings(back(tmp_path / "out.qdpx")) == {("i0", "Ben"): [("my sister", "Family")]}


def test_excerpts_and_several_studies_come_back_as_what_was_coded(project, cli, back, tmp_path):
    records = [coded.interview("i0", "We are settled.\r\nAt last we are.")]
    parts = coded.study(project, records, unit=Unit.EXCHANGE, name="Parts")
    coded.code_all(project, parts, "Ana", ("are", "Rent"))
    whole = coded.study(project, records, using=coded.rubric([{"value": "Other"}]), name="Whole")
    coded.code_all(project, whole, "Ben", ("At last", "Other"))
    release(cli, project, tmp_path / "out.qdpx")
    other = back(tmp_path / "out.qdpx")
    assert refi.codings(other) == {("i0", "Ana"): [("are", "Rent")] * 2, ("i0", "Ben"): [("At last", "Other")]}
    sources = stored.sources(other.db, studies.all_studies(other)[0].id).values()
    assert sorted((each.first_turn, each.last_turn) for each in sources) == [(1, 2), (1, 4), (3, 4)]
