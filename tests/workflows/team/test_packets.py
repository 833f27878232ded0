import gzip
import itertools
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import planted
import samples
import team
from earwitness.bundled import resource
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.rating.blind_answers import PEERS
from earwitness.domain.rating.rating import ANSWER_KEY
from earwitness.domain.studies.study import RevealPolicy, Unit
from earwitness.store.datasets import erasures
from earwitness.workflows.agreement import analysing, disagreements, reporting
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubric_editing, studies
from earwitness.workflows.team import checks, roster
from earwitness.workflows.team.packets import conflicts, making, merging
from earwitness.workflows.verify import deciding
from team import answers, hand_out, merge, sent, session_in

PEOPLE = ("Ana", "Ben", "Cy")


@pytest.fixture
def study(corpus):
    yield samples.study(corpus)
    assert check(corpus).problems == ()


def work(session, person, count):
    for _ in range(count):
        random = Random(f"{person}/{session.item.id}")
        samples.rate(
            session,
            min(4, Random(session.item.id).randint(1, 4) + (random.random() < 0.3)),
            random.choice(["human", "generated"]),
        )


def revise_first(session, score):
    session.go_to(1)
    session.move_cursor(0)
    session.answer(score)
    session.resume()


def test_a_team_in_separate_folders_gets_exactly_the_statistics_of_one_project(corpus, cli):
    study = samples.study(corpus, raters=PEOPLE, items=20, overlap=2)
    with team.clone(corpus, "together") as together:
        for person in PEOPLE:
            session = RatingSession(together, study, person)
            work(session, person, session.tally.total)
            revise_first(session, 1)
        expected = reporting.analysis_json(analysing.of_study(together, study))
        rows = study_ratings.rows(together, study)

    early, late = {}, {}
    for person in PEOPLE:
        assert (
            cli("packet", "create", corpus.path, "Pilot", "--rater", person, "--out", f"{person}/p.earwitness").code
            == 0
        )
        with Project(Path(person, "p.earwitness")) as packet:
            work(session := session_in(packet), person, 5)
            early[person] = sent(packet, "early")
            old = team.copy_of(packet.path, "old")
            work(session, person, session.tally.pending)
            revise_first(session, 1)
            late[person] = sent(packet, "late") if person != "Ben" else packet.path

    def added(*paths):
        result = cli("packet", "merge", corpus.path, *paths, "--json").json
        assert result["conflicts"] == 0
        return result["added"]

    assert added(early["Ana"], early["Ben"]) == 20
    assert studies.overview(corpus, study).progress[0].tally.done == 5
    assert added(*late.values()) >= 60
    assert added(*late.values()) == added(early["Cy"], old, early["Ana"]) == 0
    assert study_ratings.rows(corpus, study) == rows
    assert reporting.analysis_json(analysing.of_study(corpus, study)) == expected
    assert expected["criteria"][0]["alpha"]["value"] > 0
    assert [entry.tally.pending for entry in studies.overview(corpus, study).progress] == [0, 0, 0]
    assert cli("check", corpus.path).code == cli("check", late["Ben"]).code == 0


MOVES = st.sampled_from(
    ["rate 1", "rate 3", "change 2", "change 4", "skip", "undo", "flag", "note", "see", "fork", "send"]
)


def move(packet, name):
    session, (verb, _, score) = session_in(packet), name.partition(" ")
    if verb == "change" or session.item is None:
        session.go_to(1)
    if verb in ("rate", "change"):
        samples.rate(session, int(score))
    elif verb == "see":
        disagreements.note_seen(packet, studies.all_studies(packet)[0], packet.packet.name, PEERS, [session.item.id])
    elif verb == "note":
        session.set_note(f"in {packet.path.stem}")
    else:
        {"skip": session.skip, "undo": session.undo, "flag": session.toggle_flag}[verb]()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 9), MOVES), min_size=6, max_size=18), st.randoms(use_true_random=False))
