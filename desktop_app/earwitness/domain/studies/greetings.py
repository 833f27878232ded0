"""Finding the greetings that open an interview, and the farewells that close it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import QUESTION_MARKS, count_words, listed

REACH = 5  # exchanges from either end
MOST_OTHER_WORDS = 15  # in an answer, beside its courtesies
_LONGEST_COURTESY = 30  # words. Text with no punctuation is one sentence, however much it says.
_SENTENCE = re.compile(r"[^.!?؟\n]+[.!?؟]*")


class _Phrases(NamedTuple):
    """Regular expressions for what is said in one language."""

    opening: str
    closing: str
    thanks: str


_PHRASES = {
    "English": _Phrases(
        r"hello|hi|hey there|good (?:morning|afternoon|evening|day)|welcome (?:to|back|everyone)|how are you(?= ?\?|"
        r" (?:today|doing))|(?:nice|good|pleasure|pleased|glad) (?:to )?(?:meet|meeting|see) you|can you hear me|"
        r"(?:are you|I(?:'m| am)) ready|before we (?:begin|start|get started|dive)|(?:happy|glad|honou?red|excited) "
        r"to be here|thank(?:s| you)(?: \w+){0,3} for (?:joining|coming|having|agreeing|taking|participating|being)|"
        r"(?:ok|okay|alright|all right|mind) if (?:I|we) record|(?:your|you) consent",
        r"(?:good-?)?bye|see (?:you|ya)|take care|all the best|(?:good|best of) luck|have a (?:\w+ ){1,4}(?:day|week|"
        r"weekend|evening|one)|anything else|(?:anything|something)(?: \w+){0,4} (?:add|haven't covered)|"
        r"(?:final|closing|last) (?:thoughts|words|comments)|(?:that's|that is|this is|those are) (?:all|everything)|"
        r"all (?:of )?(?:the|my) questions|stop(?:ping)? (?:the )?recording|concludes|you're welcome|my pleasure",
        r"thanks|thank you|appreciate (?:it|you|your|the)",
    ),
    "Dutch": _Phrases(
        r"hallo|hoi|goede(?:morgen|middag|navond)|welkom|hoe gaat het|voordat we beginnen",
        r"tot ziens|doei|fijne dag|succes|graag gedaan|nog iets (?:toe te voegen|toevoegen)|dat was het",
        r"bedankt|dank (?:je|u)|dank(?:je|u)wel",
    ),
    "French": _Phrases(
        r"bonjour|bonsoir|salut|bienvenue|enchantée?|comment (?:allez-vous|vas-tu)|avant de commencer",
        r"au revoir|à bientôt|bonne (?:journée|soirée|continuation)|chose à ajouter|avec plaisir|je (?:vous|t') ?en "
        r"prie",
        r"merci|remercie",
    ),
    "German": _Phrases(
        r"hallo|guten (?:morgen|tag|abend)|willkommen|wie geht(?:'s| es (?:dir|ihnen))|bevor wir (?:anfangen|beginnen)",
        r"tschüss?|auf wieder(?:sehen|hören)|schönen tag|noch etwas (?:hinzufügen|ergänzen)|gern geschehen",
        r"danke|dankeschön|(?:vielen|herzlichen) dank",
    ),
    "Spanish": _Phrases(
        r"hola|buen[oa]s (?:días|tardes|noches)|bienvenid[oa]s?|cómo estás?(?= ?\?)|antes de (?:empezar|comenzar)",
        r"adiós|hasta (?:luego|pronto)|chao|algo más que|eso (?:es|sería) todo",
        r"gracias|agradezco",
    ),
}
LANGUAGES = listed(_PHRASES)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_OPENING = _any_of(phrases.opening for phrases in _PHRASES.values())
_CLOSING = _any_of(phrases.closing for phrases in _PHRASES.values())
_THANKS = _any_of(phrases.thanks for phrases in _PHRASES.values())


class _Exchange(NamedTuple):
    asked: str
    answer: str

    @classmethod
    def of(cls, turns: Sequence[Turn]) -> "_Exchange":
        def said_by(role: Role) -> str:
            return "\n".join(turn.text for turn in turns if turn.role is role).replace("’", "'")

        return cls(said_by(Role.INTERVIEWER), said_by(Role.PARTICIPANT))

    @property
    def says_little(self) -> bool:
        """Whether the answer is brief once its courtesies are set aside, which a model's can be full of."""
        other_words = 0
        for sentence in _SENTENCE.findall(self.answer):
            words = count_words(sentence)
            is_courteous = any(phrases.search(sentence) for phrases in (_OPENING, _CLOSING, _THANKS))
            if words > _LONGEST_COURTESY or not is_courteous:
                other_words += words
        return other_words <= MOST_OTHER_WORDS

    @property
    def opens(self) -> bool:
        """Whether either speaker greets the other, or gets ready to begin."""
        return bool(_OPENING.search(self.asked) or _OPENING.search(self.answer))

    @property
    def closes(self) -> bool:
        """Whether either speaker takes leave. Thanks that come with another question are no farewell."""
        if _CLOSING.search(self.asked) or _CLOSING.search(self.answer) or _THANKS.search(self.answer):
            return True
        return bool(_THANKS.search(self.asked)) and not any(mark in self.asked for mark in QUESTION_MARKS)


def count_greetings(turns: Sequence[Turn], exchanges: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """Returns how many exchanges at the start are greetings, and how many at the end are farewells.

    The search goes inwards from each end, and stops at the first answer that has something to say. So nothing is ever
    taken from the middle, and whatever comes before a greeting or after a farewell goes with it.
    """
    greetings = 0
    for number, (start, stop) in enumerate(exchanges[:REACH], 1):
        exchange = _Exchange.of(turns[start:stop])
        if not exchange.says_little:
            break
        if exchange.opens:
            greetings = number
    farewells = 0
    for number, (start, stop) in enumerate(reversed(exchanges[greetings:][-REACH:]), 1):
        exchange = _Exchange.of(turns[start:stop])
        if not exchange.says_little:
            break
        if exchange.closes:
            farewells = number
    return greetings, farewells
