"""A study's plan as it is stored. The project format spells a study's kind as four fields, known only here."""

import json
from dataclasses import asdict

from earwitness.domain.json_text import compact_json, record_of
from earwitness.domain.studies.study import Plan, StudyKind

# Conditions on a row of `studies`.
IS_HIDDEN = "json_extract(plan, '$.is_unlisted')"
HAS_PREPARED_ITEMS = "(json_extract(plan, '$.prepared') != '')"
_STORED_ONLY_IF_SET = ("skips_greetings", "min_words", "max_words")


def encoded_plan(plan: Plan) -> str:
    """Returns the JSON that `studies.plan` holds."""
    stored = asdict(plan)
    del stored["kind"], stored["made_from"]
    for name in _STORED_ONLY_IF_SET:
        if not stored[name]:
            del stored[name]
    stored["table"] = plan.made_from if plan.kind is StudyKind.FROM_TABLE else ""
    stored["prepared"] = plan.made_from if plan.kind.has_prepared_items else ""
    stored["is_screen"] = plan.kind is StudyKind.SCREEN
    stored["is_unlisted"] = plan.kind.is_hidden
    return compact_json(stored)


def decoded_plan(text: str) -> Plan:
    """Reads what `encoded_plan` wrote."""
    stored = json.loads(text)
    if stored["is_screen"]:
        kind = StudyKind.SCREEN
    elif stored["table"]:
        kind = StudyKind.FROM_TABLE
    elif stored["prepared"]:
        kind = StudyKind.HIDDEN_PREPARED if stored["is_unlisted"] else StudyKind.PREPARED
    elif stored["is_unlisted"]:
        kind = StudyKind.HIDDEN
    else:
        kind = StudyKind.DRAWN
    return record_of(Plan, stored | {"kind": kind, "made_from": stored["table"] or stored["prepared"]})
