"""Drawing decisions for a second reviewer, at a rate for each stratum of risk."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import TranscriptSummary
from earwitness.domain.verify.audit import DEFAULT_PERCENTS, VERDICTS, Check, Entry, check_of
from earwitness.domain.verify.decision import Decision, Outcome, Stage, current, valid
from earwitness.domain.verify.review_rules import Stratum
from earwitness.domain.words import plural
from earwitness.store.verify import audits, batches, decisions
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import queue, rules, scan

_NEW = ""  # the cohort of decisions that no audit has yet taken in


class Member(NamedTuple):
    transcript: TranscriptSummary
    decision: Decision
    entry: Entry | None
    check: Check | None
    stands: bool  # whether it can still be wrong in the data


@dataclass(frozen=True)
class Drawing:
    sizes: Mapping[Stratum, int]
    earlier: Mapping[Stratum, int]
    picks: Mapping[Stratum, int]

    @property
    def sentence(self) -> str:
        decided = plural(sum(self.sizes.values()), "decision")
        return f"{sum(self.picks.values()):,} of {decided} drawn for a second reviewer."


def members(project: Project) -> Iterator[Member]:
    """First decisions that an audit has taken in, or could."""
    known = audits.entries(project.db)
    summaries = {s.key: s for s in browsing.each_summary(project)}
    reopened = batches.reopened_decisions(project.db)
    for revision, history in decisions.by_revision(project.db):
        summary = summaries[history[0].transcript]
        held = [decision for decision in current(history) if decision.outcome is not Outcome.REOPEN]
        for decision in valid(history):
            if decision.stage is Stage.FIRST and decision.outcome in VERDICTS:
                entry = known.get(decision.id)
                check = check_of(decision, history) if entry and entry.is_picked else None
                # One that was audited still counts once it is corrected, or the errors found would vanish.
                is_kept = decision in held and decision.id not in reopened
                stands = (
                    is_kept
                    if check
                    else held == [decision] and revision == summary.revision and not summary.standing.needs_lead
                )
                if stands or entry:
                    yield Member(summary, decision, entry, check, stands)


def last_percents(project: Project) -> Mapping[Stratum, int]:
    return next((audit.percents for audit in reversed(audits.all_audits(project.db))), DEFAULT_PERCENTS)


def draw(
    project: Project,
    percents: Mapping[Stratum, int],
    seed: int | None = None,
    dry_run: bool = False,
    progress: Progress = QUIETLY,
) -> Drawing:
    """Brings every cohort's strata up to these rates. Adding to a simple random sample at random leaves it one."""
    if any(not 1 <= percents[stratum] <= 100 for stratum in Stratum):
        raise InputError("Each stratum needs a rate from 1 to 100 percent, or nothing could be said of it.")
    project.require_whole()
    scan.scan(project, progress)
    seed = Random().randrange(2**31) if seed is None else seed  # One known beforehand would tell what escapes.
    db, random = project.db, Random(f"{seed}/audit")
    sizes, earlier, picks = (dict.fromkeys(Stratum, 0) for _ in range(3))
    with db.reading() if dry_run else db.writing():
        cells = _cells(project)
        cohort = _NEW if dry_run else audits.add(db, seed, percents, rules.load(project).rule)
        for (own_cohort, stratum), cell in cells.items():
            left = [m for m in cell if not (m.entry and m.entry.is_picked)]
            had = len(cell) - len(left)
            new = random.sample(left, max(-(-len(cell) * percents[stratum] // 100) - had, 0))
            for tally, count in ((sizes, len(cell)), (earlier, had), (picks, len(new))):
                tally[stratum] += count
            if not dry_run:
                unpicked = {m.decision.id for m in left} - {m.decision.id for m in new}
                where = (own_cohort or cohort, stratum, (had + len(new)) / len(cell))
                audits.save(db, (Entry(m.decision.id, *where, m.decision.id not in unpicked) for m in cell))
                for member in new:
                    decisions.restate(db, member.decision.revision)
        if not dry_run and not any(picks.values()):
            cause = (
                "These rates have been reached already." if cells else "No transcript has been accepted or rejected."
            )
            raise InputError(f"There is nothing to draw. {cause}")
    return Drawing(sizes, earlier, picks)


def _cells(project: Project) -> dict[tuple[str, Stratum], list[Member]]:
    """In an order set by names, so that a seed gives the same draw anywhere."""
    # A dismissed finding counts here: dismissing it is part of the decision that is being checked.
    strata = {entry.key: entry.stratum for entry in queue.with_risks(project, dismissed_too=True).values()}
    cells = defaultdict(list)
    for m in sorted((m for m in members(project) if m.stands), key=lambda m: (m.transcript.dataset, m.transcript.id)):
        cells[(m.entry.cohort, m.entry.stratum) if m.entry else (_NEW, strata[m.transcript.key])].append(m)
    return cells
