"""How much of the recordings has been heard, and how many errors the random samples suggest are left."""

from collections.abc import Sequence

from earwitness.domain.estimate import Estimate, Undefined
from earwitness.domain.speech.sample import Heard, ListeningResults
from earwitness.domain.verify.audit import Sampled
from earwitness.stats.proportions import wrong_shares


def summarise(linked: int, heard: Sequence[Heard], open_findings: int, findings_unknown: int) -> ListeningResults:
    """Sums up what has been heard. Each recording is a stratum, and one with no answer is outside the estimate."""
    theirs = [each for each in heard if each.listening.belongs]
    checked = [each.listening for each in theirs if each.listening.is_a_check]
    cells = []
    for listening, answers, _ in theirs:
        cells.append(Sampled(listening.unflagged, len(listening.sample), len(answers), sum(answers.values())))
    begun = [cell for cell in cells if cell.audited]
    return ListeningResults(
        linked=linked,
        checked=len(checked),
        own=len(theirs) - len(checked),
        not_theirs=len(heard) - len(theirs),
        models=tuple(sorted({listening.model for listening in checked})),
        checked_seconds=sum(listening.seconds for listening in checked),
        seconds=sum(each.listening.seconds for each in theirs),
        played_seconds=sum(span.seconds for each in theirs for span in each.played),
        open_findings=open_findings,
        findings_unknown=findings_unknown,
        drawn=sum(cell.picked for cell in cells),
        answered=sum(cell.audited for cell in cells),
        wrong=sum(cell.wrong for cell in cells),
        covered=sum(cell.size for cell in begun),
        unflagged=sum(cell.size for cell in cells),
        wrong_left=wrong_shares(begun)[1] if begun else Estimate(None, reason=Undefined.NOT_SAMPLED),
    )
