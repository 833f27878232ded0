"""A transcript as a Word document, for a participant to check: a table of who spoke and what they said."""

import re

from earwitness.domain.characters import legible, one_line
from earwitness.domain.transcripts.subtitles import shown_speakers
from earwitness.domain.transcripts.transcript import Transcript
from earwitness.formats.word_parts import paragraph, word_bytes

_WIDTHS = (1900, 7126)  # twentieths of a point: together, an A4 page within its margins
_TABLE_LOOK = (
    f'<w:tblPr><w:tblW w:w="{sum(_WIDTHS)}" w:type="dxa"/>'
    '<w:tblBorders><w:insideH w:val="single" w:sz="4" w:color="D0D0D0"/></w:tblBorders><w:tblLayout w:type="fixed"/>'
    '<w:tblCellMar><w:left w:w="0" w:type="dxa"/><w:right w:w="140" w:type="dxa"/></w:tblCellMar></w:tblPr>'
    f'<w:tblGrid><w:gridCol w:w="{_WIDTHS[0]}"/><w:gridCol w:w="{_WIDTHS[1]}"/></w:tblGrid>'
)
_STYLES = (
    '<w:style w:type="paragraph" w:styleId="Speaker"><w:name w:val="Speaker"/><w:basedOn w:val="Normal"/>'
    "<w:rPr><w:b/><w:bCs/></w:rPr></w:style>"
)
_BLANK_LINES = re.compile(r"\n\s*\n")


def docx_bytes(transcript: Transcript) -> bytes:
    """Returns a Word file that has no author or time in it, so the same transcript gives the same file."""
    return word_bytes(_body(transcript), _STYLES)


def _body(transcript: Transcript) -> str:
    parts = [paragraph(one_line(transcript.id), "Title")]
    if date := one_line(transcript.details.date):
        parts.append(paragraph(f"Date: {date}"))
    header = _cells(paragraph("Speaker", "Speaker"), paragraph("Text", "Speaker"))
    parts.append(f"<w:tbl>{_TABLE_LOOK}<w:tr><w:trPr><w:tblHeader/></w:trPr>{header}</w:tr>")
    for turn, speaker in zip(transcript.turns, shown_speakers(transcript.turns), strict=True):
        said = "".join(map(paragraph, _BLANK_LINES.split(legible(turn.text))))
        parts.append(f"<w:tr>{_cells(paragraph(speaker, 'Speaker'), said)}</w:tr>")
    parts.append("</w:tbl><w:p/>")
    return "".join(parts)


def _cells(*contents: str) -> str:
    return "".join(
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/></w:tcPr>{content}</w:tc>'
        for width, content in zip(_WIDTHS, contents, strict=True)
    )
