"""The answers and scores that InterviewSim writes beside a person's interviews."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.words import quoted
from earwitness.formats import json_file
from earwitness.formats.source import Source, located
from earwitness.formats.transcripts.published import COMPANIONS, PREPARED, objects
from earwitness.formats.transcripts.records import text_of

INPUT = PREPARED
_RESPONSES, _FACTS, _METRICS = COMPANIONS


class Scored(NamedTuple):
    value: str
    reason: str


class Response(NamedTuple):
    qa_id: str
    text: str
    scores: Mapping[str, Scored]  # by criterion


class Folder(NamedTuple):
    person: str
    responses: list[Response]
    summary: str


def folders_in(path: Path) -> list[Path]:
    """Returns the folders that have simulated answers, of this one and those in it."""
    found = [each.parent for each in (path / _RESPONSES, *sorted(path.glob(f"*/{_RESPONSES}"))) if each.is_file()]
    if not found:
        raise InputError(f"neither it nor any folder in it has a {_RESPONSES}.", file=path.name or str(path))
    return found


def read_folder(path: Path) -> Folder:
    """Reads one person's folder. It may lack the scores and the facts."""

    def read(name: str, part: Callable[[dict[str, Any]], Any], is_needed: bool = False) -> Any:
        if not is_needed and not (path / name).exists():
            return part({})
        source = Source.of(path / name)
        try:
            with located(source):
                return part(json_file.only_object(source, "it"))
        except InputError as error:
            raise InputError(error.cause, file=f"{path.name}/{name}", place=error.place) from None

    def responses(document: dict[str, Any]) -> dict[str, Response]:
        found: dict[str, Response] = {}
        for entry in objects(document, "generated_responses", "response_id", "qa_id", "response"):
            key = text_of(entry["response_id"])
            response = Response(text_of(entry["qa_id"]), text_of(entry["response"]).strip(), {})
            if key in found:
                raise InputError(f"the response {quoted(key)} is there twice.")
            if not response.text:
                raise InputError(f"the response {quoted(key)} is blank.")
            found[key] = response
        if len({each.qa_id for each in found.values()}) < len(found) or not found:
            raise InputError("it must hold one response to each of one or more questions.")
        return found

    def scored(document: dict[str, Any]) -> list[Response]:
        scores: dict[str, dict[str, Scored]] = {key: {} for key in given}
        for name, criterion, field in (
            ("content_similarity", "content_similarity", "score"),
            ("factual_consistency", "consistency", "label"),
        ):
            for entry in objects(document, name, "response_id", field):
                key = text_of(entry["response_id"])
                if key not in scores:
                    raise InputError(f"{quoted(key)} is not a response.", place=name)
                if criterion in scores[key]:
                    raise InputError(f"{quoted(key)} is scored twice.", place=name)
                scores[key][criterion] = Scored(text_of(entry[field]), text_of(entry.get("explanation")).strip())
        return [response._replace(scores=scores[key]) for key, response in given.items()]

    def summary(document: dict[str, Any]) -> str:
        facts = "\n".join(text_of(fact["text"]) for fact in objects(document, "facts", "text"))
        return text_of(document.get("summary")).strip() or facts

    person = read(INPUT, lambda document: text_of(document.get("personality_id")).strip(), is_needed=True)
    given: dict[str, Response] = read(_RESPONSES, responses, is_needed=True)
    return Folder(person, read(_METRICS, scored), read(_FACTS, summary))
