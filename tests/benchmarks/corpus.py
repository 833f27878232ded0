"""A made-up corpus in the shape of the largest published one: 58 turns and 26 kB to a transcript.

Its 30,000 words follow Zipf's law, so that a search index has real work, and one turn in five is not ASCII.
"""

import json

import numpy as np

FULL, EXCHANGES = 23_000, 29
_SYLLABLES = [c + v for c in "bdfghklmnprstvw" for v in "aeiou"]


def vocabulary():
    """Commonest first."""
    random = np.random.default_rng(0)
    lengths = np.r_[np.full(12, 1), np.full(3000, 2), random.integers(2, 5, 26_988)]
    return np.array(
        ["".join(random.choice(_SYLLABLES, n)) + "nst"[n % 3] * (i % 2) for i, n in enumerate(lengths)], object
    )


def records(count, exchanges=EXCHANGES, prefix="t"):
    words, random = vocabulary(), np.random.default_rng([count, *prefix.encode()])
    shares = np.cumsum(1 / np.arange(1, len(words) + 1))
    for number in range(count):
        lengths = np.c_[random.integers(8, 24, exchanges), random.integers(30, 230, exchanges)].ravel().tolist()
        drawn = words[np.searchsorted(shares, random.random(sum(lengths)) * shares[-1])].tolist()
        turns, at = [], 0
        for index, length in enumerate(lengths):
            text, at = " ".join(drawn[at : (end := at + length)]), end
            text = f"It’s {text}" if index % 5 == 1 else text.capitalize()
            speaker, role, mark = (("Host", "interviewer", "?"), ("Guest", "participant", "."))[index % 2]
            turns.append({"speaker": speaker, "role": role, "text": text + mark})
        origin = ("human", "generated")[number % 2]
        yield {"id": f"{prefix}{number}", "origin": origin, "person": f"P{number % 1000}", "turns": turns}


def write(path, count, **shape):
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records(count, **shape))
    return path
