"""The spans in Label Studio's exports: `Labels` on a text, and `ParagraphLabels` on a dialogue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

from earwitness.domain.characters import one_line
from earwitness.domain.errors import InputError
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.words import quoted
from earwitness.formats.json_file import first_present
from earwitness.formats.passages.coded_project import Coder
from earwitness.formats.passages.coded_text import CodedFile, CodedText, Span
from earwitness.formats.ratings.other_tools import as_text, label_studio_raters

Record = dict[str, Any]

_LABELS = ("labels", "paragraphlabels")
_ABOUT_A_ROW = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_NAMES = ("transcript_id", "interview_id", "id", "title", "name")
_SPEAKERS = ("author", "speaker", "name", "role")
_WORDS = ("text", "content", "utterance")


def _is_span(value: Any) -> bool:
    """A stretch of a recording has a start and labels too, but it has a channel, or fractions and no words."""
    if not isinstance(value, dict) or "channel" in value or not value.keys() & set(_LABELS):
        return False
    return type(value.get("start")) is int or "paragraphlabels" in value or _is_quoted(value)


def _is_quoted(value: Record) -> bool:
    return "text" in value and as_text(value.get("start")).isdecimal()  # In HTML, a start is a path.


def tasks_with_spans(records: Sequence[Record]) -> list[Record]:
    """Returns the tasks of a full or a flat export, if it is Label Studio's and has any span."""
    tasks = list(records)
    if all("annotation_id" in record and "annotator" in record for record in records):
        tasks = _gathered(records)
    if not all(isinstance(task.get("annotations"), list) and isinstance(task.get("data"), dict) for task in tasks):
        return []
    results = (result for task in tasks for *_, entry in label_studio_raters(task) for result in _results(entry))
    return tasks if any(_is_span(result.get("value")) for result in results) else []


def _gathered(rows: Sequence[Record]) -> list[Record]:
    """Makes tasks of the rows of JSON-MIN or CSV, in which each annotation repeats its task's data."""
    tasks: dict[str, Record] = {}
    for row in rows:
        data = {}
        results = []
        for name, cell in row.items():
            if isinstance(cell, list) and any(map(_is_span, cell)):
                results += [{"from_name": name, "to_name": "", "value": value} for value in cell]
            elif name not in _ABOUT_A_ROW:
                data[name] = cell
        task = tasks.setdefault(as_text(row.get("id")), {"id": row.get("id"), "data": data, "annotations": []})
        if row["annotator"]:
            task["annotations"].append({"completed_by": row["annotator"], "result": results})
    return list(tasks.values())


def _results(entry: Mapping[str, Any]) -> list[Record]:
    found = entry.get("result")
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def read_tasks(tasks: Sequence[Record], name: str) -> CodedFile:
    """Returns each task's text with its spans. Predictions become a judge's."""
    entries = [entry for task in tasks for *_, entry in label_studio_raters(task)]
    spans = [result for entry in entries for result in _results(entry) if _is_span(result.get("value"))]
    is_dialogue = any("paragraphlabels" in result["value"] for result in spans)
    units = ("utf-16", "code-points") if is_dialogue else ("code-points", "utf-16")
    found = CodedFile(name, (*units, *(f"{unit}+lf" for unit in units)), False, has_quotations=True)
    found.account.append("An annotation that was submitted with no spans counts as “nothing to mark”.")
    has_groups = len({as_text(result.get("from_name")) for result in spans}) > 1
    fields = _fields(tasks)
    for number, task in enumerate(tasks, 1):
        title = one_line(as_text(first_present(task["data"], _NAMES))) or f"task-{task.get('id', number)}"
        texts = {}
        for field in dict.fromkeys(fields.values()):
            if coded := _text(task["data"].get(field), title if len(set(fields.values())) == 1 else f"{title} {field}"):
                texts[field] = coded
            else:
                found.left_out["task with no text|tasks with no text"] += 1
        found.texts += texts.values()
        for coder, entry in _latest(task, found).items():
            for coded in texts.values():
                coded.finished.append(coder)
            memos = _memos(entry)
            for result in _results(entry):
                value = result.get("value")
                if not _is_span(value):
                    found.left_out["answer that is not a span|answers that are not spans"] += not _is_comment(result)
                    continue
                coded = texts.get(fields[as_text(result.get("to_name"))])
                if coded is None:
                    raise InputError("it has spans but not their text. Export it with its data.", place=quoted(title))
                above = found.code(as_text(result.get("from_name"))) if has_groups else None
                labels = first_present(result["value"], _LABELS)
                found.left_out["span with no label|spans with no label"] += not labels
                for label in labels or ():
                    marked = Span(coder, found.code(as_text(label), above), 0, 0, memos.get(result.get("id"), ""))
                    coded.spans += _placed(marked, result["value"], coded)
    if found.left_out["answer that is not a span|answers that are not spans"]:
        found.warnings.append("To bring in its choices and ratings too, make a study from ratings of the same file.")
    return found


