"""How often 95% intervals hold the truth, in 30 interviews of 10 correlated excerpts with three raters."""

import simulated_raters
from simulated_studies import LABELS, coverage

RUNS = 2000
ICC_RUNS = 400


def run(_folder):
    print(f"Coverage of 95% intervals, {RUNS:,} runs each: alpha, difference between groups")
    met = True
    for labels in LABELS:
        for correlation in (0.2, 0.5):
            shares = coverage(labels, correlation, RUNS)
            met &= all(0.91 <= share <= 0.97 for share in shares)
            print(f"  {labels:<9} correlation {correlation}:", *(f"{share:6.1%}" for share in shares))
    print(f"With raters drawn afresh, {ICC_RUNS} runs each: ICC(2,1), ICC(2,k), ICC(3,1)")
    for name, design in simulated_raters.DESIGNS.items():
        shares = simulated_raters.coverage(design, 0.3, ICC_RUNS)
        met &= min(shares) >= 0.88
        print(f"  {name:<46}", *(f"{share:6.1%}" for share in shares))
    return met
