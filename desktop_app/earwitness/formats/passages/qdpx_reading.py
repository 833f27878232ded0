"""Reading the texts, codes and codings of a REFI-QDA project that another program wrote."""

import re
from collections import Counter, defaultdict
from itertools import product

from earwitness.domain.characters import legible, one_line
from earwitness.domain.errors import InputError
from earwitness.domain.words import listed, name_key, quoted
from earwitness.formats.passages import qdpx_extras
from earwitness.formats.passages.coded_project import FINAL, Coder
from earwitness.formats.passages.coded_text import CodedFile, CodedText, Span, left_out_sentence
from earwitness.formats.passages.qdpx_archive import Archive
from earwitness.formats.passages.qdpx_own import FINAL_LEFT_OUT
from earwitness.formats.passages.refi_xml import Element, codes_in, guid_of

_CONVENTIONS = tuple(
    unit + lines + mark + end
    for end, mark, lines, unit in product(("", "+inclusive"), ("", "+bom"), ("", "+lf"), ("code-points", "utf-16"))
)
_DOCUMENTED = {"NVivo for Windows": "utf-16", "Earwitness": "code-points"}  # by how a project's origin starts
_NOT_READ = {
    "Sources/AudioSource": "audio recording",
    "Sources/VideoSource": "video",
    "Sources/PictureSource": "picture",
    "Sources/PDFSource": "PDF's pages|PDFs' pages",
    "Sources/*/PDFSelection": "PDF region",
    "Sources/*/PictureSelection": "region of a picture|regions of pictures",
    "Sources/*/AudioSelection": "audio clip",
    "Sources/*/VideoSelection": "video clip",
    "Sources/*/Coding": "coding of a whole source|codings of whole sources",
    "Sources/*/Representation/Coding": "coding of a whole source|codings of whole sources",
    "Sources/*/TextDescription/Coding": "coding of a whole source|codings of whole sources",
    "Notes/Note//Coding": "coding in a memo|codings in memos",
    "Cases/Case": "case",
    "Variables/Variable": "variable",
    "Sets/Set": "set",
    "Links/Link": "link",
    "Graphs/Graph": "diagram",
}
_TEXT_TAGS = ("Representation", "Transcript", "TextDescription")
_EXTENSION = re.compile(r"\.(docx?|rtf|txt|odt|pdf|md|html?|srt|vtt)$", re.IGNORECASE)
_NOBODY = Coder("Unnamed coder")


def read_project(archive: Archive, name: str, encoding: str = "") -> CodedFile:
    """Returns what a project holds, and counts what cannot be read. One with no text or code raises `InputError`."""
    return _Reader(archive, name, encoding or "utf-8").read()


