"""Finding surface cues in an item, and masking them. The transcript is never changed."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import takewhile

from earwitness.domain.phrases import Matcher, replaced
from earwitness.domain.studies.blind_view import HIDDEN, BlindView
from earwitness.domain.studies.cues import Cue
from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import UNSPACED, count_words

NAME = "[name]"
NOTHING_LEFT = "..."

_ACTS = (
    r"laugh|chuckl|sigh|paus|inaudible|unintelligible|indistinct|cough|crosstalk|overlap|smil|nod|shrug|silence|clears"
    r"|sniff|cries|crying|whisper|noise|hesitat|grin|leans|music|applause|blank_audio|sic\b|phonetic|interrupt|break\b"
)
_PLACEHOLDER = r"[\[<](?i:redacted|(?:\w+[ _])?name|person|participant|interviewe[er])(?:[ _]?\d+)?[\]>]"
_MARKS = re.compile(
    rf"\[(?:[^\[\]\n]{{0,30}}\b(?:{_ACTS})[^\[\]\n]{{0,40}}|[\d:. -]*\d:\d[\d:. -]*|\.\.\.|…|\?)\](?!\()"
    rf"|\(\([^()\n]{{1,60}}\)\)|\(\d*\.\d*\)|\(\d{{1,2}}:\d\d(?::\d\d)?\)|<(?:{_ACTS})\w*>"
    rf"|\((?:long |short |brief |both |all )?(?:{_ACTS})\w*(?: \w+ly| [\d:.]+| throat)?\)"
    rf"|(?<!\*)\*(?:\w+ )?(?:{_ACTS})[\w ,]{{0,40}}\*(?!\*)",
    re.IGNORECASE,
)
# An editor's insertion, such as [the fire], is part of the sentence and loses only its brackets. [CITY] stays.
_INSERTED = re.compile(rf"(?!{_PLACEHOLDER}|{re.escape(HIDDEN)}|\[[A-Z][A-Z_ \d]+\])\[([^\[\]\n]{{1,80}})\](?!\()")
_MARKDOWN = re.compile(
    r"^[ \t]*(?:#{1,6} +|[-*•] +|[1-9][.)] +|> +|```\w*|[-*_]{3,}$)"
    r"|(\*{1,3}|`|(?<!\w)_{1,2})(?=[^\s*_])(?P<emphasised>[^\n*`]{0,300}?[^\s*_`])\1(?!\w)"
    r"|\[(?P<link>[^\[\]\n]{1,200})\]\([^()\s]{1,300}\)",
    re.MULTILINE,
)
_ASSISTANT = re.compile(
    r"(?:^|(?<=[.!?] )|(?<=\n))(?:"
    r"(?:(?:that['’]s|that is|what) (?:such )?an? )?(?:really |very )?"
    r"(?:great|excellent|fantastic|wonderful|thoughtful|insightful|fascinating) question[.!,:—-]+"
    r"|(?:certainly|absolutely|of course|sure)!(?=\s+\S)"
    r"|as an? (?:ai|artificial intelligence|(?:large )?language model)(?: language model| assistant| model)?,"
    r"|(?:i hope (?:this|that) helps|feel free to ask|is there anything else i can (?:help|assist)"
    r"|(?:please )?let me know if you"
    r"(?:['’]d like| would like| have any (?:other|more|further)| need (?:any|more|further))"
    r"|i['’]d be (?:happy|glad) to (?:help|share|explain|elaborate|assist)|thank you (?:so much )?for sharing"
    r"|here(?:['’]s| is) (?:a|my) (?:response|answer))[^.!?:,\n]{0,60}[.!?:]+"
    r"|(?:in (?:summary|conclusion)|to summari[sz]e),|it['’]s (?:important to note|worth noting) that"
    r")\s*(\w?)",
    re.IGNORECASE,
)
_WORD = r"[^\W\d_]+(?:(?:-|['’](?!s\b|ll\b|m\b|re\b|ve\b|d\b|t\b))[^\W\d_]+)*"
_GREETING = r"(?i:thanks|thank you|hello|hi|welcome)"
_INTRODUCED = re.compile(
    rf"\b(?:(?:Mr|Mrs|Ms|Dr|Prof)\.? |(?i:my name(?: is|['’]s)) |{_GREETING},? )(?=({_WORD})(?: ({_WORD}))?)"
)
_BEFORE_ADDRESS = rf"\b({_GREETING}|(?i:well|so|yes|no|okay|right|great|now)(?=,))"
_IN_ADDRESS = re.compile(rf"{_BEFORE_ADDRESS},? {re.escape(NAME)}(?=[,.!?])|, {re.escape(NAME)}(?=\?)")
_NOT_NAMES = re.compile(
    r"(?i)interview\w*|participant|respondent|speaker|moderator|researcher|host|guest|user|assistant|human|unknown"
    r"|subject|other|person|model|the|and|god|mrs?|ms|dr|prof|professor|doctor|ai|llm|bot|agent|voice|man|woman"
)
_OPENERS = re.compile(
    "it|that|this|there|so|we|you|he|she|they|what|how|why|when|where|who|yes|yeah|no|well|but|now|okay|ok|let|can|could"
    "|do|did|is|are|was|my|your|our|if|in|for|to|um|uh|oh|good|great|nice|sure|thanks|thank|just|very|hi|hello"
)
_TYPOGRAPHY = {
    "'": re.compile("[‘’]"),
    '"': re.compile("[“”„«»]"),
    ", ": re.compile(r" ?(?:—|--+) ?|(?<!\d) [–-] | [–-] (?!\d)"),
    "-": re.compile("–"),
    "...": re.compile(r"…|\. \. \."),
}
STYLES = [re.compile(style) for style in ("[‘’“”]", "[„«»]", "—", "–", "--", " - ", "…", r"\.\.\.")]
_SENTENCE_END = re.compile(r"(?<!\bDr)(?<!\bM[rs])(?<!\bMrs)(?<!\b[A-Z])[.!?…][\"'”’]?(?=\s)|[。！？]")


def names_in(turns: Sequence[Turn], known: Iterable[str]) -> frozenset[str]:
    """Returns a whole interview's names: its speakers' labels, whoever is greeted or introduced, and the `known`."""
    speakers = (turn.speaker for turn in turns)
    words = set()
    for name in {*known, *speakers, *_introduced(turns)}:
        words.update(re.findall(_WORD, unicodedata.normalize("NFC", name)))
    usable = (word for word in words if len(word) > 1 and not _NOT_NAMES.fullmatch(word))
    return frozenset(word.title() if word.isupper() or word.islower() else word for word in usable)


def _introduced(turns: Sequence[Turn]) -> Iterator[str]:
    """Yields the capitalised words that follow a greeting, a title or "my name is"."""
    text = unicodedata.normalize("NFC", "\n".join(turn.text for turn in turns))
    ordinary = set(re.findall(r"\w+", text))  # A word that is also written in lower case is no name.
    for following in _INTRODUCED.findall(text):
        for word in takewhile(lambda word: word[:1].isupper(), following):
            if word.lower() not in ordinary and not _OPENERS.fullmatch(word.lower()):
                yield word


_matcher_of = lru_cache(64)(Matcher)


def _name_spans(text: str, names: frozenset[str]) -> list[tuple[int, int]]:
    """Returns where the names and placeholders stand, with those in a row as one.

    A label such as "Nurse" counts as a name, so a word in lower case is left alone.
    """
    spans = [match.span() for match in re.finditer(_PLACEHOLDER, text)]
    for place in _matcher_of(names).likely(text):
        if not text[place.start : place.stop].islower():
            spans.append((place.start, place.stop))
    joined: list[tuple[int, int]] = []
    for start, stop in sorted(spans):
        if joined and text[joined[-1][1] : start] in ("", " "):
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]))
        else:
            joined.append((start, stop))
    return joined


def found(cue: Cue, text: str, names: frozenset[str]) -> list[str]:
    """Returns each occurrence in a text of a cue that is a bit of text, unlike length or the interviewer's wording."""
    if cue is Cue.NAMES:
        return [text[start:stop] for start, stop in _name_spans(text, names)]
    if cue is Cue.TYPOGRAPHY:
        return [match for pattern in _TYPOGRAPHY.values() for match in pattern.findall(text)]
    if cue is Cue.ASSISTANT:
        return [match[0].removesuffix(match[1]).strip() for match in _ASSISTANT.finditer(text)]
    if cue is Cue.MARKDOWN:
        return [match[0].strip() for match in _MARKDOWN.finditer(_MARKS.sub("", text))] + ["¶"] * text.count("\n\n")
    return [*_MARKS.findall(text), *(match[0] for match in _INSERTED.finditer(_MARKS.sub("", text)))]


