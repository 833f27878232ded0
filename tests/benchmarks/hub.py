"""Answers saved each second through a hub, beside Potato, with the same raters sending as fast as they are answered.

Potato is sent only its request that saves an answer, and none of the two that bring the next item. The hub is sent one
answer in each request, though a browser sends those of a second together.
"""

import asyncio
import json
import os
import time
from contextlib import closing
from statistics import quantiles

import potato

import hubs
import samples
from earwitness.workflows.project import Project
from swarm import Line

RATERS, ITEMS, TARGET = 50, 200, 10


async def _all_at_once(lines, requests):
    """Returns the answers saved each second, and the 95th percentile of their milliseconds."""
    times = []

    async def work(line, own):
        for path, body in own:
            began = time.perf_counter()
            status, _, content = await line.ask("POST", path, body)
            times.append((time.perf_counter() - began) * 1000)
            assert status == 200, content
        line.close()

    began = time.perf_counter()
    await asyncio.gather(*map(work, lines, requests))
    return len(times) / (time.perf_counter() - began), quantiles(times, n=20)[-1]


def _ours(folder, database):
    folder.mkdir()
    hub = hubs.Hub(database or folder / "hub.sqlite", folder)
    try:
        with Project.create(folder / "hub.earwitness") as project:
            samples.add(project, samples.interviews(50))
            study = samples.study(project, raters=[f"R{n}" for n in range(RATERS)], items=ITEMS, compare="none")
            lines, requests = [], []
            for link in hubs.published(project, study, hub).values():
                visitor = hubs.Visitor(hub, link)
                letters = [{"tables": hubs.answering(item), "edition": visitor.edition} for item in visitor.take()]
                requests.append([("/v1/share/letters", json.dumps(letter).encode()) for letter in letters])
                lines.append(Line(hub.port))
                lines[-1].headers = {"Authorization": f"Bearer {visitor.token}"}
            found = asyncio.run(_all_at_once(lines, requests))
            hub.kill()
            hub.start()
            assert hubs.sync(project).added == 2 * RATERS * ITEMS
            return found
    finally:
        hub.kill()


def _potatos(folder):
    with potato.serving(folder, ITEMS) as (_, port):
        lines, requests = [], []
        for number in range(RATERS):
            with potato.client_for(port) as client:
                potato.log_in(client, f"r{number}")
                lines.append(Line(port))
                lines[-1].headers = {"Cookie": "; ".join(f"{name}={value}" for name, value in client.cookies.items())}
            requests.append(
                [("/updateinstance", json.dumps(potato.answer_to(item)).encode()) for item in potato.ids(folder)]
            )
        found = asyncio.run(_all_at_once(lines, requests))
    states = [json.loads(path.read_bytes()) for path in folder.glob("answers/*/user_state.json")]
    assert [len(state["instance_id_to_label_to_value"]) for state in states] == [ITEMS] * RATERS
    return found


def run(folder):
    os.environ["EARWITNESS_HUB_TOKEN"] = hubs.TOKEN
    folder = folder.absolute()
    found = {"Hub on SQLite": _ours(folder / "on sqlite", None)}
    with closing(hubs.Postgres()) as postgres:
        found["Hub on PostgreSQL"] = _ours(folder / "on postgres", postgres.url)
    theirs = _potatos(folder / "potato for many") if potato.command() else None
    print(f"{RATERS} raters, {ITEMS} answers each")
    for name, (rate, slow) in found.items():
        ahead = f": {rate / theirs[0]:.1f}x and {theirs[1] / slow:.1f}x ahead (target {TARGET}x)" if theirs else ""
        print(f"{name}: {rate:,.0f} answers a second, 95th percentile {slow:.0f} ms{ahead}")
    if not theirs:
        print("Potato is not installed, so there is nothing to compare with.")
        return True
    print(f"Potato: {theirs[0]:,.0f} answers a second, 95th percentile {theirs[1]:.0f} ms")
    return all(rate >= TARGET * theirs[0] and TARGET * slow <= theirs[1] for rate, slow in found.values())
