import re
import zipfile
from random import Random

import pytest

import refi
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.formats import limits
from earwitness.formats.passages.reading import read_coded
from earwitness.formats.source import Source
from earwitness.workflows.passages import codebook_files
from earwitness.workflows.project import check
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies
from earwitness.workflows.team import roster
from refi import TALK, on, selection


@pytest.fixture
def bring(cli, project, tmp_path):
    def importing(texts, *options, **about):
        return cli(
            "import", project.path, refi.project_file(tmp_path / "moves.qdpx", texts, **about), "--json", *options
        )

    return importing


def said(outcome):
    return " ".join(outcome.json["warnings"])


def test_coders_become_raters_with_their_passages_and_memos(bring, project, cli):
    note = '<Notes><Note guid="n"><PlainTextContent>Ask again</PlainTextContent></Note></Notes>'
    both = on(TALK, "rent went up", "rent", "ana", "ben", memo="Twice <b>", inside='<NoteRef targetGUID="N"/>')
    done = bring({"one": (TALK, both, on(TALK, "settled", "home"))}, after=note)
    assert [done.json[key] for key in ("imported", "study", "raters", "passages")] == [1, "moves", ["Ana", "Ben"], 3]
    assert done.json["doubts"] == []
    rent = ("rent went up", "Rent", "Twice <b>\n\nAsk again")
    assert refi.codings(project) == {("one", "Ana"): [rent, ("settled", "Home")], ("one", "Ben"): [rent]}
    assert [turn[:3] for turn in refi.turns(project)["one"][:2]] == [
        ("Interviewer", "interviewer", "How was the move?"),
        ("Pavel", "participant", "The rent went up twice."),
    ]
    codes = studies.named(project, "moves").rubric.criteria[0].options
    assert [(c.label, c.parent, c.anchor) for c in codes[:2]] == [
        ("Money", "", "What things cost"),
        ("Rent", "Money", ""),
    ]
    assert check(project).problems == ()
    assert cli("report", project.path, "moves").code == 0


def test_no_coding_in_a_source_is_not_nothing_to_mark(bring, project):
    other = TALK.replace("twice", "again")
    done = bring({"one": (TALK, on(TALK, "rent", "rent", "ana", "ben")), "two": (other, on(other, "rent"))})
    assert list(refi.codings(project)) == [("one", "Ana"), ("one", "Ben"), ("two", "Ana")]
    assert "may never have opened it" in said(done)
    study = studies.named(project, "moves")
    roster.add_rater(project, study, "Ben")
    tally = RatingSession(project, study, "Ben").tally
    assert (tally.done, tally.total) == (1, 2)
    with pytest.raises(InputError, match="already rates"):
        roster.add_rater(project, study, "Ben")


def test_a_selection_across_turns_loses_only_labels_and_times(bring, project):
    text = "[00:00:01] I: I wonder how it was?\n[00:00:09] P: Hard.\nVery hard.\n"
    text += "[00:01:00] I: I see. Why?\n[00:01:04] P: Rent."
    done = bring({"one": (text, on(text, "it was?\n[00:00:09] P: Hard.\nVery hard.\n[00:01:00] I: I see."))})
    assert [words.split() for words, _ in refi.codings(project)["one", "Ana"]] == [
        ["it", "was?"],
        ["Hard.", "Very", "hard."],
        ["I", "see."],
    ]
    assert "became one in each" in said(done)


@pytest.mark.parametrize(
    ("text", "words", "why"),
    [
        ("The rent went up.\r\n\r\nSo we moved.", "up.\r\n\r\nSo", "no conversation"),
        (TALK, "Pavel", "nothing but a label"),
        (TALK.replace("went up", "&amp; bills rose"), "rent &amp; bills", "kept whole, with its speakers"),
    ],
)
def test_a_text_is_kept_whole_unless_every_passage_has_a_certain_place(bring, project, text, words, why):
    done = bring({"one": (text, on(text, words))})
    assert [turn.text for turn in refi.turns(project)["one"]] == [text.replace("\r", "").strip()]
    assert refi.codings(project) == {("one", "Ana"): [(words.replace("\r", ""), "Rent")]}
    assert why in said(done)


