"""People at work in packets, each in a folder of their own."""

import shutil
from pathlib import Path

from earwitness.workflows.project import Project
from earwitness.workflows.rating import study_ratings
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.studies import studies
from earwitness.workflows.team.packets import making, merging


def hand_out(project, study, name, folder=None):
    path = Path(folder or name).absolute() / "work.earwitness"
    making.create(project, study, name, path)
    return path


def session_in(packet):
    return RatingSession(packet, studies.all_studies(packet)[0], packet.packet.name)


def copy_of(path, name):
    return Path(shutil.copy(path, path.with_stem(name)))


def clone(project, name):
    project.db.run("PRAGMA wal_checkpoint(TRUNCATE)")
    project.db.run("VACUUM INTO ?", str(project.path.with_stem(name)))
    return Project(project.path.with_stem(name))


def sent(packet, name):
    making.send_back(packet, path := packet.path.with_name(f"{name}.earwitness-return"))
    return path


def merge(project, *paths):
    return merging.merge(project, paths)


def answers(project, study, rater=None, criterion="realism"):
    rows = study_ratings.rows(project, study)
    return [(row.value, row.status.value) for row in rows if row.criterion == criterion and rater in (None, row.rater)]
