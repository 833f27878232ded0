"""A model's summary of a candidate, in which every point must name the interviews that show it."""

import json
from collections.abc import Mapping, Sequence

from earwitness.domain.judges.calls import Fault, Message, UnusableError
from earwitness.domain.simulation.exam import SummaryPoint, known
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.transcript import Turn
from earwitness.domain.words import shortened
from earwitness.llm.model_client import ModelClient
from earwitness.llm.structured import object_schema, only_object, text_at
from earwitness.simulation.prompts import filled, prompts_of

READ_AT_MOST = 20  # interviews
_SIDES = ("strengths", "weaknesses")
_POINTS = 3
_CITED = 3


def _digest(number: int, turns: Sequence[Turn]) -> str:
    said = []
    for turn in turns:
        grade = {key: known(turn, key) for key in ("correct", "error") if known(turn, key) is not None}
        said.append({turn.speaker: shortened(turn.text, 300), **grade})
    return f"{number}. {json.dumps(said, ensure_ascii=False)}"


async def summary_of(client: ModelClient, model: Model, interviews: Mapping[str, Sequence[Turn]]) -> list[SummaryPoint]:
    """Has a model write strengths and weaknesses from the `interviews`, which are by conversation."""
    numbered = dict(enumerate(interviews, 1))
    cited = {"type": "array", "items": {"type": "integer", "enum": list(numbered)}}
    points = {"type": "array", "items": object_schema({"point": {"type": "string"}, "evidence": cited})}

    def finding(side: str, point: object) -> SummaryPoint:
        text = text_at(point, "point")
        evidence = point.get("evidence") if isinstance(point, dict) else None
        if not (isinstance(evidence, list) and evidence and all(type(n) is int and n in numbered for n in evidence)):
            raise UnusableError(Fault.UNPARSEABLE, "a point of the summary has no evidence among the interviews.")
        return SummaryPoint(side == _SIDES[0], text, tuple(dict.fromkeys(numbered[n] for n in evidence))[:_CITED])

    def read(text: str) -> list[SummaryPoint]:
        document = only_object(text, set(_SIDES))
        found = []
        for side in _SIDES:
            given = document.get(side)
            if isinstance(given, list):
                found += [finding(side, point) for point in given[:_POINTS]]
        if not found:
            raise UnusableError(Fault.UNPARSEABLE, "the summary is empty.")
        return found

    digests = "\n".join(_digest(number, interviews[key]) for number, key in numbered.items())
    task = [Message("user", filled(prompts_of("exam")["summary"], interviews=digests))]
    return await client.insist(model, task, 0, read, object_schema(dict.fromkeys(_SIDES, points)))
