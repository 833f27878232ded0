"""Runs the benchmarks. Each prints a ratio to a floor measured in the same run; none is a test."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import agreement
import browser
import contexts
import growth
import intervals
import judging
import merging
import names
import pairs
import passages
import readers
import scale
import scanning
import verdicts

import hub
import speech

# In the current folder, because a temporary folder may be in memory, where a commit costs nothing.
with TemporaryDirectory(dir=".", prefix=".bench-") as folder:
    os.environ["EARWITNESS_HOME"] = str(Path(folder).absolute())
    chosen = [
        b
        for b in (
            scale,
            agreement,
            browser,
            contexts,
            growth,
            hub,
            intervals,
            judging,
            merging,
            names,
            pairs,
            passages,
            readers,
            scanning,
            speech,
            verdicts,
        )
        if b.__name__ in sys.argv[1:] or not sys.argv[1:]
    ]
    met = [benchmark.run(Path(folder)) for benchmark in chosen]
sys.exit(0 if all(met) else 1)
