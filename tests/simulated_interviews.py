"""A small setting, and a server that plays every part in a simulation."""

import json
from pathlib import Path

from earwitness.domain.simulation.setting import TRAITS
from model_server import completion, embeddings, instance

GUIDE = [{"topic": "Home", "subtopics": ["Why did you move?", "the new neighbours"]}, {"topic": "Any regrets?"}]
INSIGHTS = ["INSIGHT-rent drives moves", "INSIGHT-dogs make friends"]


def person(name, **changes):
    memories = [{"content": f"MEMORY-{name}-{n}", "insight_indices": [n] * (n < 2)} for n in range(12)]
    return {
        "name": name,
        "persona": f"PERSONA of {name}",
        **dict.fromkeys(TRAITS, "Medium"),
        "memories": memories,
    } | changes


def study_file(*people, path="moving.json", **changes):
    study = {"insights": INSIGHTS, "research_questions": ["Why do people move?"], "interview_guide": GUIDE}
    Path(path).write_text(json.dumps(study | {"participants": people} | changes))
    return path


def is_answering(seen):
    return "messages" in seen.body and "The interviewer says:" in seen.body["messages"][-1]["content"]


def vector_of(text):
    """A question lies along the first axis, and memory n has a cosine of 0.9 - 0.03 n with it."""
    cosine = 0.9 - 0.03 * int(text.rpartition("-")[2]) if text.startswith("MEMORY") else 1
    return [7 * cosine, 7 * (1 - cosine**2) ** 0.5]


def playing(seen):
    if "input" in seen.body:
        return embeddings(seen, vector_of)
    if "response_format" in seen.body:
        return completion(seen, _written(seen))
    step = len(seen.body["messages"]) // 2
    return completion(seen, f"It was answer {step}." if is_answering(seen) else f"And question {step}?")


def _written(seen):
    schema, seed = seen.schema["properties"], seen.body["seed"]
    memory = {"reflexive": False, "sensitive": True}
    if "persona" in schema:
        return {"name": "Sam", "persona": f"Person {seed}"}
    if "memories" in schema:
        return {"memories": [memory | {"content": f"Day {seed}/{n}"} for n in range(schema["memories"]["minItems"])]}
    if "content" in schema:
        return memory | {"content": f"Once, {next(word for word in seen.text.split() if word.startswith('INSIGHT'))}"}
    return instance(seen.schema)
