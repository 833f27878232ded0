"""The rival readings of a doubt, each at the place where they part."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from earwitness.domain.doubt import Doubt, Rival
from earwitness.domain.errors import InputError
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.transcripts.read_options import Notes, ReadOptions
from earwitness.domain.transcripts.transcript import Transcript, Turn
from earwitness.domain.words import listed, plural, shortened
from earwitness.workflows.datasets.tombstones import Gate
from earwitness.workflows.project import Project
from earwitness.workflows.transcripts.sources import Selection

_MOST_TRANSCRIPTS = 200
_TURNS_SHOWN = 4
_LEAD = 60  # characters shown before the first that differs


@dataclass(frozen=True)
class Reading:
    """What choosing one rival would give."""

    rival: Rival
    summary: str  # its size and speakers, or why the file cannot be read so
    turns: tuple[Turn, ...] = ()
    is_possible: bool = True


def readings(
    project: Project,
    selection: Selection,
    name: str,
    options: ReadOptions,
    dataset: str,
    doubt: Doubt,
    progress: Progress = QUIETLY,
) -> list[Reading]:
    """Reads the start of a file in each of a doubt's ways. If they give the same turns, none are shown.

    As in any preview, what was erased from the project is left out.
    """
    gate = Gate(project.db, dataset)
    results: list[list[Transcript]] = []
    errors = {}
    for number, rival in enumerate(doubt.rivals):
        progress.report(f"Comparing readings of {name}", number / len(doubt.rivals))
        try:
            read = islice(selection.read(name, rival.applied(options), Notes()), _MOST_TRANSCRIPTS)
            results.append(list(filter(None, map(gate.admit, read))))
        except InputError as error:
            results.append([])
            errors[number] = str(error)
    turns = [[turn for transcript in result for turn in transcript.turns] for result in results]
    parting = _first_difference([each for each in turns if each])
    found = []
    for number, rival in enumerate(doubt.rivals):
        if number in errors:
            found.append(Reading(rival, errors[number], is_possible=False))
        else:
            excerpt = _excerpt(turns[number], *parting) if parting else ()
            found.append(Reading(rival, _summary(results[number], turns[number]), excerpt))
    return found


def _first_difference(versions: Sequence[Sequence[Turn]]) -> tuple[int, int] | None:
    """Returns the first turn in which the versions differ, and how far into its text."""
    for index, turns in enumerate(zip_longest(*versions)):
        if len({turn and (turn.speaker, turn.role, turn.text) for turn in turns}) > 1:
            texts = [turn.text if turn else "" for turn in turns]
            for offset, characters in enumerate(zip_longest(*texts)):
                if len(set(characters)) > 1:
                    return index, offset
            return index, 0
    return None


def _excerpt(turns: Sequence[Turn], index: int, offset: int) -> tuple[Turn, ...]:
    shown = list(turns[index : index + _TURNS_SHOWN])
    if shown and offset > _LEAD:
        text = shown[0].text
        start = text.find(" ", offset - _LEAD, offset) + 1 or offset - _LEAD
        shown[0] = shown[0]._replace(text=f"…{text[start:]}")
    return tuple(turn._replace(text=shortened(turn.text, 200)) for turn in shown)


def _summary(transcripts: Sequence[Transcript], turns: Sequence[Turn]) -> str:
    size = plural(len(turns), "turn")
    if len(transcripts) == _MOST_TRANSCRIPTS:
        size += f" in the first {_MOST_TRANSCRIPTS} transcripts"
    elif len(transcripts) > 1:
        size += f" in {len(transcripts)} transcripts"
    speakers = [shortened(name, 20) for name in dict.fromkeys(turn.speaker for turn in turns) if name]
    return f"{size} · {listed(speakers, limit=4) or 'no speakers'}"
