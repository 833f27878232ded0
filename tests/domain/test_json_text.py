import math

import pytest

from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.transcripts.transcript import Role, Turn


@pytest.mark.parametrize("start", ["5", "5.0", "1e-05", "1e+16"])
def test_a_record_is_written_again_just_as_it_was_read(start):
    stored = f'["Zoë","participant","Yes",{start},null,{{"n":123456789012345678901234567890}}]'
    turn = from_json(Turn, stored)
    assert turn.role is Role.PARTICIPANT
    assert compact_json(turn) == stored


def test_a_setting_that_is_not_a_number_can_still_be_read():
    stored = JudgeSettings("http://127.0.0.1/v1", "small", "", temperature=math.nan).to_json()
    assert math.isnan(from_json(JudgeSettings, stored).temperature)


def test_json_of_another_shape_is_refused():
    with pytest.raises(ValueError, match="Invalid enum value"):
        from_json(Turn, '["Zoë","narrator","Yes"]')