def masked(turns: Iterable[Turn], cues: Collection[Cue], names: frozenset[str], word_limit: int) -> BlindView:
    """Returns the turns as a view with these cues masked.

    Every turn keeps its place. What is removed leaves no sign, since the sign would be a cue itself.
    """
    if not cues:
        return BlindView.of(turns)
    return BlindView.of(turn._replace(text=_mask(turn, cues, names, word_limit)) for turn in turns)


def _mask(turn: Turn, cues: Collection[Cue], names: frozenset[str], word_limit: int) -> str:
    text = turn.text
    if Cue.INTERVIEWER in cues and turn.role is Role.INTERVIEWER:
        return HIDDEN
    if Cue.MARKS in cues:
        text = _INSERTED.sub(r"\1", _tidy(_MARKS.sub(" ", text), text))
    if Cue.MARKDOWN in cues:
        text = " ".join(" ".join(map(_plain_line, text.splitlines())).split())
    while Cue.ASSISTANT in cues and _ASSISTANT.search(text):
        text = _ASSISTANT.sub(lambda match: match[1].upper(), text, count=1).strip()
    if Cue.NAMES in cues:
        text = replaced(text, ((start, stop, NAME) for start, stop in _name_spans(text, names)))
        text = _IN_ADDRESS.sub(r"\1", text)
    if Cue.TYPOGRAPHY in cues:
        for plain, pattern in _TYPOGRAPHY.items():
            text = pattern.sub(plain, text)
        text = _tidy(text, turn.text)
    if Cue.LENGTH in cues and turn.role is Role.PARTICIPANT:
        text = _cut(text, word_limit)
    return text or NOTHING_LEFT


