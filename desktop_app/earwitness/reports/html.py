"""A document as one HTML file that needs nothing else."""

import re

import jinja2

from earwitness.bundled import resource
from earwitness.domain.characters import isolated, legible, runs_right_to_left
from earwitness.domain.colours import LIGHT
from earwitness.domain.document import Document, anchor


def html(document: Document) -> str:
    """Returns the page, with its styles and charts inside it."""
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["anchor"] = anchor
    environment.filters["isolated"] = isolated
    environment.filters["direction"] = lambda text: "rtl" if runs_right_to_left(text) else "ltr"
    environment.filters["kind"] = lambda part: type(part).__name__
    environment.tests["figure"] = lambda cell: bool(re.fullmatch(r"[−<\d][\d\s.,%()−tof]{0,30}", cell))
    template = environment.from_string(resource("templates", "report.html").read_text("utf-8"))
    return legible(template.render(document=document, colours=LIGHT))
