"""Wraps the built app in what each system's users install by a double click."""

import platform
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from earwitness.bundled import resource
from earwitness.ui.system_libraries import FOR_AUDIO, FOR_THE_WINDOW
from earwitness.version import __version__

HERE = Path(__file__).resolve().parent
_DESKTOP_FILES = {
    "applications/earwitness.desktop": HERE / "earwitness.desktop",
    "icons/hicolor/scalable/apps/earwitness.svg": resource("icons", "earwitness.svg"),
    "mime/packages/earwitness.xml": resource("mime", "packages", "earwitness.xml"),
}
_CONTROL = """\
Package: earwitness
Version: {version}
Architecture: {architecture}
Maintainer: The Earwitness project
Section: science
Priority: optional
Installed-Size: {size}
Depends: libc6 (>= {libc}), {packages}, fonts-dejavu-core, shared-mime-info
Recommends: fonts-inter, xdg-utils
Description: rate, verify and simulate interview transcripts
 Blind ratings by people and LLM judges, with agreement reports.
"""


def built_app(dist: Path) -> tuple[Path, Path, Path]:
    """The app, its program for commands, and its program for the window."""
    if sys.platform == "darwin":
        app = dist / "Earwitness.app"
        return app, app / "Contents/MacOS/earwitness", app / "Contents/MacOS/earwitness"
    app = dist / "earwitness"
    if sys.platform == "win32":
        return app, app / "earwitness.exe", app / "earwitness-window.exe"
    return app, app / "earwitness", app / "earwitness"


def wrap(app: Path) -> list[Path]:
    system = {"darwin": "macos", "win32": "windows"}.get(sys.platform, "linux")
    stem = app.with_name(f"earwitness-{__version__}-{system}-{platform.machine().lower()}")
    return {"linux": _for_linux, "windows": _for_windows, "macos": _for_macos}[system](app, stem)


def _copy_desktop_files(share: Path) -> None:
    for name, source in _DESKTOP_FILES.items():
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, share / name)


def _for_linux(app: Path, stem: Path) -> list[Path]:
    debian = [_debian_package(app, Path(f"{stem}.deb"))] if shutil.which("dpkg-deb") else []
    _copy_desktop_files(app / "share")
    shutil.copy(HERE / "install.sh", app)
    return [*debian, Path(shutil.make_archive(str(stem), "gztar", app.parent, app.name))]


def _debian_package(app: Path, out: Path) -> Path:
    with TemporaryDirectory(dir=out.parent) as folder:
        root = Path(folder, "package")
        shutil.copytree(app, root / "opt/earwitness", symlinks=True)
        _copy_desktop_files(root / "usr/share")
        for made in ("usr/bin", "DEBIAN"):
            (root / made).mkdir()
        (root / "usr/bin/earwitness").symlink_to("/opt/earwitness/earwitness")
        control = _CONTROL.format(
            version=__version__,
            architecture=subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip(),
            size=sum(file.lstat().st_size for file in app.rglob("*")) // 1024,
            libc=platform.libc_ver()[1],
            packages=", ".join((FOR_THE_WINDOW | FOR_AUDIO).values()),
        )
        (root / "DEBIAN/control").write_text(control, "utf-8")
        subprocess.run(["chmod", "-R", "u=rwX,go=rX", root], check=True)
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "-z2", "--build", root, out], check=True)
    return out


def _for_windows(app: Path, stem: Path) -> list[Path]:
    made = [Path(shutil.make_archive(str(stem), "zip", app.parent, app.name))]
    compiler = shutil.which("iscc") or shutil.which("iscc", path=r"C:\Program Files (x86)\Inno Setup 6")
    if not compiler:
        print("Inno Setup 6 is not installed, so there is no installer, only the zip file.", file=sys.stderr)
        return made
    options = [f"/DVersion={__version__}", f"/DApp={app}", f"/O{app.parent}", f"/F{stem.name}-setup", "/Q"]
    subprocess.run([compiler, *options, HERE / "earwitness.iss"], check=True)
    return [Path(f"{stem}-setup.exe"), *made]


def _for_macos(app: Path, stem: Path) -> list[Path]:
    with TemporaryDirectory(dir=app.parent) as folder:
        subprocess.run(["ditto", app, Path(folder, app.name)], check=True)  # It keeps the signature whole.
        Path(folder, "Applications").symlink_to("/Applications")
        options = ["-volname", "Earwitness", "-srcfolder", folder, "-format", "UDZO", "-ov"]
        subprocess.run(["hdiutil", "create", *options, f"{stem}.dmg"], check=True)
    return [Path(f"{stem}.dmg")]
