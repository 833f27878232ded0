"""Scores for the report card that were made elsewhere."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from earwitness.domain.errors import InputError, by_row
from earwitness.domain.rating.values import as_number
from earwitness.domain.words import listed, quoted, shortened
from earwitness.formats import json_file
from earwitness.formats.sheets import first_named, sheets_under
from earwitness.formats.source import Source, located
from earwitness.simulation.playground.card.measures import SURVEYS

# By the part of an evaluation, and then by our measure: its key for a participant, and any other that stands for it.
_KEYS: dict[str, dict[str, tuple[str, ...]]] = {
    "interviewer_behavior": {
        "coherence": ("coherence",),
        "adaptiveness": ("adaptiveness",),
        "leading": ("leading_questions", "leading_utterances"),
        "unclear": ("unclear_questions", "unclear_utterances"),
        "rapport": ("support_rapport", "support_rapport_utterances"),
    },
    "participant_experience": {"comfort": ("comfort_level",), "overall_experience": ("overall_experience",)},
    "participant_responses": {
        "relevant_volume": ("relevant_response_volume",),
        "novel_responses": ("novel_responses",),
        "guide_coverage": ("interview_guide_coverage",),
    },
    "conversation_length": {
        "turns": ("n_turns", "avg_turns"),
        "response_length": ("response_length", "avg_response_length"),
    },
}
_IDS = ("transcript", "transcriptid", "interviewid", "id", "participantid", "participant", "name")
_SURVEY_COLUMNS = {
    "comfort": ("comfort", "comfortlevel", "surveycomfort"),
    "overall_experience": ("overallexperience", "experience", "overall", "surveyexperience"),
}


def read_evaluation(source: Source) -> tuple[str, dict[str, list[float]]]:
    """Returns the judge's name, and each measure's scores. Where only an average is given, that is the one score."""
    with located(source):
        document = json_file.only_object(source, "an evaluation")
        scores = dict[str, list[float]]()
        results = document["results"] if isinstance(document.get("results"), dict) else document
        for name, measures in _KEYS.items():
            part = results.get(name) or {}
            people = (part.get("per_participant") or []) if isinstance(part, dict) else None
            if not isinstance(people, list) or not all(isinstance(entry, dict) for entry in people):
                raise InputError("it must be an object, with a list of objects under “per_participant”.", place=name)
            for measure, keys in measures.items():
                own = []
                for number, entry in enumerate(people, 1):
                    own += _score(entry, keys, f"{name}, participant {number}")
                if found := own or _score(part, keys, name):
                    scores[measure] = found
        if not scores:
            raise InputError(f"this is not an evaluation: it has no scores under {listed(map(quoted, _KEYS), 'or')}.")
    judge = document.get("judge_model")
    return shortened(judge, 200) if isinstance(judge, str) else "", scores


def _score(entry: Mapping[str, Any], keys: tuple[str, ...], place: str) -> list[float]:
    """Returns the score under the first of these keys that has one, as a list of one or none."""
    for key in keys:
        value = entry.get(key)
        if value is None:
            continue
        if key.endswith("utterances") and isinstance(value, list):
            value = len(value)
        number = as_number(str(value))
        if number is None or not 0 <= number < 1e12:
            raise InputError(f"{quoted(key)} must be a number of 0 or more, not {quoted(value)}.", place=place)
        return [float(number)]
    return []


class SurveyRow(NamedTuple):
    transcript: str
    scores: dict[str, float]  # by the key of metadata
    place: str


def read_survey(source: Source) -> list[SurveyRow]:
    """Returns a row for each transcript that has a score. All the faulty rows are reported together."""

    def is_header(keys: Sequence[str]) -> bool:
        return bool(first_named(keys, _IDS)) and any(first_named(keys, names) for names in _SURVEY_COLUMNS.values())

    with located(source):
        sheet = next(sheets_under(source, is_header), None)
        if sheet is None:
            raise InputError("a survey needs a column “transcript”, and “comfort” or “overall experience”.")
        columns = {}
        for measure, names in _SURVEY_COLUMNS.items():
            if column := sheet.named(*names):
                columns[SURVEYS[measure]] = column
        rows: dict[str, SurveyRow] = {}
        faults = []
        for place, cells in sheet.rows():
            name = cells[sheet.named(*_IDS)].strip()
            given = {key: cells[c].strip() for key, c in columns.items()}
            numbers = {key: as_number(text) for key, text in given.items()}
            scores = {key: number for key, number in numbers.items() if number is not None}
            if wrong := [text for key, text in given.items() if text and key not in scores]:
                faults.append(
                    InputError(f"{quoted(wrong[0])} is not a number. Leave a missing score blank.", place=place)
                )
            elif scores and not name:
                faults.append(InputError("it does not say which transcript it is of.", place=place))
            elif scores and rows.setdefault(name, SurveyRow(name, scores, place)).scores != scores:
                faults.append(InputError(f"{quoted(name)} has other scores on {rows[name].place}.", place=place))
        if faults:
            raise by_row(faults)
        if not rows:
            raise InputError("it holds no scores.")
    return list(rows.values())
