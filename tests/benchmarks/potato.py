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
from pathlib import Path
from statistics import median

import corpus
import httpx2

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


def measure(folder):
    command = os.environ.get("EARWITNESS_BENCH_POTATO") or shutil.which("potato")
    if not command:
        return None
    folder.mkdir()
    corpus.write(folder / "excerpts.jsonl", ITEMS, exchanges=3)
    (folder / "task.yaml").write_text(json.dumps(_SETTINGS))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    began = time.perf_counter()
    start = [command, "start", "task.yaml", "-p", str(port), "--host", "127.0.0.1"]
    with (
        subprocess.Popen(start, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server,
        httpx2.Client(
            base_url=f"http://127.0.0.1:{port}", trust_env=False, follow_redirects=True, timeout=60
        ) as client,
    ):
        try:
            item = _first_item(client, server)
            started, times = time.perf_counter() - began, []
            for _ in range(ROUNDS):
                began, last = time.perf_counter(), item
                answer = {"instance_id": item, "annotations": {"score:3": "3"}, "span_annotations": []}
                client.post("/updateinstance", json=answer).raise_for_status()
                onward = {"action": "next_instance", "instance_id": item}
                client.post("/annotate", json=onward, headers={"X-Potato-Navigation": "1"}, follow_redirects=False)
                item = _shown(client)
                times.append((time.perf_counter() - began) * 1000)
                assert item != last
            status = Path(f"/proc/{server.pid}/status")
            memory = int(status.read_text("utf-8").split("VmHWM:")[1].split()[0]) / 1000 if status.exists() else None
        finally:
            server.kill()
    return {"median": median(times), "start": started, "megabytes": memory}


def _first_item(client, server):
    while server.poll() is None:
        try:
            client.post("/auth", data={"email": "ana", "action": "login"}, follow_redirects=False)
            return _shown(client)
        except httpx2.ConnectError:
            time.sleep(0.02)
    raise RuntimeError("Potato did not start.")


def _shown(client):
    return re.search(
        r'value="([^"]*)"', re.search(r'<input[^>]*id="instance_id"[^>]*>', client.get("/annotate").text)[0]
    )[1]
