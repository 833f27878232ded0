"""Changing a rubric: checking it, trying it out, and giving a study the new version."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earwitness.bundled import resource
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.pairs.asking import for_pairs, is_for_pairs
from earwitness.domain.pairs.sides import HUMAN
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.studies.assignment import check_fit
from earwitness.domain.studies.blind_view import BlindView, Block
from earwitness.domain.studies.item import Item, Origins
from earwitness.domain.studies.options import Option
from earwitness.domain.studies.rubric import Criterion, Rubric
from earwitness.domain.studies.scales import Ordinal
from earwitness.domain.studies.study import Drawn, Plan, State, Study, StudyKind, Unit
from earwitness.domain.transcripts.transcript import Guide, Role, Topic, Turn
from earwitness.domain.words import quoted
from earwitness.formats.rubric_file import rubric_of
from earwitness.formats.rubric_writing import settings_of, write_rubric
from earwitness.llm.judge_prompt import Briefing, default_prompt
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import next_round, study_design
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.transcripts import browsing

__all__ = ["settings_of"]

_OWN_NAME = "own-rubric"  # of one that was begun from blank
_NO_ANSWERS_VALUE = 987_654_321  # of an option that is added only while a rubric is checked
_EXAMPLE_GUIDE = Guide(
    (Topic("A subtopic"), Topic("Another subtopic")), ("A research question",), ("An insight", "Another insight")
)


def blank_settings() -> dict[str, Any]:
    """Returns the settings of a rubric with nothing filled in, and room for one criterion."""
    criterion = {"name": "", "label": "", "question": "", "scale": Ordinal.name}
    return {"name": _OWN_NAME, "title": "", "summary": "", "guidelines": "", "criteria": [criterion]}


def _check_filled_in(settings: dict[str, Any]) -> None:
    """Asks for the fields from which the editor makes names, since those are what its user has left blank."""
    if settings.get("name") == _OWN_NAME and not settings.get("title", "").strip():
        raise InputError("the rubric needs a title.")
    for number, criterion in enumerate(settings.get("criteria", ()), 1):
        if not criterion.get("name") and not criterion.get("label"):
            raise InputError("it needs a label.", place=f"criterion {number}")


def checked(settings: dict[str, Any], original: Rubric | None = None) -> Rubric:
    """Returns the rubric that these settings describe, or raises `InputError`. They are left as they are.

    A criterion that has only one option in the `original`, as one from a table may, can keep to that.
    """
    _check_filled_in(settings)
    copied = json.loads(json.dumps(settings))
    single = {each.name for each in original.criteria if len(each.options) == 1} if original else set()
    padded = set()
    for criterion in copied.get("criteria", ()):
        if criterion.get("name") in single and len(criterion.get("options", ())) == 1:
            criterion["options"].append({"value": _NO_ANSWERS_VALUE})
            padded.add(criterion["name"])
    rubric = rubric_of(copied)
    criteria = [replace(each, options=each.options[:1]) if each.name in padded else each for each in rubric.criteria]
    return replace(rubric, criteria=tuple(criteria))


def with_codes(criterion: Criterion, codes: Sequence[Option], is_in_use: bool = False) -> Criterion:
    """Returns a criterion with another codebook, checked as that of a rubric file is.

    In use, a digit that a merge sets free is not passed to another code: coders' fingers would go on pressing it.
    """
    alone = replace(criterion, options=tuple(codes), optional=False)
    try:
        (valid,) = rubric_of(settings_of(Rubric("codebook", "", "", (alone,)))).criteria
    except InputError as error:
        raise InputError(error.cause[0].upper() + error.cause[1:]) from None
    known = {option.value for option in criterion.options} if is_in_use else set()
    keyless = {code.value for code in codes if not code.key and code.value in known}
    options = [replace(option, key="") if option.value in keyless else option for option in valid.options]
    return replace(criterion, options=tuple(options))


def save(rubric: Rubric, path: Path) -> None:
    """Writes a rubric to a TOML file."""
    check_output(path, "a rubric", (".toml",))
    write_rubric(path, rubric)


class Sandbox:
    """A throwaway project with one of the sample's excerpts, so that a preview is the real form."""

    def __init__(self) -> None:
        # Windows refuses to delete a file while a virus scanner, say, has it open.
        self._folder = TemporaryDirectory(prefix="earwitness-preview-", ignore_cleanup_errors=True)
        self._project = Project.create(Path(self._folder.name, "preview.earwitness"))
        first = json.loads(resource("sample", "interviews.jsonl").read_text("utf-8").partition("\n")[0])
        self.view = BlindView.of(Turn("", Role(turn["role"]), turn["text"]) for turn in first["turns"][:4])

    def _view_for(self, rubric: Rubric) -> BlindView:
        if not any(criterion.chooses_a_side for criterion in rubric.criteria):
            return self.view
        left, right = (BlindView((Block("excerpt", self.view.turns[at : at + 2]),)) for at in (0, 2))
        return BlindView.of_pair(left, right)

    def session(self, rubric: Rubric) -> RatingSession:
        """Returns a session in which the sample excerpt is rated with this rubric."""
        db = self._project.db
        bound = rubric.bound_to(_EXAMPLE_GUIDE)
        item = Item(new_id(), self._view_for(rubric))
        study = Study(new_id(), new_id(), bound, Plan(("You",)), bound.version)
        with db.writing():
            studies.add(db, study)
            studies.add_draw(db, study, Drawn.RANDOM, (), [(item, Origins(None, 0, 0, ""))])
            Queue(db, study.id, enrol(self._project, "You").id).fill([(item.id, State.PENDING)])
        return RatingSession(self._project, study, "You")

    def prompt(self, rubric: Rubric) -> list[str]:
        """Returns the two messages that a judge would be sent about the sample excerpt."""
        request = Briefing(JudgeSettings("", "", default_prompt()), rubric.bound_to(_EXAMPLE_GUIDE)).request(
            self._view_for(rubric)
        )
        return [content for _, content in request.messages]

    def close(self) -> None:
        """Deletes the throwaway project."""
        self._project.close()
        self._folder.cleanup()


