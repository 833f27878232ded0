"""Work goes from one browser to another in a returned file, and is removed only once it is in one."""

import gzip
import json
from pathlib import Path

import pytest

import coded
import samples
import team
import web_studies
from browsing import web_packet
from earwitness.domain.errors import InputError
from earwitness.workflows.project import Project
from web_studies import quotations, scores, standing

PASSPHRASE = "four unrelated words here"


@pytest.fixture
def study(project):
    return web_studies.realism(project, items=12)


@pytest.mark.parametrize("passphrase", ["", PASSPHRASE])
def test_a_returned_file_resumes_on_another_computer_with_its_draft(project, study, browse, passphrase):
    path = web_packet(project, study, passphrase=passphrase)

    def computer():
        tab = browse(path)
        return tab.unlock(passphrase) if passphrase else tab

    home = computer().start()
    home.press("1", "1", "Enter", "S", "2")
    early = home.send_back()
    office = computer()
    office.button("Start").wait_for()
    office.load(early)
    assert (office.outcome, office.where) == ("Loaded: 1 item submitted in all.", "3 of 12")
    office.press("1", "Enter", "3", "1", "Enter", "4")
    late = office.send_back()
    office.load(early)
    assert office.outcome == "Everything in that file was already here."
    home.load(late)
    home.press("1", "Enter")
    merged = team.merge(project, home.send_back(), early, late, early)
    assert (scores(project, study)[:6], merged.conflicts) == ([1, None, 2, 3, 4, None], 0)


def test_different_answers_from_two_computers_are_both_kept_and_the_rater_can_choose(project, study, browse):
    path = web_packet(project, study)
    home, office = browse(path).start(), browse(path).start()
    home.press("1", "1", "Enter")
    office.press("4", "1", "Enter")
    home.load(office.send_back())
    said = home.outcome
    assert team.merge(project, home.send_back()).conflicts == 1
    assert "You answered item 1 differently" in said
    home.press("Left")
    assert "answer again to choose" in home.text(".dispute")
    home.press("4")
    assert team.merge(project, home.send_back()).conflicts == 0
    assert scores(project, study)[0] == 4


def test_work_done_in_the_window_goes_on_in_a_browser(project, study, browse):
    with Project(team.hand_out(project, study, "Ana")) as packet:
        samples.rate(team.session_in(packet), 2)
        team.merge(project, team.sent(packet, "first"))
    tab = browse(web_packet(project, study))
    assert "of which you have rated 1" in tab.text(".lead")
    tab.start().press("Ctrl+Z", "4", "Enter")
    assert team.merge(project, tab.send_back()).conflicts == 0
    assert scores(project, study)[:2] == [4, None]


def test_a_wrong_or_damaged_file_loads_nothing(project, study, browse):
    theirs = browse(web_packet(project, study, "Ben", file="ben.html")).start()
    theirs.press("1", "1", "Enter")
    path = web_packet(project, study)
    tab = browse(path).start()
    tab.press("3")
    own = tab.send_back().read_bytes()
    Path("cut").write_bytes(own[:-9])
    Path("empty").write_bytes(b"")
    for file, why in [
        (theirs.send_back(), "a packet for “Ben”"),
        *((f, "damaged") for f in ("cut", "empty", path)),
    ]:
        tab.load(file)
        assert why in tab.text("dialog")
        tab.click("Close")
    assert team.merge(project, tab.send_back()).added == 0


def test_work_is_removed_from_a_browser_only_once_it_is_in_a_file(project, study, browse):
    path = web_packet(project, study)
    tab = browse(path).start()
    other = browse(path, beside=tab).start()
    tab.press("3", "1", "Enter")
    other.click("More")
    other.click("Remove my work")
    assert "Choose Send back first" in other.text("dialog")
    tab.send_back()
    tab.click("More")
    tab.click("Remove my work")
    tab.button("Remove").click()
    tab.button("Start").wait_for()
    other.click("Close")
    other.press("4")
    assert other.outcome == "Not saved"


def test_work_that_packs_too_well_to_be_trusted_still_merges_and_loads(project, study, browse):
    path = web_packet(project, study)
    tab = browse(path).start()
    tab.press("N", "A", "Enter", "N", "B", "Enter")
    given = json.loads(gzip.decompress(tab.send_back().read_bytes()))
    given["tables"]["ratings"][0][8] = "a" * 17_000_000  # a note that was then replaced
    Path("long").write_bytes(gzip.compress(json.dumps(given).encode()))
    with pytest.raises(InputError, match="unpacks to over"):
        team.merge(project, Path("long"))
    second = browse(path)
    second.load("long")
    team.merge(project, returned := second.send_back())
    assert standing(project, study)[0] == {"": (False, "ab")}
    third = browse(path)
    third.load(returned)
    assert third.page.get_by_label("Note").input_value() == "ab"


def test_a_download_counts_only_once_the_rater_has_the_file(project, study, browse):
    tab = browse(web_packet(project, study), accept_downloads=False).start()
    tab.press("3", "1", "Enter")
    tab.click("Send back")
    tab.press("Escape")
    tab.reload()
    assert tab.was_warned


class TestDraftsOfPassages:
    @pytest.fixture
    def two(self, project, browse):
        self.study = coded.study(project)
        path = web_packet(project, self.study)
        return browse(path).start(), browse(path).start()

    def submitted(self, project, tab):
        tab.press("Enter")
        team.merge(project, tab.send_back())
        return [code for _, code, _ in quotations(project, self.study)]

    def test_two_that_were_made_apart_add_up(self, project, two):
        home, office = two
        office.press("J", "J", "2", "J", "3")
        home.press("J", "1")
        home.load(office.send_back())
        assert self.submitted(project, home) == ["Money", "Rent", "Family"]

    def test_a_passage_removed_there_goes_here_and_an_old_file_does_not_bring_it_back(self, project, two):
        home, office = two
        home.press("J", "1")
        office.load(old := home.send_back())
        office.press("P", "Delete", "J", "2")
        home.load(office.send_back())
        home.load(old)
        assert self.submitted(project, home) == ["Rent"]

    def test_a_submission_undone_there_comes_back_as_its_draft(self, project, two):
        home, office = two
        home.press("J", "1", "J", "2", "Enter")
        office.load(home.send_back())
        office.press("Ctrl+Z", "J", "J", "J", "3")
        home.load(office.send_back())
        assert self.submitted(project, home) == ["Money", "Rent", "Family"]

    def test_one_is_not_replaced_by_a_submission_unasked(self, project, two):
        home, office = two
        home.press("J", "1", "J", "2")
        office.press("0", "Enter")
        home.load(file := office.send_back())
        assert "you have submitted item 1" in home.text("dialog")
        home.click("Cancel")
        assert home.text(".status") == "✓ 2 passages"
        home.load(file)
        home.button("Load and replace").click()
        home.page.get_by_text("Loaded: 1 item").wait_for()
        assert home.where.startswith("2 of")

    def test_undoing_past_two_like_submissions_keeps_the_draft(self, project, two):
        home, office = two
        home.press("J", "1", "J", "2")
        office.load(home.send_back())
        office.press("Enter")
        home.press("Enter")
        home.load(office.send_back())
        home.press("Ctrl+Z", "Ctrl+Z")
        assert self.submitted(project, home) == ["Money", "Rent"]
