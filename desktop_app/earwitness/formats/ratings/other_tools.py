"""The exports of Label Studio, Potato, Argilla and Prodigy, as plain tables."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.pairs.sides import SIDES
from earwitness.domain.rating.rating_row import FREE_TEXT
from earwitness.domain.rating.values import cell_text
from earwitness.formats.json_file import decoded, first_present
from earwitness.formats.ratings.cell_kinds import holds_answers
from earwitness.formats.ratings.vote_words import names_a_system, side_columns

Records = list[tuple[str, dict[str, str]]]  # each with its place in the file

TASK_DATA = "task data"  # a hash, by which a task is known in another project that gave it another id
SPANS = "To make a study of the spans, import the file as transcripts (`earwitness import`)."
SPANS_ARE_NO_RATINGS = f"The export has spans, which are not ratings. {SPANS}"
_ANSWER_KEYS = ("choices", "rating", "number", "taxonomy", "text", "selected")
_UPLOAD = re.compile(r"/data/upload/\d+/[\da-f]{8}-")
_SPAN = re.compile(r"""["']start["']: ?["']?\d+["']?[,}]""")
_FIELDS = ("", "slider", "number", "text_box", "select-one")
_TICKED = ("on", "true", "1", "yes")


def as_text(value: Any) -> str:
    """Returns a JSON value as a cell. Label Studio wraps an answer in an object, or a list of one."""
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        value = value[0]
    if isinstance(value, dict) and "start" not in value:
        inner = first_present(value, (*_ANSWER_KEYS, "email", "id", ""), otherwise=value)
        value = inner[0] if isinstance(inner, list) and len(inner) == 1 else inner
    if isinstance(value, bool):
        return str(value).lower()
    return compact_json(value) if isinstance(value, dict) else cell_text(value)


def is_wrapped(value: Mapping[str, Any]) -> bool:
    """Whether an object is one answer, a span or a person, as Label Studio writes them."""
    return "start" in value or "email" in value or (len(value) == 1 and next(iter(value)) in _ANSWER_KEYS)


def holds_spans(record: Mapping[str, Any]) -> bool:
    """Whether a record of Potato's, or a row of one of Label Studio's flat exports, has any span."""
    for name, value in record.items():
        is_for_spans = name in ("spans", "span_annotations") or name.endswith("._spans") or "annotation_id" in record
        if is_for_spans and isinstance(value, str | list | dict) and _SPAN.search(str(value)):
            return True
    return False


def is_label_studio(values: Sequence[tuple[str, Any]]) -> bool:
    """Whether these are the tasks of Label Studio's full JSON export."""
    return all(isinstance(task.get("annotations"), list) and "data" in task for _, task in values)


def label_studio(tasks: Sequence[tuple[str, Any]], warnings: list[str]) -> Records:
    """Returns a row for each answer of each person or model, and for each criterion of a task that was skipped."""
    found: Records = []
    skips = []
    for place, task in tasks:
        data = task["data"] if isinstance(task["data"], dict) else {}
        about = {"item": as_text(data.get("id", task.get("id")))}
        about[TASK_DATA] = "" if "id" in data else content_hash(_UPLOAD.sub("", compact_json(data)))
        about["transcript"] = as_text(first_present(data, ("transcript_id", "interview_id")))
        for rater, kind, entry in label_studio_raters(task):
            row = about | {"rater": rater, "rater_kind": kind}
            if entry.get("was_cancelled"):
                skips.append((place, row))
                continue
            for result in _objects(entry.get("result")):
                value = result.get("value")
                if not isinstance(value, dict) or "start" in value or not value.keys() & set(_ANSWER_KEYS):
                    warnings[:] = [f"Label Studio's spans and regions are not ratings, and were left out. {SPANS}"]
                    continue
                level = FREE_TEXT if result.get("type") == "textarea" else ""
                answer = {"criterion": as_text(result.get("from_name")), "value": as_text(value), "level": level}
                if result.get("type") == "pairwise":
                    answer |= _systems(data) | {"scale": cell_text(SIDES)}
                found.append((place, row | answer))
    if any(isinstance(each, int) for _, task in tasks for each in _listed(task.get("predictions"))):
        warnings.append("The export has only the ids of its predictions, so there is no judge. Export them in full.")
    levels = {row["criterion"]: row["level"] for _, row in found}
    for place, row in skips:
        found += [
            (place, row | {"criterion": name, "status": "skipped", "level": level}) for name, level in levels.items()
        ]
    return found


def _systems(data: Mapping[str, Any]) -> dict[str, str]:
    """Returns the systems on the two sides of a Pairwise task, if its data name them beside the texts."""
    for both in side_columns(list(data)):
        if all(names_a_system(name) for name in both):
            return dict(zip(SIDES, (as_text(data[name]) for name in both), strict=True))
    return {}


def label_studio_raters(task: Mapping[str, Any]) -> list[tuple[str, str, dict[str, Any]]]:
    """Returns each rater of a task, their kind, and their annotation or prediction."""
    annotations = _objects(task["annotations"])
    predictions = _objects(task.get("predictions")) + _objects([entry.get("prediction") for entry in annotations])
    people = [(as_text(entry.get("completed_by")), "person", entry) for entry in annotations]
    judges = {as_text(entry.get("model_version")) or "model": entry for entry in predictions if entry}
    return people + [(name, "judge", entry) for name, entry in judges.items()]


def is_label_studio_table(header: Iterable[str]) -> bool:
    """Whether this is the header of one of Label Studio's flat exports."""
    return {"annotation_id", "annotator"} <= set(header)


