"""Transcripts as the files of InterviewSim and InterviewPlayground."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from earwitness.domain.datasets.release import Exported
from earwitness.domain.file_names import portable_stem
from earwitness.domain.simulation.setting import TRAITS, Degree
from earwitness.domain.transcripts.qa_pairs import pairs_of
from earwitness.domain.transcripts.transcript import Guide, Transcript
from earwitness.domain.words import name_key
from earwitness.formats.output import replacing
from earwitness.formats.setting_file import guide_json
from earwitness.formats.transcripts.published import PREPARED
from earwitness.formats.transcripts.writing import two_sided


def _free(name: str, taken: set[str]) -> str:
    """Takes the name, with a number after it if it is taken already."""
    found = name
    number = 1
    while found.casefold() in taken:
        number += 1
        found = f"{name}-{number}"
    taken.add(found.casefold())
    return found


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def person_of(each: Exported) -> str:
    """Returns who was interviewed, or the transcript's id where that is not known."""
    return each.transcript.details.person or each.transcript.id


def write_interview_sim(folder: Path, exported: Iterable[Exported]) -> None:
    """Writes a folder for each person. Each person's interviews must come together, in their order."""
    folder.mkdir()
    folders: set[str] = set()
    for _, group in groupby(exported, lambda each: name_key(person_of(each))):
        own = list(group)
        name = portable_stem(re.sub(r"[^\w-]+", "_", person_of(own[0])).strip("_")[:60], "person")
        with replacing(folder / _free(name, folders) / PREPARED) as stream:
            json.dump(_personality(own), stream, ensure_ascii=False, indent=1)


def _personality(own: Sequence[Exported]) -> dict[str, Any]:
    ids: set[str] = set()
    interviews = []
    for each in own:
        pairs = []
        for number, pair in enumerate(pairs_of(each.transcript.turns), 1):
            qa_id = _free(_text(pair.metadata.get("qa_id")).strip() or f"{each.transcript.id}-q{number}", ids)
            tags = dict.fromkeys(filter(None, (_text(tag).strip() for tag in _list(pair.metadata.get("tags")))))
            pairs.append({"qa_id": qa_id, "question": pair.question, "response": pair.answer, "tags": list(tags)})
        interviews.append({"interview_id": each.transcript.id, "sequence": each.sequence, "qa_pairs": pairs})
    profiles = {name: _first_given(own, name) for name in ("profile", "long_profile")}
    return {
        "schema_version": "1.0",
        "personality_id": person_of(own[0]),
        "personality": profiles,
        "interviews": interviews,
    }


def _first_given(own: Sequence[Exported], key: str) -> str:
    for each in own:
        if text := _text(each.transcript.details.metadata.get(key)):
            return text
    return ""


def _participant(transcript: Transcript) -> dict[str, Any]:
    """Returns an interview as a participant of a study. A trait that is not known is null: it is never made up."""
    known = transcript.details.metadata
    entry: dict[str, Any] = {"persona": _text(known.get("persona")), "name": transcript.id}
    for trait in TRAITS:
        degree = _text(known.get(trait)).capitalize()
        entry[trait] = degree if degree in tuple(Degree) else None
    if type(known.get("retrieval_top_k")) is int:
        entry["retrieval_top_k"] = known["retrieval_top_k"]
    entry["transcript"] = [{"role": role.value, "content": text} for role, text in two_sided(transcript.turns)]
    entry["memories"] = [each for each in _list(known.get("memories")) if isinstance(each, dict) and "content" in each]
    return entry


def write_playground(path: Path, exported: Iterable[Exported], guide: Guide) -> None:
    """Writes one InterviewPlayground study, with a participant for each interview."""
    with replacing(path) as stream:
        stream.write(json.dumps(guide_json(guide), ensure_ascii=False)[:-1] + ', "participants": [')
        for number, each in enumerate(exported):
            stream.write(",\n" if number else "\n")
            stream.write(json.dumps(_participant(each.transcript), ensure_ascii=False))
        stream.write("\n]}\n")
