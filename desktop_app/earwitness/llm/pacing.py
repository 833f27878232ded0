"""How fast a run may call: the user's limits, and whatever the server asks."""

import asyncio
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime

_SECONDS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def wait_asked(headers: Mapping[str, str]) -> float | None:
    """Seconds, from Retry-After in any of its forms."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    with suppress(ValueError, OverflowError):
        until = parsedate_to_datetime(headers.get("retry-after", ""))
        return max(0, until.replace(tzinfo=until.tzinfo or UTC).timestamp() - time.time())  # HTTP's dates are in GMT.
    return None


def wait_foreseen(headers: Mapping[str, str]) -> float:
    """Seconds until an allowance that the server says is used up comes back."""
    resets = (
        headers.get(f"x-ratelimit-reset-{kind}", "")
        for kind in ("requests", "tokens")
        if headers.get(f"x-ratelimit-remaining-{kind}") == "0"
    )
    spans = (re.findall(r"([0-9]{1,9}(?:\.[0-9]+)?)(ms|s|m|h)", reset) for reset in resets)
    return max((sum(float(number) * _SECONDS[unit] for number, unit in span) for span in spans), default=0)


class Pace:
    """Halves the calls in flight when the server is overrun, and adds them back one at a time."""

    def __init__(self, concurrency: int, requests_per_minute: int) -> None:
        self._most, self._width = concurrency, float(concurrency)
        self._gap = 60 / requests_per_minute if requests_per_minute else 0
        self._paused_until = self._next_start = self._narrowed = 0.0
        self._in_flight, self._freed = 0, asyncio.Event()

    @property
    def pause_left(self) -> float:
        return max(0, self._paused_until - time.monotonic())

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)

    async def enter(self) -> float:
        """Waits for a turn, and returns when it began."""
        while True:
            if (wait := max(self._paused_until, self._next_start) - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            elif self._in_flight >= int(self._width):
                self._freed.clear()
                await self._freed.wait()
            else:
                self._in_flight += 1
                self._next_start = time.monotonic() + self._gap
                return time.monotonic()

    def leave(self, began: float, overrun: bool) -> None:
        if not overrun:
            self._width = min(self._most, self._width + 1 / self._width)
        elif began > self._narrowed:  # Calls that were already in flight tell of the same excess.
            self._width, self._narrowed = max(1, self._width / 2), time.monotonic()
        self._in_flight -= 1
        self._freed.set()
