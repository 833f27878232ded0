"""500 raters through two hub processes on one PostgreSQL, while all three are killed and started again."""

import asyncio
import gzip
import json
from collections import Counter
from contextlib import closing, suppress
from random import Random

import hubs
import samples
from earwitness.domain.team.crowd import Crowd
from earwitness.store.team import crowds
from earwitness.workflows.project import check
from earwitness.workflows.team.hub import payments, syncing
from swarm import Line

PEOPLE, EACH, PER_ITEM = 500, 6, 10


class Swarm:
    def __init__(self, ports, door):
        self.ports = ports
        self.door = door
        self.acknowledged = {}  # by the id of each rating: the worker, the item, the criterion and the value
        self.turned_away = 0
        self.failures = 0
        self.events = 0

    async def work(self, number):
        random = Random(number)
        lines = [Line(port) for port in self.ports]

        async def ask(token, method, path, body=b""):
            """Goes to either process, until one answers."""
            while True:
                line = random.choice(lines)
                line.headers = {"Authorization": f"Bearer {token}"}
                with suppress(OSError, EOFError):
                    status, _, content = await line.ask(method, f"/v1/{path}", body)
                    if status != 503:
                        self.events += 1
                        return status, content
                self.failures += 1
                await asyncio.sleep(0.2 + random.random())

        worker = f"worker {number}"
        status, admitted = await ask(self.door, "POST", "crowd", {"worker": worker, "secret": f"secret {number}"})
        if status == 200:
            token = json.loads(admitted)["token"]
            edition = json.loads((await ask(token, "GET", "share"))[1])["edition"]
            _, page = await ask(token, "GET", f"share/editions/{edition}/page")
            for item in json.loads(gzip.decompress(page))["items"]:
                rows = hubs.answering(item["id"], random.randint(1, 4))
                for _ in range(1 + (random.random() < 0.1)):  # Some act as if the reply had been lost.
                    assert (await ask(token, "POST", "share/letters", {"edition": edition, "tables": rows}))[0] == 200
                self.acknowledged |= {row[0]: (worker, row[2], row[3], row[7]) for row in rows["ratings"]}
            assert json.loads((await ask(token, "POST", "share/finish", {"edition": edition}))[1])["code"]
        else:
            assert "Every place" in json.loads(admitted)["error"]
            self.turned_away += 1
        for line in lines:
            line.close()


def test_no_acknowledged_answer_is_lost_or_doubled_and_no_share_is_given_twice(project, tmp_path, monkeypatch):
    monkeypatch.setenv("EARWITNESS_HUB_TOKEN", hubs.TOKEN)
    samples.add(project, samples.interviews(80, words=(4, 8)))
    study = samples.study(project, raters=("Lead",), items=PEOPLE * EACH // PER_ITEM, compare="none")
    with closing(hubs.Postgres()) as postgres:
        first, second = hubs.Hub(postgres.url, tmp_path), hubs.Hub(postgres.url, tmp_path)
        try:
            door = hubs.token_in(hubs.published(project, study, first, crowd=Crowd(PEOPLE, PER_ITEM))["crowd"])
            swarm = Swarm([first.port, second.port], door)
            # By how many requests have been answered: first among the arrivals, and then among the answers.
            kills = {100: [first], 300: [postgres], 1500: [second], 2300: [postgres], 3200: [first, second, postgres]}
            left_at_last_kill = []

            async def strike():
                for after, victims in kills.items():
                    while swarm.events < after:
                        await asyncio.sleep(0.002)
                    for victim in victims:
                        victim.kill()
                    left_at_last_kill[:] = [2 * PEOPLE * EACH - len(swarm.acknowledged)]
                    for victim in reversed(victims):
                        await asyncio.to_thread(victim.start)
                    if after == 2300:
                        syncing.sync(project)  # The lead merges in the thick of it, and may fail.

            async def all_at_once():
                await asyncio.wait_for(asyncio.gather(strike(), *map(swarm.work, range(PEOPLE + 10))), 600)

            asyncio.run(all_at_once())
            assert hubs.sync(project).warnings == []
            letters = first.sql("SELECT count(*) FROM hub_letters")
            holders = first.sql("SELECT count(*), count(DISTINCT holder) FROM hub_shares WHERE role = 'worker'")
        finally:
            first.kill()
            second.kill()
    assert swarm.failures > PEOPLE
    assert left_at_last_kill[0] > 0
    assert (letters, holders, swarm.turned_away) == ([(PEOPLE * EACH,)], [(PEOPLE, PEOPLE)], 10)
    workers = {member.rater: member.worker for member in crowds.members(project.db, study.id).values()}
    stored = project.db.all("SELECT id, rater_id, item_id, criterion, value FROM ratings")
    assert {id_: (workers[rater], *rest) for id_, rater, *rest in stored} == swarm.acknowledged
    assert len(stored) == 2 * PEOPLE * EACH
    assert set(Counter(item for _, _, item, _, _ in stored).values()) == {2 * PER_ITEM}
    assert Counter((each.status, each.got_code) for each in payments.of(project, study)) == {("finished", True): PEOPLE}
    assert check(project).problems == ()
    assert "Traceback" not in first.log.read_text() + second.log.read_text()