def test_merging_is_idempotent_commutative_and_associative(corpus, study, moves, random):
    folder = tempfile.mkdtemp(dir=".")
    copies, files = [hand_out(corpus, study, name, f"{folder}/{name}") for name in ("Ana", "Ben")], []
    for index, name in [(0, "fork"), *moves]:
        path = copies[index % len(copies)]
        if name == "fork":
            copies.append(team.copy_of(path, new_id()))
        else:
            with Project(path) as packet:
                files.append(sent(packet, new_id())) if name == "send" else move(packet, name)
    files += copies

    def after(*rounds):
        with team.clone(corpus, new_id()) as project:
            for paths in rounds:
                merging.merge(project, paths)
            tallies = [entry.tally for entry in studies.overview(project, study).progress]
            return study_ratings.rows(project, study), tallies, conflicts.open_conflicts(project)

    shuffled, cut = random.sample(files, len(files)), random.randint(0, len(files))
    assert after(files) == after(shuffled[:cut], shuffled[cut:]) == after(*([path] for path in shuffled[::-1]), files)


@pytest.mark.parametrize("policy", list(RevealPolicy))
def test_no_hidden_field_is_anywhere_in_a_packets_bytes(project, server, cli, policy):
    records = []
    for number, record in enumerate(samples.interviews()):
        about = {name: f"hidden{name}{number % 2}" for name in ("generator", "interviewer", "topic", "person", "date")}
        turns = [
            t | {"speaker": f"hidden{t['role'][0]}", "start": 987654.25, "metadata": {"hiddenkey": "hiddenvalue"}}
            for t in record["turns"]
        ]
        records.append(
            record
            | about
            | {"id": f"hiddenid{number}", "metadata": {"hiddensite": f"hidden{number % 2}"}, "turns": turns}
        )
    samples.add(project, records, "hiddenfile.jsonl", dataset="hiddenset")
    rubric = Path("r.toml")
    rubric.write_text('name = "r"\n[[criteria]]\nname = "why"\nquestion = "Why?"\nscale = "text"\n')
    study = samples.study(
        project, str(rubric), raters=("Ana", "hiddenpeer"), compare="hiddensite", seed=24681357, reveal=policy
    )
    checks.set_up(project, study, gold=2, repeats=1)
    for person in (ANSWER_KEY, "hiddenpeer"):
        session = RatingSession(project, study, person)
        while session.item:
            session.set_note("hiddennote")
            session.answer("hiddenanswer")
            session.submit()
            session.resume()
    assert (
        cli("judge", project.path, "Pilot", "--base-url", server.url, "--model", "hiddenmodel", "--name", "J").code == 0
    )

    path = hand_out(project, study, "Ana")
    making.create(project, study, "Ana", page := Path("page.html"))
    # The page's own code has the word "hidden", so that is taken out, line by line.
    own_code = {line for source in resource("web").iterdir() for line in source.read_bytes().splitlines()}
    in_page = b"\n".join(line for line in page.read_bytes().splitlines() if line not in own_code).lower()
    held = path.read_bytes().lower()
    private = [
        i
        for table in ("transcripts", "revisions", "datasets", "draws")
        for (i,) in project.db.all(f"SELECT id FROM {table}")
    ]
    private += [
        i
        for (i,) in project.db.all(
            "SELECT id FROM raters WHERE name != 'Ana' UNION SELECT value FROM project WHERE key = 'secret'"
        )
    ]
    assert [
        word
        for word in ("hidden", "987654", "24681357", "generated", "127.0.0.1", "answer key", *private)
        if word.encode() in held + in_page
    ] == []
    assert b"what came next" in in_page
    assert (b"it reads so" in held) == (b"it reads so" in in_page) == (policy is not RevealPolicy.NEVER)
    assert [each.name for each in path.parent.iterdir()] == [path.name]
    listed = cli("study", "items", path, "Pilot", "--json").json["items"]
    assert (len(listed), {key for item in listed for key in item}) == (7, {"id", "turns"})
    with Project(path) as packet:  # Gold items and repeats look like any other, also in what the judge says of them.
        assert (
            len(
                {
                    tuple(row)
                    for row in packet.db.all(
                        "SELECT count(r.id) FROM items i LEFT JOIN ratings r ON item_id = i.id GROUP BY i.id"
                    )
                }
            )
            == 1
        )


