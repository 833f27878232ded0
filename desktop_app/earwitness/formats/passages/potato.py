"""The spans in Potato's exports. Its recent versions leave the text out, so that comes from the task's data file."""

from collections.abc import Mapping, Sequence
from typing import Any

from earwitness.domain.characters import one_line
from earwitness.domain.errors import InputError
from earwitness.domain.words import quoted
from earwitness.formats.json_file import first_present
from earwitness.formats.passages.coded_project import Coder
from earwitness.formats.passages.coded_text import CodedFile, CodedText, Span
from earwitness.formats.ratings.other_tools import as_text

Record = dict[str, Any]

_IN_A_TABLE = "._spans"
# It counts in the browser, in the text as shown, and its versions differ in how they tidy spaces for showing.
_CONVENTIONS = tuple(
    f"{unit}+html{spacing}" for spacing in ("+spaces", "+one-line", "") for unit in ("utf-16", "code-points")
)
_IDS = ("id", "instance_id", "item_id")
_TEXTS = ("text", "displayed_text")


def has_spans(records: Sequence[Record]) -> bool:
    """Says whether these are Potato's annotations, with any span among them."""
    is_potato = all("span_annotations" in each or {"instance_id", "user_id"} <= each.keys() for each in records)
    return is_potato and any(map(_spans_of, records))


def _spans_of(record: Record) -> list[Record]:
    """Returns a record's spans, each with its `schema`."""
    given = first_present(record, ("spans", "span_annotations"))
    groups = dict(given) if isinstance(given, dict) else {"": given}
    groups |= {name.removesuffix(_IN_A_TABLE): cell for name, cell in record.items() if name.endswith(_IN_A_TABLE)}
    found = []
    for schema, spans in groups.items():
        if isinstance(spans, list):
            found += [{"schema": schema} | span for span in spans if isinstance(span, dict) and "start" in span]
    return found


def _has_other_answers(record: Record) -> bool:
    in_a_table = any(cell for name, cell in record.items() if "." in name and not name.endswith(_IN_A_TABLE))
    return in_a_table or bool(first_present(record, ("labels", "label_annotations")))


def read_annotations(records: Sequence[Record], data: Sequence[Record], name: str, owner: str) -> CodedFile:
    """Returns each annotated text with its spans. `owner` is the coder of records that name none."""
    found = CodedFile(name, (*_CONVENTIONS, "code-points"), False, has_quotations=True)
    found.account.append("A record with other answers and no spans counts as “nothing to mark”.")
    items = {as_text(first_present(item, _IDS)): item for item in data}
    every_span = [span for record in records for span in _spans_of(record)]
    has_groups = len({span["schema"] for span in every_span}) > 1
    fields = list(dict.fromkeys(as_text(span.get("target_field")) for span in every_span))
    texts: dict[tuple[str, str], CodedText] = {}
    for record in records:
        item = as_text(first_present(record, ("instance_id", "id")))
        coder = Coder(one_line(as_text(record.get("user_id"))) or owner)
        spans = _spans_of(record)
        is_answered = _has_other_answers(record)
        found.left_out["record's other answers|records' other answers"] += is_answered
        if not spans and not is_answered:
            found.left_out["record with no answer|records with no answer"] += 1
            continue
        for field in fields:
            if (item, field) not in texts:
                title = one_line(f"{item} {field}" if len(fields) > 1 else item)
                texts[item, field] = CodedText(title, _text_of(items.get(item, {}) | record, field, item))
            texts[item, field].finished.append(coder)
        for span in spans:
            above = found.code(as_text(span["schema"])) if has_groups else None
            code = found.code(as_text(first_present(span, ("name", "annotation", "label"))), above)
            for part in (span, *(span.get("additional_parts") or ())):
                quotation = as_text(first_present(part, ("span", "text")))
                marked = Span(coder, code, int(part["start"]), int(part["end"]), quotation=quotation)
                texts[item, as_text(span.get("target_field"))].spans.append(marked)
    found.texts = [coded for coded in texts.values() if coded.spans or coded.text.strip()]
    return found


def _text_of(item: Mapping[str, Any], field: str, name: str) -> str:
    value = first_present(item, (field, *reversed(_TEXTS)))
    if isinstance(value, list):  # a dialogue, as Potato shows one
        lines = []
        for turn in value:
            parts = [turn.get("speaker"), turn.get("text")] if isinstance(turn, dict) else [turn]
            lines.append(": ".join(filter(None, map(as_text, parts))))
        return "\n".join(lines)
    if not isinstance(value, str):
        raise InputError(
            "Potato's export does not hold its text. Import it together with the task's data file, which needs the "
            f"fields “id” and {quoted(field or 'text')}.",
            place=quoted(name),
        )
    return value
