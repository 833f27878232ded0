"""Passages through rating, packets, judges, erasure, adjudication and changes to the codebook."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import coded
import samples
from earwitness.domain.errors import InputError
from earwitness.domain.passages.passage import Passage
from earwitness.domain.progress import QUIETLY
from earwitness.domain.rating.mapping import Choices
from earwitness.domain.studies.cues import Cue
from earwitness.domain.studies.options import Option
from earwitness.store.studies import studies as stored
from earwitness.workflows.agreement import analysing
from earwitness.workflows.datasets import erasing, erasure_plan
from earwitness.workflows.passages import adjudicating, answers, codes, marked
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating import ratings_export, ratings_import
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubric_editing, studies
from earwitness.workflows.team import labels
from earwitness.workflows.team.packets import conflicts, making, merging
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import deciding
from model_server import completion


def words(project, item, passages):
    view = stored.item(project.db, item).view
    return [(view.turns[each.turn - 1].text[each.start : each.end], each.code, each.memo) for each in passages]


def quotations(project, person):
    """What a person has marked in the first item of the study."""
    study = studies.named(project, "Moves")
    own = next(each for each in marked.current(project, study, study.rubric.criteria[0]) if each.rater.name == person)
    return words(project, own.item, own.passages)


def mark(session, *mark):
    passage = coded.passage(session.item.view, *mark)
    session.change_passages(added=[passage])
    return passage


def one_interview(project, answer=coded.ANSWER, **plan):
    return coded.study(project, [coded.interview("only", answer)], **plan)


def test_each_passage_is_saved_at_once_and_undone_alone_even_after_a_restart(project):
    study = one_interview(project)
    session = RatingSession(project, study, "Ana")
    rent = mark(session, "The rent went up", "Rent")
    both = mark(session, "went up twice, so my sister", "Family", "Why then?")
    session.change_passages(removed=[rent])

    session = RatingSession(project, study, "Ana")
    assert session.passages == (both,)
    assert session.undo() == "your last change to Codes"
    assert session.passages == (rent, both)
    session.undo()
    session.undo()
    assert not session.is_complete


def test_a_draft_grows_with_its_passages_and_not_with_their_square(project):
    study = one_interview(project, " ".join(["word"] * 200))
    session = RatingSession(project, study, "Ana")
    for at in range(200):
        session.change_passages(added=[Passage(2, 5 * at, 5 * at + 4, "Rent")])
    assert project.db.value("SELECT length(draft) FROM drafts") < 200 * 150


def test_nothing_to_mark_must_be_said_and_cannot_wipe_out_passages(project):
    session = RatingSession(project, one_interview(project), "Ana")
    assert not session.submit()
    rent = mark(session, "The rent", "Rent")
    for wipe in (session.none_of_these, session.not_applicable):
        with pytest.raises(InputError, match=r"First remove your 1 passage\."):
            wipe()
    session.change_passages(removed=[rent])
    assert not session.submit()
    session.none_of_these()
    assert session.submit()
    assert quotations(project, "Ana") == []


@pytest.mark.parametrize("passage", [Passage(2, 70, 99, "Rent"), Passage(1, 0, 3, "Rent"), Passage(2, 0, 3, "Pets")])
def test_a_passage_outside_the_codable_text_or_the_codebook_is_refused(project, passage):
    session = RatingSession(project, one_interview(project, using=coded.rubric(target="participant-turn")), "Ana")
    with pytest.raises(InputError):
        session.change_passages(added=[passage])
    assert project.db.value("SELECT count(*) FROM drafts") == 0


def test_a_hidden_turn_cannot_be_coded_and_is_not_counted(project):
    study = one_interview(project, masks=(Cue.INTERVIEWER,))
    assert list(study.rubric.criteria[0].codable(RatingSession(project, study, "Ana").item.view)) == [2, 4]


def test_an_export_gives_the_same_figures_and_imports_into_its_study(cli, project):
    study = coded.study(project)
    coded.code_all(project, study, "Ana", ("The rent went up", "Rent", 'a "memo",\nsplit'), ("my sister", "Family"))
    coded.code_all(project, study, "Ben", ("rent went up twice", "Rent"))
    ratings_export.export(project, study, Path("coded.csv"))

    (in_project,) = cli("report", project.path, "Moves", "--out", "r.json", "--json").json["criteria"]
    from_file = cli("agreement", "coded.csv", "--json").json
    assert from_file["doubts"] == []
    assert from_file["criteria"][0]["codes"] == in_project["codes"]
    assert in_project["codes"]["Rent"]["dice"]["value"] == 0.75
    assert ratings_import.import_table(project, study, [Path("coded.csv")], Choices()).unchanged == 6


def test_a_table_with_an_offset_outside_its_turn_stores_nothing(project):
    study = coded.study(project)
    first, second, _ = stored.item_ids(project.db, study.id)
    cell = '[{{"turn": 2, "start": 0, "end": {}, "code": "Rent"}}]'.format
    path = samples.table("t.csv", "item,rater,value", [(first, "Cy", cell(8)), (second, "Cy", cell(800))])
    with pytest.raises(InputError, match=r"row 3.*from 0 to 800 in turn 2, which has 74 characters"):
        ratings_import.import_table(project, study, [path], Choices())
    assert project.db.value("SELECT count(*) FROM ratings") == 0


def test_a_report_without_quotations_keeps_memos_and_proposals_out_of_its_table(cli, project):
    study = coded.study(project)
    coded.code_all(project, study, "Ana", ("my sister", "Family", "Zqx said so"), ("crowded", "proposed: Zqx"))
    assert cli("report", project.path, "Moves", "--out", "r.md", "--no-quotes", "--ratings-out", "t.csv").code == 0
    assert "Family" in Path("t.csv").read_text("utf-8")
    assert "Zqx" not in Path("t.csv").read_text("utf-8") + Path("r.md").read_text("utf-8")


def test_a_release_with_ratings_counts_the_passages_that_it_leaves_out(cli, project):
    coded.code_all(project, coded.study(project), "Ana", ("my sister", "Family"))
    outcome = cli("export", project.path, "--dataset", "Interviews", "--out", "all.jsonl", "--all", "--ratings")
    assert "Left out: 3 coded passages." in outcome.err


# The codebook


def test_codes_are_accepted_renamed_and_merged_without_losing_a_passage(cli, project):
    study = one_interview(project)
    coded.code_all(project, study, "Ana", ("The rent", "Rent", "note"), ("crowded", "proposed: Space"))
    coded.code_all(project, study, "Ben", ("The rent", "Money"), ("crowded", "proposed: no room"))
    listed = cli("study", "codes", project.path, "Moves", "--json").json
    assert [(each["name"], each["raters"]) for each in listed["proposals"]] == [
        ("Space", ["Ana"]),
        ("no room", ["Ben"]),
    ]

    changes = ("--accept", "space", "--merge", "no room=Space", "--merge", "Rent=Money", "--rename", "Money=Cost")
    after = cli("study", "codes", project.path, "Moves", *changes, "--json").json
    assert [(each["name"], each["passages"]) for each in after["codes"]] == [("Cost", 2), ("Family", 0), ("space", 2)]
    assert after["proposals"] == []
    assert quotations(project, "Ana") == [("The rent", "Cost", "note"), ("crowded", "space", "")]
    (result,) = analysing.of_study(project, studies.named(project, "Moves")).criteria
    assert result.alpha.value == 1
    assert cli("report", project.path, "Moves", "--out", "r.md").code == 0
    assert "Added part-way, after 2 answers had been submitted: “space”." in Path("r.md").read_text("utf-8")
    assert check(project).problems == ()


def test_a_former_name_cannot_be_used_again_until_a_new_round(project):
    study = one_interview(project)
    coded.code_all(project, study, "Ana", ("my sister", "Family"))
    study = codes.revise(project, study, "", "Family", Option("", "Kin"))
    with pytest.raises(InputError, match="say “Family” for what is now “Kin”"):
        codes.add(project, study, "", [Option("", "Family")])
    ratings_export.export(project, study, Path("coded.csv"))
    assert ratings_import.import_table(project, study, [Path("coded.csv")], Choices()).imported == 0
    second = rubric_editing.revise(project, study, replace(study.rubric, guidelines="Mark less."))
    assert codes.add(project, second, "", [Option("", "Family")]).rubric.criteria[0].points[-2:] == ("Kin", "Family")


def test_a_code_that_was_removed_under_an_open_session_is_refused(project):
    study = one_interview(project)
    session = RatingSession(project, study, "Ana")
    codes.remove(project, study, "", "Family")
    with pytest.raises(InputError, match="no code “Family”"):
        mark(session, "my sister", "Family")


def test_a_study_is_not_made_from_a_table_of_passages(cli, project):
    study = one_interview(project)
    coded.code_all(project, study, "Ana", ("my sister", "Family"))
    ratings_export.export(project, study, Path("coded.csv"))
    assert "has only passages" in cli("study", "from-ratings", project.path, "Again", "coded.csv").err


def test_changes_that_would_break_the_codebook_are_refused_together(cli, project):
    study = one_interview(project)
    outcome = cli("study", "codes", project.path, "Moves", "--add", "Pets", "--rename", "Rent=family")
    assert "There is already a code “family”" in outcome.err
    assert studies.named(project, "Moves") == study
    with pytest.raises(InputError, match="one level of parents"):
        codes.revise(project, study, "", "Money", Option("", "Money", parent="Family"))
    with pytest.raises(InputError, match="which is the key for “Memo”"):
        codes.revise(project, study, "", "Family", Option("", "Family", key="M"))


def test_a_code_is_removed_only_before_work_begins_and_then_no_change_is_reported(project):
    study = codes.remove(project, one_interview(project), "", "Money")
    assert [(code.label, code.parent) for code in study.rubric.criteria[0].options] == [("Rent", ""), ("Family", "")]
    assert study.plan.code_changes == ()
    mark(RatingSession(project, study, "Ana"), "The rent", "Rent")
    with pytest.raises(InputError, match="Merge it into another instead"):
        codes.remove(project, study, "", "Rent")


def test_merging_a_parent_away_keeps_one_level(project):
    study = codes.merge(project, one_interview(project), "", "Money", "Family")
    assert [(code.label, code.parent) for code in study.rubric.criteria[0].options] == [
        ("Rent", "Family"),
        ("Family", ""),
    ]


def test_a_digit_that_a_merge_sets_free_does_not_pass_to_another_code_in_use(project):
    study = one_interview(project, using=coded.rubric([{"value": name} for name in "ABCDEFGHIJ"]))
    coded.code_all(project, study, "Ana", ("rent", "B"))
    codes.merge(project, study, "", "B", "A")
    keys = {code.label: code.key for code in studies.named(project, "Moves").rubric.criteria[0].options}
    assert (keys["A"], keys["C"], keys["J"]) == ("1", "3", "")


# Packets


def coded_in_a_packet(project, study, *marks):
    making.create(project, study, "Ben", Path("ben.earwitness"))
    with Project(Path("ben.earwitness")) as packet:
        coded.code_all(packet, studies.named(packet, "Moves"), "Ben", *marks)
        making.send_back(packet, Path("ben.earwitness-return"))
    return Path("ben.earwitness-return")


def test_a_redaction_warns_that_it_will_blank_the_memos_of_a_packet_that_is_out(project):
    study = one_interview(project)
    (key,) = [summary.key for summary in browsing.each_summary(project)]
    assert not any("packets" in note for note in erasure_plan.plan_redaction(project, key, ["my sister"]).notes)
    making.create(project, study, "Ben", Path("ben.earwitness"))
    assert "merge those packets first" in " ".join(erasure_plan.plan_redaction(project, key, ["my sister"]).notes)


def test_a_packet_that_was_out_while_the_codebook_changed_still_merges(project):
    study = one_interview(project)
    returned = coded_in_a_packet(project, study, ("The rent", "Rent", "Twice!"), ("crowded", "proposed: Space"))
    study = codes.add(project, codes.merge(project, study, "", "Rent", "Money"), "", [Option("", "Space")])
    for added in (1, 0):
        assert merging.merge(project, [returned]).added == added
    assert quotations(project, "Ben") == [("The rent", "Money", "Twice!"), ("crowded", "Space", "")]
    assert "and 1 packet made" in analysing.of_study(project, study).criteria[0].about_codes[0]


def test_a_returned_passage_outside_its_turn_is_refused(project, monkeypatch):
    study = one_interview(project)
    with monkeypatch.context() as faulty_client:
        faulty_client.setattr(coded, "passage", lambda *_: Passage(2, 0, 500, "Rent"))
        returned = coded_in_a_packet(project, study, ("The rent", "Rent"))
    with pytest.raises(InputError, match="from 0 to 500 in turn 2, which has 74 characters"):
        merging.merge(project, [returned])
    assert project.db.value("SELECT count(*) FROM ratings") == 0


def test_a_conflict_between_two_copies_shows_what_differs_and_can_keep_both(project):
    study = one_interview(project)
    returned = coded_in_a_packet(project, study, ("The rent", "Rent"), ("cheap", "Money"))
    coded.code_all(project, study, "Ben", ("The rent", "Rent"), ("my sister", "Family"))
    merging.merge(project, [returned])
    (conflict,) = conflicts.open_conflicts(project)
    assert sorted(conflict.choices) == [
        "2 passages: only this copy has “cheap” as Money",
        "2 passages: only this copy has “my sister” as Family",
        "Both together: 3 passages",
    ]
    conflicts.settle(project, conflict.id, 2, "Lee")
    assert [text for text, _, _ in quotations(project, "Ben")] == ["The rent", "my sister", "cheap"]


# Erasure

AWKWARD = "👩‍👩‍👧 Zofia Quill — cafe\u0301 (laughs) שלום עולם, said Zofia Quill to my sister."


def redact(project, *phrases):
    erasing.erase(project, erasure_plan.plan_redaction(project, deciding.find(project, "only").key, phrases))


@pytest.mark.parametrize("masks", [(), (Cue.MARKS, Cue.TYPOGRAPHY)])
def test_every_passage_stays_on_its_words_through_a_permanent_redaction(project, masks):
    study = one_interview(project, AWKWARD, raters=("Ana", "Ben", "Cy", "Dee"), masks=masks)
    marks = [("cafe\u0301", "Rent"), ("שלום עולם", "Money", "Is Zofia Quill a friend?"), ("said Zofia", "Family")]
    marks.append(("my sister", "Family"))
    coded.code_all(project, study, "Ana", *marks)
    coded.code_all(project, study, "Dee")
    returned = coded_in_a_packet(project, study, *marks)
    drafting = RatingSession(project, study, "Cy")
    for each in marks:
        mark(drafting, *each)
    criterion = study.rubric.criteria[0]
    (item,) = adjudicating.codings(project, study, criterion)
    adjudicating.rule(project, study, criterion, item, "Lee", kept=item.spots()[-1].passages)
    ratings_export.export(project, study, Path("before.csv"))

    redact(project, "Zofia Quill")

    expected = [("cafe\u0301", "Rent", ""), ("שלום עולם", "Money", "Is [redacted] a friend?")]
    expected += [("said [redacted]", "Family", ""), ("my sister", "Family", "")]
    assert quotations(project, "Ana") == expected
    drafting = RatingSession(project, study, "Cy")
    assert words(project, item.item, drafting.passages) == expected
    drafting.undo()
    assert words(project, item.item, drafting.passages) == expected[:-1]
    (item,) = adjudicating.codings(project, study, criterion)
    assert words(project, item.item, item.final()) == [("my sister.", "Family", "")]
    for _ in range(2):
        merging.merge(project, [returned])
    assert quotations(project, "Ben") == [(text, code, memo and "[redacted]") for text, code, memo in expected]
    with pytest.raises(InputError, match="marked on another text"):
        ratings_import.import_table(project, study, [Path("before.csv")], Choices())
    assert check(project).problems == ()
    assert b"Quill" not in project.path.read_bytes()


def test_erasing_a_word_that_is_also_a_codes_name_leaves_the_code(project):
    study = one_interview(project, "We named the dog Rent, and my sister laughed.")
    coded.code_all(project, study, "Ana", ("my sister", "Rent"))
    redact(project, "Rent")
    assert quotations(project, "Ana") == [("my sister", "Rent", "")]


def test_an_erased_name_leaves_the_codebook_and_its_proposal_keeps_its_passages(cli, project):
    study = one_interview(project, AWKWARD, raters=("Ana", "Ben", "Cy"))
    helped = ("my sister", "proposed: help from Zofia Quill")
    coded.code_all(project, study, "Ana", helped, ("cafe", "proposed: Zofia Quill flat"))
    mark(RatingSession(project, study, "Cy"), *helped)
    returned = coded_in_a_packet(project, study, helped, ("cafe", "proposed: Bargain"))
    study = codes.accept(project, study, "", "help from Zofia Quill", Option("", "Help"))
    codes.merge(project, study, "", "Zofia Quill flat", "Rent", is_proposal=True)

    redact(project, "Zofia Quill")

    assert quotations(project, "Ana") == [("cafe", "Rent", ""), ("my sister", "Help", "")]
    assert [each.code for each in RatingSession(project, studies.named(project, "Moves"), "Cy").passages] == ["Help"]
    merging.merge(project, [returned])
    late = [code for _, code, _ in quotations(project, "Ben")]
    assert len(set(late)) == 2
    assert all(code.startswith("proposed: [redacted]") for code in late)
    erasing.finish(project)
    assert b"Quill" not in project.path.read_bytes()
    assert check(project).problems == ()


# Judges


@pytest.mark.parametrize("style", ["standard", "compact"])
def test_a_judge_marks_by_quoting_and_a_false_quotation_fails_its_item(cli, project, server, style):
    study = coded.study(project, using=coded.rubric(target="participant-turn"))

    def quote(seen):
        quotation = "The rent rose" if "flat i0" in seen.text else "The rent went up"
        answer = {"answer": [{"turn": 2, "quotation": quotation, "code": "Rent"}]}
        return completion(seen, answer if style == "compact" else {"codes": answer | {"reason": "It says so."}})

    server.behave = quote
    outcome = cli(
        "judge", project.path, "Moves", "--base-url", server.url, "--model", "small", "--style", style, "--json"
    )
    assert (outcome.json["scored"], outcome.json["failed"]) == (2, 1)
    assert quotations(project, "small") == [("The rent went up", "Rent", "")]
    asked = server.seen[0].text
    assert '- "Money": What things cost For example: "the rent went up"' in asked
    assert "Quote only the participant's turns." in asked
    assert "Pavel" not in asked
    assert '"turn": {"type": "integer", "enum": [2, 4]}' in json.dumps(server.seen[0].schema)
    for person in ("Ana", "Ben"):
        coded.code_all(project, study, person, ("The rent went up", "Rent"))
    (judge,) = analysing.of_study(project, study).criteria[0].judges
    assert (judge.alpha.value, judge.alpha.n, judge.failed) == (1, 2, 1)
    for suffix in ("html", "pdf", "xlsx", "tex"):
        assert cli("report", project.path, "Moves", "--out", f"r.{suffix}").code == 0


# Adjudication


def test_an_adjudicator_keeps_one_both_or_neither_and_no_figure_changes(project):
    study = one_interview(project)
    criterion = study.rubric.criteria[0]
    coded.code_all(
        project, study, "Ana", ("The rent", "Rent"), ("my sister", "Family"), ("cheap", "Money"), ("settled", "Rent")
    )
    coded.code_all(project, study, "Ben", ("rent went up", "Rent"), ("y siste", "Family"), ("cheap", "Rent"))
    before = analysing.of_study(project, study).criteria[0].codes
    (item,) = adjudicating.disputed(project, study, criterion, "Lee").items
    rent, cheap, settled = item.spots()
    assert [version.raters for version in item.versions(rent)] == [("Ana",), ("Ben",)]
    assert words(project, item.item, item.final()) == [("my sister", "Family", "")]
    assert [record["basis"] for record in labels.records(project, study)] == ["open"]

    anas, bens = rent.passages
    item = adjudicating.rule(project, study, criterion, item, "Lee", kept=[bens], dropped=[anas])
    item = adjudicating.rule(project, study, criterion, item, "Lee", kept=cheap.passages)
    item = adjudicating.rule(project, study, criterion, item, "Lee", dropped=settled.passages)

    assert adjudicating.codings(project, study, criterion) == [item]
    final = [(text, code) for text, code, _ in words(project, item.item, item.final())]
    assert final == [("rent went up", "Rent"), ("my sister", "Family"), ("cheap", "Money"), ("cheap", "Rent")]
    (record,) = json.loads(json.dumps(labels.records(project, study)))
    assert (record["basis"], record["adjudicator"]) == ("adjudicated", "Lee")
    assert record["value"][0] == {"turn": 2, "start": 4, "end": 16, "code": "Rent"}
    assert analysing.of_study(project, study).criteria[0].codes == before


def test_a_final_passage_has_no_memo_of_one_that_was_dropped(project):
    study = one_interview(project)
    criterion = study.rubric.criteria[0]
    coded.code_all(project, study, "Ana", ("The rent", "Rent", "Too narrow"))
    coded.code_all(project, study, "Ben", ("rent went up", "Rent", "A rise"))
    (item,) = adjudicating.codings(project, study, criterion)
    anas, bens = item.spots()[0].passages
    adjudicating.rule(project, study, criterion, item, "Lee", kept=[bens], dropped=[anas])
    (final,) = answers.final(project, study, criterion, "Final", QUIETLY)
    assert [passage.memo for passage in final.passages] == ["A rise (Ben)"]


def test_coders_passages_are_held_back_from_someone_who_has_yet_to_code_them(project):
    study = one_interview(project, raters=("Ana", "Ben", "Cy"))
    coded.code_all(project, study, "Ana", ("The rent", "Rent"), ("cheap", "proposed: Bargain"))
    coded.code_all(project, study, "Ben")
    criterion = study.rubric.criteria[0]
    assert adjudicating.disputed(project, study, criterion, "Cy") == adjudicating.Disputed([], 1)
    assert codes.usage(project, study, criterion, "Cy") == codes.Usage({}, ())
    assert RatingSession(project, study, "Cy").own_proposals(criterion) == []
    assert RatingSession(project, study, "Ana").own_proposals(criterion) == ["proposed: Bargain"]


def test_a_merge_of_codes_does_not_drop_what_everyone_marked(project):
    study = one_interview(project)
    coded.code_all(project, study, "Ana", ("The rent", "Rent"), ("The rent", "Money"))
    coded.code_all(project, study, "Ben", ("The rent", "Rent"))
    (item,) = adjudicating.codings(project, study, study.rubric.criteria[0])
    adjudicating.rule(project, study, study.rubric.criteria[0], item, "Lee", dropped=item.spots()[0].passages)
    study = codes.merge(project, study, "", "Money", "Rent")
    (item,) = adjudicating.codings(project, study, study.rubric.criteria[0])
    assert words(project, item.item, item.final()) == [("The rent", "Rent", "")]


def test_a_passage_that_was_kept_from_a_rater_who_no_longer_counts_can_still_be_dropped(cli, project):
    study = one_interview(project, raters=("Ana", "Ben", "Cy"))
    criterion = study.rubric.criteria[0]
    for person, marks in {"Ana": [], "Ben": [], "Cy": [("cheap", "Money")]}.items():
        coded.code_all(project, study, person, *marks)
    (item,) = adjudicating.codings(project, study, criterion)
    adjudicating.rule(project, study, criterion, item, "Lee", kept=item.spots()[0].passages)
    assert cli("study", "exclude", project.path, "Moves", "Cy", "--reason", "Guessed").code == 0
    (item,) = adjudicating.disputed(project, study, criterion, "Lee").items
    (spot,) = item.spots()
    assert [(each.raters, len(each.passages)) for each in item.versions(spot)] == [(("Ana", "Ben"), 0), ((), 1)]
