"""A run of calls: concurrent, within a budget, and saved as they finish."""

import asyncio
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

from earwitness.domain.calls import Limits, Reply, Request, RunStoppedError
from earwitness.domain.connection import Connection
from earwitness.domain.errors import CancelledError
from earwitness.llm.caller import Caller
from earwitness.llm.client import Client, UnreachableError

Job = TypeVar("Job")
GRACE = 2.0  # seconds that a stopped run gives to the calls in flight, which are paid for already
_HEAD_START = 2.0  # for the first call, so that a wrong key or parameter is met once and not by every worker
_TICK = 0.1


def run_calls(
    connection: Connection,
    key: str,
    limits: Limits,
    jobs: Iterator[tuple[Job, Request]],
    save: Callable[[Sequence[tuple[Job, Reply]]], None],
    tick: Callable[[float], None] = lambda _: None,
) -> str:
    """Returns why the run stopped early, if it did. Every callback is made on the calling thread.

    No worker takes a new job before its last reply is saved, so a kill loses only the calls in flight. `tick` is
    told how many seconds of a pause for a rate limit are left, and stops the run by raising `CancelledError`.
    """

    async def main() -> str:
        async with Client(connection, key, limits.timeout) as client:
            return await _Run(Caller(client, connection, limits), limits, jobs, save).complete(tick)

    try:
        return asyncio.run(main())
    except KeyboardInterrupt:
        return str(CancelledError())


def models_offered(connection: Connection, key: str, timeout: float) -> list[str]:
    """Empty where the server lists none, which not every server does."""

    async def main() -> str:
        async with Client(connection, key, timeout) as client:
            return (await client.send("/models")).body

    with suppress(TimeoutError, UnreachableError, ValueError, LookupError, TypeError, RecursionError):
        return sorted({entry["id"] for entry in json.loads(asyncio.run(main()))["data"] if type(entry["id"]) is str})
    return []


class _Run(Generic[Job]):
    def __init__(
        self,
        caller: Caller,
        limits: Limits,
        jobs: Iterator[tuple[Job, Request]],
        save: Callable[[Sequence[tuple[Job, Reply]]], None],
    ) -> None:
        self._caller, self._limits, self._jobs, self._save = caller, limits, jobs, save
        self._unsaved: list[tuple[Job, Reply]] = []
        self._spent = self._reserved = self._guessed = 0
        self._settled, self._over_budget = asyncio.Event(), False

    async def complete(self, tick: Callable[[float], None]) -> str:
        workers = [asyncio.create_task(self._work(follows=n > 0)) for n in range(self._limits.concurrency)]
        try:
            while not self._caller.stopped:
                done, busy = await asyncio.wait(workers, timeout=_TICK, return_when=asyncio.FIRST_EXCEPTION)
                for worker in done:
                    worker.result()
                if not busy:
                    break
                try:
                    tick(self._caller.pace.pause_left)
                except CancelledError as error:
                    self._caller.stop(str(error))
            self._settled.set()
            for worker in (await asyncio.wait(workers, timeout=GRACE))[0]:
                worker.result()
        finally:
            for worker in workers:
                worker.cancel()
            await asyncio.gather(*workers, return_exceptions=True)
            self._flush()
        if self._caller.stopped:
            return str(self._caller.stopped)
        return f"The budget of {self._limits.budget:,} tokens allows no further call." if self._over_budget else ""

    async def _work(self, follows: bool) -> None:
        if follows:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._settled.wait(), _HEAD_START)
        with suppress(RunStoppedError):
            while not self._caller.stopped and not self._over_budget and (entry := next(self._jobs, None)):
                job, request = entry
                if (held := await self._reserve(request)) is None:
                    break
                try:
                    reply = await self._caller.ask(request)
                    self._spent += reply.tokens
                    self._guessed += request.tokens * bool(reply.tokens)
                    self._unsaved.append((job, reply))
                finally:
                    self._reserved -= held
                    self._settled.set()
                await asyncio.sleep(0)  # Replies that came together share one commit.
                self._flush()
        self._settled.set()

    async def _reserve(self, request: Request) -> int | None:
        """Sets tokens aside for a call, or returns None if they are not there."""
        while True:
            # The guess is scaled by how earlier guesses turned out, which matters for reasoning models.
            wanted = round(request.tokens * (self._spent / self._guessed if self._guessed else 1))
            if self._limits.budget is None or self._spent + self._reserved + wanted <= self._limits.budget:
                if self._limits.budget is None or self._guessed or not self._reserved:
                    self._reserved += wanted
                    return wanted
            elif not self._reserved:
                self._over_budget = True
                return None
            await asyncio.sleep(_TICK / 10)

    def _flush(self) -> None:
        finished, self._unsaved = self._unsaved, []
        if finished:
            self._save(finished)
