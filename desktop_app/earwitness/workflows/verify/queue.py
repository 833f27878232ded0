"""Transcripts in order of risk."""

from collections import Counter
from dataclasses import dataclass

from earwitness.domain.ids import content_hash
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.transcript import TranscriptFilter
from earwitness.domain.verify.decision import Standing
from earwitness.domain.verify.review_queue import QueueFilter, View, Waiting
from earwitness.domain.verify.review_rules import SENT_BACK
from earwitness.store.rating import raters
from earwitness.store.verify import decisions, findings, review_queue
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts import browsing
from earwitness.workflows.verify import rules, screen


@dataclass(frozen=True)
class Queue:
    entries: list[Waiting]
    sizes: dict[View, int]  # under the rest of the filter
    standings: Counter[Standing]  # of the dataset, apart from those in audit
    in_audit: int


def own_name(project: Project, person: str) -> str:
    """As the project spells it."""
    rater = raters.find(project.db, person)
    return rater.name if rater else person


def count_waiting(project: Project, person: str) -> int:
    return decisions.count_waiting(project.db, own_name(project, person))


def with_risks(project: Project, dismissed_too: bool = False) -> dict[int, Waiting]:
    with project.db.reading():
        rule = rules.load(project)
        kinds = findings.kinds(project.db, dismissed_too)
        doubts = screen.failures(project)
        entries = review_queue.everything(project.db)
    for handle, entry in entries.items():
        found, failed = tuple(kinds.get(entry.key, ())), doubts.get(entry.key, 0)
        if found or failed or entry.is_sent_back:
            risk = rule.risk([*found, *[SENT_BACK] * entry.is_sent_back], failed)
            shown = failed * rule.shows_screen
            entries[handle] = entry._replace(
                findings=found, screen_failures=shown, risk=risk, stratum=rule.stratum(risk)
            )
    return entries


def load(project: Project, person: str, wanted: QueueFilter, progress: Progress = QUIETLY) -> Queue:
    """An audit comes in a random order, and says nothing of findings or risk, which would hint at the decision."""
    person, words = own_name(project, person), wanted.search.strip()
    names = browsing.dataset_names(project, wanted.dataset)
    own = {
        handle: entry if entry.audit_of is None and not project.is_audit else Waiting(*entry[:7])
        for handle, entry in with_risks(project).items()
        if entry.dataset in names
    }
    handles = browsing.matching(project, TranscriptFilter(search=words), progress) if words else own
    passed = [own[handle] for handle in handles if handle in own and wanted.admits(own[handle])]
    entries = [entry for entry in passed if entry.is_in(wanted.view, person)]
    if wanted.view is View.AUDIT or project.is_audit:
        entries.sort(key=lambda entry: content_hash(entry.key))
    else:
        entries.sort(key=lambda entry: -entry.risk)
    sizes = dict.fromkeys(View, 0)
    for state, count in Counter(entry[3:7] for entry in passed).items():
        for view in View:
            sizes[view] += count * Waiting("", "", "", *state).is_in(view, person)
    standings = Counter(entry.standing for entry in own.values() if entry.audit_of is None)
    return Queue(entries, sizes, standings, len(own) - standings.total())
