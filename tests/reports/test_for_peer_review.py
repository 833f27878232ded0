from functools import partial
from itertools import count
from pathlib import Path

import pypdf
import pytest
from matplotlib.figure import Figure

import samples
from earwitness.domain.estimate import Estimate
from earwitness.reports import charts
from earwitness.workflows.rating.rating_session import RatingSession


def test_a_report_has_the_rubric_numbered_tables_and_who_rushed_by_their_alias(cli, corpus):
    study = samples.study(corpus, items=6)
    for person in ("Ana", "Ben"):
        session = RatingSession(corpus, study, person, partial(next, count(step=0.1)))
        while session.item:
            samples.rate(session)
    assert cli("report", corpus.path, "Pilot", "--out", "r.pdf", "--anonymous").code == 0
    text = " ".join(" ".join(page.extract_text() for page in pypdf.PdfReader(Path("r.pdf")).pages).split())
    assert "Rater 1. Speeding: 6 of 6 items" in text
    assert ("Ana" in text.split(), "Ana." in text.split()) == (False, False)
    assert "I cannot imagine a person answering this way." in text
    assert cli("report", corpus.path, "Pilot", "--out", "r.md", "--no-quotes").code == 0
    assert "I cannot imagine" not in Path("r.md").read_text("utf-8")
    assert ("Table 1. " in text, "Table 2. " in text) == (True, True)


@pytest.mark.parametrize(("low", "high", "arrows"), [(-1.8, 2.5, "<>"), (0.1, 2.5, ">"), (0.1, 0.5, "")])
def test_an_interval_that_runs_off_the_chart_ends_in_an_arrow(low, high, arrows):
    axes = Figure().add_subplot()
    charts.intervals([charts.Line("People", Estimate(0.33, low=low, high=high), "")], margin=0.25).draw(axes)
    assert "".join(line.get_marker() for line in axes.lines if line.get_marker() in ("<", ">")) == arrows
