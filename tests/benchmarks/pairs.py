"""Votes on pairs: how often intervals cover, how often each verdict is given, and how long a large file takes."""

import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np

from earwitness.analysis.pair_sample_size import PairBasis, needs
from earwitness.domain.pairs.preference import CONTROL_PAIRS
from simulated_pairs import Design, coverage, rows, verdict

RUNS = 600
VERDICT_RUNS = 200
FOUR = Design((0.6, 0.2, 0, -0.5), 60, tie=0.5)
COVERED = {
    "two systems, 40 pairings, 3 raters": Design(),
    "15 pairings": Design(pairings=15),
    "8 pairs from each pairing": Design(each=8, by_pairing=1.2),
    "3 raters with one habit": Design(habit=0),
    "2 raters": Design(raters=2),
    "5 raters who differ in taste": Design(raters=5, taste=0.25),
    "a crowd of 40, 2 to a pair": Design(raters=40, per_pair=2, taste=0.25),
    "four systems, with ties": FOUR,
    "four systems, 8 raters who differ in taste": replace(FOUR, raters=8, per_pair=3, taste=0.25),
}
ALIKE = Design((0, 0), 120, 2, controls=20)
# Each with the verdict that it should not get more than one time in twenty.
GUARDED = {
    "like a person": (ALIKE, "distinguishable"),
    "raters answer at random": (replace(ALIKE, strengths=(1.5, 0), careless=3, habit=0, lean=0), "indistinguishable"),
    "raters share a habit and do not read": (replace(ALIKE, careless=3, lean=1.5), "indistinguishable"),
    "two of three do not read; the third is right 70%": (
        replace(ALIKE, strengths=(1.07, 0), careless=2),
        "indistinguishable",
    ),
    "picked 60% of the time": (replace(ALIKE, strengths=(0.52, 0)), "indistinguishable"),
    "no controls": (replace(ALIKE, controls=0), "indistinguishable"),
    "12 pairings": (replace(ALIKE, strengths=(0.52, 0), pairings=12), "indistinguishable"),
    "person on the left 80%, raters lean left": (replace(ALIKE, person_left=0.8, lean=1), "distinguishable"),
}


def timed(*arguments):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "earwitness", *arguments], check=True, capture_output=True)
    return time.perf_counter() - start


def large_file(folder):
    """Times the command on 10,000 votes between 60 systems, beside its time on 20."""
    design = Design(tuple(np.linspace(-1, 1, 60)), 5000, 1, 200, 2, tie=0.4)
    lines = [f"{r.item},{r.rater},{r.left},{r.right},{r.value}\n" for r in rows(design, 0, human=False)]
    seconds = []
    for count in (20, len(lines)):
        path = folder / f"{count} votes.csv"
        path.write_text("item,rater,left,right,value\n" + "".join(lines[:count]))
        seconds.append(timed("agreement", str(path), "--json"))
    print(f"10,000 votes: {seconds[1]:.1f} s, {seconds[1] / seconds[0]:.1f} times the {seconds[0]:.1f} s of 20 votes")
    return seconds[1] < 3 * seconds[0]


def intervals():
    met = True
    for name, design in COVERED.items():
        found = coverage(design, RUNS)
        print(f"{name}: {', '.join(f'{figure} {rate:.1%}' for figure, rate in found.items())}", flush=True)
        met &= all(0.92 <= rate <= 0.97 for rate in found.values())
    for raters in (2, 3):  # These are known to fall short, and reports say so.
        print(f"{raters} raters who differ in taste: {coverage(Design(raters=raters, taste=0.25), RUNS)['share']:.1%}")
    return met


def verdicts():
    met = True
    for name, (design, wrong) in GUARDED.items():
        given = Counter(verdict(design, seed) for seed in range(VERDICT_RUNS))
        print(f"{name}: {', '.join(f'{told} {n / VERDICT_RUNS:.1%}' for told, n in given.items())}", flush=True)
        met &= given[wrong] <= 0.05 * VERDICT_RUNS
    return met


def planned():
    """Runs the studies that the planner asks for, with no pilot, on a simulator that passes for a person."""
    met = True
    for need in needs(PairBasis(), 0.2, 0.25, 2)[:2]:
        design = Design((0, 0), need.indistinguishable_pairings, 2, need.raters, 0, 1.15, 1.15, controls=CONTROL_PAIRS)
        power = np.mean([verdict(design, seed) == "indistinguishable" for seed in range(VERDICT_RUNS)])
        print(f"planned for {need.raters} raters, {design.pairings} pairings: indistinguishable {power:.1%}")
        met &= bool(power >= 0.72)
    return met


def run(folder):
    return all([large_file(folder), intervals(), verdicts(), planned()])
