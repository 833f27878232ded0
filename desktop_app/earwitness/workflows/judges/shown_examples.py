"""Which of a judge's examples each item is shown, and keeping them clear of the test split and of erased text."""

from collections.abc import Sequence

from earwitness.domain.errors import InputError
from earwitness.domain.judges.judge import Example
from earwitness.domain.studies.blind_view import BlindView
from earwitness.domain.studies.item import ItemSource
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import Split, Study
from earwitness.domain.words import quoted
from earwitness.llm.judge_prompt import WorkedExample
from earwitness.store.studies import studies
from earwitness.workflows.project import Project


def interview_of(source: ItemSource) -> str:
    """Returns what is the same for all the items of one interview, or of one pairing of interviews."""
    if source.sides:
        return "\n".join(sorted(map(interview_of, source.sides)))
    return f"{source.dataset}\n{source.transcript}" if source.transcript else source.item


def _marks(project: Project, source: ItemSource) -> set[str]:
    """Returns what an item's interview is known by: its name, and its words, which a copy of it has too."""
    marks = set()
    for part in source.parts:
        marks.add(interview_of(part))
        if part.revision:
            marks.add(studies.words_hash(project.db, part.revision))
    return marks


class HeldBack:
    """A study's test split."""

    def __init__(self, project: Project, study: Study) -> None:
        self._project = project
        self._interviews: set[str] = set()
        self._views: set[BlindView] = set()
        for item, source in studies.sources(project.db, study.id).items():
            if source.split is Split.TEST:
                self._interviews |= _marks(project, source)
                self._views.add(studies.item(project.db, item).view)

    def has(self, source: ItemSource, view: BlindView) -> bool:
        """Says whether an item, of any study, has the interview or the text of a test item."""
        return view in self._views or not self._interviews.isdisjoint(_marks(self._project, source))


class ShownExamples:
    """A judge's examples as they apply under one rubric, and in the study that has it if there is one."""

    def __init__(self, project: Project, examples: Sequence[Example], rubric: Rubric, study: Study | None) -> None:
        db = project.db
        self._project = project
        self.kept = tuple(example for example in examples if studies.study_of(db, example.item))
        self.lost = len(examples) - len(self.kept)
        self.items: list[str] = []  # those that are sent
        self._worked: list[tuple[set[str], WorkedExample]] = []
        if not self.kept:
            return
        self._erasures = project.erasures()
        rubrics = {each.id: each.rubric for each in studies.all_studies(db)}
        held_back = HeldBack(project, study) if study else None
        for example in self.kept:
            if rubrics[studies.study_of(db, example.item) or ""].criteria != rubric.criteria:
                continue
            source = studies.source(db, example.item)
            view = studies.item(db, example.item).view
            if study and held_back and held_back.has(source, view):
                raise InputError(
                    f"One of this judge's examples is from an interview in the test split of {quoted(study.name)}. "
                    "Choose its examples again, in this study."
                )
            self.items.append(example.item)
            self._worked.append((_marks(project, source), WorkedExample(view, example.by_slot)))

    def require_unerased(self) -> None:
        """Raises `InputError` if there has been an erasure since the examples' text was read."""
        if self.items and self._project.erasures() != self._erasures:
            raise InputError("The run stopped, since an erasure may have reached the judge's examples. Run it again.")

    def for_item(self, view: BlindView, source: ItemSource | None) -> list[WorkedExample]:
        """Returns the examples that an item is shown: none from its own interview, and none with its own text."""
        self.require_unerased()
        own = _marks(self._project, source) if source else set()
        return [worked for marks, worked in self._worked if own.isdisjoint(marks) and worked.view != view]