class _Reader:
    def __init__(self, archive: Archive, name: str, encoding: str) -> None:
        self._archive = archive
        self._encoding = encoding
        root = archive.root
        own = [each for program, each in _DOCUMENTED.items() if root.get("origin", "").startswith(program)]
        self._found = CodedFile(name, tuple(dict.fromkeys([*own, *_CONVENTIONS])), bool(own))
        self._codes = {}
        for element, code in codes_in(root):
            self._codes[guid_of(element)] = len(self._found.codes)
            self._found.codes.append(code)
        self._users = {guid_of(user): one_line(user.get("name") or user.get("id", "")) for user in root.iter("User")}
        self._notes = {guid_of(note): note for note in root.iterfind("Notes/Note")}
        self._memos: dict[str, str] = {}  # the text of the notes that are on a passage
        self._linked = defaultdict(list)
        for link in root.iterfind("Links/Link"):
            ends = (guid_of(link, "originGUID"), guid_of(link, "targetGUID"))
            self._linked[ends[0]].append(ends[1])
            self._linked[ends[1]].append(ends[0])
        self._coding_users: set[str] = set()

    def read(self) -> CodedFile:
        root = self._archive.root
        found = self._found
        unusable: dict[str, list[str]] = {"missing from the archive": [], "empty": []}
        for name, element in self._text_elements():
            text = self._text_of(element, name)
            if text is None or not text.replace("\ufeff", "").strip():
                unusable["missing from the archive" if text is None else "empty"].append(quoted(name))
                found.left_out["coding with no text|codings with no text"] += len(element.findall("*/Coding"))
                continue
            coded = CodedText(name, text)
            if description := legible(element.findtext("Description") or "").strip():
                coded.metadata["description"] = description
            self._add_spans(coded, element)
            found.texts.append(coded)
        for path, noun in _NOT_READ.items():
            found.left_out[noun] += len(root.findall(path))
        found.left_out["memo that is on no passage|memos that are on no passage"] = len(self._notes) - len(self._memos)
        for why, names in unusable.items():
            if names:
                found.left_out[f"text that is {why}|texts that are {why}"] = len(names)
                found.warnings.append(f"The text is {why} for {listed(names, limit=6)}.")
        if not (found.texts or found.codes):
            rest = left_out_sentence(found.left_out) or "It has no sources."
            raise InputError(f"it has no usable text and no codes, so there is nothing to import. {rest}")
        namesakes = Counter(name_key(self._users[user]) for user in self._coding_users)
        if max(namesakes.values(), default=0) > 1:
            found.account.append("Users with the same name were taken for one coder.")
        if self._archive.read(qdpx_extras.NAME):
            found.account.append("It has been changed since Earwitness exported it, so it was read like any other.")
        return found

    def _text_elements(self) -> list[tuple[str, Element]]:
        """Returns every text with its name, including that of a PDF and the transcript of a recording."""
        found = []
        for number, source in enumerate(self._archive.root.iterfind("Sources/*"), 1):
            name = source.get("name") or source.get("plainTextPath", "").rpartition("/")[2]
            name = _EXTENSION.sub("", one_line(name)) or f"Source {number}"
            texts = [source] if source.tag == "TextSource" else [each for each in source if each.tag in _TEXT_TAGS]
            found += [(name, each) for each in texts]
        return found

    def _text_of(self, element: Element, name: str) -> str | None:
        content = self._archive.read(element.get("plainTextPath", ""))
        if content is None:
            return element.findtext("PlainTextContent")
        try:
            return content.decode(self._encoding)
        except (UnicodeError, LookupError):
            cause = (
                f"the text is not valid {self._encoding.upper()}. Export it again, or name its encoding (--encoding)."
            )
            raise InputError(cause, place=quoted(name)) from None

    def _add_spans(self, coded: CodedText, element: Element) -> None:
        left_out = self._found.left_out
        points = {guid_of(point): point.get("position") for point in element.iterfind("SyncPoint")}
        for selection in (*element.iterfind("PlainTextSelection"), *element.iterfind("TranscriptSelection")):
            codings = selection.findall("Coding")
            edges = [selection.get("startPosition", ""), selection.get("endPosition", "")]
            if selection.tag == "TranscriptSelection":
                edges = [points.get(guid_of(selection, end)) or "" for end in ("fromSyncPoint", "toSyncPoint")]
                if not all(edges):
                    left_out["selection that has only times|selections that have only times"] += 1
                    continue
            if not codings:
                left_out["selection with no code|selections with no code"] += 1
                continue
            if not all(re.fullmatch(r"\s*[-+]?\d{1,12}\s*", edge) for edge in edges):
                raise InputError("a selection's start or end is missing, or is not a number.", place=quoted(coded.name))
            title = selection.get("name", "")
            for coding in codings:
                coder = self._coder(coding, selection)
                codes = [self._codes.get(guid_of(each, "targetGUID")) for each in coding.iterfind("CodeRef")]
                if coder == FINAL:
                    self._found.account.append(FINAL_LEFT_OUT)
                    continue
                for code in codes or [None]:
                    if code is None:
                        left_out["coding with an unknown code|codings with an unknown code"] += 1
                    else:
                        memo = self._memo(selection, coding)
                        coded.spans.append(Span(coder, code, int(edges[0]), int(edges[1]), memo, title))

    def _coder(self, coding: Element, selection: Element) -> Coder:
        user = guid_of(coding, "creatingUser") or guid_of(selection, "creatingUser")
        if not user:
            self._found.account.append(f"Codings that name no coder were all given to {quoted(_NOBODY.name)}.")
            return _NOBODY
        if not self._users.get(user):
            self._users[user] = f"Coder {user}"
        self._coding_users.add(user)
        return qdpx_extras.coder_called(self._users[user])

    def _memo(self, selection: Element, coding: Element) -> str:
        """Returns a selection's comment, with any notes on it or on this coding."""
        references = [guid_of(each, "targetGUID") for on in (selection, coding) for each in on.iterfind("NoteRef")]
        parts = [selection.findtext("Description") or ""]
        for guid in (*references, *self._linked.get(guid_of(selection), ())):
            if guid in self._notes and guid not in self._memos:
                note = self._notes[guid]
                text = self._text_of(note, note.get("name", "")) or note.findtext("Description") or note.get("name", "")
                self._memos[guid] = text.replace("\ufeff", "")
            parts.append(self._memos.get(guid, ""))
        return "\n\n".join(dict.fromkeys(filter(None, (legible(part).strip() for part in parts))))
