"""The forms for rating packets, and for dealing transcripts to reviewers."""

from pathlib import Path
from typing import NamedTuple

from earwitness.domain.errors import InputError
from earwitness.domain.progress import Progress
from earwitness.domain.studies.study import RevealPolicy, Tally
from earwitness.domain.team.packet import SHORTEST_PASSPHRASE, check_passphrase
from earwitness.domain.words import listed, plural, quoted
from earwitness.ui.context import Context
from earwitness.ui.widgets import choosers, messages
from earwitness.ui.widgets.basic import choice, column, field, form_layout, holding, label, number, say, scrolling, tick
from earwitness.ui.widgets.dialogs import Dialog
from earwitness.ui.widgets.preview import Preview, Work
from earwitness.workflows.datasets.deidentify import leftovers
from earwitness.workflows.project import Project
from earwitness.workflows.studies import studies
from earwitness.workflows.team import roster
from earwitness.workflows.team.packets import making
from earwitness.workflows.transcripts import browsing

_KEY = "packet cautions"
_ABOUT_PASSPHRASE = (
    "It encrypts each page and what comes back from it. Give it to the raters by another route than the file. "
    "The project does not keep it, and you do not need it to merge."
)


def _folder(dialog: Dialog, context: Context) -> Path:
    """Asks for a folder. If the user cancels, an error with no message keeps the dialog open."""
    folder = choosers.folder_to_open(dialog, "The folder for the packets", context.folder)
    if folder is None:
        raise InputError("")
    return folder


def _tell(context: Context, paths: list[Path]) -> None:
    context.announce()
    text = (
        f"Wrote {listed((path.name for path in paths), limit=6)} to {paths[0].parent}.\n\nSend each person their "
        "own. Drop what they send back on this window."
    )
    messages.offer_to_open(context.window, text, paths[0].parent, "Show the folder")


class MakeDialog(Dialog):
    """Asks which of a study's people get a rating packet, and writes the packets."""

    def __init__(self, context: Context) -> None:
        study = context.require_study()
        people = [rater.name for rater in roster.named_people(context.project, study)]
        if not people:
            raise InputError(f"{quoted(study.name)} has no people to make packets for.")
        super().__init__(context.window, f"Packets for {quoted(study.name)}", "Choose a folder…")
        self._context = context
        self._study = study
        self._caution = label(look="caution", wrap=True)
        self.people = {}
        for name in people:
            tallies = {own.id: tally for own, tally in studies.work_of(context.project, name, context.archived_in_view)}
            tally = tallies.get(study.id, Tally())
            self.people[name] = tick(
                f"{name}: {plural(tally.total, 'item')}, {tally.done:,} done", tally.done < tally.total
            )
        judge = "" if study.plan.reveal is RevealPolicy.NEVER else " and the judge's answers to them"
        about = (
            f"Each holds the rubric, that person's blind items{judge}, and what they have done so far. It says "
            "nothing of where an item came from."
        )
        ticks = holding(column(*self.people.values()))
        self.kind = choice("They rate in", [("Earwitness", False), ("A web browser, with nothing installed", True)])
        self.kind.setCurrentIndex(int(making.last_was_for_web(context.project, study)))
        self.passphrase = field("Passphrase", f"Optional. {SHORTEST_PASSPHRASE} characters or more")
        self._about_passphrase = label(_ABOUT_PASSPHRASE, "small", wrap=True)
        self._form = form_layout()
        self._form.addRow("They rate in", self.kind)
        self._form.addRow("Passphrase", self.passphrase)
        self._form.addRow("", self._about_passphrase)
        self.kind.currentIndexChanged.connect(self._offer_passphrase)
        self.passphrase.textEdited.connect(lambda _: say(self.problem, ""))
        self.arrange(
            column(
                label(about, "muted", wrap=True),
                scrolling(ticks) if len(people) > 10 else ticks,
                self._form,
                self._caution,
                spacing=12,
            )
        )
        self._caution.hide()
        self.setMinimumWidth(520)
        self._offer_passphrase()

        def cautions(project: Project, progress: Progress) -> list[str]:
            left = leftovers.in_study(project, study, progress=progress)
            found = making.already_out(project, study) + making.cautions(project, study)
            return found + leftovers.cautions(left, "The study's items hold")

        context.background("Looking at the study", cautions, self._warn, key=_KEY)
        self.finished.connect(lambda _: context.tasks.abandon(_KEY))

    def _offer_passphrase(self) -> None:
        for control in (self.passphrase, self._about_passphrase):
            self._form.setRowVisible(control, self.kind.currentData())
        say(self.problem, "")
        self.adjustSize()

    def _warn(self, cautions: list[str]) -> None:
        say(self._caution, "\n".join(cautions))
        self.adjustSize()

    def act(self) -> None:
        context = self._context
        study = self._study
        names = [name for name, box in self.people.items() if box.isChecked()]
        if not names:
            raise InputError("Tick at least one person.")
        is_for_web = self.kind.currentData()
        passphrase = self.passphrase.text() if is_for_web else ""
        check_passphrase(passphrase, is_for_web)
        folder = _folder(self, context)
        context.background(
            "Making packets",
            lambda project, progress: making.create_all(
                project, study, folder, names, progress, is_for_web, passphrase
            ),
            lambda made: _tell(context, list(made.values())),
        )


