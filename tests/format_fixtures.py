"""Run this when the format changes. It keeps a small project, a packet and a returned file of the current format.

Those of a released format are never made again.
"""

import gzip
import os
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import samples
import team
from earwitness.domain.judges.calls import Limits
from earwitness.domain.judges.connection import Connection
from earwitness.domain.judges.judge import JudgeSettings
from earwitness.store.project_file import FORMAT_VERSION
from earwitness.workflows.judges import judges, judging
from earwitness.workflows.judges.judge_orders import JudgeOrder
from earwitness.workflows.project import Project
from earwitness.workflows.rating.rating_session import RatingSession
from earwitness.workflows.verify import scan
from model_server import ModelServer

FOLDER = samples.FIXTURES / "formats"


def make():
    with Project.create(Path("project.earwitness")) as project, ModelServer() as server:
        samples.add(project, samples.interviews(2))
        scan.scan(project)
        samples.retype(project, "h0", 1, "Corrected, with a café.")
        samples.decide(project, "h0")
        study = samples.study(project)
        session = RatingSession(project, study, "Ana")
        samples.rate(session, 1)
        session.undo()
        samples.rate(session, 2)
        session.answer(3)
        order = JudgeOrder(study, JudgeSettings(server.url, "small", judges.default_prompt()))
        judging.run(project, order, Connection(server.url), Limits(1))
        with Project(team.hand_out(project, study, "Ben", ".")) as packet:
            samples.rate(team.session_in(packet), 3)
            team.sent(packet, "back")
        with project.db.writing():
            project.db.run("UPDATE packets SET path = 'work.earwitness'")
        project.db.run("VACUUM")
    return {"project": project.path, "packet": packet.path, "returned": Path("back.earwitness-return")}


if __name__ == "__main__":
    with TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["EARWITNESS_HOME"] = scratch
        (kept := FOLDER / str(FORMAT_VERSION)).mkdir(parents=True, exist_ok=True)
        for name, path in make().items():
            (kept / f"{name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
