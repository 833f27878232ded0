"""How often each verdict is given to judges whose quality is known."""

from simulated_judges import JUDGES, LABELS, verdicts

RUNS = 400
# The verdict that would be wrong for each judge, and how often it may be given.
WRONG = {
    "like the people": ("worse", 0.05),
    "constant": ("can_stand_in", 0),
    "random": ("can_stand_in", 0.02),
    "shifted": ("can_stand_in", 0.02),
}


def run(_folder):
    print(f"Verdicts on simulated judges, {RUNS} runs each: can stand in / worse")
    met = True
    for judge in JUDGES:
        wrong, allowed = WRONG[judge]
        found = {(labels, items): verdicts(judge, labels, items, RUNS) for labels in LABELS for items in (100, 400)}
        met &= all(counts[wrong] / RUNS <= allowed for counts in found.values())
        cells = (
            f"{labels} {items}: {c['can_stand_in'] / RUNS:6.1%} / {c['worse'] / RUNS:6.1%}"
            for (labels, items), c in found.items()
        )
        print(f"  {judge:<16}", "   ".join(cells))
    return met
