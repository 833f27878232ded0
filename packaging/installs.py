"""Installs Earwitness as pip's users would, each way in a new environment, and tries it outside the checkout."""

import os
import subprocess
import sys
import venv
from pathlib import Path
from tempfile import TemporaryDirectory

import smoke

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS, EXE = ("Scripts", ".exe") if os.name == "nt" else ("bin", "")


def build_wheel() -> Path:
    """From the sdist, which is what `build` does when asked for neither."""
    for old in (ROOT / "dist").glob("earwitness-*.whl"):
        old.unlink()
    subprocess.run([sys.executable, "-m", "build", "--quiet", "--outdir", str(ROOT / "dist"), str(ROOT)], check=True)
    return next((ROOT / "dist").glob("earwitness-*.whl"))


def install(folder: Path, *requirements: str) -> Path:
    """Makes an environment, and returns its folder of programs."""
    venv.create(folder, with_pip=True, clear=True)
    pip = [str(folder / SCRIPTS / f"python{EXE}"), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *requirements], check=True)
    return folder / SCRIPTS


def main() -> None:
    for source in (str(build_wheel()), f"git+{ROOT.as_uri()}"):
        print(f"Installing {source}", flush=True)
        with (
            TemporaryDirectory() as folder,
            smoke.trial_of(install(Path(folder), source) / f"earwitness{EXE}") as trial,
        ):
            smoke.check_commands(trial)
            smoke.check_window(trial)


if __name__ == "__main__":
    main()
