"""The sample project's verification: a finished audit by simulated reviewers, and faults left to fix."""

from earwitness.domain.verify.decision import Outcome
from earwitness.domain.verify.review_queue import QueueFilter, View
from earwitness.domain.verify.review_rules import Stratum
from earwitness.workflows.project import Project
from earwitness.workflows.verify import audit, bulk, deciding, queue, scan
from earwitness.workflows.verify.deciding import Verdict

DATASET = "Market traders"
_ACCEPT = Verdict(Outcome.ACCEPT)
_FAULTY = {
    "market-09": Verdict(Outcome.REJECT, ("not_an_interview",), "An announcement"),
    "market-10": Verdict(Outcome.REJECT, ("incomplete",), "It stops on a question"),
    "market-12": Verdict(Outcome.REJECT, ("unintelligible",)),
}
_MISSED = "market-10"  # by the first reviewer, so that the audit has something to find
_ONE_BY_ONE = 28


def simulate(project: Project, sound_dataset: str, first: str, second: str, lead: str) -> None:
    def decide(key: str, person: str, verdict: Verdict, as_lead: bool = False) -> None:
        deciding.decide(project, deciding.summary_of(project, key), person, verdict, as_lead)

    scan.scan(project)
    sound = QueueFilter(dataset=sound_dataset)
    for number, entry in enumerate(queue.load(project, first, sound).entries[:_ONE_BY_ONE]):
        decide(entry.key, (first, second)[number % 2], _ACCEPT)
    bulk.apply(project, bulk.propose_for(project, second, sound, _ACCEPT), second)
    for name, verdict in _FAULTY.items():
        decide(deciding.find(project, name).key, first, _ACCEPT if name == _MISSED else verdict)
    audit.draw(project, {Stratum.HIGH: 100, Stratum.MEDIUM: 100, Stratum.LOW: 40}, seed=7)
    for person, view in ((first, View.AUDIT), (second, View.AUDIT), (lead, View.LEAD)):
        for entry in queue.load(project, person, QueueFilter(view)).entries:
            decide(entry.key, person, _FAULTY.get(entry.id, _ACCEPT), view is View.LEAD)