def test_neither_the_order_nor_the_ids_follow_the_groups(project):
    samples.add(project, samples.interviews(40))
    study = samples.study(project, items=160)
    origins = {item.id: source.origin for item, source in studies.items(project, study)}
    with Project(hand_out(project, study, "Ana")) as packet:
        stored = [item.id for item, _ in studies.items(packet, studies.all_studies(packet)[0])]
    for order in (stored, sorted(stored)):
        # Of 159 neighbours, 80 differ on average, with a standard deviation of 6.3.
        assert 45 < sum(origins[a] != origins[b] for a, b in itertools.pairwise(order)) < 115


def test_an_answer_changed_in_two_copies_is_kept_twice_until_the_lead_chooses(corpus, study, cli):
    path = hand_out(corpus, study, "Ana")
    with Project(path) as packet:
        samples.rate(session_in(packet), 1)
    other = team.copy_of(path, "laptop")
    for each, score in ((path, 2), (other, 4)):
        with Project(each) as packet:
            revise_first(session_in(packet), score)
    assert merge(corpus, path, other).conflicts == 1
    assert answers(corpus, study) == [("2", "conflict"), ("4", "conflict")]
    assert studies.overview(corpus, study).progress[0].tally.done == 1
    (conflict,) = conflicts.open_conflicts(corpus)
    assert conflict.choices == ("Doubtful", "Lifelike")
    assert conflicts.item_text(corpus, conflict, "Ben") is None
    disagreements.note_seen(corpus, study, "Ana", PEERS, [conflict.subject])
    assert cli("packet", "settle", corpus.path, conflict.id, "3", "--lead", "Lee").code == 1
    assert cli("packet", "settle", corpus.path, conflict.id, "2", "--lead", "Lee", "--json").json == {"conflicts": 0}
    assert (merge(corpus, other, path).conflicts, answers(corpus, study)) == (0, [("4", "answered")])
    assert study_ratings.rows(corpus, study)[0].counts


def test_a_skip_in_one_copy_and_an_answer_in_another_is_an_answer(corpus, study):
    path = hand_out(corpus, study, "Ana")
    RatingSession(corpus, study, "Ana").skip()
    with Project(path) as packet:
        samples.rate(session_in(packet), 3)
    assert (merge(corpus, path).conflicts, answers(corpus, study)) == (0, [("3", "answered")])


def test_what_a_rater_changes_after_seeing_the_judge_in_a_packet_is_not_blind_in_the_project(corpus, judge):
    study = samples.study(corpus, reveal=RevealPolicy.AFTER_EACH)
    judge()
    with Project(hand_out(corpus, study, "Ana")) as packet:
        samples.rate(session := session_in(packet), 1)
        assert session.judge.answers
        revise_first(session, 4)
        merge(corpus, sent(packet, "back"))
    assert [
        (r.value, r.counted) for r in study_ratings.rows(corpus, study) if (r.rater, r.criterion) == ("Ana", "realism")
    ] == [("1", True), ("4", False)]


@pytest.fixture
def returned(corpus, study):
    with Project(hand_out(corpus, study, "Ana")) as packet:
        samples.rate(session := session_in(packet), 2)
        revise_first(session, 3)
        return sent(packet, "back")


def tampered(path, change):
    document = json.loads(gzip.decompress(path.read_bytes()))
    change(document)
    (changed := path.with_stem("changed")).write_bytes(gzip.compress(json.dumps(document).encode()))
    return changed


