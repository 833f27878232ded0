import pytest

import planted
import samples


@pytest.fixture
def verify(cli, project):
    return lambda command, *arguments: cli("verify", command, project.path, *arguments, "--json")


def test_a_scan_lists_findings_with_turns_counted_from_one(project, verify):
    record = planted.clean()[0]
    record["turns"][1]["text"] += " Write to kit@example.org."
    samples.add(project, [record])
    (finding,) = verify("scan").json["findings"]
    assert list(finding.values())[:4] == ["Interviews", "night-01", "personal_data", [2]]


def test_deciding_asks_for_the_dataset_only_where_an_id_is_in_two(corpus, verify):
    samples.add(corpus, [samples.interview("h0")], dataset="Later")
    assert "--dataset" in verify("decide", "h0", "accept", "--reviewer", "Ana").json["error"]
    assert "no transcript “zz”" in verify("decide", "zz", "accept", "--reviewer", "Ana").json["error"]
    assert verify("decide", "h1", "accept").code == 2
    result = verify("decide", "h0", "reject", "--reviewer", "Ana", "--dataset", "later", "--reason", "odd")
    assert (result.json["standing"], "not in the project's list" in result.err) == ("rejected", True)


def test_bulk_audit_settling_and_reopening_by_command(corpus, verify):
    assert verify("bulk", "accept", "--reviewer", "Ana", "--dry-run").json["batch"] is None
    assert len(verify("bulk", "accept", "--reviewer", "Ana", "--search", "g").json["transcripts"]) == 6
    assert verify("audit", "--low", "50", "--medium", "50", "--seed", "3").json["drawn"] == 3
    picked = verify("list", "--view", "audit", "--reviewer", "Ben").json["transcripts"][0]
    assert picked["standing"] == "in_audit"
    assert list(verify("decide", picked["transcript"], "reject", "--reviewer", "Ben").json.values())[2:] == [
        "audit",
        "conflict",
    ]
    assert (
        verify("decide", picked["transcript"], "reject", "--reviewer", "Lee", "--as-lead").json["standing"]
        == "rejected"
    )
    assert len(verify("reopen", "Ana", "--reviewer", "Lee").json["transcripts"]) == 5
    assert verify("report").json["unverified"] == 11
    assert verify("undo", "--reviewer", "Lee").json["undone"] == 5
    assert verify("report").json["reviewers"][0]["overturn_rate"]["value"] == 1


def test_a_threshold_that_takes_fractions_is_set_by_command(corpus, verify):
    found = verify("rules", "--set", "swap_evidence=2.5", "--set", "most_words_a_second=9").json["thresholds"]
    assert (repr(found["swap_evidence"]), repr(found["most_words_a_second"])) == ("2.5", "9.0")


def test_rules_change_by_command_and_a_bad_value_changes_nothing(corpus, verify):
    assert verify("rules", "--set", "loop_repeats=6", "--points", "timing=4", "--name", "Kit").code == 0
    for bad in ("loop_repeats=1", "loop_repeats=2.5", "loop_repeats=nan", "colour=3", "high_from=0"):
        assert verify("rules", "--set", bad).code == 1
    found = verify("rules").json
    assert (found["thresholds"]["loop_repeats"], found["points"]["timing"], found["thresholds"]["names"]) == (
        6,
        4,
        ["Kit"],
    )
