"""Runs the benchmarks. Each prints a ratio to a floor measured in the same run; none is a test."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).parents[1]))
if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

import keypress

# In the current folder, because a temporary folder may be in memory, where a commit costs nothing.
with TemporaryDirectory(dir=".", prefix=".bench-") as folder:
    os.environ["EARWITNESS_HOME"] = folder
    sys.exit(0 if keypress.run(Path(folder)) else 1)
