"""What every Word file that is written shares: its package, its page, and text in either direction."""

import io
import re
import zipfile
from html import escape

from earwitness.domain.characters import has_right_to_left, runs_right_to_left

_XML = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_SCHEMAS = "http://schemas.openxmlformats.org"
_WORD = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main"'
_WORD_TYPE = "application/vnd.openxmlformats-officedocument.wordprocessingml"
_PAGE = (
    '<w:sectPr><w:pgSz w:w="11906" w:h="16838"/><w:pgMar w:top="1440" w:right="1440" w:bottom="1440" w:left="1440" '
    'w:header="720" w:footer="720" w:gutter="0"/></w:sectPr>'
)
_STYLES = (
    f"<w:styles {_WORD}><w:docDefaults><w:rPrDefault><w:rPr>"
    '<w:rFonts w:ascii="Calibri" w:hAnsi="Calibri" w:cs="Arial"/><w:sz w:val="24"/><w:szCs w:val="24"/>'
    "</w:rPr></w:rPrDefault><w:pPrDefault><w:pPr>"
    '<w:spacing w:before="100" w:after="100" w:line="276" w:lineRule="auto"/></w:pPr></w:pPrDefault></w:docDefaults>'
    '<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/></w:style>'
    '<w:style w:type="paragraph" w:styleId="Title"><w:name w:val="Title"/><w:basedOn w:val="Normal"/>'
    '<w:rPr><w:b/><w:bCs/><w:sz w:val="36"/><w:szCs w:val="36"/></w:rPr></w:style>'
)
_CONTENT_TYPES = (
    f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    f'<Override PartName="/word/document.xml" ContentType="{_WORD_TYPE}.document.main+xml"/>'
    f'<Override PartName="/word/styles.xml" ContentType="{_WORD_TYPE}.styles+xml"/>'
    f'<Override PartName="/word/settings.xml" ContentType="{_WORD_TYPE}.settings+xml"/></Types>'
)
_SETTINGS = (  # Without this, Word opens the file in its compatibility mode.
    f'<w:settings {_WORD}><w:compat><w:compatSetting w:name="compatibilityMode" '
    'w:uri="http://schemas.microsoft.com/office/word" w:val="15"/></w:compat></w:settings>'
)
_WORDS = re.compile(r"\s*\S+|\s+")


def word_bytes(body: str, styles: str) -> bytes:
    """Returns a Word file with this XML as its body, and these styles beside Normal and Title.

    It has no author or time in it, so the same content gives the same file.
    """
    parts = {
        "[Content_Types].xml": _CONTENT_TYPES,
        "_rels/.rels": _relationships(officeDocument="word/document.xml"),
        "word/document.xml": f"<w:document {_WORD}><w:body>{body}{_PAGE}</w:body></w:document>",
        "word/_rels/document.xml.rels": _relationships(styles="styles.xml", settings="settings.xml"),
        "word/styles.xml": f"{_STYLES}{styles}</w:styles>",
        "word/settings.xml": _SETTINGS,
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, xml in parts.items():
            archive.writestr(zipfile.ZipInfo(name), _XML + xml, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _relationships(**targets: str) -> str:
    links = "".join(
        f'<Relationship Id="{kind}" Type="{_SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
        for kind, target in targets.items()
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{links}</Relationships>'


def paragraph(text: str, style: str = "Normal") -> str:
    """Returns the XML of a paragraph, whose text must be `legible`."""
    from_the_right = runs_right_to_left(text)
    direction = "<w:bidi/>" if from_the_right else ""
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{direction}</w:pPr>{_runs(text, from_the_right)}</w:p>'


def _runs(text: str, from_the_right: bool) -> str:
    """Marks the words that are read from the right, since Word goes by the mark and not by the letters."""
    if not has_right_to_left(text):
        return _run(text, False)
    runs = []
    for word in _WORDS.findall(text):
        has_letters = any(map(str.isalpha, word))
        runs.append(_run(word, has_right_to_left(word) if has_letters else from_the_right))
    return "".join(runs)


def _run(text: str, from_the_right: bool) -> str:
    opening = '<w:t xml:space="preserve">'
    words = escape(text, quote=False)
    for character, element in (("\n", "<w:br/>"), ("\t", "<w:tab/>")):
        words = words.replace(character, f"</w:t>{element}{opening}")
    direction = "<w:rPr><w:rtl/></w:rPr>" if from_the_right else ""
    return f"<w:r>{direction}{opening}{words}</w:t></w:r>"