def test_any_selection_of_speech_keeps_its_words_even_where_speech_looks_like_labels(tmp_path):
    random = Random(2)
    vocabulary = ["I", "P", "yes", "I", "rent", "12", "🙂", "cafe\u0301", "غاليا", "no."]
    for _ in range(30):
        text = ""
        words = []  # the start and end of each word of speech
        for turn in range(8):
            text += "IP"[turn % 2] + ":"
            for word in random.choices(vocabulary, k=random.randint(2, 6)):
                text += " " + word
                words.append((len(text) - len(word), len(text)))
            text += random.choice(["\n", "\r\n", "\n\n"])
        first, last = sorted(random.sample(range(len(words)), 2))
        path = refi.project_file(tmp_path / "x.qdpx", {"one": (text, selection(words[first][0], words[last][1]))})
        (found,) = read_coded([Source.of(path)], ReadOptions(offsets="code-points")).transcripts
        marked = [found.transcript.turns[p.turn - 1].text[p.start : p.end] for p in found.answers[0].passages]
        assert len(found.transcript.turns) == 8
        assert " ".join(marked).split() == [text[start:end] for start, end in words[first : last + 1]]


def test_a_project_that_nobody_has_coded_gives_a_study_to_code(bring, project, cli):
    assert bring({"one": (TALK,)}).json["raters"] == []
    assert cli("study", "add-rater", project.path, "moves", "Cy").code == 0
    assert len(RatingSession(project, studies.named(project, "moves"), "Cy").item.view.turns) == 4


def test_a_text_is_kept_whole_when_asked(bring, project):
    bring({"one": (TALK, on(TALK, "rent"))}, "--whole")
    assert len(refi.turns(project)["one"]) == 1


WIDE = "Interviewer: Tell me 🙂🙂🙂 everything?\r\nPavel: Cafe\u0301s everywhere.\r\n"
WIDE += "Interviewer: Truly?\r\nPavel: كان الإيجار غاليا 👩‍👧 unfortunately expensive.\r\n"
WORDS = ["everything", "Cafe\u0301s", "الإيجار", "👩‍👧 unfortunately", "expensive"]