def unwrapped(cell: str) -> str:
    """Returns the answer in a cell, without the JSON that Label Studio may put round it, or an upload's own name."""
    cell = _UPLOAD.sub("", cell)
    if cell.startswith(("{", "[{")):
        with suppress(InputError):
            return as_text(decoded(cell))
    return cell


def is_potato(header: Iterable[str]) -> bool:
    """Whether these are the columns, or keys, of a Potato export."""
    names = set(header)
    if "label_annotations" in names and names & {"user_id", "id"}:  # as its earlier versions write it
        return True
    return {"instance_id", "user_id"} <= names and (
        "labels" in names or any("." in name or ":::" in name for name in names)
    )


def potato_labels(row: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Gathers a row's cells by scheme, since Potato's CSV has a column for each point of each scale."""
    labels: dict[str, dict[str, str]] = {}
    for name, cell in row.items():
        scheme, found, point = name.partition(":::" if ":::" in name else ".")
        if found and cell.strip() and point != "_spans":
            labels.setdefault(scheme, {})[point] = cell.strip()
    return labels


def potato(entries: Iterable[tuple[str, Any, Any, Any]]) -> Records:
    """Returns a row for each scheme of each entry.

    An entry is a place, an item, a rater, and what they ticked or typed in each scheme.
    """
    found: Records = []
    for place, item, rater, labels in entries:
        if not isinstance(labels, dict):
            continue
        for scheme, points in labels.items():
            if isinstance(points, dict):
                given = {name: as_text(cell) for name, cell in points.items()}
            else:
                given = {"": as_text(points)}
            about = {"item": as_text(item), "rater": as_text(rater)}
            if _is_multirate(given):
                found += [(place, about | {"criterion": name, "value": cell}) for name, cell in given.items()]
                continue
            chosen = [_chosen(name, cell) for name, cell in given.items() if cell]
            row = about | {
                "criterion": scheme,
                "level": FREE_TEXT if "text_box" in given else "",
                "value": cell_text(chosen) if len(chosen) > 1 else "".join(chosen),
            }
            found.append((place, row))
    return found


def _is_multirate(given: Mapping[str, str]) -> bool:
    """Whether a scheme rates several things, each with a value of its own, instead of ticking some of them."""
    if any(name in _FIELDS or name.startswith("scale_") for name in given):
        return False
    own = [cell for name, cell in given.items() if cell and cell.lower() not in (*_TICKED[:2], name.lower())]
    return len(own) > 1


def is_argilla(record: Mapping[str, Any]) -> bool:
    """Whether this is a record of Argilla's, flattened or not."""
    return isinstance(record.get("responses"), dict) or any(name.endswith(".responses.users") for name in record)


def argilla(records: Sequence[tuple[str, Any]]) -> Records:
    """Returns a row for each response to each question. One that was discarded is a skip, and a draft no answer."""
    statuses = {"discarded": "skipped", "draft": "missing"}
    found: Records = []
    for place, record in records:
        for question, user, value, status in _argilla_responses(record):
            row = {"item": as_text(record.get("id")), "rater": as_text(user), "criterion": question}
            status = statuses.get(as_text(status), "")
            found.append((place, row | {"value": "" if status else as_text(value), "status": status}))
    written: dict[str, list[str]] = defaultdict(list)
    for _, row in found:
        written[row["criterion"]] += filter(None, [row["value"]])
    in_words = {question for question, cells in written.items() if not holds_answers(cells)}
    return [(place, row | {"level": FREE_TEXT if row["criterion"] in in_words else ""}) for place, row in found]


def is_prodigy(record: Mapping[str, Any]) -> bool:
    """Whether this is a record of Prodigy's."""
    return {"_input_hash", "_task_hash", "answer"} <= record.keys()


def prodigy(records: Sequence[tuple[str, Any]], owner: str) -> Records:
    """Returns a row for each choice, or for each label that was accepted or rejected. To ignore a task is a skip."""
    found: Records = []
    is_single = all(len(_listed(record.get("accept"))) <= 1 for _, record in records)
    for place, record in records:
        rater = first_present(record, ("_annotator_id", "_session_id"))
        row = {"item": as_text(record.get("id", record.get("_input_hash"))), "rater": as_text(rater) or owner}
        answer = as_text(record.get("answer"))
        if "options" in record or "accept" in record:
            chosen = [as_text(option) for option in _listed(record.get("accept"))]
            value = "".join(chosen) if is_single else cell_text(chosen)
            is_skipped = answer != "accept"
        else:
            row["criterion"] = as_text(record.get("label"))
            value = answer
            is_skipped = answer == "ignore"
        row |= {"value": "" if is_skipped else value, "status": "skipped" if is_skipped else ""}
        found.append((place, row | {"text": as_text(record.get("text"))}))
    return found


def _argilla_responses(record: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any, Any]]:
    """Yields each response's question, user, value and status."""
    responses = record.get("responses")
    for question, own in responses.items() if isinstance(responses, dict) else ():
        for each in _objects(own):
            yield question, each.get("user_id"), each.get("value"), each.get("status")
    for name, users in record.items():
        if name.endswith(".responses.users"):
            question = name.removesuffix(".responses.users")
            values = _listed(record.get(f"{question}.responses"))
            statuses = _listed(record.get(f"{question}.responses.status"))
            for user, value, status in zip_longest(_listed(users), values, statuses):
                yield question, user, value, status


def _chosen(name: str, cell: str) -> str:
    """Returns the name of what was ticked, or what is in a field."""
    if name in _FIELDS or name.startswith("scale_"):
        return cell
    return name if cell.lower() in (*_TICKED, name.lower()) or cell.isdigit() else cell


def _objects(value: Any) -> list[dict[str, Any]]:
    return [entry for entry in _listed(value) if isinstance(entry, dict)]


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
