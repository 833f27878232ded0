"""Agreement on 300,000 ratings, against a script that gets alpha alone with pandas and krippendorff.

The script and the command are whole processes, imports included. Runs alternate, and the medians are compared.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import corpus
import pandas as pd
from scale import FIFTEEN, HERE, Figure, measure

from earwitness.workflows.project import Project

ITEMS, RUNS = 10_000, 5

FLOOR = """
import json, sys
import krippendorff, pandas
ratings = pandas.read_csv(sys.argv[1], dtype={"value": str})
alphas = {}
for name, own in ratings.groupby("criterion"):
    codes, _ = pandas.factorize(own["value"], sort=True)
    wide = own.assign(code=codes).pivot(index="rater", columns="item", values="code")
    alphas[name] = krippendorff.alpha(wide.to_numpy(float), level_of_measurement=own["level"].iloc[0])
print(json.dumps(alphas))
"""


def prepare(folder):
    """Makes a rated study, its export, and the same ratings in the few columns that other tools would write."""
    project, export, plain = (folder / name for name in ("rated.earwitness", "export.csv", "plain.csv"))
    Project.create(project).close()
    measure("importing", project, corpus.write(folder / "corpus.jsonl", corpus.FULL // 10), "Corpus")
    measure("creating", project, "Rated", ITEMS, FIFTEEN)
    measure("answering", project, "Rated")
    timed("-m", "earwitness", "ratings", "export", project, "Rated", "--out", export)
    columns = ["item", "rater", "criterion", "value", "level"]
    pd.read_csv(export, usecols=columns, dtype=str)[columns].to_csv(plain, index=False)


def timed(*arguments):
    """Runs Python, and returns the seconds that it took and what it printed."""
    compiled = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}  # as an installed program is
    began = time.perf_counter()
    done = subprocess.run([sys.executable, *arguments], stdout=subprocess.PIPE, env=compiled, check=True)
    return time.perf_counter() - began, done.stdout


def command(path):
    seconds, printed = timed("-m", "earwitness", "agreement", path, "--json")
    return seconds, {each["name"]: each["alpha"]["value"] for each in json.loads(printed)["criteria"]}


def page(project, pause):
    _, printed = timed(HERE / "measures.py", "agreement_page", json.dumps([str(project), "Rated", pause]))
    found = json.loads(printed)
    return found["seconds"], found["alphas"]


def against_floor(ours, floor_reads, limit, runs=RUNS):
    times, floors = [], []
    for _ in range(runs):
        floor, printed = timed("-c", FLOOR, floor_reads)
        seconds, alphas = ours()
        expected = json.loads(printed)
        assert all(abs(alphas[name] - alpha) < 1e-6 for name, alpha in expected.items()), (alphas, expected)
        times.append(seconds)
        floors.append(floor)
    return Figure(median(times), "s", median(floors), limit)


def compare(folder, runs=RUNS):
    project, export, plain = (folder / name for name in ("rated.earwitness", "export.csv", "plain.csv"))
    figures = {
        "agreement --json, five columns": against_floor(lambda: command(plain), plain, 5, runs),
        "agreement --json, a study's export": against_floor(lambda: command(export), export, 5, runs),
        "The Agreement page's headline": against_floor(lambda: page(project, 5000), plain, 2, runs),
        "The same, asked for at start-up": against_floor(lambda: page(project, 0), plain, None, runs),
    }
    for name, figure in figures.items():
        print(f"{name:<38}{figure}")
    return all(figure.is_met for figure in figures.values())


def run(folder):
    folder = Path(folder).absolute() / "agreement"
    folder.mkdir()
    prepare(folder)
    return compare(folder)
