"""Finding the greetings that open an interview, and the farewells that close it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Role, Turn
from earwitness.domain.words import QUESTION_MARKS, count_words, listed

REACH = 5  # exchanges from either end
MOST_OTHER_WORDS = 15  # in an answer, beside its courtesies
_MOST_FILLER = 4  # words that can stand by a courtesy and say nothing, as "Okay, great" does
_LONGEST_COURTESY = 30  # words. Text with no punctuation is one sentence, however much it says.
_SENTENCE = re.compile(r"[^.!?؟\n]+[.!?؟]*")
_CLAUSE = re.compile(r"[^.!?؟\n,;:]+[.!?؟]*")
_ENDS = r"(?=\s*(?:$|[^\w\s']))"  # after words that mean something else if the clause goes on: "take care of"
_BEGINS = r"(?<!\w )(?:(?:en|et|und|y|hartelijk|herzlich) ){0,2}"  # before "welcome", which one may also not have been


class _Phrases(NamedTuple):
    """Regular expressions for what is said in one language."""

    opening: str
    closing: str
    thanks: str
    invitation: str  # to add something
    declining: str  # how an answer to that begins, if there is nothing to add


_PHRASES = {
    "English": _Phrases(
        r"hello|hi|hey there|good (?:morning|afternoon|evening)|welcome (?:to (?:the|this|our|another)|back|everyone)|"
        rf"how are you(?: doing)?(?: today)?{_ENDS}|(?:nice|good|pleasure|pleased|glad) (?:to )?(?:meet|meeting|see) "
        rf"you|can you hear me|(?:are you|I(?:'m| am)) ready(?: to (?:begin|start|get started))?{_ENDS}|before we "
        r"(?:begin|start|get started|dive)|shall we (?:begin|start)|does (?:that|this) sound (?:good|ok|okay)|"
        r"(?:happy|glad|honou?red|excited|good|great) to be here|thank(?:s| you)(?: \w+){0,3} for (?:joining|coming|"
        r"having|agreeing|taking|participating|being)|(?:ok|okay|alright|all right|mind) if (?:I|we) record|"
        r"do (?:you|(?:I|we) have your) consent",
        rf"(?:good-?)?bye|see (?:you|ya)(?: (?:later|soon|then|next \w+))?{_ENDS}|(?:take care|all the best){_ENDS}|"
        r"best of luck|good luck with|have a (?:\w+ ){1,4}(?:day|week|weekend|evening|one)[.!]|all (?:of )?(?:the|my) "
        r"questions|stop(?:ping)? (?:the )?recording|concludes (?:the|our)|you're welcome|my pleasure",
        r"(?:thanks|thank you)(?! to\b)|appreciate (?:it|you|your)",
        rf"anything else{_ENDS}|(?:anything|something)(?: [\w']+){{0,7}} (?:add|share|mention|covered)|"
        r"(?:final|closing|last) (?:thoughts|words|comments)|we haven't (?:touched on|covered|discussed)",
        r"no|nope|nothing|not really|that's (?:all|it|everything)|I (?:don't think|can't think|think (?:that|we))",
    ),
    "Dutch": _Phrases(
        rf"hallo|hoi|goede(?:morgen|middag|navond)|{_BEGINS}welkom{_ENDS}|"
        rf"hoe gaat het(?: met (?:je|jou|u))?{_ENDS}|voordat we beginnen",
        rf"tot ziens|doei|fijne dag{_ENDS}|veel succes{_ENDS}|graag gedaan{_ENDS}|dat was het{_ENDS}",
        r"bedankt|dank (?:je|u)|dank(?:je|u)wel",
        r"nog iets (?:toe te voegen|toevoegen)",
        r"nee|niets|niet echt",
    ),
    "French": _Phrases(
        rf"bonjour|bonsoir|(?:{_BEGINS}(?:salut|bienvenue|enchantée?)|comment (?:allez-vous|vas-tu)){_ENDS}|"
        r"avant de commencer",
        rf"au revoir|à bientôt|(?:bonne (?:journée|soirée|continuation)|avec plaisir){_ENDS}|je (?:vous|t') ?en prie",
        r"merci(?! (?:à|aux?) (?!vous|toi))|(?:vous|te) remercie",
        r"chose à ajouter",
        r"non|rien|pas vraiment",
    ),
    "German": _Phrases(
        rf"hallo|guten (?:morgen|tag|abend)|{_BEGINS}willkommen{_ENDS}|"
        rf"wie geht(?:'s| es (?:dir|ihnen))(?: heute)?{_ENDS}|bevor wir (?:anfangen|beginnen)",
        rf"tschüss?|auf wieder(?:sehen|hören)|schönen tag(?: noch)?{_ENDS}|gern geschehen",
        r"danke|dankeschön|(?:vielen|herzlichen) dank",
        r"noch etwas (?:hinzufügen|ergänzen)",
        r"nein|nee|nichts|eigentlich nicht",
    ),
    "Spanish": _Phrases(
        rf"hola|(?:buen[oa]s (?:días|tardes|noches)|{_BEGINS}bienvenid[oa]s?|cómo estás?){_ENDS}|"
        r"antes de (?:empezar|comenzar)",
        rf"adiós|hasta (?:luego|pronto)|chao|eso (?:es|sería) todo{_ENDS}",
        r"gracias(?! al?\b(?! (?:ti|usted)))|(?:le|te|lo) agradezco",
        r"algo más que(?: \w+){0,2} (?:añadir|agregar|decir|comentar)",
        r"no|nada",
    ),
}
LANGUAGES = listed(_PHRASES)


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_OPENING = _any_of(phrases.opening for phrases in _PHRASES.values())
_CLOSING = _any_of(phrases.closing for phrases in _PHRASES.values())
_THANKS = _any_of(phrases.thanks for phrases in _PHRASES.values())
_INVITATION = _any_of(phrases.invitation for phrases in _PHRASES.values())
_DECLINING = _any_of(phrases.declining for phrases in _PHRASES.values())


def _is_courteous(text: str) -> bool:
    if count_words(text) > _LONGEST_COURTESY:
        return False
    return any(phrases.search(text) for phrases in (_OPENING, _CLOSING, _THANKS))


def _other_words(parts: Iterable[str]) -> int:
    """Counts the words of those sentences or clauses that are no courtesy."""
    return sum(count_words(part) for part in parts if not _is_courteous(part))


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
        return _other_words(_SENTENCE.findall(self.answer)) <= MOST_OTHER_WORDS

    @property
    def answers_something(self) -> bool:
        """Whether the interviewer ends by asking for something, and gets it. "Yes" is then a real answer."""
        said = _other_words(_CLAUSE.findall(self.answer))
        last = "".join(_SENTENCE.findall(self.asked.strip())[-1:])
        if _INVITATION.search(last):
            return said > _MOST_FILLER and not _DECLINING.search(" ".join(self.answer.split()[:_MOST_FILLER]))
        if last.endswith(tuple(QUESTION_MARKS)):
            ending = "".join(_CLAUSE.findall(last)[-1:])
            return said > 0 and not (_OPENING.search(ending) or _CLOSING.search(ending))
        if _is_courteous(last) or count_words(last) <= _MOST_FILLER:
            return False
        if _is_courteous(self.answer):  # The interviewer may have been introducing them.
            return said > _MOST_FILLER
        return said > 0

    @property
    def opens(self) -> bool:
        """Whether either speaker greets the other, or gets ready to begin."""
        return bool(_OPENING.search(self.asked) or _OPENING.search(self.answer))

    @property
    def closes(self) -> bool:
        """Whether either speaker takes leave or gives thanks, or the interviewer asks for last words."""
        both = f"{self.asked}\n{self.answer}"
        return bool(_CLOSING.search(both) or _THANKS.search(both) or _INVITATION.search(self.asked))


def count_greetings(turns: Sequence[Turn], exchanges: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """Returns how many exchanges at the start are greetings, and how many at the end are farewells.

    The search goes inwards from each end, and stops at the first real answer, however short. So nothing is ever taken
    from the middle. It errs towards keeping, since a lead can replace a greeting and never sees what was left out.
    """
    greetings = 0
    for number, (start, stop) in enumerate(exchanges[:REACH], 1):
        exchange = _Exchange.of(turns[start:stop])
        if exchange.answers_something or not exchange.says_little:
            break
        if exchange.opens:
            greetings = number
    farewells = 0
    for number, (start, stop) in enumerate(reversed(exchanges[greetings:][-REACH:]), 1):
        exchange = _Exchange.of(turns[start:stop])
        if exchange.answers_something or not exchange.says_little:
            break
        if exchange.closes:
            farewells = number
    return greetings, farewells
