"""What a web packet's page is given, with every rule about its items and rubric already worked out.

All of it is read from a packet, and never from the project, so the page can hold nothing that a packet does not.
`resources/web/types.js` describes the result.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from earwitness.domain.characters import runs_right_to_left
from earwitness.domain.colours import colour_of_code
from earwitness.domain.document import Paragraph, Part, Section, Table
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_json
from earwitness.domain.pairs.asking import is_side_by_side
from earwitness.domain.passages.selection import sentence_starts
from earwitness.domain.passages.text_shape import TurnShape
from earwitness.domain.rating.questions import questions_for
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.guidelines import guidelines_of
from earwitness.domain.studies.item import Item
from earwitness.domain.studies.rubric import Criterion, Rubric, Target
from earwitness.domain.studies.shown_turns import ShownTurn, passages_of
from earwitness.domain.team.packet import Packet
from earwitness.domain.words import shortened
from earwitness.formats import return_file
from earwitness.store.database import Database
from earwitness.store.judges import judges
from earwitness.store.project_file import get_value
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import packet_returns
from earwitness.workflows.rating import judge_view
from earwitness.workflows.rating.ledger import Ledger

Json = dict[str, Any]


def contents_of(db: Database, packet: Packet) -> Json:
    """Returns the contents of the page, given the database of a rating packet."""
    study = studies.by_id(db, packet.study)
    assert study is not None
    rubric = study.rubric
    queue = Queue(db, study.id, packet.rater)
    practice = studies.practice_items(db, study.id)
    items = []
    for item_id in queue.states():
        entry = _item(rubric, studies.item(db, item_id))
        entry["isPractice"] = item_id in practice
        entry["judge"] = _judge(Ledger(queue, item_id), item_id in practice)
        items.append(entry)
    work = packet_returns.read(db, packet)
    return {
        "title": study.name,
        "notice": get_value(db, "notice"),
        "policy": study.plan.reveal.value,
        "rubric": rubric.title,
        "guidelines": list(_guidelines(guidelines_of(rubric))),
        "criteria": [_criterion(criterion) for criterion in rubric.criteria],
        "isSideBySide": is_side_by_side(rubric),
        "mutesInterviewer": all(criterion.target is not Target.INTERVIEWER_TURN for criterion in rubric.criteria),
        "items": items,
        "returned": return_file.document(packet, work.tables, work.grant, work.format_needed),
    }


def _guidelines(parts: Iterable[Part | Section]) -> Iterator[Json]:
    for part in parts:
        if isinstance(part, Section):
            yield {"heading": part.title}
            yield from _guidelines(part.parts)
        elif isinstance(part, Table):
            yield {"terms": part.rows}
        else:
            assert isinstance(part, Paragraph)
            yield {"paragraph": part.text}


def _criterion(criterion: Criterion) -> Json:
    """Describes a criterion. A value is given as the text that is stored, since JavaScript spells numbers otherwise."""
    entry: Json = {
        "name": criterion.name,
        "label": criterion.label,
        "question": criterion.question,
        "help": criterion.help,
        "scale": criterion.scale,
        "facets": criterion.facets,
        "role": criterion.target.role or "",
        "isOptional": criterion.optional,
        "isConditional": bool(criterion.only_with),
        "allowsSeveral": criterion.answer_scale.allows_several,
        "marksTurns": criterion.marks_turns,
        "marksPassages": criterion.marks_passages,
        "canHoldWords": criterion.answer_scale.can_hold_words,
        "range": None,
        "options": [],
        "codes": [],
    }
    if criterion.range:
        entry["range"] = {"text": str(criterion.range), "values": [compact_json(point) for point in criterion.points]}
    if criterion.marks_passages:
        entry["codes"] = _codes(criterion)
        return entry
    for option in criterion.options:
        entry["options"].append(
            {"value": compact_json(option.value), "label": option.label, "anchor": option.anchor, "key": option.key}
        )
    return entry


def _codes(criterion: Criterion) -> list[Json]:
    positions = {code.value: at for at, code in enumerate(criterion.options)}
    codes = []
    for code in criterion.codebook.outline:
        codes.append(
            {
                "code": str(code.value),
                "name": code.label,
                "about": code.anchor,
                "key": code.key,
                "colour": colour_of_code(positions[code.value]),
                "isChild": bool(code.parent),
                "examples": code.examples,
                "formerly": code.formerly,
            }
        )
    return codes


def _item(rubric: Rubric, item: Item) -> Json:
    view = item.view
    questions = []
    words = {}
    for question in questions_for(rubric, view):
        criterion = question.criterion
        codable = criterion.codable(view) if criterion.marks_passages else {}
        questions.append(
            {
                "criterion": rubric.criteria.index(criterion),
                "facet": question.facet,
                "turns": question.turns,
                "codable": list(codable),
            }
        )
        for number, text in codable.items():
            shape = TurnShape.of(text)
            words[str(number)] = {"starts": shape.starts, "ends": shape.ends, "sentences": sentence_starts(text, shape)}
    panes = _panes(rubric, view)
    return {
        "id": item.id,
        "version": content_hash(compact_json(panes))[:12],
        "beginning": shortened(view.first_answer, 90),
        "panes": panes,
        "questions": questions,
        "words": words,
    }


def _panes(rubric: Rubric, view: BlindView) -> list[Json]:
    """Returns the two sides of a pair; or the excerpt, and then its texts if it has several to compare."""
    if is_side_by_side(rubric):
        left, right = view.sides
        return [_pane("Left side", passages_of(left)), _pane("Right side", passages_of(right))]
    shown = passages_of(view, rubric.roles_asked_of)
    texts = shown[len(view.turns) :]
    if len(texts) < 2:
        return [_pane("Excerpt", shown)]
    return [_pane("Excerpt", shown[: len(view.turns)]), *(_pane(text.heading, [text]) for text in texts)]


def _pane(name: str, shown: Iterable[ShownTurn]) -> Json:
    turns = []
    for turn in shown:
        direction = "rtl" if runs_right_to_left(turn.text) else "ltr"
        turns.append({"heading": turn.heading, "role": turn.role.value, "text": turn.text, "direction": direction})
    return {"name": name, "turns": turns}


def _judge(ledger: Ledger, is_practice: bool) -> Json | None:
    """Returns the judge's answers to an item, or the expected ones to a practice item, if the packet has any."""
    db = ledger.queue.db
    study = ledger.queue.study
    shown = None
    if is_practice:
        shown = judge_view.expected(ledger)
    else:
        for judge in judges.of_item(db, study, ledger.item):  # A packet has one at most.
            shown = judge_view.JudgeView(judge.name, judge_view.first_run(db, study, ledger.item, judge.id))
    if shown is None:
        return None
    answers = []
    for slot, answer in shown.answers.items():
        answers.append(
            {
                "criterion": slot.criterion,
                "turn": slot.turn,
                "facet": slot.facet,
                "status": answer.status.value,
                "value": None if answer.value is None else compact_json(answer.value),
                "note": answer.note,
            }
        )
    return {"name": shown.name, "title": shown.title, "explanation": shown.explanation, "answers": answers}
