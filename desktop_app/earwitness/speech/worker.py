"""The speech worker. It takes jobs on its input, answers on its output, and ends as soon as its input is closed."""

import os
import sys
import traceback
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING, BinaryIO

import msgspec

from earwitness.domain.errors import EarwitnessError, InputError
from earwitness.speech.jobs import Crashed, Done, Event, Job, Listen, Measure, Prepare, Refused, Working
from earwitness.speech.models import Models

if TYPE_CHECKING:
    from earwitness.speech.listening import Listener

_JOBS: msgspec.json.Decoder[Job] = msgspec.json.Decoder(Job)


@cache
def _listener(models: Models) -> "Listener":
    from earwitness.speech.listening import Listener

    return Listener(models)


class _Server:
    def __init__(self, answers: BinaryIO) -> None:
        self._answers = answers
        self._is_at_a_recording = False

    def tell(self, event: Event) -> None:
        self._answers.write(msgspec.json.encode(event) + b"\n")
        self._answers.flush()

    def answer(self, job: Job) -> None:
        self._is_at_a_recording = False
        try:
            self.tell(self._do(job))
        except InputError as error:
            self.tell(Refused(error.cause, error.file, self._is_at_a_recording))
        except EarwitnessError as error:
            self.tell(Refused(str(error), "", is_the_recording=False))
        except Exception:
            self.tell(Crashed(traceback.format_exc()))

    def _do(self, job: Job) -> Done:
        match job:
            case Measure(path):
                from earwitness.speech.sound import stated_seconds

                self._is_at_a_recording = True
                return Done(seconds=stated_seconds(Path(path)) or 0)
            case Prepare(models):
                from earwitness.speech.preparing import prepare

                prepare(models, self.tell)
                return Done()
            case Listen():
                self.tell(Working("Starting on"))
                listener = _listener(job.models)
                listener.require_language(job.language)
                self._is_at_a_recording = True
                return Done(hearing=listener.hear(job, self.tell))


def _take_jobs(jobs: SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        jobs.put(line)
    os._exit(0)  # The program has ended, or was killed.


def main() -> None:
    """Does one job after another."""
    if sys.platform != "win32":
        os.nice(19)
    server = _Server(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # What a library prints must not be taken for an answer.
    jobs: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_take_jobs, args=[jobs], daemon=True).start()
    while True:
        server.answer(_JOBS.decode(jobs.get()))


if __name__ == "__main__":
    main()
