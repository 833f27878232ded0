"""Small studies that between them have every scale, for the tests of web packets."""

from concurrent.futures import ThreadPoolExecutor

import coded
import samples
from earwitness.domain.passages.passage import Passage
from earwitness.domain.rating.rating import ANSWER_KEY
from earwitness.domain.studies.study import RevealPolicy, Unit
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import rubric_editing
from earwitness.workflows.team import checks
from model_server import completion, instance

# An emoji is two units in a browser and one code point in a project.
AWKWARD = "Dr. 🙂 Lee said no.\r\nThe cafe\u0301 was 很好吃。 We left.  Twice!"
FROM_THE_RIGHT = "Sara قالت إن الإيجار ارتفع. ثم انتقلنا إلى بيت آخر."
OTHER_SCALES = [
    {"name": "leading", "question": "Which lead?", "scale": "binary", "target": "interviewer-turn"},
    {"name": "share", "question": "What share?", "scale": "interval", "min": -1, "max": 1, "step": 0.25},
    {"name": "kind", "question": "Which kind?", "scale": "nominal", "options": [f"kind {c}" for c in "abcdefghijk"]},
    {"name": "tiny", "question": "How tiny?", "scale": "interval", "options": [0.00001, 0.5, 2]},
]


def every_scale(project, **plan):
    samples.add(project, samples.interviews(2, exchanges=2, words=(4, 8)))
    return samples.study(project, samples.EVERY_SCALE, unit=Unit.INTERVIEW, **plan)


def other_scales(project, **plan):
    return coded.study(project, using=rubric_editing.checked({"name": "others", "criteria": OTHER_SCALES}), **plan)


def long_turns(project):
    """Marks the interviewer's turns, of which the second is far down the page."""
    record = coded.interview("a", "A long answer. " * 400)
    record["turns"][-1]["text"] = "Another long answer. " * 400
    return coded.study(project, [record], using=rubric_editing.checked({"name": "long", "criteria": OTHER_SCALES}))


def passages(project, **plan):
    records = [coded.interview("a", AWKWARD), coded.interview("b", FROM_THE_RIGHT), coded.interview("c")]
    usable = {"name": "usable", "question": "Is it usable?", "scale": "binary", "optional": True}
    return coded.study(project, records, using=coded.rubric(others=[usable]), **plan)


def realism(project, **plan):
    samples.add(project, samples.interviews(words=(4, 8)))
    return samples.study(project, **plan)


def with_practice(project, study, explanation="Note the detail."):
    """Adds a practice item, whose expected answers are the first option of each question, and a repeat."""
    checks.set_up(project, study, practice=1, repeats=1)
    session = RatingSession(project, study, ANSWER_KEY)
    session.set_note(explanation)
    for question in session.questions:
        session.answer(question.criterion.points[0])
    assert session.submit()
    return study


def judged(project, study, cli, server, name="J", reason="It reads so."):
    """Runs a judge, if raters are shown one. It gives the last option, and quotes the start of the first turn."""

    def answer(schema):
        if "quotation" in schema.get("properties", ()):
            return instance(schema) | {"turn": 1, "quotation": coded.QUESTION[:7]}
        if schema["type"] == "object":
            return {key: reason if key == "reason" else answer(inner) for key, inner in schema["properties"].items()}
        return [answer(schema["items"])] if schema["type"] == "array" else instance(schema)

    server.behave = lambda seen: completion(seen, answer(seen.schema))
    if study.plan.reveal is not RevealPolicy.NEVER:
        command = ("judge", project.path, study.name, "--base-url", server.url, "--model", "small", "--name", name)
        with ThreadPoolExecutor(1) as elsewhere:  # The browser's event loop has this thread.
            ran = elsewhere.submit(cli, *command).result()
        assert ran.code == 0, ran.err
    return study


def standing(project, study, name="Ana"):
    """A rater's answers to each of their items. The key `depth@2` is for turn 2, and "" for the flag and note."""
    session = RatingSession(project, study, name)
    found = []
    for position in range(1, session.tally.total + 1):
        session.go_to(position)
        own = {f"{s.criterion}@{s.turn}" if s.turn else s.criterion: a.value for s, a in session.answers.items()}
        if session.flagged or session.note:
            own[""] = (session.flagged, session.note)
        found.append(own)
    return found


def scores(project, study, name="Ana"):
    return [each.get("realism") for each in standing(project, study, name)]


def quotations(project, study, name="Ana"):
    """The words, the code and the memo of each passage that a rater has marked, in the order of their queue."""
    session = RatingSession(project, study, name)
    found = []
    for position in range(1, session.tally.total + 1):
        session.go_to(position)
        for answer in session.answers.values():
            for each in answer.value if isinstance(answer.value, tuple) else ():
                assert isinstance(each, Passage)
                found.append((session.item.view.turns[each.turn - 1].text[each.start : each.end], each.code, each.memo))
    return found


def whole_record(project, study, name="Ana"):
    """Every step, rating and reveal of a rater as it is stored, with each id replaced by its place in the order."""
    db = project.db
    rater = raters.find(db, name).id
    positions = {item: at for at, item in enumerate(Queue(db, study.id, rater).states(), 1)}
    steps = db.all("SELECT id, item_id, action, undoes FROM steps WHERE rater_id = ? ORDER BY seq", rater)
    numbers = {step[0]: at for at, step in enumerate(steps)}
    given = [each for each in ratings.of_study(db, study.id) if each.rater == rater]
    names = {each.id: (numbers[each.step], *each.slot[:3]) for each in given}
    spelt = dict(db.all("SELECT id, value FROM ratings"))
    record = [(at, positions[item], action, numbers.get(undoes)) for at, (_, item, action, undoes) in enumerate(steps)]
    record += sorted(
        (
            names[each.id],
            each.answer.status.value,
            spelt[each.id],
            each.answer.note,
            [names[i] for i in each.supersedes],
        )
        for each in given
    )
    midway = dict(db.all("SELECT item_id, midway FROM reveals WHERE rater_id = ?", rater))
    record += sorted(
        (positions[each.item], each.shown, midway[each.item], sorted(names[i] for i in each.known))
        for each in ratings.reveals_of_study(db, study.id)
    )
    return record
