"""Exam questions, from a table or JSON. GSM8K and MATH are read as they are published."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.exam import Problem
from earwitness.domain.words import plural
from earwitness.formats import json_file
from earwitness.formats.archives import office_kind
from earwitness.formats.sheets import first_named, sheets_under
from earwitness.formats.source import Source, located
from earwitness.simulation.exam.answer_check import boxed

_COLUMNS = (("question", "problem"), ("answer", "finalanswer"), ("solution",), ("topic", "subject", "type"))


def read_questions(source: Source) -> tuple[list[Problem], list[str]]:
    """With any warning."""
    found, repeats = dict[str, Problem](), 0
    with located(source):
        for place, record in _records(source):
            try:
                problem = _problem(record)
            except InputError as error:
                raise error.at(place=place) from None
            repeats += problem.key in found
            if found.setdefault(problem.key, problem).answer != problem.answer:
                raise InputError("this question came earlier with another answer.", place=place)
        if not found:
            raise InputError("it holds no questions.")
    return list(found.values()), [f"Left out as repeats: {plural(repeats, 'question')}."] * bool(repeats)


def _is_header(keys: Sequence[str]) -> bool:
    return bool(first_named(keys, _COLUMNS[0]) and first_named(keys, (*_COLUMNS[1], *_COLUMNS[2])))


def _records(source: Source) -> Iterator[tuple[str, Any]]:
    if office_kind(source) != "xlsx" and json_file.is_json(source):
        for place, value in json_file.values(source):
            yield from _listed(place, value) if isinstance(value, list) else [(place, value)]
    elif sheets := list(sheets_under(source, _is_header)):
        yield from (row for sheet in sheets for row in sheet.rows())
    else:
        raise InputError("questions need a table, or JSON Lines, with the columns “question” and “answer”.")


def _listed(place: str, values: Iterable[Any]) -> Iterator[tuple[str, Any]]:
    return ((f"{place}, entry {number}".lstrip(", "), value) for number, value in enumerate(values, 1))


def _text(record: Mapping[str, Any], keys: Sequence[str]) -> str:
    if isinstance(value := record.get(first_named(record, keys) or keys[0]), dict | list):
        raise InputError(f"its {keys[0]} must be text or a number.")
    return "" if value is None else str(value).strip()


def _problem(record: Any) -> Problem:
    if not isinstance(record, dict):
        raise InputError("it must be an object with a question and an answer.")
    question, answer, solution, topic = (_text(record, keys) for keys in _COLUMNS)
    working, is_gsm8k, result = answer.rpartition("####")
    if is_gsm8k and "\n" not in result:
        answer, solution = result.strip(), solution or working.strip()
    if not question or not (answer := answer or boxed(solution)):
        raise InputError("it has no answer, and no \\boxed{} one in a solution." if question else "it has no question.")
    return Problem(question, answer, solution, topic)
