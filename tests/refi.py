"""REFI-QDA projects as other programs write them, and what a project holds after an import."""

import os
import zipfile
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest

from earwitness.store.studies import studies as stored
from earwitness.workflows.passages import marked
from earwitness.workflows.studies import studies
from earwitness.workflows.transcripts import browsing

TALK = "Interviewer: How was the move?\nPavel: The rent went up twice.\nInterviewer: And now?\nPavel: We are settled.\n"


def published(name):
    """A schema or an export by other people."""
    folder = os.environ.get("EARWITNESS_TEST_REFI")
    if not folder:
        pytest.skip("EARWITNESS_TEST_REFI does not name a folder with the schemas and real exports")
    return Path(folder, name)


def selection(start, end, code="rent", *coders, memo="", inside="", name=""):
    codings = [
        f'<Coding guid="k" creatingUser="{{{coder.upper()}}}"><CodeRef targetGUID="{code.upper()}"/></Coding>'
        for coder in coders or ["ana"]
    ]
    return (
        f'<PlainTextSelection guid="s{start}" name={quoteattr(name)} startPosition="{start}" endPosition="{end}">'
        f"<Description>{escape(memo)}</Description>{''.join(codings)}{inside}</PlainTextSelection>"
    )


def on(text, words, *more, **options):
    return selection(text.index(words), text.index(words) + len(words), *more, **options)


def project_file(path, texts, origin="Some program", sources="", after=""):
    """`texts` has, by name, a text and its selections. A text of None is missing from the archive."""
    listed = [
        f'<TextSource guid="t{at}" name="{name}.docx" plainTextPath="internal://text-{at}.txt">{"".join(own)}</TextSource>'
        for at, (name, (_, *own)) in enumerate(texts.items())
    ]
    xml = (
        f'<Project xmlns="urn:QDA-XML:project:1.0" name="Untitled" origin="{origin}">'
        '<Users><User guid="ana" name="Ana"/><User guid="ben" name="Ben"/><User guid="idle" name="Idle"/></Users>'
        '<CodeBook><Codes><Code guid="money" name="Money"><Description>What things cost</Description>'
        '<Code guid="rent" name="Rent"/></Code><Code guid="home" name="Home"/></Codes></CodeBook>'
        f"<Sources>{''.join(listed)}{sources}</Sources>{after}</Project>"
    )
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("Project.QDE", xml)
        for at, (text, *_) in enumerate(texts.values()):
            if text is not None:
                archive.writestr(f"Sources/TEXT-{at}.TXT", text)
    return path


def codings(project, name=None):
    """By transcript and rater: each passage's words and code, and its memo if it has one."""
    study = studies.named(project, name) if name else studies.all_studies(project)[-1]
    sources = stored.sources(project.db, study.id)
    found = {}
    for criterion in marked.passage_criteria(study):
        for each in marked.current(project, study, criterion):
            turns = stored.item(project.db, each.item).view.turns
            found.setdefault((sources[each.item].transcript, each.rater.name), []).extend(
                (turns[p.turn - 1].text[p.start : p.end], p.code, *filter(None, [p.memo])) for p in each.passages
            )
    return found


def turns(project):
    return {summary.id: browsing.turns(project, summary.revision) for summary in browsing.each_summary(project)}
