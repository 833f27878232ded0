"""Uses an installed Earwitness from the outside, in an empty folder, and stops at the first thing that fails."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import docx

from virtual_screen import virtual_screen

_REPORTS = {".html": b"<svg", ".pdf": b"%PDF", ".xlsx": b"xl/workbook.xml", ".md": b"Krippendorff", ".tex": b"tabular"}
_STUDY = "Realism pilot"


def require(holds: object, what: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {what}")
    print(f"ok: {what}", flush=True)


@dataclass(frozen=True)
class Trial:
    program: Path
    folder: Path
    environment: dict[str, str]

    def start(self, *arguments: str, **variables: str) -> "subprocess.Popen[bytes]":
        command = [str(self.program), *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.environment | variables, stdout=subprocess.PIPE)

    def run(self, *arguments: str) -> Any:
        with self.start(*arguments, "--json") as process:
            printed, _ = process.communicate(timeout=600)
        if process.returncode:
            sys.exit(f"FAILED: earwitness {' '.join(arguments)}: {printed.decode(errors='replace')}")
        return json.loads(printed)


@contextmanager
def trial_of(program: Path) -> Iterator[Trial]:
    """With no Python on its path, and none of the user's settings."""
    with TemporaryDirectory(prefix="earwitness é ") as folder, virtual_screen() as screen:
        kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "VIRTUAL_ENV"))}
        own = {"EARWITNESS_HOME": str(Path(folder, "home")), "PATH": "", "OPENAI_API_KEY": ""}
        yield Trial(program, Path(folder), kept | own | screen)


class _Judge(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        answers = {"realism": {"reason": "A test.", "answer": 3}, "guess": {"reason": "A test.", "answer": "human"}}
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": json.dumps(answers)}}
        body = json.dumps({"model": "stand-in", "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Keeps requests out of the output."""


def check_commands(trial: Trial) -> None:
    sample = trial.run("demo", "--no-window", "--out", "sample.earwitness")["project"]
    require(trial.run("check", sample)["ok"], "the demo builds a sound project")
    for suffix, mark in _REPORTS.items():
        trial.run("report", sample, _STUDY, "--out", f"report{suffix}")
        require(mark in (trial.folder / f"report{suffix}").read_bytes(), f"it writes a {suffix} report")

    page = ("packet", "create", sample, _STUDY, "--rater", "Guest", "--out", "guest.html")
    trial.run(*page, "--passphrase", "four unrelated words")
    require(b'"locked":' in (trial.folder / "guest.html").read_bytes(), "it writes an encrypted web packet")

    document = docx.Document()
    for line in ("Interviewer: Where do you work?", "Participant: At a café.") * 2:
        document.add_paragraph(line)
    document.save(str(trial.folder / "interview.docx"))
    require(trial.run("import", sample, "interview.docx")["imported"] == 1, "it imports a Word file")

    with ThreadingHTTPServer(("127.0.0.1", 0), _Judge) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/v1"
        judged = trial.run("judge", sample, _STUDY, "--base-url", address, "--model", "stand-in")
        server.shutdown()
    require(judged["scored"] and not judged["failed"], "it runs a judge")


def _eventually(look: Callable[[], str]) -> str:
    deadline = time.monotonic() + 120
    while not (found := look()) and time.monotonic() < deadline:
        time.sleep(0.5)
    return found


def check_window(trial: Trial) -> None:
    """Real key presses in the demo's window must reach the disk. Only X11 can be driven like this."""

    def xdotool(*arguments: str) -> str:
        environment = trial.environment | {"PATH": os.environ["PATH"]}
        return subprocess.run(["xdotool", *arguments], env=environment, capture_output=True, text=True).stdout.strip()

    def rate() -> str:
        xdotool("key", "--delay", "150", "3", "1", "Return")
        trial.run("ratings", "export", "home/sample.earwitness", _STUDY, "--out", "ratings.csv")
        return "saved" if ",Guest," in (trial.folder / "ratings.csv").read_text("utf-8-sig") else ""

    if sys.platform != "linux":
        return
    with trial.start("demo") as process:
        try:
            window = _eventually(lambda: xdotool("search", "--onlyvisible", "--name", "Sample project"))
            require(window, "the demo opens its window")
            xdotool("windowfocus", "--sync", window.split()[-1])
            require(_eventually(rate), "keys pressed in the window save a rating")
            xdotool("key", "ctrl+q")
            require(process.wait(60) == 0, "the window quits cleanly")
        finally:
            process.kill()


def check_bundle(trial: Trial, pictures: Path) -> None:
    pictures.mkdir(parents=True, exist_ok=True)
    faults = pictures / "faults.txt"
    faults.unlink(missing_ok=True)
    with trial.start(EARWITNESS_SELF_TEST=str(pictures)) as process:
        process.communicate(timeout=600)
    print(faults.read_text("utf-8") if faults.exists() else "The app stopped without a word.\n", end="")
    require(process.returncode == 0, "every module loads, every page opens and a recording plays")
    print(f"ok: its SQLite, {(pictures / 'sqlite.txt').read_text('utf-8')}, is free of the WAL-reset bug", flush=True)