class _Dealt(NamedTuple):
    counts: dict[str, int]  # of transcripts, by reviewer
    cautions: list[str]


class DealDialog(Dialog):
    """Shares transcripts among reviewers, and writes a packet for each."""

    def __init__(
        self, context: Context, title: str = "Deal transcripts to reviewers", verb: str = "Choose a folder…"
    ) -> None:
        super().__init__(context.window, title, verb)
        self.context = context
        self.form = form_layout()
        self.work = choice("Work", [("To review", False), ("To audit", True)])
        names = [dataset.name for dataset in browsing.listed_datasets(context.project)]
        self.dataset = choice("Dataset", [("All datasets", ""), *((name, name) for name in names)])
        self.reviewers = field("Reviewers", "Names, with commas between")
        self.each = number("For each", 0, 1_000_000, 0, " transcripts", "Share them all", step=10)
        self.sentence = label(look="lead", wrap=True)
        self.caution = label(look="caution", wrap=True)
        self.caution.hide()
        self._preview = Preview(self, context, "Dealing", self._dealing, self._show, self.sentence.setText)
        for name, control in (
            ("Work", self.work),
            ("Dataset", self.dataset),
            ("Reviewers", self.reviewers),
            ("For each", self.each),
        ):
            self.form.addRow(name, control)
        for signal in (
            self.work.currentIndexChanged,
            self.dataset.currentIndexChanged,
            self.reviewers.textChanged,
            self.each.valueChanged,
        ):
            signal.connect(self._preview.soon)
        about = (
            "No transcript is in two packets. They hold whole transcripts with their details, names included, "
            "and no decision. Nobody gets one that they have yet to rate in a study."
        )
        self.arrange(column(label(about, "muted", wrap=True), self.form, (self.sentence, 1), self.caution, spacing=12))
        self.fit(680, 600)
        self.reviewers.setFocus()
        self._preview.now()

    def choices(self) -> tuple[list[str], int | None, bool, str]:
        """Returns the names, the number for each, whether it is an audit, and the dataset."""
        return (
            self.reviewers.text().split(","),
            self.each.value() or None,
            self.work.currentData(),
            self.dataset.currentData(),
        )

    def previewed(self) -> tuple[list[str], int | None, bool, str]:
        """Returns the choices for which the form says what would be dealt."""
        return self.choices()

    def has_work(self, counts: dict[str, int]) -> bool:
        """Says whether there is any point in going ahead."""
        return bool(counts)

    def sentence_for(self, counts: dict[str, int]) -> str:
        """Says what would be dealt."""
        shares = listed(f"{count:,} for {name}" for name, count in counts.items())
        return f"{plural(sum(counts.values()), 'transcript')}: {shares}."

    def _dealing(self) -> Work[_Dealt]:
        chosen = self.previewed()
        say(self.caution, "")

        def work(project: Project, progress: Progress) -> _Dealt:
            hands = making.hands(project, *chosen)
            left = making.identifiers_in(project, hands, progress)
            counts = {name: len(hand) for name, hand in hands.items()}
            return _Dealt(counts, leftovers.cautions(left, "These transcripts hold"))

        return work

    def _show(self, dealt: _Dealt) -> None:
        self.sentence.setText(self.sentence_for(dealt.counts) if dealt.counts else "Nothing is left to deal to them.")
        say(self.caution, "\n".join(dealt.cautions))
        self.confirm.setEnabled(self.has_work(dealt.counts))

    def act(self) -> None:
        context = self.context
        names, size, is_audit, dataset = self.choices()
        folder = _folder(self, context)
        context.background(
            "Making packets",
            lambda project, progress: making.deal(project, names, folder, size, is_audit, dataset, progress),
            lambda made: _tell(context, [path for path, _ in made.values()]),
        )
