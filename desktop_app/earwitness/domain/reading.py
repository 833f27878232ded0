"""The choices that a user can make about how a file is read."""

from dataclasses import dataclass

from earwitness.domain.transcript import Origin


@dataclass(frozen=True)
class ReadOptions:
    origin: Origin | None = None
    interviewers: tuple[str, ...] = ()
    encoding: str = ""