def setting(table, row, column, value):
    return lambda document: document["tables"][table][row].__setitem__(column, value)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda d: d["packet"].update(project="other"), "another project"),
        (lambda d: d["packet"].update(rater="nobody"), "not in this project"),
        (lambda d: d.update(earwitness_return=99), "newer Earwitness"),
        (lambda d: d["packet"].update(rubric="earlier"), "another version"),
        (lambda d: d["packet"].update(erasures=10**30), "damaged"),
        (lambda d: d["tables"].pop("steps"), "damaged"),
        (setting("ratings", 0, 7, "9"), "not on the scale"),
        (setting("ratings", 0, 7, '"2"'), "not on the scale"),
        (setting("ratings", 0, 7, '{"a": NaN}'), "damaged"),
        (setting("ratings", 0, 3, "colour"), "does not ask"),
        (setting("ratings", 0, 4, 10**30), "does not ask"),
        (setting("ratings", 0, 8, 5), "wrong kind"),
        (setting("ratings", 0, 8, "\ud800"), "not text"),
        (setting("ratings", 2, 9, '["someone-elses"]'), "not this person's"),
        (setting("ratings", 1, 1, "no-step"), "no step"),
        (setting("steps", 0, 4, float("inf")), "no sense"),
    ],
)
def test_a_foreign_or_damaged_file_is_refused_by_name_and_nothing_is_merged(corpus, study, returned, cli, change, says):
    bad = tampered(returned, change)
    with Project(hand_out(corpus, study, "Ben")) as packet:
        samples.rate(session_in(packet))
    error = cli("packet", "merge", corpus.path, packet.path, bad, "--json").json["error"]
    assert (error.startswith(f"{bad.name}: "), says in error, answers(corpus, study)) == (True, True, [])
    preview = merging.merge(corpus, [packet.path, bad], dry_run=True)
    assert (preview.added, list(preview.refused), answers(corpus, study)) == (2, [bad], [])


def test_no_damage_to_either_kind_of_file_gets_past_as_anything_but_an_error(corpus, study, returned):
    random, broken = Random(3), Path("broken.earwitness")
    for original in (returned.read_bytes(), (returned.parent / "work.earwitness").read_bytes()):
        for _ in range(40):
            broken.write_bytes(samples.mutated(original, random))
            result = merging.merge(corpus, [broken], dry_run=True)
            assert result.added <= 3
            assert all("broken.earwitness" in why for why in result.refused.values())
    assert list(merging.merge(corpus, [corpus.path, Path("absent"), Path()], dry_run=True).refused) == [
        corpus.path,
        Path("absent"),
        Path(),
    ]


def test_a_packet_adds_only_its_own_raters_work_on_its_own_items(corpus, cli):
    study = samples.study(corpus, overlap=1)
    samples.rate(session := RatingSession(corpus, study, "Ben"), 1)
    path, bens = hand_out(corpus, study, "Ana"), session.item.id
    own = [item["id"] for item in cli("study", "items", path, "Pilot", "--json").json["items"]]
    table = samples.table(
        "t.csv",
        "item,rater,criterion,value",
        [(own[0], "Ana", "realism", 2), (own[1], "Ana", "realism", 3), (own[0], "Ben", "realism", 4)],
    )
    assert "will not send back answers by Ben" in cli("ratings", "import", path, "Pilot", table).err
    with Project(path) as packet:
        packet.db.run("PRAGMA foreign_keys = OFF")
        with packet.db.writing(), erasures.changes_allowed(packet.db):
            for name in ("steps", "ratings"):
                packet.db.run(f"UPDATE {name} SET item_id = ? WHERE item_id = ?", bens, own[1])
    result = cli("packet", "merge", corpus.path, path, "--json").json
    assert (result["added"], len(result["warnings"])) == (1, 2)
    assert (answers(corpus, study, "Ana"), answers(corpus, study, "Ben")) == ([("2", "answered")], [("1", "answered")])


def test_a_packet_is_never_overwritten_and_cannot_stand_in_for_the_project(corpus, study, returned, cli):
    path = returned.parent / "work.earwitness"
    assert "never overwritten" in cli("packet", "create", corpus.path, "Pilot", "--rater", "Ana", "--out", path).err
    assert "never overwritten" in cli("packet", "send", path, "--out", path).err
    assert "not a rater" in cli("packet", "create", corpus.path, "Pilot", "--rater", "Zed", "--out", "z.earwitness").err
    for command in (
        ("import", path, "input.jsonl"),
        ("packet", "merge", path, returned),
        ("study", "add-rater", path, "Pilot", "Cy"),
    ):
        assert "this is a packet" in cli(*command).err


