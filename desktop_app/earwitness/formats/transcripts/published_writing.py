"""Transcripts as the files of InterviewSim and InterviewPlayground."""

import json
import re
from collections.abc import Iterable, Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any

from earwitness.domain.file_names import portable_stem
from earwitness.domain.pairs import pairs_of
from earwitness.domain.release import Exported
from earwitness.domain.setting import TRAITS
from earwitness.domain.transcript import Guide
from earwitness.domain.words import name_key
from earwitness.formats.output import replacing
from earwitness.formats.transcripts.published import PREPARED
from earwitness.formats.transcripts.writing import two_sided


def _free(name: str, taken: set[str]) -> str:
    found = next(each for n in count(1) if (each := name + f"-{n}" * (n > 1)).casefold() not in taken)
    taken.add(found.casefold())
    return found


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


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
            tags = pair.metadata.get("tags")
            pairs.append(
                {
                    "qa_id": _free(_text(pair.metadata.get("qa_id")).strip() or f"{each.transcript.id}-q{number}", ids),
                    "question": pair.question,
                    "response": pair.answer,
                    "tags": list(dict.fromkeys(filter(None, (_text(tag).strip() for tag in tags))))
                    if isinstance(tags, list)
                    else [],
                }
            )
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


def write_playground(path: Path, exported: Iterable[Exported], guide: Guide) -> None:
    """A trait that is not known is null: it is never made up."""
    setting = {
        "insights": guide.insights,
        "research_questions": guide.research_questions,
        "interview_guide": [{"topic": topic.name, "subtopics": topic.subtopics} for topic in guide.topics],
    }
    with replacing(path) as stream:
        stream.write(json.dumps(setting, ensure_ascii=False)[:-1] + ', "participants": [')
        for number, each in enumerate(exported):
            known = each.transcript.details.metadata
            memories, top = known.get("memories"), known.get("retrieval_top_k")
            participant = {
                "persona": _text(known.get("persona")),
                "name": each.transcript.id,
                **{
                    trait: _text(known.get(trait)).capitalize()
                    if _text(known.get(trait)).capitalize() in ("Low", "Medium", "High")
                    else None
                    for trait in TRAITS
                },
                **({"retrieval_top_k": top} if type(top) is int else {}),
                "transcript": [
                    {"role": role.value, "content": text} for role, text in two_sided(each.transcript.turns)
                ],
                "memories": [m for m in memories if isinstance(m, dict) and "content" in m]
                if isinstance(memories, list)
                else [],
            }
            stream.write("," * bool(number) + "\n" + json.dumps(participant, ensure_ascii=False))
        stream.write("\n]}\n")
