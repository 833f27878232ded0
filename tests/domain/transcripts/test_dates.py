import _strptime
import calendar
from datetime import datetime

import pytest

from earwitness.domain.transcripts.qa_pairs import parse_date


@pytest.fixture
def german_months(monkeypatch):
    """As after Qt has set the locale on a German system, which need not be installed here."""
    names = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
    monkeypatch.setattr(calendar, "month_name", ["", *names.split()])
    monkeypatch.setattr(calendar, "month_abbr", ["", *(name[:3] for name in names.split())])
    monkeypatch.setattr(_strptime, "_TimeRE_cache", _strptime.TimeRE())
    monkeypatch.setattr(_strptime, "_regex_cache", {})


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("3rd March 2025", datetime(2025, 3, 3)),
        ("OCT 12, 2024", datetime(2024, 10, 12)),
        ("May 2023", datetime(2023, 5, 1)),
        ("3.4.2025", datetime(2025, 4, 3)),
        ("03/04/2025", None),
        ("3 4 2025", None),
    ],
)
def test_dates_are_read_alike_whatever_the_systems_language(german_months, written, meant):
    assert parse_date(written) == meant
