"""Every check that needs only the transcript itself."""

from collections.abc import Sequence
from itertools import islice

from earwitness.checks import artifacts, endings, personal_data, repetition, speakers, timing, wording
from earwitness.domain.finding import MOST_OF_A_CHECK, Finding, Thresholds
from earwitness.domain.transcript import Outline, Turn

VERSION = 1  # Raise it when a check changes, and every project is scanned again.
_CHECKS = (
    speakers.swapped,
    speakers.unassigned,
    speakers.no_dialogue,
    repetition.loops,
    endings.cut_off,
    wording.garbled,
    timing.timing,
    personal_data.personal_data,
    artifacts.model_artifacts,
)


def findings(turns: Sequence[Turn], limits: Thresholds) -> list[Finding]:
    outline = Outline.of(turns)
    found = (finding for check in _CHECKS for finding in islice(check(turns, outline, limits), MOST_OF_A_CHECK))
    return sorted(
        (finding.marked(turns) for finding in found), key=lambda finding: (finding.turns[:1], finding.span or ())
    )
