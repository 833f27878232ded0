"""A reviewer's own listening: the random sample of one recording, and how much of it has been played."""

from earwitness.domain.errors import InputError
from earwitness.domain.speech.hearing import Span
from earwitness.domain.speech.sample import Heard
from earwitness.store.speech import listenings
from earwitness.workflows.project import Project
from earwitness.workflows.studies.studies import enrol


def heard(project: Project, key: str) -> Heard | None:
    """Returns what has been heard of a transcript's recording, once a model has listened to it."""
    return listenings.heard(project.db, key)


def next_stretch(so_far: Heard) -> int | None:
    """Returns the second at which the next stretch of the sample begins. In this order, any part of it is random."""
    return next((second for second in so_far.listening.sample if second not in so_far.answers), None)


def answer(project: Project, key: str, person: str, second: int, is_wrong: bool | None) -> None:
    """Stores whether a stretch of the sample had an error. None takes the answer back."""
    with project.db.writing():
        listening = listenings.listening(project.db, key)
        if listening is None or second not in listening.sample:
            raise InputError("The sample has changed meanwhile. Play it again.")
        listenings.answer(project.db, key, listening.recording, second, is_wrong, enrol(project, person).id)


def note_played(project: Project, key: str, span: Span) -> None:
    """Counts a stretch as played, if a model has listened to the recording: only then is its length known."""
    if listenings.listening(project.db, key):
        with project.db.writing():
            if listening := listenings.listening(project.db, key):
                within = Span(min(span.start, listening.seconds), min(span.end, listening.seconds))
                listenings.add_played(project.db, key, listening.recording, within)
