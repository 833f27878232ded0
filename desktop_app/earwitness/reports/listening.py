"""The part of the verification report that is about the recordings."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from earwitness.domain.document import Paragraph, Section
from earwitness.domain.speech.sample import STRETCH, ListeningResults
from earwitness.domain.words import listed, plural
from earwitness.reports.analysis_json import estimate_json

_FEWEST_TO_ESTIMATE = 10  # stretches; with fewer, only the interval is put in words
METHOD = (
    "A speech recogniser's words were aligned with each transcript. Runs of words that only one side has, numbers and "
    "negations that differ, and words in another's voice were flagged; most other wrong words are not found that way. "
    f"The unflagged speech of each recording was cut into stretches of {STRETCH} seconds, and a simple random sample "
    "of them was given to a reviewer. Each stretch heard is weighted by its recording's stretches over the number "
    "heard, with a 95% Clopper–Pearson interval at Kish's effective sample size. The share left subtracts the "
    "stretches found wrong, which are taken to have been corrected. An error that the reviewer missed is not seen."
)


def _length(seconds: float) -> str:
    if seconds < 120:
        return plural(round(seconds), "second")
    return f"{seconds / 60:,.0f} minutes" if seconds < 3 * 3600 else f"{seconds / 3600:,.1f} hours"


def _conclusions(found: ListeningResults) -> Iterator[str]:
    by = f", by {listed(found.models)} ({_length(found.checked_seconds)})" if found.checked else ""
    linked = plural(found.linked, "transcript")
    yield f"Of {linked} with a recording, {plural(found.checked, 'was', 'were')} checked against it{by}."
    if not found.seconds:
        return
    share = found.played_seconds / found.seconds
    yield f"Reviewers played {_length(found.played_seconds)} of the {_length(found.seconds)} recognised ({share:.0%})."
    left = found.wrong_left
    if left.value is None or left.high is None:
        yield f"The errors left are not known: {left.reason}."
        return
    heard = plural(found.answered, "random stretch", "random stretches")
    wrong = f"{found.wrong:,} had an error" if found.wrong else "found no error"
    yield f"They heard {heard} of unflagged speech, and {wrong}."
    unflagged = f"the {found.covered:,} unflagged stretches"
    if found.answered < min(_FEWEST_TO_ESTIMATE, found.covered):
        between = f"from {left.low:.0%} to {left.high:.0%}"
        yield f"That is too few for a close estimate: {between} of {unflagged} may have an error."
    else:
        yield (
            f"An estimated {left.value:.1%} of {unflagged} have an error, and perhaps as many as {left.high:.1%}: "
            f"about {left.value * found.covered:,.0f}, and perhaps {left.high * found.covered:,.0f}."
        )


def _cautions(found: ListeningResults) -> Iterator[str]:
    if found.own:
        own = plural(found.own, "transcript")
        yield f"Not counted as checked: {own} heard only by the model that wrote the text, or seems to have."
    if found.not_theirs:
        yield f"{plural(found.not_theirs, 'recording does', 'recordings do')} not seem to be that of the transcript."
    if found.open_findings:
        still = plural(found.open_findings, "finding from listening is", "findings from listening are")
        yield f"{still} neither corrected nor dismissed. The estimate is of unflagged speech alone."
    if found.findings_unknown:
        yield (
            f"For {plural(found.findings_unknown, 'transcript')} it is not known whether the findings were dealt with: "
            "the words that were heard were erased, or stayed in a packet. Listen again to find out."
        )
    if 0 < found.answered < found.drawn:
        uncovered = found.unflagged - found.covered
        outside = f" The estimate leaves out {uncovered:,} stretches, in recordings not begun." if uncovered else ""
        yield f"The sample is not finished: {found.answered:,} of {found.drawn:,} stretches have been heard.{outside}"


def section(found: ListeningResults) -> Section:
    """Returns how much was heard, and the errors that are estimated to be left."""
    cautions = [Paragraph(text, caution=True) for text in _cautions(found)]
    return Section("Recordings", (*map(Paragraph, _conclusions(found)), *cautions))


def as_json(found: ListeningResults) -> dict[str, Any]:
    """Returns the same as JSON. Scripts depend on these keys."""
    return asdict(found) | {"wrong_left": estimate_json(found.wrong_left), "cautions": list(_cautions(found))}
