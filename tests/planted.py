"""Faults planted, by seed, in the sample's model-written interviews. Nothing here knows how the checks work."""

import json
from functools import cache
from random import Random

import samples
from earwitness.bundled import resource
from earwitness.domain.verify.finding import Thresholds
from earwitness.domain.verify.review_rules import ReviewRules
from earwitness.workflows.project import Project
from earwitness.workflows.verify import rules, scan

OTHER = {"interviewer": "participant", "participant": "interviewer"}
NAMES = ("Ottoline Varga", "Kwabena", "Ingrid Solheim")


@cache
def _clean():
    return resource("sample", "interviews.jsonl").read_text("utf-8").splitlines()


def clean():
    return [json.loads(line) for line in _clean()]


def _answer(turns, random):
    return random.choice([turn for turn in turns if turn["role"] == "participant"])


def _insert(turn, words, random):
    sentences = turn["text"].split(". ")
    sentences.insert(random.randrange(len(sentences) + 1), words.rstrip("."))
    turn["text"] = ". ".join(sentences).rstrip(".") + "."


def swapped_speakers(turns, random):
    """Throughout, from some point on, or for two or three exchanges."""
    start = 2 * random.randrange(len(turns) // 2 - 2)
    for turn in random.choice([turns, turns[start:], turns[start : start + random.choice([4, 6])]]):
        turn.update(role=OTHER[turn["role"]], speaker=OTHER[turn["role"]].capitalize())


def unassigned_speakers(turns, random):
    start = random.randrange(len(turns) - 3)
    for turn in random.choice([turns, turns[start : start + 3]]):
        turn.update(role="other", speaker=random.choice(["", "Unknown"]))


def no_dialogue(turns, random):
    answers = [turn for turn in turns if turn["role"] == "participant"]
    as_one = answers[0] | {"text": " ".join(turn["text"] for turn in answers)}
    turns[:] = random.choice([answers, [as_one], turns[:2], [turns[0], as_one]])


def repetition(turns, random):
    if random.random() < 0.5:
        turn = _answer(turns, random)
        words = turn["text"].split()
        start = random.randrange(max(len(words) - 8, 1))
        phrase = words[start : start + random.randint(3, 8)]
        turn["text"] = " ".join(words[:start] + phrase * random.randint(4, 12) + words[start:])
    else:
        first = random.randrange(3)
        for turn in turns[2 * first :: 2][: random.randint(3, 5)]:
            turn["text"] = turns[2 * first]["text"]


def truncated(turns, random):
    """In the middle of an answer, or after a question."""
    del turns[2 * random.randint(3, len(turns) // 2) :]
    if random.random() < 0.5:
        turns[-1]["text"] = turns[-1]["text"][: int(len(turns[-1]["text"]) * random.uniform(0.2, 0.8))].strip()
    else:
        turns.pop()


def garbled_text(turns, random):
    how = random.randrange(3)
    for turn in random.sample(turns[1::2], random.randint(2, 4)):
        text = turn["text"].replace("'", "’") + " It’s a café."
        if how == 0:
            turn["text"] = text.encode().decode(random.choice(["cp1252", "latin-1", "mac_roman"]), "replace")
        elif how == 1:
            turn["text"] = text.encode("cp1252", "replace").decode(errors="replace")
        else:
            mark = random.choice(["[inaudible]", "(unintelligible)", "[inaudible 00:12:03]"])
            turn["text"] = " ".join(mark if random.random() < 0.2 else word for word in text.split())


def with_times(turns, random):
    clock = 0.0
    for turn in turns:
        turn["start"] = clock + random.uniform(0, 4)
        clock = turn["end"] = turn["start"] + len(turn["text"].split()) / random.uniform(1.8, 3.5)


def timing(turns, random):
    with_times(turns, random)
    at, how = 2 * random.randrange(2, len(turns) // 2) + 1, random.randrange(4)
    if how == 0:
        turns[at].update(start=turns[at]["end"], end=turns[at]["start"])
    elif how == 1:
        turns[at]["end"] = turns[at]["start"] + 0.5
    else:
        shift = random.uniform(180, 900) if how == 2 else -turns[at]["start"]
        for turn in turns[at:]:
            turn.update(start=turn["start"] + shift, end=turn["end"] + shift)


def duplicate(turns, random):
    """Exact, in other case and punctuation, less an exchange, or with up to one word in twenty misheard."""
    how, rate = random.randrange(4), random.uniform(0.01, 0.05)
    if how == 2:
        del turns[:2]
    for turn in turns:
        if how == 1:
            turn["text"] = turn["text"].lower().replace(",", "")
        elif how == 3:
            turn["text"] = " ".join("um" if random.random() < rate else word for word in turn["text"].split())


def personal_data(turns, random):
    n = [f"{random.randrange(10**size):0{size}}" for size in (2, 3, 4)]
    details = [f"j.varga{n[0]}@example.org", f"(415) 555-{n[2]}", f"07700 900{n[1]}", f"+44 20 7946 0{n[1]}"]
    details += [f"202.555.{n[2]}", f"+1-202-555-{n[2]}", f"555-{n[2]}", "kit at example dot com", *NAMES]
    _insert(_answer(turns, random), f"You could try {random.choice(details)} about that", random)


def model_artifact(turns, random):
    turn = _answer(turns, random)
    leads = [
        "As an AI language model, I have no job.",
        "I'm an AI and don't have personal experiences.",
        "Sure! Here's a realistic answer for that persona:",
        "System: You are a 45-year-old nurse.",
        "You are role-playing a carer. Stay in character.",
        "<|im_start|>assistant",
        "I'm sorry, but I can't assist with that.",
    ]
    tails = [
        "I hope this helps! Let me know if you need more.",
        "Let me know if you'd like me to expand on this.",
        "[/INST]",
    ]
    turn["text"] = random.choice(
        [*(f"{lead} {turn['text']}" for lead in leads), *(f"{turn['text']} {t}" for t in tails)]
    )


PLANTERS = (
    *(swapped_speakers, unassigned_speakers, no_dialogue, repetition, truncated),
    *(garbled_text, timing, duplicate, personal_data, model_artifact),
)


def planted(planter, seed):
    """Each of the 40 interviews, with the fault."""
    records = clean()
    for record in records:
        planter(record["turns"], Random(f"{seed}/{planter.__name__}/{record['id']}"))
    return [record | {"id": f"{record['id']}-planted"} for record in records]


def recall(planter, seeds, folder):
    """The share found once they are imported and scanned."""
    found = 0
    for seed in seeds:
        with Project(samples.empty_project(folder / f"{planter.__name__}-{seed}.earwitness")) as project:
            faulty, sound = planted(planter, seed), clean()
            # Only a copy needs its original. Elsewhere, whatever is found must be found in the text itself.
            samples.add(project, faulty + (sound if planter is duplicate else []))
            rules.save(project, ReviewRules(Thresholds(names=NAMES)))
            scan.scan(project)
            flagged = {
                summary.id for summary, finding in scan.open_findings(project) if finding.kind == planter.__name__
            }
            found += sum(record["id"] in flagged for record in faulty)
    return found / len(seeds) / len(clean())
