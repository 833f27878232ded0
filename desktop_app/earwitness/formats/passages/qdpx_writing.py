"""Writing a REFI-QDA project, which NVivo, ATLAS.ti, MAXQDA and QualCoder open."""

import re
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path

import msgspec

from earwitness.domain.characters import one_line
from earwitness.domain.passages.passage import Passage
from earwitness.domain.passages.shifting import Change, all_shifted
from earwitness.domain.studies.options import Option
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Role, Transcript
from earwitness.domain.words import plural, shortened
from earwitness.formats.output import replacing_bytes
from earwitness.formats.passages import qdpx_extras
from earwitness.formats.passages.coded_project import FINAL, CodedProject, CodedTranscript
from earwitness.formats.passages.qdpx_extras import Answered, Extras, Question, SourceExtras, TurnPlace, user_name
from earwitness.formats.passages.refi_xml import Element, add, add_codes, as_bytes, guid_for, new_root
from earwitness.version import __version__

_RETURN = re.compile(r"\r\n?")
_BEYOND_THE_BASIC_PLANE = re.compile("[\U00010000-\U0010ffff]")


def write_qdpx(path: Path, coded: CodedProject) -> list[str]:
    """Writes the archive, and returns warnings of what another program may get wrong."""
    root = new_root("Project", "urn:QDA-XML:project:1.0", name=coded.name, origin=f"Earwitness {__version__}")
    coders = dict.fromkeys(answer.coder for each in coded.transcripts for answer in each.answers)
    if coders:
        users = add(root, "Users")
        for coder in coders:
            add(users, "User", guid=guid_for("user", user_name(coder)), name=user_name(coder))
    code_guids = _add_codebook(root, coded)
    sources = add(root, "Sources") if coded.transcripts else root
    texts = {}
    extras = {}
    for number, each in enumerate(coded.transcripts):
        guid = guid_for(coded.name, "source", number, each.transcript.id)
        texts[guid], extras[guid] = _add_source(sources, guid, each, code_guids)
    if coded.description:
        add(root, "Description", coded.description)

    xml = as_bytes(root)
    questions = [Question(c.name, c.label, c.question, c.help, c.target, list(c.options)) for c in coded.criteria]
    digest = qdpx_extras.digest_of([xml, *(text.encode() for text in texts.values())])
    own = Extras(digest, questions, {guid: value for (_, value), guid in code_guids.items()}, extras)
    with replacing_bytes(path) as stream, zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.qde", xml)
        for guid, text in texts.items():
            archive.writestr(f"sources/{guid}.txt", text)
        archive.writestr(qdpx_extras.NAME, msgspec.json.encode(own))
    if wide := sum(bool(_BEYOND_THE_BASIC_PLANE.search(text)) for text in texts.values()):
        return [
            f"Emoji or other characters outside the Basic Multilingual Plane are in {plural(wide, 'source')}. "
            "NVivo for Windows counts each as two, so it may show the passages after one slightly early."
        ]
    return []


def _add_codebook(root: Element, coded: CodedProject) -> dict[tuple[str, str], str]:
    """Adds the codes, and returns their GUIDs by criterion and value. Several criteria get a heading each."""
    if not coded.criteria:
        return {}
    listing = add(add(root, "CodeBook"), "Codes")
    guids = {}
    answers = [answer for each in coded.transcripts for answer in each.answers if not answer.is_superseded]
    for criterion in coded.criteria:
        parent = listing
        if len(coded.criteria) > 1:
            heading = guid_for(coded.name, "criterion", criterion.name)
            parent = add(listing, "Code", guid=heading, name=criterion.label, isCodable="false")
        codebook = criterion.codebook
        used = {p.code for answer in answers if answer.criterion == criterion.name for p in answer.passages}
        proposed = [Option(code, codebook.label_of(code)) for code in sorted(used) if not codebook.find(code)]
        for value, guid in add_codes(parent, [*codebook.outline, *proposed], f"{coded.name}/{criterion.name}").items():
            guids[criterion.name, value] = guid
    return guids


def _laid_out(transcript: Transcript) -> tuple[str, list[TurnPlace]]:
    """Returns a transcript as text with a label before each turn, and where each turn's words are."""
    paragraphs = []
    places = []
    at = 0
    for turn in transcript.turns:
        speaker = one_line(turn.speaker) or ("" if turn.role is Role.OTHER else turn.role.label)
        label = f"{speaker}: " if speaker else ""
        paragraphs.append(label + _RETURN.sub("\n", turn.text))
        words = (at + len(label), at + len(paragraphs[-1]))
        metadata = None if turn.metadata is None else dict(turn.metadata)
        places.append(TurnPlace(turn.speaker, turn.role, words, turn.start, turn.end, metadata))
        at = words[1] + 2
    return "\n\n".join(paragraphs) + "\n", places


def _add_source(
    sources: Element, guid: str, coded: CodedTranscript, code_guids: Mapping[tuple[str, str], str]
) -> tuple[str, SourceExtras]:
    transcript = coded.transcript
    details = replace(transcript.details, metadata=dict(transcript.details.metadata))
    text, places = _laid_out(transcript)
    source = add(sources, "TextSource", guid=guid, name=transcript.id, plainTextPath=f"internal://{guid}.txt")
    if about := [f"{name}: {details.group(name)}" for name in ("origin", *TEXT_FIELDS) if details.group(name)]:
        add(source, "Description", "\n".join(about))
    returns = {}
    for number, turn in enumerate(transcript.turns, 1):
        returns[number] = [Change(*match.span(), 1) for match in _RETURN.finditer(turn.text)]

    def add_selection(passage: Passage, user: str, code: str) -> str:
        start = places[passage.turn - 1].at[0] + passage.start
        end = start + passage.end - passage.start
        own = guid_for(guid, "selection", next(numbers))
        selection = add(
            source,
            "PlainTextSelection",
            guid=own,
            name=shortened(text[start:end]),
            startPosition=str(start),
            endPosition=str(end),
            creatingUser=user,
        )
        if passage.memo:
            add(selection, "Description", passage.memo)
        add(add(selection, "Coding", guid=guid_for(own), creatingUser=user), "CodeRef", targetGUID=code)
        return own

    numbers = count()
    answers = []
    for answer in coded.answers:
        user = guid_for("user", user_name(answer.coder))
        passages = all_shifted(answer.passages, returns)
        turns = (answer.first_turn, answer.last_turn)
        if answer.is_superseded:
            answers.append(Answered(answer.criterion, answer.coder, turns, [], answer.saw, list(passages)))
            continue
        selections = [add_selection(each, user, code_guids[answer.criterion, each.code]) for each in passages]
        if answer.coder != FINAL:
            answers.append(Answered(answer.criterion, answer.coder, turns, selections, answer.saw))
    return text, SourceExtras(transcript.id, details, places, list(coded.stretches), answers)