def _plain_line(line: str) -> str:
    """Removes the markdown from a line. A heading or an entry of a list becomes a sentence."""
    is_entry = bool(re.match(r"\s*(?:#+|[-*•]|[1-9][.)]) ", line))
    for _ in range(2):  # Emphasis may be nested.
        line = _MARKDOWN.sub(lambda match: match["emphasised"] or match["link"] or "", line).strip()
    return f"{line}." if is_entry and line[-1:].isalnum() else line


def _tidy(text: str, was: str) -> str:
    """Removes the stray spaces and commas that masking left, if it changed the text."""
    if text == was:
        return text
    text = re.sub(r" (?=[,?!]|\.(?![.\w]))", "", re.sub(" {2,}", " ", text))
    return re.sub(r",(?=[,?!]|\.(?!\.))|(?<=[a-z]{3}\.),(?= )", "", text).strip(" ,\n")


def _cut(text: str, limit: int) -> str:
    """Cuts a text to whole sentences where one ends in time, and otherwise to words."""
    if count_words(text) <= limit:
        return text
    head = text[: 2 * limit] if UNSPACED.search(text[:20]) else " ".join(text.split()[:limit])
    ends = [match.end() for match in _SENTENCE_END.finditer(f"{head} ")]
    return head[: ends[-1]] if ends else head.rstrip(",;:") + "."
