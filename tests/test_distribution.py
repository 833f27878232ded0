"""The wheel, built offline from the sdist."""

import os
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def python(*arguments, **how):
    return subprocess.run([sys.executable, *arguments], check=True, capture_output=True, encoding="utf-8", **how).stdout


def test_a_wheel_from_the_sdist_has_every_resource_and_runs_the_demo_elsewhere(tmp_path):
    python("-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        sdist.extractall("source", filter="data")
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=next(Path("source").iterdir()))
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site := tmp_path / "site")

    def files(folder):
        return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}

    wanted = files(ROOT / "resources") | {f"manual/{name}" for name in files(ROOT / "docs")}
    assert files(site / "earwitness" / "resources") == wanted
    only_the_wheel = os.environ | {"PYTHONPATH": str(site)}
    assert str(site) in python("-c", "from earwitness.bundled import *; print(resource())", env=only_the_wheel)
    python("-m", "earwitness", "demo", "--no-window", "--out", "d.earwitness", env=only_the_wheel)
    assert "Krippendorff" in Path("d-report.html").read_text("utf-8")
