"""Reading takes time linear in a file's size, whether the file is sound, damaged or made to be awkward.

Each input is read at two sizes, and the time per byte is compared. Linear time gives 1, and quadratic time 8.
"""

import gc
import time
from contextlib import suppress
from functools import partial
from random import Random

import samples
from earwitness.domain.errors import InputError
from layouts import LAYOUTS, written

GROWTH, TARGET = 8, 2.0
TOO_QUICK_TO_TIME = 0.02  # seconds, at the larger size
EXCHANGE = ["Why did you move there, in the end, would you say?", "The rent went up: twice. We had to go somewhere."]
REPEATED = [
    *(
        "a",
        " ",
        "a ",
        ":",
        "a: ",
        "\n",
        '"',
        "[",
        "(",
        "<a ",
        "<v ",
        "<p>",
        "<b>",
        "**a",
        "_",
        "1. a?\n",
        "-->",
        "0:0 ",
    ),
    *("00:01 --> 00:02\n", "{", "# a\n", "|a|b|\n", ",", "\t", "&", "Date: 1\n", "N%d: Hi.\n", "N%d  0:01\nHi.\n"),
]
OPENINGS = {
    "a.txt": "Q: Why?\nA: ",
    "a.csv": "speaker,text\n",
    "a.vtt": "WEBVTT\n\n00:01 --> 00:02\n",
    "a.html": "<html>",
}


def sound(name, scale):
    return written(name, EXCHANGE * 60 * scale)


def damaged(name, scale):
    """The same damage at each size, late in the file, so that both take the same path through the reader."""
    content = sound(name, scale)
    return content[:-200] + samples.mutated(content[-200:], Random(name))


def awkward(unit, name, scale):
    count = 5000 * scale // len(unit)
    return (OPENINGS[name] + ("".join(unit % i for i in range(count)) if "%" in unit else unit * count)).encode()


def seconds(name, content):
    def once():
        gc.collect()
        start = time.process_time()
        with suppress(InputError):
            samples.read(name, content)
        return time.process_time() - start

    return min(once(), once())


def run(_folder):
    inputs = [(name, make.__name__, partial(make, name)) for name in LAYOUTS for make in (sound, damaged)]
    inputs += [(name, repr(unit), partial(awkward, unit, name)) for name in OPENINGS for unit in REPEATED]
    ratios = {}
    for name, kind, make in inputs:
        small, large = (seconds(name, make(scale)) for scale in (1, GROWTH))
        if large > TOO_QUICK_TO_TIME:
            ratios[name, kind] = large / small / GROWTH
    worst = max(ratios, key=ratios.get)
    print(f"Reading at {GROWTH} times the size: {len(inputs)} inputs, {len(ratios)} of them slow enough to time")
    print(f"  Worst ratio of time per byte {ratios[worst]:.2f} (target {TARGET}), for {' '.join(worst)}")
    return ratios[worst] <= TARGET