def is_in_use(project: Project, study: Study) -> bool:
    """Returns whether a change to the rubric must make a new study."""
    return studies.is_in_use(project.db, study.id)


def takes_new_wording(project: Project, study: Study) -> bool:
    """Returns whether the study was rated elsewhere, so that writing down its guidelines changes nobody's question."""
    return study.plan.kind is StudyKind.FROM_TABLE and studies.has_only_imports(project.db, study.id)


def _scales(rubric: Rubric) -> list[object]:
    found: list[object] = []
    for each in rubric.criteria:
        former_codes = [option.formerly for option in each.options]
        found.append((each.name, each.scale, each.level, each.points, each.target, each.facets, former_codes))
    return found


def successor_name(project: Project, study: Study) -> str:
    """Returns a free name for the study that follows this one, such as "Realism v2"."""
    stem = re.sub(r" v\d+$", "", study.name)[:190]
    version = 2
    while studies.find(project.db, f"{stem} v{version}"):
        version += 1
    return f"{stem} v{version}"


def fitted(project: Project, study: Study, rubric: Rubric) -> Rubric:
    """Returns a revised rubric as the study would keep it, or raises `InputError` if the study cannot take it."""
    project.require_whole()
    if study.plan.kind is StudyKind.SCREEN:
        raise InputError("The screen's rubric is tied to the reasons for rejecting. Change the judge's prompt instead.")
    if rubric.needs_guide:
        rubric = rubric.bound_to(study_design.shared_guide(browsing.named_datasets(project, study.plan.datasets)))
    if study.plan.unit is Unit.PAIR:
        rubric = _for_its_pairs(study, rubric)
    elif is_for_pairs(rubric) and not is_for_pairs(study.rubric):
        raise InputError("This rubric chooses between two sides, and the study's items are not pairs.")
    if rubric == study.rubric:
        raise InputError("That is the rubric that the study has.")
    check_fit(rubric, study.plan)
    return rubric


def _for_its_pairs(study: Study, rubric: Rubric) -> Rubric:
    """Returns a rubric as a study of pairs asks it, provided that its pairs can have the right answers."""
    rubric = for_pairs(rubric, study.plan.tie, study.plan.confidence)
    drawn_for = {"", *(criterion.right_answer for criterion in study.rubric.criteria)}
    if study.plan.compare == "origin" or study.plan.kind.has_prepared_items:
        drawn_for.add(HUMAN)
    for criterion in rubric.criteria:
        if criterion.right_answer not in drawn_for:
            raise InputError(
                f"The right answer to {quoted(criterion.label)} is {quoted(criterion.right_answer)}, and the study's "
                "pairs were not drawn to have that on one side. Create a new study."
            )
    return rubric


def revise(
    project: Project,
    study: Study,
    rubric: Rubric,
    name: str = "",
    fresh: bool | None = None,
    items: int | None = None,
    progress: Progress = QUIETLY,
) -> Study:
    """Gives a study a new rubric, and returns the study that has it.

    A study that is in use keeps its rubric and its answers, and a new round follows it. `fresh` and `items` are as for
    `next_round.start`.
    """
    rubric = fitted(project, study, rubric)
    db = project.db
    with db.writing():
        study = studies.by_id(db, study.id) or study
        plan = study.plan
        if not any(criterion.name == plan.primary and criterion.level for criterion in rubric.criteria):
            plan = replace(plan, primary="")
        is_reworded = takes_new_wording(project, study) and _scales(rubric) == _scales(study.rubric)
        if (is_reworded and fresh is None and not name) or not is_in_use(project, study):
            if items is not None:
                raise InputError("Nobody has begun this study, so it keeps its items. To have more, extend it.")
            studies.set_rubric(db, study.id, rubric)
            studies.set_plan(db, study.id, plan)
            return replace(study, rubric=rubric, plan=plan, rubric_version=rubric.version)
        name = study_design.free_name(project, name or successor_name(project, study))
        afresh = (replace(each, options=each.codebook.forgetting().codes) for each in rubric.criteria)
        rubric = replace(rubric, criteria=tuple(afresh))
        successor = Study(
            new_id(),
            name,
            rubric,
            replace(plan, follows=study.name, mappings=(), doubts=(), code_changes=(), was_discussed=False),
            rubric.version,
        )
        return next_round.start(project, study, successor, fresh, items, progress)


def lost_primary(before: Study, revised: Study) -> str:
    """Returns a sentence if the revision left the study without its primary criterion."""
    if before.plan.primary and not revised.plan.primary:
        return (
            f"The study has no primary criterion now, since the rubric no longer scores {quoted(before.plan.primary)}."
        )
    return ""
