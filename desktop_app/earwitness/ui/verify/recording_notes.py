"""Beside the transcript: whether it has been checked against its recording, and the random sample to hear."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QFrame, QPushButton

from earwitness.domain.speech.hearing import clock
from earwitness.domain.speech.sample import Heard, stretch_at
from earwitness.domain.words import plural, shortened
from earwitness.ui.actions import BY_NAME
from earwitness.ui.widgets.basic import STRETCH, Child, column, holding, label, quiet_button, row
from earwitness.workflows.speech import playing
from earwitness.workflows.verify.review import Review


def recording_notes(review: Review, sampled: int | None, do: Callable[[str], object]) -> QFrame | None:
    """Returns the notes on a transcript's recording, or None if it has none."""

    def offer(text: str, name: str) -> QPushButton:
        key = BY_NAME[name].printed_key
        return quiet_button(f"{text} ({key})" if key else text, partial(do, name))

    if not review.summary.recording:
        return None
    heard = playing.heard(review.project, review.key)
    if heard and review.compared:
        heard = heard._replace(listening=review.compared.as_it_stands(heard.listening))
    parts: list[Child] = [label("Recording", "heading"), label(_standing(review, heard), "small", wrap=True)]
    if review.alignment and review.alignment.hearing.voice_doubt:
        parts.append(label(review.alignment.hearing.voice_doubt, "warning", wrap=True))
    if heard is None or review.alignment is None or heard.listening.is_own:
        parts.append(row(offer("Listen…", "listen"), STRETCH))
    if heard and review.alignment and not review.is_audit:
        if sampled is not None:
            start, end = map(clock, stretch_at(sampled))
            parts.append(label(f"Is the tinted text what is said from {start} to {end}?", wrap=True))
            parts.append(row(offer("Yes", "sample_right"), offer("Wrong", "sample_wrong"), STRETCH, spacing=6))
        elif heard.listening.sample:
            parts.append(label(_sample_so_far(heard), "small", wrap=True))
            if playing.next_stretch(heard) is not None:
                parts.append(row(offer("Play the next", "play_sample"), STRETCH))
    return holding(column(*parts, spacing=4, margins=(0, 0, 0, 6)))


def _standing(review: Review, heard: Heard | None) -> str:
    if heard is None:
        return "The text has not been checked against it."
    model = shortened(heard.listening.model)
    if review.compared is None:
        return f"What {model} heard is not in this file: it was erased, or stayed in a packet."
    if review.alignment is None:
        return "It does not seem to be this transcript's."
    if heard.listening.is_own:
        return f"Not checked: the text is, or looks like, {model}'s own. Another model can check it."
    return f"Checked by {model}, which misses most single wrong words."


def _sample_so_far(heard: Heard) -> str:
    text = f"Random sample: {len(heard.answers)} of {plural(len(heard.listening.sample), 'stretch', 'stretches')} heard"
    wrong = sum(heard.answers.values())
    return f"{text}, {wrong} with an error." if wrong else f"{text}."
