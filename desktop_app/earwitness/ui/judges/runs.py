"""A judge's work in the background, and what is said when it ends."""

from functools import partial

from PySide6.QtWidgets import QWidget

from earwitness.domain.judges.calls import Limits
from earwitness.domain.judges.connection import Connection
from earwitness.ui.context import Context
from earwitness.ui.widgets import choosers, messages
from earwitness.workflows.judges import judge_batches, judging
from earwitness.workflows.judges.judge_orders import JudgeOrder

_SEE_FAILURES = "The Studies page has each failed reply, under the judge's Details."
_BATCHES = "Batch files (*.jsonl)"


def start(context: Context, order: JudgeOrder, connection: Connection, limits: Limits) -> None:
    context.background(
        "Starting the judge",
        lambda project, progress: judging.run(project, order, connection, limits, progress),
        partial(tell, context),
    )


def write_batch(context: Context, parent: QWidget, order: JudgeOrder) -> bool:
    suggested = context.folder / f"{choosers.file_name(order.study.name)} batch.jsonl"
    path = choosers.file_to_save(parent, "Write a batch file", _BATCHES, suggested)
    next_step = "When the server has run it, choose File, Read batch results."
    if path:
        context.background(
            "Writing the batch",
            lambda project, progress: judge_batches.write(project, order, path, progress),
            lambda written: messages.inform(context.window, written.sentence, [next_step] * bool(written.requests)),
        )
    return path is not None


def read_batch(context: Context) -> None:
    study = context.require_study()
    if paths := choosers.files_to_open(context.window, "Read batch results", _BATCHES, context.folder):
        context.background(
            "Reading the results",
            lambda project, progress: judge_batches.read(project, study, paths, progress),
            partial(tell, context),
        )


def tell(context: Context, outcome: judging.Outcome, advice: str = _SEE_FAILURES) -> None:
    context.announce()
    if context.page == "Rate":  # A message box would take the keys of someone who is rating.
        context.when_not_rating(partial(tell, context, outcome, advice))
        return
    lines = list(filter(None, [outcome.stopped, outcome.sentence, *outcome.warnings]))
    lines += [advice] * bool(outcome.failed)
    messages.inform(context.window, lines[0], lines[1:], problem=not outcome.is_complete)
