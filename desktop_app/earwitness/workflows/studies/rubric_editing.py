"""Changing a rubric: checking it, trying it out, and giving a study the new version."""

import json
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from earwitness.bundled import resource
from earwitness.domain.errors import InputError
from earwitness.domain.ids import new_id
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.domain.rating.rating import RaterKind
from earwitness.domain.studies.assignment import check_fit
from earwitness.domain.studies.item import BlindView, Item, ItemSource, Origins
from earwitness.domain.studies.rubric import Rubric
from earwitness.domain.studies.study import Drawn, Plan, State, Study, StudyKind
from earwitness.domain.transcripts.transcript import Guide, Role, Topic, Turn
from earwitness.formats.rubric_file import rubric_of
from earwitness.formats.rubric_writing import settings_of, write_rubric
from earwitness.llm.judge_prompt import Briefing, default_prompt
from earwitness.store.rating import raters, ratings
from earwitness.store.rating.queues import Queue
from earwitness.store.studies import studies
from earwitness.store.team import exclusions
from earwitness.workflows.project import Project, check_output
from earwitness.workflows.rating.ledger import Ledger
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import study_design
from earwitness.workflows.studies.studies import enrol
from earwitness.workflows.team import checks, roster
from earwitness.workflows.transcripts import browsing

__all__ = ["settings_of"]

_EXAMPLE_GUIDE = Guide(
    (Topic("A subtopic"), Topic("Another subtopic")), ("A research question",), ("An insight", "Another insight")
)


def checked(settings: dict[str, Any]) -> Rubric:
    """Returns the rubric that these settings describe, or raises `InputError`. They are left as they are."""
    return rubric_of(json.loads(json.dumps(settings)))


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

    def session(self, rubric: Rubric) -> RatingSession:
        """Returns a session in which the sample excerpt is rated with this rubric."""
        db = self._project.db
        bound = rubric.bound_to(_EXAMPLE_GUIDE)
        item = Item(new_id(), self.view)
        study = Study(new_id(), new_id(), bound, Plan(("You",)), bound.version)
        with db.writing():
            studies.add(db, study)
            studies.add_draw(db, study, Drawn.RANDOM, (), [(item, Origins(None, 0, 0, ""))])
            Queue(db, study.id, enrol(self._project, "You").id).fill([(item.id, State.PENDING)])
        return RatingSession(self._project, study, "You")

    def prompt(self, rubric: Rubric) -> list[str]:
        """Returns the two messages that a judge would be sent about the sample excerpt."""
        request = Briefing(JudgeSettings("", "", default_prompt()), rubric.bound_to(_EXAMPLE_GUIDE)).request(self.view)
        return [content for _, content in request.messages]

    def close(self) -> None:
        """Deletes the throwaway project."""
        self._project.close()
        self._folder.cleanup()


def is_in_use(project: Project, study: Study) -> bool:
    """Returns whether a change to the rubric must make a new study."""
    return studies.is_in_use(project.db, study.id)


def successor_name(project: Project, study: Study) -> str:
    """Returns a free name for the study that follows this one, such as "Realism v2"."""
    stem = re.sub(r" v\d+$", "", study.name)[:190]
    version = 2
    while studies.find(project.db, f"{stem} v{version}"):
        version += 1
    return f"{stem} v{version}"


def revise(project: Project, study: Study, rubric: Rubric, name: str = "") -> Study:
    """Gives a study a new rubric, and returns the study that has it.

    A study that is in use keeps its rubric and its answers, and a new one follows it on the same items.
    """
    project.require_whole()
    if study.plan.kind is StudyKind.SCREEN:
        raise InputError("The screen's rubric is tied to the reasons for rejecting. Change the judge's prompt instead.")
    db = project.db
    if rubric.needs_guide:
        rubric = rubric.bound_to(study_design.shared_guide(browsing.named_datasets(project, study.plan.datasets)))
    if rubric == study.rubric:
        raise InputError("That is the rubric that the study has.")
    check_fit(rubric, study.plan)
    with db.writing():
        if not is_in_use(project, study):
            studies.set_rubric(db, study.id, rubric)
            return replace(study, rubric=rubric, rubric_version=rubric.version)
        name = study_design.free_name(project, name or successor_name(project, study))
        current = studies.by_id(db, study.id) or study
        successor = Study(new_id(), name, rubric, replace(current.plan, follows=study.name), rubric.version)
        studies.add(db, successor)
        _carry_over(project, study, successor)
    return successor


def _carry_over(project: Project, study: Study, successor: Study) -> None:
    """Copies items and queues, under fresh ids. Whoever saw others' answers to an item is not blind on its copy."""
    db = project.db
    sources = studies.sources(db, study.id)
    ids = {item: new_id() for item in sources}
    warnings = studies.draw_warnings(db, study.id)
    for kind in dict.fromkeys(source.drawn for source in sources.values()):
        drawn = []
        for item, source in sources.items():
            if source.drawn is kind:
                drawn.append((Item(ids[item], studies.item(db, item).view), _origins_of(source)))
        studies.add_draw(db, successor, kind, warnings, drawn)
        warnings = []
    studies.inherit_population(db, successor.id, study.id)
    for rater in roster.members(project, study):
        own = [(ids[item], State.PENDING) for item in Queue(db, study.id, rater.id).states() if item in ids]
        Queue(db, successor.id, rater.id).fill(own)
    if {c.name for c in study.rubric.criteria} & {c.name for c in successor.rubric.criteria}:
        people = {rater.id for rater in raters.all_raters(db) if rater.kind is not RaterKind.KEY}
        for reveal in ratings.reveals_of_study(db, study.id):
            if reveal.item in ids and reveal.rater in people:
                Ledger(Queue(db, successor.id, reveal.rater), ids[reveal.item]).reveal(reveal.shown)
    for excluded, reason in exclusions.standing(db, study.id).items():
        exclusions.add(db, successor.id, excluded, reason, "")
    checks.distribute(project, successor)


def _origins_of(source: ItemSource) -> Origins:
    interview = "" if source.revision else source.transcript
    return Origins(
        source.revision, source.first_turn, source.last_turn, source.group, source.key, interview, source.split
    )


def unblinded(project: Project, study: Study) -> list[str]:
    """Returns the names of the raters who have seen others' answers in the study."""
    seen = {reveal.rater for reveal in ratings.reveals_of_study(project.db, study.id)}
    return [rater.name for rater in roster.members(project, study) if rater.id in seen]
