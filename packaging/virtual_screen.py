"""A virtual X server of our own, for running the real window where there is no desktop."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def virtual_screen(size: str = "1280x800") -> Iterator[dict[str, str]]:
    """The variables that put a window on it. Windows and macOS use their own desktop, and need none."""
    if sys.platform != "linux":
        yield {}
        return
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        sys.exit("This needs Xvfb and xdotool. On Debian or Ubuntu, run: sudo apt install xvfb xdotool")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip() if server.stdout else ""
            if not number:
                sys.exit("Xvfb did not start.")
            yield {"DISPLAY": f":{number}", "QT_QPA_PLATFORM": "xcb"}
        finally:
            server.terminate()
