"""What ratings files can be used for: a quick analysis, an existing study, or a new one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from earwitness.domain.agreement.results import Analysis
from earwitness.domain.pairs.asking import is_for_pairs
from earwitness.domain.progress import Progress
from earwitness.domain.rating.mapping import Choices, TableMapping, together
from earwitness.domain.studies.study import Study
from earwitness.domain.words import listed
from earwitness.ui.agreement.quick import QuickAgreement
from earwitness.ui.context import Context
from earwitness.ui.rating.mapping_dialog import Checked, MappingDialog, Purpose
from earwitness.ui.tasks import Tasks
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import choice, field, holding, label, number, row
from earwitness.workflows.project import Project
from earwitness.workflows.rating import ratings_import
from earwitness.workflows.studies import rubric_editing, study_design
from earwitness.workflows.transcripts import browsing

if TYPE_CHECKING:
    from earwitness.workflows.rating.rating_files import Mapped, RatingFiles
    from earwitness.workflows.studies.study_from_table import Matching

_KINDS = "Ratings (*.csv *.tsv *.xlsx *.json *.jsonl *.zip)"


def _read(paths: Sequence[Path]) -> RatingFiles:
    from earwitness.workflows.rating.rating_files import RatingFiles  # pandas loads here, off the interface thread.

    return RatingFiles(paths)


def _choose(
    parent: QWidget,
    tasks: Tasks,
    title: str,
    folder: Path,
    purpose: Callable[[RatingFiles], Purpose],
    paths: Sequence[Path] = (),
) -> None:
    """Asks for files unless there are `paths`, reads them, and opens the mapping dialog."""
    if not paths:
        paths = choosers.files_to_open(parent, title, _KINDS, folder)
    if paths:
        tasks.start(
            "Reading the ratings",
            lambda _: _read(paths),
            lambda files: MappingDialog(parent, tasks, files, purpose(files)).open(),
            partial(messages.show_error, parent),
        )


def quick_agreement(parent: QWidget, tasks: Tasks, folder: Path, paths: Sequence[Path] = ()) -> None:
    """Asks for ratings files and shows their agreement, without a project."""

    def check(mapped: Mapped) -> Checked:
        from earwitness.workflows.agreement import analysing, reporting  # noqa: F401 (loaded off the interface thread)

        return Checked(analysing.check(mapped), mapped.lone_names)

    def analyse(mapped: Mapped, progress: Progress) -> Analysis:
        from earwitness.workflows.agreement import analysing

        return analysing.of_mapped(mapped, progress)

    def act(files: RatingFiles, mapped: Mapped) -> None:
        tasks.start(
            "Computing agreement",
            partial(analyse, mapped),
            lambda found: QuickAgreement(parent, tasks, files, found, folder).open(),
            partial(messages.show_error, parent),
        )

    title = "Quick agreement"
    _choose(
        parent,
        tasks,
        title,
        folder,
        lambda files: Purpose(title, "Compute agreement", check, partial(act, files), analyses=True, as_pairs=True),
        paths,
    )


def import_ratings(context: Context) -> None:
    """Asks for ratings files and imports them into the current study."""
    study = context.require_study()
    path = context.project.path

    def check(mapped: Mapped) -> Checked:
        with Project(path) as project:
            return Checked([*mapped.warnings, *ratings_import.check(project, study, mapped.rows)])

    def done(result: ratings_import.RatingsImported) -> None:
        context.announce()
        messages.inform(context.window, result.sentence, result.warnings)

    def act(mapped: Mapped) -> None:
        context.background(
            "Importing ratings",
            lambda project, progress: ratings_import.import_rows(project, study, mapped.rows, progress, mapped.account),
            done,
        )

    title = f"Import ratings into {study.name}"
    _choose(
        context.window,
        context.tasks,
        title,
        context.folder,
        lambda _: Purpose(title, "Import", check, act, study.rubric.names, as_pairs=is_for_pairs(study.rubric)),
    )


def study_from_ratings(context: Context) -> None:
    """Asks for ratings files and makes a new study from them."""
    _make_study(context, "New study from ratings", None, TableMapping((), Choices(), ()))


def change_mapping(context: Context, study: Study) -> None:
    """Opens the mapping that a study was made by, to make its next version."""
    from earwitness.workflows.studies import coded_corpus

    with messages.reporting_errors(context.window):
        mapping = coded_corpus.mapping_of(context.project, study)
        _make_study(context, f"Change the mapping of {study.name}", study, mapping)


def _make_study(context: Context, title: str, earlier: Study | None, mapping: TableMapping) -> None:
    path = context.project.path

    def created(made: tuple[Study, Matching]) -> None:
        study, matching = made
        context.choose_study(study.name)
        context.announce()
        context.go("Agreement")
        if matching.notes or matching.unmatched:
            messages.inform(context.window, matching.sentence, [*matching.notes, *matching.warnings])

    def purpose(files: RatingFiles) -> Purpose:
        from earwitness.workflows.studies import coded_corpus, study_from_table  # `files` has loaded pandas.

        suggested = rubric_editing.successor_name(context.project, earlier) if earlier else files.title
        name = field("Name of the study", text=suggested)
        known = ((dataset.name, dataset.name) for dataset in browsing.listed_datasets(context.project))
        dataset = choice("Match to", [("All datasets", ""), *known])
        split = number("Test split", 0, 99, earlier.plan.test_percent if earlier else 0, "% of interviews")
        chosen = list(mapping.datasets)  # for the background work, which cannot ask a widget
        if len(chosen) > 1:
            dataset.addItem(listed(chosen), "")
        dataset.setCurrentIndex(max(dataset.findText(listed(chosen)), 0))

        def choose_dataset() -> None:
            chosen[:] = filter(None, [dataset.currentData()])
            dialog = dataset.window()
            if isinstance(dialog, MappingDialog):
                dialog.recheck()

        def check(mapped: Mapped) -> Checked:
            with Project(path) as project:
                matching = study_from_table.match(project, mapped.rows, tuple(chosen), pointers=mapped.pointers)
            if not chosen and coded_corpus.brings_transcripts(files, mapped, matching):
                brings = "The table also says who said what, which will be imported as transcripts."
                return Checked([brings, *mapped.warnings], mapped.lone_names)
            notes = [matching.sentence, *matching.examples, *matching.warnings, *mapped.warnings]
            return Checked(notes, together(matching.unmatched, mapped.lone_names))

        def act(mapped: Mapped) -> None:
            wanted = study_design.free_name(context.project, name.text())
            percent = split.value()

            def create(project: Project, progress: Progress) -> tuple[Study, Matching]:
                return coded_corpus.create(project, wanted, files, mapped, tuple(chosen), percent, progress, earlier)

            context.background("Creating the study", create, created)

        dataset.activated.connect(choose_dataset)
        return Purpose(
            title,
            "Create study",
            check,
            act,
            choices=mapping.choices,
            with_doubts=coded_corpus.with_doubts,
            extra=holding(
                row(label("Name"), (name, 1), 10, label("Match to"), (dataset, 1), 10, label("Test split"), split)
            ),
        )

    _choose(context.window, context.tasks, title, context.folder, purpose, mapping.paths)
