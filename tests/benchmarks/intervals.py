"""How often 95% intervals hold the truth, in 30 interviews of 10 correlated excerpts with three raters."""

from simulated_studies import LABELS, coverage

RUNS = 2000


def run(_folder):
    print(f"Coverage of 95% intervals, {RUNS:,} runs each: alpha, difference between groups")
    met = True
    for labels in LABELS:
        for correlation in (0.2, 0.5):
            shares = coverage(labels, correlation, RUNS)
            met &= all(0.91 <= share <= 0.97 for share in shares)
            print(f"  {labels:<9} correlation {correlation}:", *(f"{share:6.1%}" for share in shares))
    return met
