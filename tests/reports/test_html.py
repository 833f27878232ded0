import re
from html.parser import HTMLParser
from pathlib import Path

import samples
from earwitness.workflows.agreement import reporting
from earwitness.workflows.studies import studies

HOSTILE = "<script>alert(1)</script>$\\frac$ Ωж&amp;"


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(Path(path).read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if re.search("href|src", name)]

    def handle_data(self, data):
        self.text += data


def test_users_text_stays_text_and_the_file_needs_nothing_else(project):
    records = samples.interviews(2)
    for turn in (turn for record in records for turn in record["turns"]):
        turn["text"] = f"{HOSTILE} {turn['text']}"
    samples.add(project, records)
    rubric = Path("r.toml")
    rubric.write_text(
        "name = 'r'\n[[criteria]]\nname = 'realism'\nlabel = '<b>$\\frac$ 語'\nquestion = 'Q'\nscale = 'ordinal'\n"
        "options = [1, 2, 3, 4]\n[[criteria]]\nname = 'guess'\nquestion = 'Q'\nscale = 'nominal'\n"
        "options = ['human', 'generated']",
        "utf-8",
    )
    study = samples.study(project, str(rubric), name=HOSTILE, raters=("Ana", HOSTILE))
    items = [item.id for item, _ in studies.items(project, study)]
    samples.rate_all(project, study, "Ana", lambda item: items.index(item) + 1)
    samples.rate_all(project, study, HOSTILE, lambda item: [1, 2, 4, 4][items.index(item)])
    reporting.write_report(project, study, Path("r.html"))

    page = Page("r.html")
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img"}
    assert all(link.startswith("#") for link in page.links)
    assert page.text.count("<b>$\\frac$ 語") >= 3  # heading, table and chart
    assert f"Ana: 3; {HOSTILE}: 4" in page.text
    assert "Alpha is undefined because there is no variation" in page.text
    assert not re.search(r"\b(nan|None)\b", page.text)


def test_a_study_nobody_has_rated_still_gets_an_honest_report(corpus):
    reporting.write_report(corpus, samples.study(corpus), Path("r.html"))
    text = Page("r.html").text
    assert "Agreement cannot be measured: fewer than two raters have answered." in text
    assert "8 of 8 assignments are open" in text
