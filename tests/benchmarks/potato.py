"""Potato on the same task, if it is on the path or `EARWITNESS_BENCH_POTATO` names its command.

It is driven over HTTP on loopback, so its times leave out the browser's work.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import corpus
import httpx2

from hubs import free_port

ITEMS, ROUNDS = 10_000, 200
_SETTINGS = {
    "annotation_task_name": "Realism",
    "task_dir": ".",
    "output_annotation_dir": "answers",
    "data_files": ["excerpts.jsonl"],
    "item_properties": {"id_key": "id", "text_key": "turns"},
    "instance_display": {"fields": [{"key": "turns", "type": "dialogue"}]},
    "annotation_schemes": [
        {"annotation_type": "likert", "name": "score", "description": "Score", "size": 4}
        | {"min_label": "Low", "max_label": "High"}
    ],
    "assignment_strategy": "fixed_order",
    "require_password": False,
    "user_config": {"allow_all_users": True, "users": []},
}


def command():
    return os.environ.get("EARWITNESS_BENCH_POTATO") or shutil.which("potato")


def client_for(port):
    return httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, follow_redirects=True, timeout=60)


def log_in(client, name):
    """Returns their first item."""
    client.post("/auth", data={"email": name, "action": "login"}, follow_redirects=False)
    return _shown(client)


def answer_to(item):
    return {"instance_id": item, "annotations": {"score:3": "3"}, "span_annotations": []}


def ids(folder):
    return [json.loads(line)["id"] for line in (folder / "excerpts.jsonl").read_text("utf-8").splitlines()]


def _prepare(folder, items):
    folder.mkdir()
    corpus.write(folder / "excerpts.jsonl", items, exchanges=3)
    (folder / "task.yaml").write_text(json.dumps(_SETTINGS))


@contextmanager
def serving(folder, items):
    """Yields its process and its port, once it listens."""
    if not folder.exists():
        _prepare(folder, items)
    port = free_port()
    start = [command(), "start", "task.yaml", "-p", str(port), "--host", "127.0.0.1"]
    with subprocess.Popen(start, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, "Potato did not start."
                time.sleep(0.02)
            yield server, port
        finally:
            server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def measure(folder):
    if not command():
        return None
    _prepare(folder, ITEMS)
    began = time.perf_counter()
    with serving(folder, ITEMS) as (server, port), client_for(port) as client:
        item = log_in(client, "ana")
        started, times = time.perf_counter() - began, []
        for _ in range(ROUNDS):
            began, last = time.perf_counter(), item
            client.post("/updateinstance", json=answer_to(item)).raise_for_status()
            onward = {"action": "next_instance", "instance_id": item}
            client.post("/annotate", json=onward, headers={"X-Potato-Navigation": "1"}, follow_redirects=False)
            item = _shown(client)
            times.append((time.perf_counter() - began) * 1000)
            assert item != last
        status = Path(f"/proc/{server.pid}/status")
        memory = int(status.read_text("utf-8").split("VmHWM:")[1].split()[0]) / 1000 if status.exists() else None
    return {"median": median(times), "start": started, "megabytes": memory}


def _shown(client):
    return re.search(
        r'value="([^"]*)"', re.search(r'<input[^>]*id="instance_id"[^>]*>', client.get("/annotate").text)[0]
    )[1]
