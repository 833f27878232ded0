import json
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from earwitness.domain.errors import DamagedError, InputError
from earwitness.domain.json_text import compact_json, from_json
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.transcripts.transcript import Role, Turn

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.sampled_from(Role)
VALUES = st.recursive(
    SCALARS,
    lambda inner: (
        st.lists(inner)
        | st.tuples(inner, inner)
        | st.dictionaries(st.text() | st.sampled_from(Role), inner)
        | st.dictionaries(st.integers(), inner)
    ),
    max_leaves=10,
)


def as_python_spells_it(value):
    """Release 0.1.0 hashed this spelling."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


@settings(max_examples=400)
@given(VALUES)
def test_any_value_is_spelt_as_python_spells_it(value):
    assert compact_json(value) == as_python_spells_it(value)


def test_every_character_is_spelt_as_python_spells_it():
    text = "".join(chr(code) for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF)
    assert compact_json(text) == as_python_spells_it(text)


def test_a_librarys_own_strings_and_floats_are_spelt_as_plain_ones():
    assert compact_json([np.str_("é"), np.float64(1e-5)]) == '["é",1e-05]'


def test_bytes_that_are_not_text_get_a_message():
    with pytest.raises(InputError, match="bytes that are not text"):
        compact_json(["caf\udce9"])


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
    with pytest.raises(DamagedError, match="records is damaged"):
        from_json(Turn, '["Zoë","narrator","Yes"]')
