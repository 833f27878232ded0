"""CHAT, the transcription format of TalkBank and CLAN."""

import re

from earwitness.domain.transcripts.read_options import Notes
from earwitness.domain.transcripts.transcript import Role
from earwitness.formats.transcripts.raw import RawTranscript, RawTurn

_MAIN_TIER = re.compile(r"^\*[^\s:]{1,20}:[\t ]", re.MULTILINE)
_BULLET = re.compile(r"[\x15•](?:%\w{3}:\"[^\"\n]{0,200}\"_)?(\d{1,9})_(\d{1,9})-?[\x15•]")
_ROLES = {"Investigator": Role.INTERVIEWER, "Interviewer": Role.INTERVIEWER}
_FIRST_HEADERS = ("@UTF8", "@Begin", "@Font", "@PID", "@Languages", "@Participants")


def is_chat(text: str) -> bool:
    """Whether a text opens with a header and goes on to a speaker's tier."""
    return text.lstrip().startswith(_FIRST_HEADERS) and bool(_MAIN_TIER.search(text))


def read_chat(text: str, notes: Notes) -> RawTranscript:
    """Reads the speakers' tiers as speech, and the headers as metadata. CHAT's codes inside an utterance stay."""
    notes.layout = "CHAT"
    raw = RawTranscript("", [], joiner=" ")
    headers: dict[str, list[str]] = {}
    for line in _unfolded(text):
        name, _, value = line.partition(":")
        if line.startswith("*"):
            raw.turns.append(_utterance(name[1:].strip(), value))
            raw.dropped.append(("times and numbering", [bullet[0] for bullet in _BULLET.finditer(value)]))
        elif line.startswith("%"):
            raw.dropped.append(("dependent tiers", line))
        elif line.startswith("@") and value.strip():
            headers.setdefault(name[1:], []).append(value.strip())
        elif line.startswith("@"):
            raw.dropped.append(("markup", line))
    roles = {}
    for entry in ",".join(headers.get("Participants", [])).split(","):
        if words := entry.split():
            roles[words[0]] = _ROLES.get(words[-1])
    for turn in raw.turns:
        turn.role = roles.get(turn.speaker)
    raw.fields = {name: "\n".join(values) for name, values in headers.items()}
    if "ID" in raw.fields:  # It describes the speakers, and is not the transcript's id.
        raw.fields["ID lines"] = raw.fields.pop("ID")
    return raw


def _unfolded(text: str) -> list[str]:
    """Returns the lines, each with those that continue it."""
    lines: list[list[str]] = []
    for line in text.split("\n"):
        if lines and not line.startswith(("*", "%", "@")):
            lines[-1].append(line)
        else:
            lines.append([line])
    return [" ".join(" ".join(parts).split()) for parts in lines]


def _utterance(speaker: str, text: str) -> RawTurn:
    turn = RawTurn(speaker, " ".join(_BULLET.sub(" ", text).split()))
    if bullets := _BULLET.findall(text):
        turn.start = int(bullets[0][0]) / 1000
        turn.end = int(bullets[-1][1]) / 1000
    return turn
