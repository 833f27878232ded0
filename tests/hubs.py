"""Real hub processes on loopback, on an SQLite file or on a PostgreSQL server of their own."""

import gzip
import json
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from tempfile import mkdtemp

import httpx2
import psycopg
import pytest

from earwitness.domain.ids import new_id
from earwitness.domain.team.hub_links import read_link
from earwitness.workflows.team.hub import overview, publishing, syncing

TOKEN = "a token for the tests, and for nothing else"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Postgres:
    def __init__(self):
        found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))]
        initdb = next(filter(None, found), None)
        if initdb is None:
            (pytest.fail if os.environ.get("EARWITNESS_REQUIRE_POSTGRES") else pytest.skip)(
                "PostgreSQL is not installed"
            )
        self._programs = Path(initdb).parent
        self.folder = Path(mkdtemp())
        self.port = free_port()
        self.url = f"postgresql://hub@127.0.0.1:{self.port}/postgres"
        self._as = {"cwd": self.folder, "stdout": subprocess.DEVNULL}
        if os.name == "posix" and os.geteuid() == 0:  # It refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._as["user"] = "nobody"
        subprocess.run(
            [initdb, "-D", "data", "-U", "hub", "-A", "trust", "-E", "UTF8", "--locale=C", "-N"], check=True, **self._as
        )
        self.start()

    def start(self):
        command = [self._programs / "postgres", "-D", "data", "-p", str(self.port), "-h", "127.0.0.1", "-k", ""]
        self._process = None
        for _ in range(1200):
            if self._process is None or self._process.poll() is not None:  # A killed one's workers may not have gone.
                self._process = subprocess.Popen(command, stderr=subprocess.DEVNULL, **self._as)
            with suppress(psycopg.OperationalError):
                psycopg.connect(self.url).close()
                return
            time.sleep(0.05)
        raise RuntimeError("PostgreSQL did not start.")

    def kill(self):
        """Kills the server and each of its workers, with no chance to write anything."""
        pid = self._process.pid
        os.kill(pid, signal.SIGSTOP)
        for worker in Path(f"/proc/{pid}/task/{pid}/children").read_text().split() if sys.platform == "linux" else ():
            with suppress(ProcessLookupError):
                os.kill(int(worker), signal.SIGKILL)
        self._process.kill()
        self._process.wait()

    def close(self):
        self._process.send_signal(signal.SIGINT if os.name == "posix" else signal.SIGTERM)
        self._process.wait()
        shutil.rmtree(self.folder)


class Hub:
    def __init__(self, database, folder):
        self.database = str(database)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = Path(folder, f"hub {self.port}.log")
        self._process = None
        self.start()

    def start(self):
        if self._process:
            return
        command = [
            sys.executable,
            "-m",
            "earwitness",
            "hub",
            "serve",
            "--database",
            self.database,
            "--port",
            str(self.port),
        ]
        with self.log.open("ab") as log:
            self._process = subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, env=os.environ | {"EARWITNESS_HUB_TOKEN": TOKEN}
            )
        with self._process.stdout as said:
            assert self.url.encode() in said.readline(), self.log.read_text()

    def kill(self):
        if self._process:
            self._process.kill()
            self._process.wait()
            self._process = None

    def sql(self, statement):
        """Works on its database directly."""
        if "://" in self.database:
            with psycopg.connect(self.database) as connection:
                cursor = connection.execute(statement)
                return cursor.fetchall() if cursor.description else []
        with closing(sqlite3.connect(self.database)) as connection, connection:
            connection.execute("PRAGMA foreign_keys = ON")
            return connection.execute(statement).fetchall()

    def everything(self):
        """All that it holds, with the packets unpacked."""
        parts = []
        for table in ("settings", "publications", "shares", "editions", "contents", "letters"):
            for row in self.sql(f"SELECT * FROM hub_{table}"):
                for cell in row:
                    data = cell if isinstance(cell, bytes) else str(cell).encode()
                    parts.append(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data)
        return b"\n".join(parts)

    def ask(self, method, path, token=None, **options):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        return httpx2.request(method, f"{self.url}{path}", headers=headers, trust_env=False, verify=False, **options)


def published(project, study, hub, **options):
    """Publishes a study, and returns its links by name."""
    publication, _ = publishing.publish(project, study, hub.url, **options)
    return links_of(project, publication)


def links_of(project, publication=None):
    return {each.name: each.url for each in overview.of(project, publication or overview.on_hubs(project)[0]).holders}


def sync(project):
    synced = syncing.sync(project)
    assert synced.failures == {}
    return synced


def token_in(link):
    return read_link(link)[1]


def answering(item, realism=3, guess="human"):
    """The rows of one submitted item of the realism rubric."""
    step = new_id()
    values = {"realism": realism, "guess": guess}
    return {
        "steps": [[step, item, "submit", None, 30.0, "2026-01-01T00:00:00+00:00"]],
        "ratings": [[new_id(), step, item, c, 0, "", "answered", json.dumps(v), "", "[]"] for c, v in values.items()],
    }


class Visitor:
    """Someone with a link, who speaks to the hub as its page does."""

    def __init__(self, hub, link):
        self.hub = hub
        self.token = token_in(link) if "#" in link else link

    def ask(self, method, path, **options):
        return self.hub.ask(method, f"/v1/{path}", self.token, **options)

    def offer(self):
        return self.ask("GET", "share").raise_for_status().json()

    def take(self):
        """Fetches their packet, and returns the ids of its items."""
        self.edition = self.offer()["edition"]
        page = self.ask("GET", f"share/editions/{self.edition}/page").raise_for_status()
        self.packet = json.loads(gzip.decompress(page.content))
        self.items = [item["id"] for item in self.packet["items"]]
        return self.items

    def post(self, tables):
        return self.ask("POST", "share/letters", json={"edition": self.edition, "tables": tables})

    def rate(self, items=None, **answers):
        for item in self.items if items is None else items:
            self.post(answering(item, **answers)).raise_for_status()

    def finish(self):
        return self.ask("POST", "share/finish", json={"edition": self.edition})

    def knock(self, worker, secret="their own secret"):
        return self.ask("POST", "crowd", json={"worker": worker, "secret": secret})

    def arrive(self, worker):
        """Comes through the crowd's link, and takes a share."""
        own = Visitor(self.hub, self.knock(worker).raise_for_status().json()["token"])
        own.take()
        return own
