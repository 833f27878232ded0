"""What the text holds: damage, personal data, and a model's own voice."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from earwitness.domain.edits import phrase_pattern
from earwitness.domain.finding import Finding, Kind, Thresholds
from earwitness.domain.transcript import Outline, Role, Turn
from earwitness.domain.words import plural

_DAMAGE = re.compile("[\ufffd\x00-\x08\x0e-\x1f\x80-\x9f]")
_LOST = re.compile(r"[a-z]\?{2,}[a-z]|(?:\?{3,} ){2}")
_INAUDIBLE = re.compile(
    (
        r"[\[(<{] ?(?:inaudible|unintelligible|indistinct|indiscernible|unclear|garbled|crosstalk|unverständlich"
        r"|\?+)[^\])>}\n]{0,30}[\])>}]"
    ),
    re.IGNORECASE,
)
_FEWEST_INAUDIBLE = 3

_EMAIL = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}(?:@| ?[\[(]at[\])] ?)[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.[^\W\d_]{2,24}\b"
)
_SPOKEN_EMAIL = re.compile(
    r"\b[\w.]{2,40}(?: dot \w{1,30})? at \w{2,30}(?: dot \w{2,20})? dot (?:com|org|net|edu|gov|uk|de|io)\b"
)
_DIGITS = re.compile(r"(?<![\w.,/$£€#-])(?:\+ ?)?\(?\d(?:[ .\u00a0\u2011-]{0,3}[()]?[ .-]?\d){6,14}(?![\w%]|[.,]\d)")
_NOT_A_PHONE = re.compile(
    r"(?:(?:1[5-9]|20)\d\d[ .-]{1,3})+(?:(?:1[5-9]|20)\d\d)"  # years
    r"|\d{4}[.-]\d\d?[.-]\d\d?(?: \d\d?)?|\d\d?[.-]\d\d?[.-]\d{4}"  # dates
    r"|[1-9]\d{0,2}(?:[ .]\d{3})*[ .]000|[1-9]\d{0,2}(?:\.\d{3}){2,}|\d+\.\d+|\d+000(?: ?- ?\d+000)?"  # amounts
    r"|[1-9]\d{6,8}|\d\d?(?:[ .-]+[1-9]\d?)+"  # too few digits to tell; counting
)

_ARTIFACTS = {
    "The participant speaks as an AI.": (
        r"\bas an? (?:ai|artificial intelligence)(?: language model| assistant| model)?,? i\b"
        r"|\bas an? (?:large |ai )?language model\b(?:,| i\b)|^\W*as an ai (?:language model|assistant)\b"
        r"|\bi(?:['’]m| am) (?:just |only )?an? (?:ai(?: assistant| model| language model)?"
        r"|(?:large )?language model|chatbot)"
        r"(?:[,.]| and\b| so\b| created| developed| trained| made| designed)"
        r"|\bi (?:do not|don['’]t) have (?:any )?personal (?:experiences|opinions|feelings|memories|beliefs)\b"
        r"|\bmy (?:knowledge cut-?off|last (?:knowledge|training) update)|\bi was (?:trained"
        r"|created) by (?:openai|anthropic|google)"
    ),
    "This reads like an assistant's boilerplate.": (
        r"\bi(?: cannot| can['’]t|['’]m unable to| am unable to) (?:assist|help|comply) with (?:that|this) request"
        r"|\bsorry, but i can(?:not|['’]t) (?:assist|help) with that|\bhow (?:can|may) i assist you\b"
        r"|^\W*(?:sure|certainly|of course|absolutely|okay)\W+here(?:['’]s| is| are) (?:a|an|the|my|some"
        r"|how)\b[^.\n]{0,60}"
        r"\b(?:response|answer|reply|version|respond)"
        r"|\bi hope (?:this|that) helps\W+(?:please )?(?:let me know|feel free)"
        r"|\blet me know if you(?:['’]d like me to| would like me to| need (?:any )?further assistance)"
        r"|\bis there anything else i can (?:help|assist) you with"
    ),
    "This looks like part of a prompt.": (
        r"<\|\w{2,20}\|>|\[/?inst\]|<</?sys>>|</?(?:think|system|persona|instructions)>|\{\{ ?\w+ ?\}\}"
        r"|\{(?:persona|name|question)\w*\}"
        r"|(?:^|\n)\W*(?:system(?: prompt| message)?|instructions?|persona)\W{0,2}:|### (?:instruction|response)"
        r"|\byou are (?:role-?playing|playing the (?:role|part)|simulating|a helpful (?:ai )?assistant"
        r"|an? (?:simulated )?(?:interview )?participant)"
        r"|(?:^|[.!\n] ?)\W*(?:stay|remain|respond|answer) in character\b|\b(?:do not|never"
        r"|don['’]t) (?:break character|reveal that you are)"
        r"|\[(?:insert |your name)[^\]]{0,30}\]"
    ),
}
_ARTIFACT_PATTERNS = {reason: re.compile(pattern, re.IGNORECASE) for reason, pattern in _ARTIFACTS.items()}
# Every pattern holds one of these. Looking for them first is many times quicker.
_ARTIFACT_CUES = (
    *(
        "s an ai",
        "s an art",
        "m an ai",
        "t an ai",
        "y an ai",
        "language model",
        "chatbot",
        "have personal",
        "any personal",
        "cut-off",
        "cutoff",
    ),
    *(
        "update",
        "ed by",
        "request",
        "assist",
        "help",
        "here's",
        "here’s",
        "here is",
        "here are",
        "like me to",
        "<",
        "[",
        "{",
        "###",
    ),
    *("system", "instruction", "persona", "you are", "character"),
)


def garbled(turns: Sequence[Turn], outline: Outline, limits: Thresholds) -> Iterator[Finding]:
    if damaged := tuple(number for number, turn in enumerate(turns, 1) if _is_damaged(turn.text)):
        yield Finding(Kind.GARBLED_TEXT, damaged, "Some characters look damaged by a wrong encoding.")
    marks = {n: count for n, turn in enumerate(turns, 1) if (count := len(_INAUDIBLE.findall(turn.text)))}
    if 100 * sum(marks.values()) < limits.inaudible_per_100_words * sum(outline.words):
        # Not much overall, but a turn may still be mostly lost.
        marks = {
            n: count
            for n, count in marks.items()
            if 10 * count >= limits.inaudible_per_100_words * outline.words[n - 1] and count > 1
        }
    if (total := sum(marks.values())) >= _FEWEST_INAUDIBLE:
        yield Finding(Kind.GARBLED_TEXT, tuple(marks), f"Much is inaudible: {plural(total, 'passage')}.")


def _is_damaged(text: str) -> bool:
    if _DAMAGE.search(text) or ("??" in text and _LOST.search(text)):
        return True
    if text.isascii() or not re.search("[\xa0-\u024f\u0400-\u04ff]|‚Ä", text):
        return False
    from ftfy import badness

    return badness.is_bad(text)


def repaired(text: str) -> str:
    """With any wrong decoding reversed. Characters that were lost stay lost."""
    from ftfy import fix_encoding

    return fix_encoding(text)


_names = lru_cache(4)(phrase_pattern)


def personal_data(turns: Sequence[Turn], _: Outline, limits: Thresholds) -> Iterator[Finding]:
    for number, turn in enumerate(turns, 1):
        text, found = turn.text, list[tuple[re.Match[str], str]]()
        if "@" in text or "at]" in text or "at)" in text:
            found += [(match, "An email address.") for match in _EMAIL.finditer(text)]
        if " dot " in text:
            found += [(match, "An email address.") for match in _SPOKEN_EMAIL.finditer(text)]
        if re.search(r"\d\d", text):
            found += [
                (m, "A phone number, perhaps.") for m in _DIGITS.finditer(text) if not _NOT_A_PHONE.fullmatch(m[0])
            ]
        if limits.names:
            found += [(match, "A name from your list.") for match in _names(limits.names).finditer(text)]
        end = 0
        for match, reason in sorted(found, key=lambda entry: (entry[0].start(), -entry[0].end())):
            if match.start() >= end:
                end = match.end()
                yield Finding(Kind.PERSONAL_DATA, (number,), reason, match.span())
    labelled = limits.names and [n for n, turn in enumerate(turns, 1) if _names(limits.names).search(turn.speaker)]
    if labelled:
        yield Finding(Kind.PERSONAL_DATA, tuple(labelled), "A speaker's label is a name from your list.")


def model_artifacts(turns: Sequence[Turn], _: Outline, __: Thresholds) -> Iterator[Finding]:
    for number, turn in enumerate(turns, 1):
        if turn.role is Role.PARTICIPANT and any(map(turn.text.lower().__contains__, _ARTIFACT_CUES)):
            for reason, pattern in _ARTIFACT_PATTERNS.items():
                if match := pattern.search(turn.text):
                    yield Finding(Kind.MODEL_ARTIFACT, (number,), reason, match.span())
                    break
