"""Choosing contexts at InterviewSim's size: whether memory grows with the people, and what the matrix product saves."""

import asyncio
import json
import time
import tracemalloc
from itertools import accumulate
from random import Random

import numpy as np

from earwitness.domain.simulation.persona import Method, PersonaPlan
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.transcripts.read_options import ReadOptions
from earwitness.simulation.persona.real_interviews import RealInterviews
from earwitness.simulation.persona.splitting import split
from earwitness.simulation.retrieval import Embedded
from earwitness.store.simulation import subjects
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing, importing

PEOPLE, INTERVIEWS, PAIRS, WIDTH = 1_000, 23, 671, 384
TRACED, MEMORY_TARGET, SPEED_TARGET = (10, 100), 1.25, 5
PLAN = PersonaPlan("Interviews", Method.HYBRID, Model("http://127.0.0.1:1/v1", "never called"), k=100)


def corpus():
    random, words = Random(1), [f"w{n}" for n in range(20_000)]
    weights = list(accumulate(1 / rank for rank in range(20, 20 + len(words))))
    for person in range(PEOPLE):
        for number in range(INTERVIEWS):
            turns = [
                {"role": role, "text": " ".join(random.choices(words, cum_weights=weights, k=length))}
                for _ in range(number, PAIRS, INTERVIEWS)
                for role, length in (("interviewer", 12), ("participant", 50))
            ]
            yield {"id": f"{person}-{number}", "person": f"P{person}", "date": f"{2000 + number}-01-01", "turns": turns}


async def chosen(project, people):
    """Everything that a run does before it calls the model. Returns how many contexts were chosen."""
    count = 0
    for subject in people:
        material = RealInterviews(project, subject.id)
        for revision in subject.held_out:
            questions = [pair.question for pair in material.askable(revision)]
            count += len(await material.stand_in(None, PLAN, "").contexts(questions))
    return count


def peak(project, people):
    tracemalloc.start()
    asyncio.run(chosen(project, people))
    most = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return most / 1e6


async def product_and_loop():
    """One person's questions against their training pairs, with embeddings that are already cached."""
    random, training = np.random.default_rng(1), PAIRS * 18 // INTERVIEWS
    vectors = {str(n): random.normal(size=WIDTH).astype("<f4") for n in range(PAIRS)}
    texts, questions = list(vectors)[:training], list(vectors)[training:]

    class Cached:
        async def embed(self, model, wanted):
            return [vectors[text].tobytes() for text in wanted]

    started = time.perf_counter()
    product = await Embedded(texts, Cached(), PLAN.model).similarities(questions)
    between = time.perf_counter()
    unit = {text: vector / np.linalg.norm(vector) for text, vector in vectors.items()}
    loop = [[unit[question] @ unit[text] for text in texts] for question in questions]
    ended = time.perf_counter()
    np.testing.assert_allclose(product, loop, atol=1e-5)
    return between - started, ended - between


def run(folder):
    source = folder / "corpus.jsonl"
    with source.open("w") as stream:
        stream.writelines(json.dumps(record) + "\n" for record in corpus())
    with Project.create(folder / "contexts.earwitness") as project:
        importing.import_files(project, [source], ReadOptions())
        (dataset,) = browsing.named_datasets(project, [PLAN.source])
        people = split(transcripts.of_dataset(project.db, dataset.id), {}).subjects
        with project.db.writing():
            for subject in people:
                subjects.keep(project.db, subject)
        started = time.perf_counter()
        count = asyncio.run(chosen(project, people))
        print(
            f"{len(people):,} people, {PEOPLE * PAIRS:,} pairs: {count:,} contexts in "
            f"{time.perf_counter() - started:.0f} s"
        )
        few, many = (peak(project, people[:size]) for size in TRACED)
    print(f"Peak memory: {few:.1f} MB for {TRACED[0]} people, {many:.1f} MB for {TRACED[1]} (target {MEMORY_TARGET}x)")
    product, loop = np.median([asyncio.run(product_and_loop()) for _ in range(9)], axis=0)
    print(f"Matrix product {product * 1e3:.1f} ms, pair by pair {loop * 1e3:.0f} ms: {loop / product:.0f}x")
    return many / few <= MEMORY_TARGET and loop / product >= SPEED_TARGET
