"""The commands that correct a transcript, applied to the turns pointed at."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Protocol

from earwitness.domain.errors import InputError
from earwitness.domain.speech.alignment import Alignment
from earwitness.domain.transcripts.transcript import Role
from earwitness.domain.verify import edits, renaming
from earwitness.domain.verify.edits import Speaker, Turns
from earwitness.domain.verify.finding import GUESSING, Finding
from earwitness.ui.actions import printed
from earwitness.ui.verify.speakers import OtherSpeakerDialog, RenameDialog, RolesDialog
from earwitness.ui.verify.turns import TurnsView, Words
from earwitness.workflows.verify.fixes import guess_speakers


class Edit(Protocol):
    """Applies a change to the turns. `action` names it in the history, and `removed` are words that it takes out."""

    def __call__(self, action: str, change: Callable[[Turns], Turns], removed: Sequence[str] = ()) -> None: ...


def commands(
    view: TurnsView, edit: Edit, finding: Finding | None, alignment: Alignment | None
) -> dict[str, Callable[[], object]]:
    """Returns each correcting command by its name, bound to the turns that are pointed at now."""
    turns = view.turns
    span = view.span
    rest = range(span.start, len(turns))

    def give(speaker: Speaker, wanted: range) -> None:
        edit("reassigned a speaker", lambda t: edits.assign(t, wanted, speaker))
        view.point_at(span.stop)

    def shorten(action: str, change: Callable[[Turns, range], Turns]) -> None:
        edit(action, lambda t: change(t, span))
        view.point_at(span.start)

    def redact() -> None:
        words = view.selected_words()
        if words is None and finding and finding.span and finding.turns[0] == view.at + 1:
            words = Words(view.at, *finding.span)
        if words is None:
            raise InputError(
                f"Select words within one turn first. Without a mouse: Enter, select them, {printed('Ctrl+R')}."
            )
        edit("redacted", lambda t: edits.redact(t, *words))

    def set_roles(roles: dict[str, Role]) -> None:
        edit("set roles", lambda t: edits.set_roles(t, roles))

    def rename(old: str, new: str, chosen: list[renaming.Mention]) -> None:
        def change(current: Turns) -> Turns:
            if current != turns:
                raise InputError("The transcript has changed meanwhile. Look at the places again.")
            return renaming.rename(turns, old, new, chosen)

        edit("redacted" if new == edits.REDACTED else "renamed", change, [old])

    def offer_renaming() -> None:
        words = view.selected_words()
        selected = turns[words.position].text[words.start : words.stop].strip() if words else ""
        RenameDialog(view, turns, selected, rename).open()

    interviewer = edits.usual_speaker(turns, Role.INTERVIEWER)
    participant = edits.usual_speaker(turns, Role.PARTICIPANT)
    return {
        "edit_text": view.begin_editing,
        "redact": redact,
        "merge": partial(shorten, "merged turns", edits.merge),
        "delete": partial(shorten, "deleted turns", edits.delete),
        "to_interviewer": partial(give, interviewer, span),
        "to_participant": partial(give, participant, span),
        "to_other": lambda: OtherSpeakerDialog(view, turns, partial(give, wanted=span)).open(),
        "interviewer_on": lambda: give(interviewer, edits.run_from(turns, span.start)),
        "participant_on": lambda: give(participant, edits.run_from(turns, span.start)),
        "swap": lambda: edit("swapped speakers", lambda t: edits.swap(t, span)),
        "swap_on": lambda: edit("swapped speakers", lambda t: edits.swap(t, rest)),
        "alternate": lambda: edit(
            "labelled turns alternately", lambda t: edits.alternate(t, span if len(span) > 1 else rest)
        ),
        "guess": lambda: edit(GUESSING, lambda t: guess_speakers(t, alignment)),
        "join_runs": lambda: edit("joined turns", edits.join_runs),
        "roles": lambda: RolesDialog(view, turns, set_roles).open(),
        "rename": offer_renaming,
    }
