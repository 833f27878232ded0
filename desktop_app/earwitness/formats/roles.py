"""Who interviews, from the speakers' labels and from who asks."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from earwitness.domain.transcript import Role
from earwitness.domain.words import name_key
from earwitness.formats.raw import RawTurn

_INTERVIEWER = {"interviewer", "int", "i", "q", "question", "moderator", "host", "researcher", "facilitator"}
_PARTICIPANT = {"participant", "p", "a", "answer", "respondent", "r", "interviewee", "guest", "subject"}
# A chat log's two sides. Either can be the one who interviews.
_MACHINE = {"assistant", "ai", "bot", "chatbot", "model"}
_PERSON = {"user", "human"}


class Casting(NamedTuple):
    roles: dict[str, Role]
    guessed: tuple[str, ...]  # labels taken for the interviewer because they ask


def _stem(label: str) -> str:
    return re.sub(r"[\s_#-]*\d+$", "", name_key(label))


def is_role_label(label: str) -> bool:
    return _stem(label) in _INTERVIEWER | _PARTICIPANT | _MACHINE | _PERSON


def stated_role(label: str) -> Role | None:
    stem = _stem(label)
    if stem in ("", "system", "other"):
        return None if label.strip() and not stem else Role.OTHER
    return Role.INTERVIEWER if stem in _INTERVIEWER else Role.PARTICIPANT if stem in _PARTICIPANT else None


def cast(turns: Iterable[RawTurn], interviewers: Iterable[str] = ()) -> Casting:
    spoken: Counter[str] = Counter()
    asked: Counter[str] = Counter()
    sides = {}
    for turn in turns:
        side = sides[turn.speaker] = "assistant" if _stem(turn.speaker) in _MACHINE else name_key(turn.speaker)
        spoken[side] += 1
        asked[side] += bool(re.search("[?？؟]", turn.text))
    chosen = {name_key(label) for label in interviewers}
    if asking := {side for label, side in sides.items() if name_key(label) in chosen}:
        others = {label: Role.OTHER if stated_role(label) is Role.OTHER else Role.PARTICIPANT for label in sides}
        return Casting(others | {label: Role.INTERVIEWER for label in sides if sides[label] in asking}, ())
    stated = {label: stated_role(label) for label in sides}
    unknown = [label for label, role in stated.items() if role is None]
    guessed: tuple[str, ...] = ()
    if unknown and Role.INTERVIEWER not in stated.values() and len(sides) > 1:
        asker = max((sides[label] for label in unknown), key=lambda side: asked[side] / (spoken[side] + 1))
        guessed = tuple(label for label in unknown if sides[label] == asker)
    roles = {label: role or Role.PARTICIPANT for label, role in stated.items()}
    return Casting(roles | dict.fromkeys(guessed, Role.INTERVIEWER), guessed)
