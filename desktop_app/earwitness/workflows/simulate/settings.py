"""Keeping InterviewPlayground's settings, and generating their participants."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from earwitness.bundled import resource
from earwitness.domain.errors import InputError
from earwitness.domain.setting import MEMORIES, MOST_MEMORIES, MOST_PARTICIPANTS, Participant, Setting
from earwitness.domain.simulation import Model
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.formats.setting_file import read_setting, write_setting
from earwitness.formats.source import Source
from earwitness.llm.switchboard import CallFailedError, Switchboard
from earwitness.simulators import population
from earwitness.store import playground
from earwitness.workflows import model_work
from earwitness.workflows.model_work import Access, Run
from earwitness.workflows.progress import QUIETLY, Progress
from earwitness.workflows.project import Project, check_output


@cache
def built_in() -> Setting:
    return read_setting(Source.of(resource("settings", "night-shifts.json")))[0]


def names(project: Project) -> list[str]:
    own = playground.setting_names(project.db)
    return own + [built_in().name] * (name_key(built_in().name) not in map(name_key, own))


def is_own(project: Project, name: str) -> bool:
    return name in playground.setting_names(project.db)


def named(project: Project, name: str) -> Setting:
    found = playground.setting_named(project.db, name) or (name_key(name) == name_key(built_in().name) and built_in())
    if not found:
        raise InputError(
            f"{quoted(name)} is neither a file nor a setting. The settings are {listed(map(quoted, names(project)))}."
        )
    return found


def of_version(project: Project, version: str) -> Setting:
    return playground.setting_of(project.db, version)


def read(path: Path) -> tuple[Setting, list[str]]:
    """With its warnings."""
    return read_setting(Source.of(path))


def named_or_read(project: Project, name_or_file: str) -> tuple[Setting, list[str]]:
    return read(Path(name_or_file)) if os.path.exists(name_or_file) else (named(project, name_or_file), [])  # noqa: PTH110


def save(project: Project, setting: Setting, instead_of: str = "") -> Setting:
    """`instead_of` names the setting that is being edited. Simulations keep the version that they were run on."""
    project.require_whole()
    setting = replace(setting, name=clean_name(setting.name, "setting"))
    setting.check()
    with project.db.writing():
        known = playground.setting_named(project.db, setting.name)
        if known not in (None, setting) and name_key(setting.name) != name_key(instead_of):
            raise InputError(f"There is already a setting called {quoted(setting.name)}. Rename or remove that one.")
        playground.unlist_setting(project.db, instead_of)
        playground.save_setting(project.db, setting)
    return setting


def save_generated(project: Project, before: Setting, after: Setting) -> Setting:
    """In place of `before`, unless that has been edited meanwhile."""
    with project.db.writing():
        if playground.setting_named(project.db, before.name) in (None, before):
            return save(project, after, instead_of=before.name)
        return save(project, replace(after, name=f"{after.name[:180]} {after.version[:6]}"))


def remove(project: Project, name: str) -> None:
    with project.db.writing():
        playground.unlist_setting(project.db, name)


def export(setting: Setting, path: Path) -> None:
    check_output(path, "a setting", (".json",))
    write_setting(path, setting)


@dataclass(frozen=True)
class Wanted:
    setting: Setting
    participants: int
    model: Model
    memories: int = MEMORIES  # for each participant who has none
    seed: int = 0

    @property
    def castings(self) -> Sequence[population.Casting]:
        if not (1 <= self.participants <= MOST_PARTICIPANTS and 1 <= self.memories <= MOST_MEMORIES):
            raise InputError(
                f"A setting can have up to {MOST_PARTICIPANTS:,} participants, of up to {MOST_MEMORIES:,} memories."
            )
        return population.cast(self.setting, self.participants, self.memories, self.seed)


def notice(wanted: Wanted, access: Access) -> str:
    if not (castings := wanted.castings):
        return "Nothing will be sent: the setting has that many participants already."
    calls = sum(
        (not each.participant.persona)
        + (not each.participant.memories)
        * (len(each.insights) - (len(each.insights) - wanted.memories) // population.AT_ONCE)
        for each in castings
    )
    what = f"the setting, to write {plural(len(castings), 'participant')} in about {plural(calls, 'call')}"
    return access.notice([model_work.checked(wanted.model)], what)


def generate(project: Project, wanted: Wanted, access: Access, progress: Progress = QUIETLY) -> Setting:
    """The setting with all its participants, unsaved. If it raises, asking again pays only for what is left."""
    project.require_whole()
    setting, castings, model = wanted.setting, wanted.castings, model_work.checked(wanted.model)
    people: dict[int, Participant] = dict(enumerate(setting.participants))
    done, failures = list[int](), list[str]()

    async def write(casting: population.Casting, board: Switchboard) -> None:
        try:
            writer = population.Writer(board, model, setting, casting, wanted.seed)
            people[casting.position] = await writer.participant(wanted.memories)
            done.append(casting.position)
        except CallFailedError as error:
            failures.append(str(error))

    def status() -> tuple[str, float]:
        return f"Writing participants: {len(done):,} of {len(castings):,}", len(done) / len(castings)

    if not castings:
        return setting
    stopped = Run(project, "setting", progress).do([model], access, (partial(write, c) for c in castings), status)
    if len(done) < len(castings):
        raise InputError(
            f"{len(done):,} of {plural(len(castings), 'participant')} could be written. {stopped or failures[0]} "
            "The replies so far are kept: generate again, with the same choices, for the rest."
        )
    credit = f"Participants model-written by {model.name}."
    return replace(
        setting,
        participants=population.named_apart([people[at] for at in sorted(people)]),
        notice=setting.notice if credit in setting.notice else f"{setting.notice} {credit}".strip(),
    )
