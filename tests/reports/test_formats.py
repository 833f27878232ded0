import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from pypdf import PdfReader

import samples
from earwitness.domain.document import Document, Paragraph, Section, Table
from earwitness.reports.latex import latex
from earwitness.reports.markdown import markdown
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies

RATERS, GROUPS = ("Zoë Ελένη", "=Дмитрий+1"), ("<b>$x_1$ & 5%", "@SUM(A1)")


@pytest.fixture
def report(cli, project):
    records = samples.interviews(4)
    for number, record in enumerate(records):
        record["metadata"] = {"site": GROUPS[number % 2]}
        for turn in record["turns"]:
            turn["text"] = f"Quince {turn['text']}"
    samples.add(project, records)
    study = samples.study(project, raters=RATERS, items=12, compare="site", margin=0.4)
    items = [item.id for item, _ in studies.items(project, study)]
    RatingSession(project, study, RATERS[0]).set_note("Zoë thinks Quince is odd")
    for step, rater in enumerate(RATERS, 3):
        samples.rate_all(project, study, rater, lambda item, step=step: items.index(item) % step + 1)

    def write(name, *options):
        outcome = cli("report", project.path, "Pilot", "--out", name, "--json", *options)
        assert outcome.code == 0, outcome.err
        return outcome.json

    return write


def text_of(name):
    if name.endswith(".pdf"):
        return " ".join(" ".join(page.extract_text() for page in PdfReader(name).pages).split())
    if name.endswith(".xlsx"):
        return " ".join(str(c.value) for sheet in openpyxl.load_workbook(name) for row in sheet for c in row)
    return Path(name).read_text("utf-8")


def test_a_pdf_keeps_users_text_and_has_conclusions_then_the_method_then_the_appendix(report):
    report("r.pdf")
    text = text_of("r.pdf")
    assert all(words in text for words in (*RATERS, *GROUPS, "within ±0.4 points", "(seed 0)", "No cue was masked"))
    assert "□" not in text
    assert text.index("Conclusions") < text.index("Method") < text.index("References") < text.index("Appendix A")


def test_a_workbook_has_numbers_as_numbers_and_no_formula(report):
    alpha = report("r.xlsx")["criteria"][0]["alpha"]
    cells = [cell for sheet in openpyxl.load_workbook("r.xlsx") for row in sheet for cell in row]
    assert {*RATERS, *GROUPS, 12, *(round(alpha[end], 2) for end in ("value", "low", "high"))} <= {
        cell.value for cell in cells
    }
    assert not [cell.value for cell in cells if cell.data_type == "f"]


def test_every_chart_is_written_with_its_labels_as_text(report):
    report("c.svg")
    report("c.png")
    labels = {text for path in Path().glob("c*.svg") for text in ElementTree.parse(path).getroot().itertext()}
    assert set(GROUPS) <= labels
    assert [path.read_bytes()[1:4] for path in Path().glob("c*.png")] == [b"PNG"] * len(list(Path().glob("c*.svg")))


def test_latex_and_markdown_escape_what_they_would_act_on(report):
    report("r.tex")
    report("r.md")
    assert r"\textless{}b\textgreater{}\$x\_1\$ \& 5\%" in text_of("r.tex")
    assert r"\<b\>\$x\_1\$ \& 5%" in text_of("r.md")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_tables_compile():
    table = Table("α ± 50% #1", ("[a]", "b"), (("*x", r"\input{no} ~^_&$"), ("[1]", "−0.5 é d′")))
    Path("t.tex").write_text(latex(Document("A\n\\bad", "", "", (Section("S", (table,)),))), "utf-8")
    paper = r"\documentclass{article}\usepackage{booktabs,tabularx}\begin{document}\input{t}\end{document}"
    subprocess.run(["pdflatex", "-halt-on-error", "-jobname=p", paper], check=True, capture_output=True)
    assert "input{no}" in text_of("p.pdf").replace(" ", "")


@pytest.mark.parametrize("name", ["r.html", "r.pdf", "r.xlsx", "r.md", "r.json"])
def test_an_anonymous_report_without_quotes_names_nobody_and_quotes_nothing(report, name):
    report(name, "--anonymous", "--no-quotes", "--ratings-out", "r.csv")
    for text in map(text_of, (name, "r.csv")):
        assert "Rater 2" in text
        assert not re.search("Zoë|Ελένη|Дмитрий|Quince", text)


def figures(found):
    """Without the labels, which a table does not have."""
    if isinstance(found, dict | list):
        return [n for inner in (found.values() if isinstance(found, dict) else found) for n in figures(inner)]
    return [] if isinstance(found, str) else [found]


@pytest.mark.parametrize("options", [(), ("--anonymous", "--no-quotes")])
def test_the_table_exported_with_a_report_gives_its_figures(cli, report, options):
    written, again = report("r.json", "--ratings-out", "r.csv", *options), cli("agreement", "r.csv", "--json").json
    assert [b["field"] for b in again["criteria"][0]["breakdowns"]] == ["site", "origin"]
    assert figures(again["criteria"]) == figures(written["criteria"])


@pytest.mark.parametrize("name", ["v.pdf", "v.xlsx", "v.md", "v.tex", "v.svg"])
def test_the_verification_report_takes_the_same_formats(cli, corpus, name):
    samples.decide(corpus, "h0")
    assert cli("verify", "report", corpus.path, "--out", name, "--anonymous").code == 0
    assert "Reviewer 1" in text_of(name)
    assert not re.search(r"\bAna\b", text_of(name))


def test_a_paragraph_that_starts_with_a_number_is_not_a_markdown_list():
    document = Document("T", "", "", (Section("S", (Paragraph("1. Depth"), Paragraph("12) Tone"))),))
    assert markdown(document).endswith("1\\. Depth\n\n12\\) Tone\n")
