"""Which speaker is taken for the interviewer.

`assign_roles` takes the first of these that names one:

1. The user's choice (`--interviewer-label`, `--role`).
2. A role that the file gives to a turn, or that a label states: `Interviewer`, `Dana (host)`, or `Q` beside `A`.
3. The speaker whom the file's details name as the interviewer, in full, by one of their names or by initials.
4. The only speaker left without a role, where another is known to be a participant.
5. Of two or more left, the one who asks in the largest share of their turns. Speaking first and speaking briefly settle
   close cases. Unless one speaker alone asks, and often, the first transcripts of the same file are counted together.
   Only this last step is a guess, and the user is told of it.

Every other named speaker is a participant, unless a role was chosen or stated for them. A turn with no speaker gets the
role `other`. A chat log's `user` and `assistant` state no role, since either can be the one who interviews.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.words import name_key
from earwitness.formats.transcripts.lines import asks
from earwitness.formats.transcripts.raw import RawTurn


def words(text: str) -> frozenset[str]:
    """Returns the words of a text as a set."""
    return frozenset(text.split())


_STATED = {
    Role.INTERVIEWER: words(
        "interviewer int intv ivr question moderator mod host researcher facilitator examiner interviewerin frage "
        "entrevistador entrevistadora pregunta intervieweur enquêteur enquêtrice intervistatore intervistatrice"
    ),
    Role.PARTICIPANT: words(
        "participant answer respondent resp response interviewee guest subject informant candidate befragte "
        "befragter antwort entrevistado entrevistada participante respuesta réponse intervistato intervistata"
    ),
    Role.OTHER: words("other system tool break advert advertisement announcer music observer"),
}
# A chat log's two sides. Either can be the one who interviews.
_MACHINE = words("assistant ai bot chatbot model gpt chatgpt agent")
_PERSON = words("user human")
_ANYONE = re.compile(
    r"speaker|several|everyone|audience( member)?"
    r"|(unidentified|unknown|multiple) \w+( \w+)?|(male|female) (speaker|voice)"
)
_SEVERAL = re.compile(r"^[^(]*(?:[&+/]| (?i:and|und|et|en|og|och) )")  # as in `Ann and Bo`, who spoke at once
_INVITES = re.compile(r"(?:^|[.!,] )(?:please )?(?:tell (?:me|us)|describe|walk me through|talk me through)\b", re.I)


@lru_cache(maxsize=4096)
def stem(label: str) -> str:
    """Returns a label without its number: `Participant 3` and `participant_07` are both `participant`."""
    return name_key(unicodedata.normalize("NFKC", label)).rstrip("0123456789").rstrip(" _#.-")


def is_chat_label(label: str) -> bool:
    """Whether a label names one side of a chat log, such as `user` or `assistant`."""
    return stem(label) in _MACHINE | _PERSON


def is_role_label(label: str) -> bool:
    """Whether a label says what kind of speaker this is, such as `Host` or `Speaker 2`, and is no name."""
    return (
        is_chat_label(label)
        or named_role(label) in (Role.INTERVIEWER, Role.PARTICIPANT)
        or bool(_ANYONE.fullmatch(stem(label)))
    )


@lru_cache(maxsize=4096)
def named_role(label: str) -> Role | None:
    """Returns the role that a label states, as `Interviewer 2` and `Dana (host)` do."""
    parts = [stem(part) for part in re.split(r"[(),/\[\]]| - ", label)]
    for role, names in _STATED.items():
        if any(part in names for part in parts) or (role.value in stem(label).split() and role is not Role.OTHER):
            return role
    return None


def _stated_roles(labels: Collection[str]) -> dict[str, Role | None]:
    """Returns the role that each label states, or None where it states none."""
    stated = {label: named_role(label) if label else Role.OTHER for label in labels}
    stems = {stem(label) for label in labels}
    # A letter is a role only beside its partner: A answers Q, but A and B are just two people.
    for asker, answers in (("q", "arp"), ("i", "prbsa"), ("", "pr")):
        has_asker = asker in stems if asker else Role.INTERVIEWER in stated.values()
        has_partner = any(letter in stems for letter in answers) or Role.PARTICIPANT in stated.values()
        if has_asker and (has_partner or asker == "q"):
            stated |= {label: Role.INTERVIEWER for label in labels if asker and stem(label) == asker}
            stated |= {label: Role.PARTICIPANT for label in labels if stem(label) in tuple(answers)}
    return stated


@dataclass
class _Habits:
    turns: int = 0
    questions: float = 0
    characters: int = 0
    openings: int = 0

    @property
    def asking(self) -> float:
        return self.questions / (self.turns + 1)


def _invites(text: str) -> bool:
    lower = text.lower()
    return ("tell " in lower or "describe" in lower or " me through" in lower) and bool(_INVITES.search(text))


class Evidence:
    """How each speaker behaves, over one transcript or many."""

    def __init__(self, transcripts: Iterable[Iterable[RawTurn]]) -> None:
        self.of: dict[str, _Habits] = defaultdict(_Habits)
        for turns in transcripts:
            for index, turn in enumerate(turns):
                habits = self.of[_side(turn.speaker)]
                habits.turns += 1
                habits.characters += len(turn.text)
                habits.openings += index == 0
                # A question deep inside a long answer is usually rhetorical.
                near_end = turn.text[-160:]
                if asks(near_end) or _invites(near_end):
                    habits.questions += 1
                elif asks(turn.text):
                    habits.questions += 0.4

    def likeliest_asker(self, sides: Collection[str]) -> str:
        """Returns the side that asks most. Speaking first and speaking briefly settle close cases."""
        length = {side: self.of[side].characters / max(self.of[side].turns, 1) for side in sides}
        longest = max(length.values()) or 1

        def score(side: str) -> float:
            habits = self.of[side]
            opening = 0.08 if habits.openings else 0
            return habits.asking + opening - 0.15 * length[side] / longest

        return max(sides, key=score)


class AssignedRoles(NamedTuple):
    roles: dict[str, Role]  # by label
    guessed: tuple[str, ...]  # the labels taken for the interviewer only because they ask


def assign_roles(
    turns: Collection[RawTurn], chosen: Mapping[str, Role], in_file: Evidence, named: str = ""
) -> AssignedRoles:
    """Gives each speaker of one transcript a role, by the rule at the top of this file.

    `chosen` is the user's word, by name key. `named` is the interviewer, if the file says who that is.
    """
    labels = list(dict.fromkeys(turn.speaker for turn in turns))
    roles = _stated_roles(labels) | {turn.speaker: turn.role for turn in turns if turn.role}
    picked = _picked_by_user(labels, chosen)
    if Role.INTERVIEWER in picked.values():
        roles = {label: None if role is Role.INTERVIEWER else role for label, role in roles.items()}
    roles |= picked
    unknown = [label for label in labels if roles[label] is None]
    guessed: tuple[str, ...] = ()
    if unknown and Role.INTERVIEWER not in roles.values():
        sides = list(dict.fromkeys(map(_side, unknown)))
        askers = [label for label in unknown if _is_called(label, named)]
        if not askers and len(sides) == 1 and Role.PARTICIPANT in roles.values():
            askers = unknown
        if not askers and len(sides) > 1:
            side = _asker(sides, Evidence([turns]), in_file)
            askers = [label for label in unknown if _side(label) == side]
            guessed = tuple(askers)
        roles |= dict.fromkeys(askers, Role.INTERVIEWER)
    return AssignedRoles({label: role or Role.PARTICIPANT for label, role in roles.items()}, guessed)


def _picked_by_user(labels: Iterable[str], chosen: Mapping[str, Role]) -> dict[str, Role]:
    by_side = {_side(label): role for label, role in chosen.items()}
    picked = {}
    for label in labels:
        if role := chosen.get(name_key(label), by_side.get(_side(label))):
            picked[label] = role
    return picked


def _asker(sides: list[str], here: Evidence, in_file: Evidence) -> str:
    """Returns the side that asks.

    A short transcript says little, so the rest of its file is heard too, unless this one leaves no doubt.
    """
    best = here.likeliest_asker(sides)
    only_asker = not any(here.of[side].questions for side in sides if side != best)
    if (only_asker and here.of[best].asking >= 0.6) or not all(side in in_file.of for side in sides):
        return best
    return in_file.likeliest_asker(sides)


@lru_cache(maxsize=4096)
def _side(label: str) -> str:
    """Returns the key under which a speaker's habits are counted. All the names for a chatbot share one."""
    return "assistant" if stem(label) in _MACHINE and not label[-1].isdigit() else name_key(label)


def short_forms(name: str) -> set[str]:
    """Returns the keys by which a transcript may go on to call someone: initials, or any one of their names."""
    if _SEVERAL.search(name):
        return set()
    parts = re.findall(r"[^\W\d]+", re.sub(r"\(.*", "", name_key(name)))
    return {*parts, "".join(part[0] for part in parts)} if len(parts) > 1 else set()


def _is_called(label: str, name: str) -> bool:
    return bool(name) and name_key(label) in {name_key(name), name_key(name.partition("(")[0]), *short_forms(name)}
