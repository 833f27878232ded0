"""Transcripts as the files of InterviewSim and InterviewPlayground."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import count, groupby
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
    found = next(each for n in count(1) if (each := name + f"-{n}" * (n > 1)).casefold() not in taken)
    taken.add(found.casefold())
    return found


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def person_of(each: Exported) -> str:
    return each.transcript.details.person or each.transcript.id


def write_interview_sim(folder: Path, exported: Iterable[Exported]) -> None:
    """Each person's interviews must come together, in their order."""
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
    profiles = {
        name: next(filter(None, (_text(each.transcript.details.metadata.get(name)) for each in own)), "")
        for name in ("profile", "long_profile")
    }
    return {
        "schema_version": "1.0",
        "personality_id": person_of(own[0]),
        "personality": profiles,
        "interviews": interviews,
    }


def _participant(transcript: Transcript) -> dict[str, Any]:
    """A trait that is not known is null: it is never made up."""
    known = transcript.details.metadata
    degrees = {trait: _text(known.get(trait)).capitalize() for trait in TRAITS}
    recalled = known.get("retrieval_top_k")
    return {
        "persona": _text(known.get("persona")),
        "name": transcript.id,
        **{trait: degree if degree in tuple(Degree) else None for trait, degree in degrees.items()},
        **({"retrieval_top_k": recalled} if type(recalled) is int else {}),
        "transcript": [{"role": role.value, "content": text} for role, text in two_sided(transcript.turns)],
        "memories": [each for each in _list(known.get("memories")) if isinstance(each, dict) and "content" in each],
    }


def write_playground(path: Path, exported: Iterable[Exported], guide: Guide) -> None:
    with replacing(path) as stream:
        stream.write(json.dumps(guide_json(guide), ensure_ascii=False)[:-1] + ', "participants": [')
        for number, each in enumerate(exported):
            stream.write("," * bool(number) + "\n" + json.dumps(_participant(each.transcript), ensure_ascii=False))
        stream.write("\n]}\n")
