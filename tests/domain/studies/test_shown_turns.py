import pytest

from earwitness.domain.characters import runs_right_to_left
from earwitness.domain.studies.blind_view import BlindTurn, BlindView, Block
from earwitness.domain.studies.shown_turns import passages_of
from earwitness.domain.transcripts.transcript import Role


@pytest.mark.parametrize(
    "text",
    [
        "Maria قالت إننا انتقلنا إلى المدينة قبل الشتاء.",
        "David Cohen אמר שעברנו לעיר לפני החורף.",
        "Sara گفت که اجاره خیلی گران بود و نمی\u200cتوانستیم بمانیم.",
        "Christopherson אמר לא",  # It has more Latin letters, but fewer Latin words.
        "«نعم» 1998 2004 2011 ...",
        "نعم OK",
    ],
)
def test_a_turn_with_most_of_its_words_from_the_right_runs_from_the_right(text):
    assert runs_right_to_left(text)


@pytest.mark.parametrize(
    "text", ["علي said that the rent was too high.", "OK نعم", "Ça va", "我们搬家了", "١٩٩٨ …", ""]
)
def test_any_other_turn_runs_from_the_left(text):
    assert not runs_right_to_left(text)


def test_the_turns_of_a_role_are_numbered_on_through_both_sides_of_a_pair():
    side = BlindView((Block("excerpt", (BlindTurn(Role.INTERVIEWER, "Why?"), BlindTurn(Role.PARTICIPANT, "Rent."))),))
    assert [each.heading for each in passages_of(BlindView.of_pair(side, side), {Role.INTERVIEWER})] == [
        "Left side · Interviewer · turn 1",
        "Left side · Participant",
        "Right side · Interviewer · turn 2",
        "Right side · Participant",
    ]
