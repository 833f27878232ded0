"""A transcript with everything known about it, for the screens that are not blind."""

from collections.abc import Sequence

from earwitness.domain.document import Part, Table
from earwitness.domain.simulation.exam import Step, step_of
from earwitness.domain.transcripts.transcript import TEXT_FIELDS, Details, Turn
from earwitness.domain.words import shortened
from earwitness.ui.widgets.reader import Passage
from earwitness.workflows.transcripts.reimport import Change


def clock(time: float) -> str:
    minutes, seconds = divmod(int(max(time, 0)), 60)
    return f"{minutes}:{seconds:02}"


def passages(turns: Sequence[Turn]) -> list[Passage]:
    def heading(number: int, turn: Turn) -> str:
        name = turn.speaker or "Unassigned"
        parts = [f"{number}  {name}"]
        if (step := step_of(turn)) is not Step.ASIDE:  # In an exam, that says all that the role would.
            parts.append(step.value)
        elif turn.speaker and name.casefold() != turn.role:
            parts.append(turn.role.value)
        if turn.start is not None:
            parts.append(clock(turn.start))
        return " · ".join(parts)

    return [Passage(heading(number, turn), turn.role, turn.text) for number, turn in enumerate(turns, 1)]


def details_line(details: Details, most_metadata: int = 12) -> str:
    known = {"origin": details.origin, **{name: getattr(details, name) for name in TEXT_FIELDS}}
    pairs = [*known.items(), *list(details.metadata.items())[:most_metadata]]
    return " · ".join(f"{shortened(name, 30)}: {shortened(str(value), 44)}" for name, value in pairs if value != "")


def change_parts(changes: Sequence[Change]) -> list[Part]:
    return [
        Table(
            change.id,
            ("Turn", "In the project", "In the file"),
            tuple((str(d.turn), d.before or "–", d.after or "–") for d in change.differences),
        )
        for change in changes
    ]