@pytest.mark.parametrize(
    ("count", "beyond", "named"),
    [
        (len, 0, "code points, which"),
        (len, -1, "code points, with the end included"),
        (lambda text: len(text.encode("utf-16-le")) // 2, 0, "UTF-16 units, which"),
        (lambda text: len(text.replace("\r\n", "\n")), 0, "code points, with CRLF as one"),
        (lambda text: len(text) + 1, 0, "with the byte order mark included"),
    ],
)
def test_the_convention_that_cuts_fewest_words_is_taken_and_named(bring, project, count, beyond, named):
    starts = [count(WIDE[: WIDE.index(words)]) for words in WORDS]
    ends = [count(WIDE[: WIDE.index(words) + len(words)]) + beyond for words in WORDS]
    done = bring({"one": ("\ufeff" + WIDE, *map(selection, starts, ends))})
    assert [words for words, _ in refi.codings(project)["one", "Ana"]] == WORDS
    assert named in said(done)


def test_conventions_that_fit_alike_are_a_doubt_that_an_option_settles(bring, project):
    texts = {"one": ("🙂🙂 a b c d e f", selection(5, 6))}
    assert bring(texts, "--strict").code == 1
    assert refi.turns(project) == {}
    assert "--offsets utf-16" in bring(texts, "--dataset", "A").json["doubts"][0]["options"]
    assert "may have been misread" in " ".join(studies.overview(project, studies.named(project, "moves")).warnings)
    assert bring(texts, "--strict", "--offsets", "utf-16", "--dataset", "B").code == 0
    assert refi.codings(project) == {("one", "Ana"): [("a", "Rent")]}


def test_one_slip_by_a_coder_does_not_overrule_a_programs_known_convention(bring, project):
    text = "\ufeff" + "some words here. " * 60
    selections = [selection(17 * n + 5, 17 * n + 10) for n in range(1, 60)]
    done = bring({"one": (text, selection(6, 10), *selections)}, origin="NVivo for Windows 12.6")
    assert ("UTF-16 units, which cuts a word at 1 of 120" in said(done), done.json["doubts"]) == (True, [])


def test_what_is_left_out_is_named(bring, project):
    coding = '<Coding creatingUser="ana"><CodeRef targetGUID="home"/></Coding>'
    sources = (
        f'<PDFSource name="Leaflet.pdf"><PDFSelection>{coding}</PDFSelection><Representation><PlainTextContent>Low rent'
        f"</PlainTextContent>{selection(4, 8)}</Representation></PDFSource>"
        '<AudioSource name="Tape"><AudioSelection/><Transcript><PlainTextContent>A new home</PlainTextContent>'
        '<SyncPoint guid="a" position="6"/><SyncPoint guid="b" position="10"/>'
        f'<TranscriptSelection fromSyncPoint="a" toSyncPoint="b">{coding}</TranscriptSelection>'
        "</Transcript></AudioSource>"
    )
    texts = {"one": (TALK, on(TALK, "rent", "gone"), coding), "lost": (None, selection(1, 2))}
    done = bring(texts, sources=sources, after="<Cases><Case/><Case/></Cases><Sets><Set/></Sets>")
    assert refi.codings(project) == {("Leaflet", "Ana"): [("rent", "Rent")], ("Tape", "Ana"): [("home", "Home")]}
    for named in (
        "1 PDF region",
        "1 audio clip",
        "2 cases",
        "1 set",
        "1 coding of a whole source",
        "unknown code",
        "“lost”",
    ):
        assert named in said(done)


def test_each_coders_copy_of_a_project_joins_one_study(cli, project, tmp_path):
    ana = refi.project_file(tmp_path / "a.qdpx", {"one": (TALK, on(TALK, "rent"))})
    ben = refi.project_file(tmp_path / "b.qdpx", {"one": (TALK, on(TALK, "rent"), on(TALK, "went up", "rent", "ben"))})
    later = refi.project_file(tmp_path / "c.qdpx", {"one": (TALK, on(TALK, "twice"))})
    assert "coded this differently" in cli("import", project.path, ana, later).err
    assert cli("import", project.path, ana, ben).code == 0
    assert refi.codings(project) == {("one", "Ana"): [("rent", "Rent")], ("one", "Ben"): [("went up", "Rent")]}


@pytest.mark.parametrize("bad", [selection(5, 900), selection(-4, 3), selection(9, 2), selection("x", 2)])
def test_an_offset_outside_its_text_stores_nothing(bring, project, bad):
    done = bring({"good": (TALK, on(TALK, "rent")), "bad": (TALK + "More.", bad)})
    assert (done.code, "moves.qdpx, “bad”" in done.json["error"]) == (1, True)
    assert (refi.turns(project), studies.all_studies(project)) == ({}, [])


def test_a_failure_while_the_study_is_made_takes_the_transcripts_back(bring, corpus):
    samples.study(corpus, name="Taken")
    assert "already a study" in bring({"one": (TALK, on(TALK, "rent"))}, "--study", "Taken").json["error"]
    assert "one" not in refi.turns(corpus)


def test_damaged_and_oversized_archives_are_refused(cli, tmp_path):
    whole = refi.project_file(tmp_path / "x.qdpx", {"one": (TALK, on(TALK, "rent"))}).read_bytes()
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    members = {
        "XML": {"project.qde": f'<!DOCTYPE Project [<!ENTITY e0 "ha">{entities}]><Project name="&e9;"/>'},
        "document type": {"project.qde": '<!DOCTYPE Project [<!ENTITY e SYSTEM "x.txt">]><Project>&e;</Project>'},
        "one .qde": {"a.txt": TALK},
        "over the limit": {"project.qde": "<Project/>", "sources/a.txt": " " * 40 * limits.MB},
    }
    for cause, files in {"damaged": None, **members}.items():
        (tmp_path / "x.qdpx").write_bytes(whole[:-40])
        if files:
            with zipfile.ZipFile(tmp_path / "x.qdpx", "w", zipfile.ZIP_DEFLATED) as archive:
                for name, content in files.items():
                    archive.writestr(name, content)
        done = cli("import", tmp_path / "new.earwitness", tmp_path / "x.qdpx")
        assert (done.code, cause in done.err, (tmp_path / "new.earwitness").exists()) == (1, True, False)


def test_any_damage_is_told_as_an_error_in_the_file(tmp_path):
    path = refi.project_file(tmp_path / "x.qdpx", {"one": (TALK, on(TALK, "rent"))})
    whole = path.read_bytes()
    random = Random(1)
    errors = []
    for _ in range(200):
        path.write_bytes(samples.mutated(whole, random))
        try:
            read_coded([Source.of(path)], ReadOptions())
        except InputError as error:
            errors.append(error.file)
    assert set(errors) == {"x.qdpx"}


def test_importing_again_adds_only_what_is_new(bring, project):
    bring({"one": (TALK, on(TALK, "rent"))})
    again = bring({"one": (TALK, on(TALK, "rent"))}).json
    assert (again["imported"], again["duplicates"], again["study"], again["is_new_study"]) == (0, 1, "moves", False)
    assert bring({"one": (TALK, on(TALK, "twice"))}).json["study"] == "moves v2"
    edited = {"one": (TALK.replace("move", "trip"), on(TALK, "rent"))}
    assert "with different text" in bring(edited).json["error"]
    assert bring(edited, "--update").json["updated"] == 1
    assert refi.codings(project, "moves") == refi.codings(project, "moves v3") == {("one", "Ana"): [("rent", "Rent")]}


def test_undoing_takes_the_study_back_unless_it_has_been_worked_on(bring, project, cli):
    bring({"one": (TALK, on(TALK, "rent"))})
    assert cli("imports", "undo", project.path).code == 0
    assert (refi.turns(project), studies.all_studies(project), check(project).problems) == ({}, [], ())
    bring({"one": (TALK, on(TALK, "rent"))})
    assert cli("study", "add-rater", project.path, "moves", "Cy").code == 0
    session = RatingSession(project, studies.named(project, "moves"), "Cy")
    session.answer(())
    assert session.submit()
    assert "cannot be undone" in cli("imports", "undo", project.path).err
    assert len(refi.codings(project)) == 2


STORY = TALK + "".join(
    f"Interviewer: What of year {n}?\nPavel: In year {n} we painted {n + 3} rooms and sold a bicycle.\n"
    for n in range(9)
)


@pytest.mark.parametrize("options", [(), ("--whole",)])
def test_a_withdrawn_interview_does_not_come_back(bring, project, cli, options):
    texts = {"one": (STORY, on(STORY, "rent")), "two": ("A diary about rent.", selection(14, 18))}
    bring(texts)
    assert cli("erase", "transcript", project.path, "one", "--yes").code == 0
    assert bring(texts, "--dataset", "Again", *options).json["withdrawn"] == 1
    assert list(refi.turns(project)) == ["two"]


@pytest.mark.parametrize("options", [(), ("--whole",)])
def test_words_redacted_for_good_do_not_come_back(bring, project, cli, options):
    text = STORY.replace("The rent", "At Quillonby the rent")
    texts = {"one": (text, on(text, "went up", memo="Quillonby is dear"))}
    bring(texts)
    assert cli("erase", "words", project.path, "one", "--phrase", "Quillonby", "--yes").code == 0
    assert bring(texts, "--dataset", "Again", *options).code == 0
    ((words, _, memo),) = refi.codings(project)["one", "Ana"]
    assert (words, memo.endswith(" is dear")) == ("went up", True)
    assert "Quillonby" not in f"{memo} {refi.turns(project)}"


LABEL = r"^[A-Z][\w. ]{1,18}: +"


def test_a_real_export_has_each_passage_on_its_own_words(cli, project):
    path = refi.published("demo.qdpx")
    assert cli("import", project.path, path).code == 0
    with zipfile.ZipFile(path) as archive:
        text = archive.read("sources/board_2017.txt").decode()
        places = re.findall(r'startPosition="(\d+)" endPosition="(\d+)"', archive.read("project.qde").decode())
    expected = {" ".join(re.sub(LABEL, "", text[int(a) : int(b)]).split()) for a, b in places}
    assert {
        re.sub(LABEL, "", " ".join(words.split())) for words, _ in refi.codings(project)["board_2017", "cp"]
    } == expected
    assert len(refi.turns(project)["board_2017"]) > 20


@pytest.mark.parametrize(
    ("name", "why", "codes"),
    [("nvivo_project.qdpx", "2 texts that are empty", 262), ("TestProject.qdpx", "11 texts that are missing", 14)],
)
def test_a_real_export_with_no_text_says_so_and_gives_its_codebook(cli, project, name, why, codes):
    assert cli("import", project.path, refi.published(name), "--strict").code == 1
    done = cli("import", project.path, refi.published(name), "--study", "Theirs")
    assert (done.code, "no usable text" in done.err, why in done.err) == (0, True, True)
    assert len(cli("study", "codes", project.path, "Theirs", "--json").json["codes"]) == codes
    assert len(codebook_files.read(refi.published(name)).codes) == codes
