"""The body of a request, and how it gives way to a server that lacks a feature."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earwitness.domain.judges.calls import Request

# In the order tried. Each has the words by which a server names what it cannot take.
_CONCESSIONS = {
    "max_tokens sent as max_completion_tokens": r"max_tokens",
    "temperature left out": r"temperature",
    "seed left out": r"\bseed\b",
    "store left out": r"\bstore\b",
    "schema not enforced": r"response[_ ]format|json_schema|schema|structured output|grammar|guided",
    "JSON mode left out": r"response[_ ]format|json_object|json mode",
    "instructions sent as the user's": r"system (role|message|prompt)|\[0\]\.role|developer instr|must alternate",
}
_TOKENS, _TEMPERATURE, _SEED, _STORE, _SCHEMA, _JSON, _SYSTEM = _CONCESSIONS


@dataclass(frozen=True)
class RequestFormat:
    """The form in which requests are sent to one server: the standard one, less the features conceded."""

    conceded: frozenset[str] = frozenset()

    @property
    def adjustments(self) -> tuple[str, ...]:
        return tuple(name for name in _CONCESSIONS if name in self.conceded)

    def body(self, request: Request) -> dict[str, Any]:
        """Returns the JSON body of a request."""
        if request.inputs:
            return {"model": request.model, "input": list(request.inputs), "encoding_format": "float"}
        messages = [message._asdict() for message in request.messages]
        if _SYSTEM in self.conceded and [m.role for m in request.messages[:2]] == ["system", "user"]:
            messages[:2] = [{"role": "user", "content": "\n\n".join(m.content for m in request.messages[:2])}]
        form: dict[str, Any] | None = None
        if request.schema and _SCHEMA not in self.conceded:
            form = {"type": "json_schema", "json_schema": {"name": "reply", "strict": True, "schema": request.schema}}
        elif request.schema and _JSON not in self.conceded:
            form = {"type": "json_object"}
        body = {
            "model": request.model,
            "messages": messages,
            "response_format": form,
            "temperature": None if _TEMPERATURE in self.conceded else request.temperature,
            "max_completion_tokens" if _TOKENS in self.conceded else "max_tokens": request.max_tokens,
            "seed": None if _SEED in self.conceded else request.seed,
            "store": None if _STORE in self.conceded else False,
        }
        return {name: value for name, value in body.items() if value is not None}

    def yielding_to(self, complaints: Sequence[str], request: Request) -> "RequestFormat | None":
        """Returns a format without the first thing that a complaint names, if the request has it."""
        for words in complaints:
            for name, pattern in _CONCESSIONS.items():
                if re.search(pattern, words, re.IGNORECASE):
                    other = self._conceding(name, request)
                    if other:
                        return other
        return None

    def plainer(self, request: Request) -> "RequestFormat | None":
        """Returns a format without the next thing that does not change what is asked, for a complaint that names
        nothing.
        """
        for name in (_STORE, _SEED, _SCHEMA, _JSON):
            if other := self._conceding(name, request):
                return other
        return None

    def _conceding(self, name: str, request: Request) -> "RequestFormat | None":
        other = RequestFormat(self.conceded | {name})
        return other if other.body(request) != self.body(request) else None
