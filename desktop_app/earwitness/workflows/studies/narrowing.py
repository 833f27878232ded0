"""Narrowing the interviews of a draw to what its plan allows: no greetings, and a range of lengths."""

from collections.abc import Sequence
from dataclasses import replace

from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.studies.draw import possible_spans
from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.greetings import count_greetings
from earwitness.domain.studies.left_out import LeftOut, left_out_sentences
from earwitness.domain.studies.study import Plan
from earwitness.domain.words import quoted
from earwitness.store.transcripts import transcripts
from earwitness.workflows.project import Project


def narrowed(
    project: Project, interviews: Sequence[Interview], plan: Plan, progress: Progress
) -> tuple[list[Interview], list[LeftOut]]:
    """Returns the interviews that still have an item to give, and what was left out of each group.

    Raises `InputError` if a group has none, since the study would otherwise quietly compare fewer groups.
    """
    if not plan.is_narrowed:
        return list(interviews), []
    kept = []
    counts = {group: LeftOut(group) for group in sorted({interview.group for interview in interviews})}
    for interview in interviews:
        progress.check()
        greetings = farewells = 0
        if plan.skips_greetings:
            turns = transcripts.turns(project.db, interview.revision)
            greetings, farewells = count_greetings(turns, interview.exchanges)
        remaining = replace(interview, greetings=greetings, farewells=farewells, lengths=plan.lengths)
        if _count(remaining, plan, counts[interview.group]):
            kept.append(remaining)
    for left_out in counts.values():
        if left_out.interviews_emptied == left_out.interviews:
            raise _nothing_left(left_out, plan)
    return kept, list(counts.values())


def _count(interview: Interview, plan: Plan, left_out: LeftOut) -> bool:
    """Adds an interview's losses to its group's, and says whether it has an item left."""
    lengths = [span.words for span in possible_spans(interview, plan)]
    allowed = sum(words in plan.lengths for words in lengths)
    too_short = sum(words < plan.min_words for words in lengths)
    left_out.interviews += 1
    left_out.greetings += interview.greetings
    left_out.farewells += interview.farewells
    left_out.interviews_with_either += bool(interview.greetings or interview.farewells)
    left_out.possible += len(lengths)
    left_out.too_short += too_short
    left_out.too_long += len(lengths) - allowed - too_short
    left_out.interviews_emptied += not allowed
    return allowed > 0


def _nothing_left(left_out: LeftOut, plan: Plan) -> InputError:
    source = f" from {quoted(left_out.group)}" if left_out.group else ""
    counts = left_out_sentences([replace(left_out, interviews_emptied=0)], plan)
    remedy = "Widen the range of lengths." if left_out.possible else "Keep the greetings and farewells."
    return InputError(" ".join([f"Nothing is left to draw{source}.", *counts, remedy]))
