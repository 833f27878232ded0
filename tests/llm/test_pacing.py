import time

import pytest

from earwitness.llm.pacing import wait_asked


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="it sets the time zone")
@pytest.mark.parametrize("date", ["Thu, 01 Jan 2026 00:00:30 GMT", "Thu Jan  1 00:00:30 2026"])
def test_a_date_to_retry_after_is_in_gmt_whatever_the_local_zone(monkeypatch, date):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "EST5")
            patch.setattr(time, "time", lambda: 1_767_225_600)  # the start of 2026
            time.tzset()
            assert wait_asked({"retry-after": date}) == 30
    finally:
        time.tzset()
