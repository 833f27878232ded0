"""What the program and its speech worker say to each other, as a line of JSON each."""

import msgspec

from earwitness.domain.speech.hearing import HeardClip, Hearing
from earwitness.domain.transcripts.transcript import Turn
from earwitness.speech.models import Models


class Measure(msgspec.Struct, tag=True):
    """Open a recording, and answer with its length."""

    path: str


class Prepare(msgspec.Struct, tag=True):
    """Download whatever is missing of the models, and convert the recogniser."""

    models: Models


class Listen(msgspec.Struct, tag=True):
    """Recognise a recording, but for the clips that are `known`, and answer with the hearing."""

    models: Models
    path: str
    language: str  # empty: find out
    speakers: int
    turns: tuple[Turn, ...]  # of its transcript, if it has one, to learn the voices from
    known: list[HeardClip]


class Working(msgspec.Struct, tag=True):
    doing: str
    fraction: float | None = None


class Recognised(msgspec.Struct, tag=True):
    clip: HeardClip
    fraction: float


class Done(msgspec.Struct, tag=True):
    seconds: float = 0.0
    hearing: Hearing | None = None


class Refused(msgspec.Struct, tag=True):
    cause: str
    file: str
    is_the_recording: bool  # and not the models, which would fail on the next recording too


class Crashed(msgspec.Struct, tag=True):
    traceback: str


Job = Measure | Prepare | Listen
Event = Working | Recognised | Done | Refused | Crashed