def test_work_is_reassigned_and_late_answers_from_the_old_packet_still_count(corpus):
    study = samples.study(corpus, items=8, overlap=1)
    with Project(hand_out(corpus, study, "Ana")) as packet:
        samples.rate(session := session_in(packet), 1)
        merge(corpus, sent(packet, "first"))
        assert roster.reassign(corpus, study, "Ana", "Cy") == 3
        samples.rate(session, 1)
    with Project(hand_out(corpus, study, "Cy")) as second:
        samples.rate_all(second, studies.all_studies(second)[0], "Cy", lambda _: 4)
    merge(corpus, second.path, packet.path)
    assert [(p.rater.name, p.tally.done, p.tally.total) for p in studies.overview(corpus, study).progress] == [
        ("Ana", 2, 2),
        ("Ben", 0, 4),
        ("Cy", 3, 3),
    ]
    with Project(hand_out(corpus, study, "Ana", "again")) as again:
        assert session_in(again).tally.done == 2
        revise_first(session_in(again), 2)
    assert (merge(corpus, again.path, packet.path).conflicts, sorted(answers(corpus, study, "Ana"))) == (
        0,
        [("1", "answered"), ("2", "answered")],
    )
    with pytest.raises(InputError, match="nothing left"):
        roster.reassign(corpus, study, "Ana", "Ben")


def test_a_merge_does_not_bring_back_what_was_erased_and_the_packet_is_named(project):
    records = planted.clean()[:3]
    for record, secret in zip(records, (" Ask Quarrington.", " Ask Zubrowski."), strict=False):
        record["turns"][1]["text"] += secret
    samples.add(project, records)
    study = samples.study(project, items=3, unit=Unit.INTERVIEW, compare="none")
    with Project(path := hand_out(project, study, "Ana")) as packet:
        session = session_in(packet)
        while session.item:
            session.set_note(session.item.view.turns[1].text[-16:])
            samples.rate(session)
    keys = [deciding.find(project, record["id"]).key for record in records]
    for plan in (
        erasure_plan.plan_withdrawal(project, keys=keys[:1]),
        erasure_plan.plan_redaction(project, keys[1], ["Zubrowski"]),
    ):
        assert any(str(path) in holder for holder in plan.holders)
        erasing.erase(project, plan)
    assert merge(project, path).added == 4
    held = b"".join(each.read_bytes() for each in project.path.parent.glob("test.earwitness*")).lower()
    assert (b"quarrington" in held, b"zubrowski" in held) == (False, False)
    assert making.sent(project)[0].merged


def test_one_answer_given_blind_in_two_copies_counts_and_a_reveal_reaches_the_next_version(corpus, judge):
    study = samples.study(corpus, reveal=RevealPolicy.AFTER_EACH)
    judge()
    paths = [hand_out(corpus, study, "Ana", folder) for folder in ("first", "again")]
    second = rubric_editing.revise(corpus, study, replace(study.rubric, guidelines="Second."), fresh=False)
    for path in paths:
        with Project(path) as packet:
            samples.rate(session_in(packet), 4)
    samples.rate(RatingSession(corpus, second, "Ana"), 4)
    merge(corpus, *paths)
    found = [{(r.counted, r.saw) for r in study_ratings.rows(corpus, s) if r.rater == "Ana"} for s in (study, second)]
    assert found == [{(True, "")}, {(True, "judge")}]


def test_a_skip_that_was_undone_contradicts_no_answer(corpus, study):
    path = hand_out(corpus, study, "Ana")
    (session := RatingSession(corpus, study, "Ana")).skip()
    session.undo()
    with Project(path) as packet:
        samples.rate(session_in(packet), 3)
    assert (merge(corpus, path).conflicts, answers(corpus, study)) == (0, [("3", "answered")])


def test_no_packet_is_made_in_which_the_judges_silence_marks_the_gold(corpus, judge):
    study = samples.study(corpus, reveal=RevealPolicy.AFTER_LAST)
    judge()
    checks.set_up(corpus, study, gold=2)
    samples.rate_all(corpus, study, ANSWER_KEY, lambda _: 1)
    with pytest.raises(InputError, match="give them away"):
        hand_out(corpus, study, "Ana")
    assert judge().json["calls"] == 2
    assert hand_out(corpus, study, "Ana").exists()
