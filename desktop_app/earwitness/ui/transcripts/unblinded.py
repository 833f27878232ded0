"""A transcript with everything known about it, for the screens that are not blind."""

from collections.abc import Sequence

from earwitness.domain.document import Part, Table
from earwitness.domain.simulation.exam import Step, grade_of, step_of
from earwitness.domain.speech.hearing import clock
from earwitness.domain.studies.shown_turns import ShownTurn
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Details, Turn
from earwitness.domain.words import shortened
from earwitness.workflows.transcripts.reimport import Change


def passages(turns: Sequence[Turn], with_grades: bool = False) -> list[ShownTurn]:
    """Returns the turns for a reader, each headed by its number, speaker, role and time, and its grade if wanted."""

    def heading(number: int, turn: Turn) -> str:
        name = turn.speaker or "Unassigned"
        parts = [f"{number}  {name}"]
        step = step_of(turn)
        if step is not Step.ASIDE:  # In an exam, that says all that the role would.
            parts.append(step.value)
        elif turn.speaker and name.casefold() != turn.role:
            parts.append(turn.role.value)
        if with_grades and step.is_graded and (grade := grade_of(turn)):
            parts.append(grade)
        if turn.start is not None:
            parts.append(clock(turn.start))
        return " · ".join(parts)

    return [ShownTurn(heading(number, turn), turn.role, turn.text) for number, turn in enumerate(turns, 1)]


def details_line(details: Details, most_metadata: int = 12) -> str:
    """Writes a transcript's origin, details and first metadata on one line."""
    known = {"origin": details.origin, **{name: getattr(details, name) for name in TEXT_FIELDS}}
    pairs = [*known.items(), *list(details.metadata.items())[:most_metadata]]
    return " · ".join(f"{shortened(name, 30)}: {shortened(str(value), 44)}" for name, value in pairs if value != "")


def change_parts(changes: Sequence[Change]) -> list[Part]:
    """Returns a table for each transcript that differs between the project and a file."""
    tables: list[Part] = []
    for change in changes:
        rows = tuple((str(each.turn), each.before or "–", each.after or "–") for each in change.differences)
        tables.append(Table(change.id, ("Turn", "In the project", "In the file"), rows))
    return tables
