"""Kills a working process at a random moment, and checks what it leaves. Run it for the long form."""

import json
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import samples
import team
from earwitness.store import project_file
from earwitness.workflows import backing_up, browsing, ratings_export, studies
from earwitness.workflows.packets import merging
from earwitness.workflows.project import Project, check
from earwitness.workflows.rating_session import RatingSession

KINDS = ("rating", "import", "merge", "backup", "creation")
ITEMS, PER_FILE, RATERS = 200, 20, tuple(f"R{number}" for number in range(8))


def prepare(folder):
    """A project with a study, and each rater's returned packet."""
    with Project.create(folder / "start.earwitness") as project:
        samples.add(project, samples.interviews(50))
        study = samples.study(project, raters=("Ana", *RATERS), items=ITEMS)
        for name in RATERS:
            with Project(team.hand_out(project, study, name, folder / name)) as packet, packet.db.writing():
                samples.rate_all(packet, studies.all_studies(packet)[0], name, lambda _: 2)


def work(kind, path, prepared):
    """Yields each thing as soon as a user would be told that it is done."""
    with Project(path) as project:
        session = RatingSession(project, studies.named(project, "Pilot"), "Ana")
        for step in count():
            if kind in ("rating", "backup") and session.item:
                item = session.item.id
                samples.rate(session, step % 4 + 1)
                yield [item, str(step % 4 + 1)]
                if kind == "backup":
                    backing_up.back_up(project)
            elif kind == "import":
                samples.add(project, [samples.interview(f"n{step}-{n}") for n in range(PER_FILE)], f"{step}.jsonl")
                yield step
            elif kind == "merge" and step < len(RATERS):
                merging.merge(project, [prepared / RATERS[step] / "work.earwitness"])
                yield RATERS[step]
            elif kind == "creation":
                project_file.create(path.with_stem(f"new{step}"))
                yield f"new{step}"
            else:
                return


def kill_once(kind, prepared, folder, random):
    """Returns whether the process was still at work."""
    path = folder / "work.earwitness"
    path.write_bytes((prepared / "start.earwitness").read_bytes())
    with subprocess.Popen([sys.executable, __file__, kind, path, prepared], stdout=subprocess.PIPE) as process:
        lines = [process.stdout.readline()]
        started = time.monotonic()
        lines.append(process.stdout.readline())
        time.sleep(random.uniform(0, 4) * (time.monotonic() - started))  # up to four steps, on any machine
        was_working = process.poll() is None
        process.kill()
        told = [json.loads(line) for line in [*lines, *process.stdout] if line.endswith(b"\n")]
    assert len(told) >= 2
    with Project(path) as project:
        assert check(project).problems == ()
        rows = [
            row for row in ratings_export.rows(project, studies.named(project, "Pilot")) if row.criterion == "realism"
        ]
        if kind in ("rating", "backup"):
            assert set(map(tuple, told)) <= {(row.item, row.value) for row in rows}
        elif kind == "import":
            assert browsing.count(project) - 100 in (PER_FILE * len(told), PER_FILE * (len(told) + 1))
        elif kind == "merge":
            assert set(told) <= {row.rater for row in rows}
            assert len(rows) == ITEMS * len({row.rater for row in rows})
    made = [*folder.glob("new*.earwitness"), *(backup.path for backup in backing_up.existing(path))]
    assert kind != "creation" or set(told) <= {each.stem for each in made}
    for each in made:
        with Project(each) as project:
            assert check(project).problems == ()
    return was_working


if __name__ == "__main__" and sys.argv[1:]:
    for done in work(sys.argv[1], *map(Path, sys.argv[2:])):
        print(json.dumps(done), flush=True)
elif __name__ == "__main__":
    with TemporaryDirectory(dir=".", prefix=".bench-") as scratch:
        prepare(root := Path(scratch).absolute())
        for kind in KINDS:
            caught = 0
            for run in range(200 // len(KINDS)):
                with TemporaryDirectory(dir=root) as folder:
                    caught += kill_once(kind, root, Path(folder), Random(run))
            print(f"{kind}: killed at work {caught} times, and nothing was lost", flush=True)
