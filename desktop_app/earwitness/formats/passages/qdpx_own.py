"""Reading back a `.qdpx` that Earwitness wrote, exactly as it went out."""

from bisect import bisect_right

import msgspec

from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import check_codes
from earwitness.domain.passages.passage import Passage, in_order
from earwitness.domain.studies import scales
from earwitness.domain.studies.rubric import Criterion
from earwitness.domain.transcripts.transcript import Transcript, Turn
from earwitness.domain.words import quoted
from earwitness.formats import limits
from earwitness.formats.passages import qdpx_extras
from earwitness.formats.passages.coded_project import FINAL, CodedAnswer, CodedProject, CodedTranscript
from earwitness.formats.passages.qdpx_archive import Archive
from earwitness.formats.passages.qdpx_extras import Extras, SourceExtras
from earwitness.formats.passages.refi_xml import Element, guid_of

FINAL_LEFT_OUT = "The final passages were left out: they come from the coders' own, and would inflate agreement."


def read_own(archive: Archive) -> CodedProject | None:
    """Returns the project, or None if Earwitness did not write it or it has been changed since."""
    written = archive.read(qdpx_extras.NAME)
    if written is None:
        return None
    sources = archive.root.findall("Sources/TextSource")
    texts = [archive.read(source.get("plainTextPath", "")) or b"" for source in sources]
    with limits.parsing("as Earwitness exported it"):
        extras = msgspec.json.decode(written, type=Extras)
        if extras.format != 1 or extras.digest != qdpx_extras.digest_of([archive.xml, *texts]):
            return None
        coded = CodedProject(archive.root.get("name", ""))
        for each in extras.questions:
            check_codes(each.options)
            scale = scales.Passages.name
            options = tuple(each.options)
            coded.criteria.append(
                Criterion(each.name, each.label, each.question, scale, None, each.target, each.help, options)
            )
        for source, text in zip(sources, texts, strict=True):
            coded.transcripts.append(_transcript(source, text.decode(), extras.sources[guid_of(source)], extras))
    coded.account.append("Earwitness exported the file, so it says who coded what. Offsets count code points.")
    if any(user.get("name") == FINAL.name for user in archive.root.iterfind("Users/User")):
        coded.account.append(FINAL_LEFT_OUT)
    return coded


def _transcript(source: Element, text: str, own: SourceExtras, extras: Extras) -> CodedTranscript:
    turns = tuple(Turn(t.speaker, t.role, text[slice(*t.at)], t.start, t.end, t.metadata) for t in own.turns)
    starts = [turn.at[0] for turn in own.turns]
    stretches = {*own.stretches, *(answer.turns for answer in own.answers)}
    if not turns or not all(1 <= first <= last <= len(turns) for first, last in stretches):
        raise InputError("it names turns that the text does not have.", place=quoted(own.id))
    passages = {}
    for selection in source.iterfind("PlainTextSelection"):
        start = int(selection.get("startPosition", ""))
        end = int(selection.get("endPosition", ""))
        turn = bisect_right(starts, start)
        (reference,) = selection.findall("Coding/CodeRef")
        code = extras.codes[guid_of(reference, "targetGUID")]
        memo = selection.findtext("Description") or ""
        passages[guid_of(selection)] = Passage(turn, start - starts[turn - 1], end - starts[turn - 1], code, memo)
    answers = []
    for each in own.answers:
        marked = in_order(each.superseded or [passages[guid] for guid in each.selections])
        answers.append(
            CodedAnswer(each.criterion, each.coder, *each.turns, marked, each.saw, each.superseded is not None)
        )
    return CodedTranscript(Transcript(own.id, turns, own.details), answers, sorted(stretches))
