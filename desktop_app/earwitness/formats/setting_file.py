"""A setting as the study file of the `interviewplayground` package."""

import json
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.rating.values import as_number
from earwitness.domain.simulation.setting import RECALLED, TRAITS, Degree, Memory, Participant, Setting
from earwitness.domain.transcripts.transcript import Guide, Topic
from earwitness.domain.words import clean_name, name_key, plural, quoted
from earwitness.formats import json_file
from earwitness.formats.output import replacing
from earwitness.formats.source import Source, located

_DEGREES = {degree.casefold(): degree for degree in Degree}


def read_setting(source: Source) -> tuple[Setting, list[str]]:
    """Reads a study file, and returns its setting and the warnings about it."""
    with located(source):
        study = json_file.only_object(source, "a study file")
        if "interview_guide" not in study:
            raise InputError("this is not a study file: it has no “interview_guide”.")
        topics = tuple(_topic(entry, n) for n, entry in enumerate(_list(study, "interview_guide"), 1))
        guide = Guide(topics, _texts(study, "research_questions"), _texts(study, "insights"))
        people = []
        names = Counter[str]()
        entries = _list(study, "participants")
        for number, entry in enumerate(entries, 1):
            try:
                people.append(_participant(entry, number, names))
            except InputError as error:
                raise error.within(f"participant {number}") from None
        name = clean_name(_text(study, "name") or source.stem.replace("_", " "), "setting")
        setting = Setting(name, guide, tuple(people), _text(study, "notice"))
        setting.check()
    unknown = 0
    for entry in entries:
        unknown += sum(not entry.get(trait) for trait in TRAITS)
    said = sum(bool(entry.get("transcript")) for entry in entries)
    warnings = []
    if unknown:
        warnings.append(f"{source.name}: {plural(unknown, 'trait is', 'traits are')} not given, and taken as Medium.")
    if said:
        held = plural(said, "interview")
        warnings.append(f"{source.name}: it also holds {held}. Import it as transcripts for those.")
    return setting, warnings


def _list(record: Mapping[str, Any], key: str) -> list[Any]:
    found = record.get(key)
    if not isinstance(found, list | None):
        raise InputError(f"{quoted(key)} must be a list.")
    return found or []


def _text(record: Mapping[str, Any], key: str) -> str:
    found = record.get(key)
    if not isinstance(found, str | None):
        raise InputError(f"{quoted(key)} must be text.")
    return (found or "").strip()


def _texts(record: Mapping[str, Any], key: str) -> tuple[str, ...]:
    if not all(isinstance(entry, str) and entry.strip() for entry in _list(record, key)):
        raise InputError(f"every entry of {quoted(key)} must be text, and not blank.")
    return tuple(" ".join(entry.split()) for entry in _list(record, key))


def _whole(value: Any) -> int | None:
    number = as_number(str(value))
    return number if type(number) is int else None


def _topic(entry: Any, number: int) -> Topic:
    entry = {"topic": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or not _text(entry, "topic"):
        raise InputError("each entry of the guide needs a “topic”.", place=f"topic {number}")
    return Topic(" ".join(_text(entry, "topic").split()), _texts(entry, "subtopics"))


def _participant(entry: Any, number: int, names: Counter[str]) -> Participant:
    if not isinstance(entry, dict):
        raise InputError("a participant must be an object.")
    name = clean_name(_text(entry, "name") or f"Participant {number}", "participant")
    names[name_key(name)] += 1
    traits = {trait: _DEGREES.get(_text(entry, trait).casefold() or "medium") for trait in TRAITS}
    for trait, degree in traits.items():
        if degree is None:
            raise InputError(f"{quoted(trait)} must be Low, Medium or High, not {quoted(entry[trait])}.")
    recalled = RECALLED if entry.get("retrieval_top_k") is None else _whole(entry["retrieval_top_k"])
    if recalled is None or recalled < 1:
        raise InputError("“retrieval_top_k” must be a whole number of 1 or more.")
    memories = []
    for at, memory in enumerate(_list(entry, "memories"), 1):
        try:
            memories.append(_memory(memory))
        except InputError as error:
            raise error.at(place=f"memory {at}") from None
    namesakes = names[name_key(name)]
    return Participant(
        f"{name} ({namesakes})" if namesakes > 1 else name,
        _text(entry, "persona"),
        {trait: degree for trait, degree in traits.items() if degree},
        tuple(memory for memory in memories if memory.content),  # Their blank ones are waiting to be generated.
        recalled,
    )


def _memory(entry: Any) -> Memory:
    entry = {"content": entry} if isinstance(entry, str) else entry
    if not isinstance(entry, dict) or "content" not in entry:
        raise InputError("a memory needs its “content”.")
    held = tuple(index for index in map(_whole, _list(entry, "insight_indices")) if index is not None)
    if len(held) < len(_list(entry, "insight_indices")):
        raise InputError("“insight_indices” must be whole numbers, counted from 0.")
    if any(entry.get(mark) not in (True, False, None) for mark in ("reflexive", "sensitive")):
        raise InputError("“reflexive” and “sensitive” must be true or false.")
    return Memory(_text(entry, "content"), held, bool(entry.get("reflexive")), bool(entry.get("sensitive")))


def guide_json(guide: Guide) -> dict[str, Any]:
    """Returns a guide under the keys of a study file."""
    return {
        "insights": guide.insights,
        "research_questions": guide.research_questions,
        "interview_guide": [{"topic": topic.name, "subtopics": topic.subtopics} for topic in guide.topics],
    }


def _participant_json(each: Participant) -> dict[str, Any]:
    keys = ("content", "insight_indices", "reflexive", "sensitive")
    return {
        "name": each.name,
        "persona": each.persona,
        **each.traits,
        "retrieval_top_k": each.recalled,
        "transcript": [],
        "memories": [dict(zip(keys, memory, strict=True)) for memory in each.memories],
    }


def write_setting(path: Path, setting: Setting) -> None:
    """Writes a setting as a study file in which nobody has been interviewed yet."""
    study = {
        "name": setting.name,
        **({"notice": setting.notice} if setting.notice else {}),
        **guide_json(setting.guide),
        "participants": [_participant_json(each) for each in setting.participants],
    }
    with replacing(path) as stream:
        stream.write(json.dumps(study, ensure_ascii=False, indent=1) + "\n")
