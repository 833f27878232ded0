import json
import os
import threading
from dataclasses import dataclass

import pytest
from hypothesis import settings

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ["PYTEST_QT_API"] = "pyside6"
try:
    import PySide6.QtWidgets  # noqa: F401

    pytest_plugins, no_qt = ["pytestqt.plugin"], None
except ImportError as error:
    if os.environ.get("EARWITNESS_REQUIRE_QT"):
        raise
    collect_ignore, no_qt = ["ui"], error

import samples
from earwitness.cli.main import run
from earwitness.workflows.project import Project

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


def pytest_terminal_summary(terminalreporter):
    if no_qt:
        terminalreporter.write_line(f"The window's tests were NOT run, because Qt cannot load: {no_qt}", yellow=True)


@pytest.fixture(autouse=True)
def own_user_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EARWITNESS_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    threads = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= threads, "a thread was left running"


@pytest.fixture
def project(tmp_path):
    with Project(samples.empty_project(tmp_path / "test.earwitness")) as opened:
        yield opened


@pytest.fixture
def corpus(project):
    """A project with six human and six generated interviews of six exchanges."""
    samples.add(project, samples.interviews())
    return project


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        capsys.readouterr()
        code = run([str(argument) for argument in arguments], lambda *_: pytest.fail("the window was opened"))
        return Outcome(code, *capsys.readouterr())

    return call