def _latest(task: Record, found: CodedFile) -> dict[Coder, Record]:
    latest: dict[Coder, Record] = {}
    for rater, kind, entry in sorted(label_studio_raters(task), key=lambda each: as_text(each[2].get("updated_at"))):
        coder = Coder(one_line(rater) or "Unnamed coder", RaterKind(kind))
        if entry.get("was_cancelled"):
            found.left_out["skip"] += 1
            continue
        found.left_out["earlier annotation by the same person|earlier annotations by the same person"] += (
            coder in latest
        )
        latest[coder] = entry
    return latest


def _fields(tasks: Sequence[Record]) -> dict[str, str]:
    """Returns the field of the data that each tag shows. The export does not say, so the spans' own words do."""
    votes: dict[str, dict[str, tuple[int, bool, int]]] = defaultdict(dict)
    for task in tasks:
        words = {field: coded for field, value in task["data"].items() if (coded := _text(value, ""))}
        for *_, entry in label_studio_raters(task):
            for result in _results(entry):
                if not _is_span(result.get("value")):
                    continue
                tag = as_text(result.get("to_name"))
                own = votes[tag]
                quotation = as_text(result["value"].get("text")).strip()
                for field, coded in words.items():
                    if bool(coded.paragraphs) == ("paragraphlabels" in result["value"]):
                        quoted_so_far, _, length = own.get(field, (0, False, 0))
                        own[field] = (quoted_so_far + (quotation in coded.text), field == tag, length + len(coded.text))
    return {tag: max(own, key=own.__getitem__, default="") for tag, own in votes.items()}


def _text(value: Any, name: str) -> CodedText | None:
    if isinstance(value, str):
        is_address = value.startswith(("/data/", "http://", "https://", "s3://", "gs://")) and " " not in value
        return CodedText(name, value) if value.strip() and not is_address else None
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        return None
    said = [
        (as_text(first_present(each, _SPEAKERS)).strip(" :"), as_text(first_present(each, _WORDS))) for each in value
    ]
    text = "\n".join(words for _, words in said)
    return CodedText(name, text, paragraphs=said) if text.strip() else None


def _is_comment(result: Record) -> bool:
    value = result.get("value")
    return result.get("type") == "textarea" and isinstance(value, dict) and "start" in value


def _memos(entry: Record) -> dict[Any, str]:
    """Returns what was typed about each region, by its id."""
    notes: dict[Any, list[str]] = defaultdict(list)
    for result in _results(entry):
        for typed in (result.get("meta"), result["value"] if _is_comment(result) else None):
            if isinstance(typed, dict) and isinstance(typed.get("text"), list) and result.get("id"):
                notes[result["id"]] += map(as_text, typed["text"])
    return {region: "\n".join(dict.fromkeys(lines)) for region, lines in notes.items()}


def _placed(marked: Span, value: Record, coded: CodedText) -> list[Span]:
    """Gives a span its offsets. One that runs over several paragraphs becomes one in each."""
    quotation = as_text(value.get("text"))
    if "paragraphlabels" not in value:
        return [marked._replace(start=int(value["start"]), end=int(value["end"]), quotation=quotation)]
    first = int(value["start"])
    last = int(value["end"])
    if not 0 <= first <= last < len(coded.paragraphs):
        cause = f"a span runs from paragraph {first} to {last}, counted from 0, and there are {len(coded.paragraphs)}."
        raise InputError(cause, place=quoted(coded.name))
    starts = [0, *accumulate(len(words) + 1 for _, words in coded.paragraphs)]
    spans = []
    for at in range(first, last + 1):
        spans.append(
            marked._replace(
                start=int(value["startOffset"]) if at == first else 0,
                end=int(value["endOffset"]) if at == last else None,
                quotation=quotation if first == last else "",
                paragraph=(starts[at], starts[at + 1] - 1),
            )
        )
    return spans
