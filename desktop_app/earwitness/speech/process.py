"""Running the speech worker: a process of its own, at a low priority, that ends when the program does."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread

import msgspec

from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.domain.progress import Progress
from earwitness.speech.jobs import Crashed, Done, Event, Job, Recognised, Refused, Working

_EVENTS: msgspec.json.Decoder[Event] = msgspec.json.Decoder(Event)
COMMAND = [sys.executable, "-P", "-m", "earwitness.speech.worker"]


class RecordingError(InputError):
    """One recording cannot be used. Others may be."""


class Worker:
    """Close it after use."""

    def __init__(self) -> None:
        flags = 0
        if sys.platform == "win32":
            flags = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NO_WINDOW
        self._process = subprocess.Popen(
            COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            creationflags=flags,
            start_new_session=True,  # Ctrl+C is for the program, which then ends this.
        )
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._reader = Thread(target=self._read, name="Speech worker", daemon=True)
        self._reader.start()

    def _read(self) -> None:
        assert self._process.stdout
        for line in self._process.stdout:
            self._lines.put(line)
        self._lines.put(b"")

    def do(self, job: Job, progress: Progress, told: Callable[[Working | Recognised], object]) -> Done:
        """Has one job done, and hands `told` each step of it. Cancelling does not wait for the step to end."""
        assert self._process.stdin
        with suppress(OSError):  # It has died, which its output will show.
            self._process.stdin.write(msgspec.json.encode(job) + b"\n")
            self._process.stdin.flush()
        while True:
            progress.check()
            try:
                line = self._lines.get(timeout=0.1)
            except Empty:
                continue
            if not line.endswith(b"\n"):
                raise EarwitnessError(
                    "The recogniser stopped unexpectedly, perhaps for want of memory. Start again to go on from "
                    "there, or choose a smaller model."
                )
            event = _EVENTS.decode(line)
            if isinstance(event, Done):
                return event
            if isinstance(event, Refused):
                raise (RecordingError if event.is_the_recording else InputError)(event.cause, file=event.file)
            if isinstance(event, Crashed):
                raise RuntimeError(f"The speech worker failed:\n{event.traceback}")
            told(event)

    def close(self) -> None:
        """Ends the process at once."""
        self._process.kill()
        self._process.wait()
        self._reader.join()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                assert pipe
                pipe.close()
