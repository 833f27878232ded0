"""Loading and calling an interviewer that the user has written in Python."""

import asyncio
import importlib.util
import inspect
import re
import sys
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from pkgutil import resolve_name
from threading import Thread
from typing import Any

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.words import quoted, shortened
from earwitness.llm.model_client import CallFailedError
from earwitness.llm.replies import storable


async def ask(call: Callable[[], Any], timeout: float) -> str | None:
    """Calls the function, and raises `CallFailedError` unless it gives a question, or None, in time."""
    try:
        async with asyncio.timeout(timeout):
            said = await _on_a_thread(call)
            if inspect.isawaitable(said):
                said = await said
    except Exception as error:
        raise CallFailedError(f"The interviewer's function raised {_described(error)}") from error
    if said is None:
        return None
    if not (isinstance(said, str) and said.strip()):
        raise CallFailedError("The interviewer's function must return a question, or None to end the interview.")
    return storable(said.strip())


async def _on_a_thread(call: Callable[[], Any]) -> Any:
    """Calls on a thread that nothing waits for, so that a function that hangs cannot keep the run from stopping."""
    outcome: Future[Any] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            is_usual = isinstance(error, Exception) and not isinstance(error, StopIteration)
            outcome.set_exception(error if is_usual else RuntimeError(type(error).__name__))

    Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


def loaded(source: str) -> tuple[Callable[..., Any], str]:
    """Loads FILE.py:FUNCTION or MODULE:FUNCTION, and returns the function and the version of its code."""
    place, _, name = source.rpartition(":")
    if not place or not re.fullmatch(r"[\w.]+", name):
        raise InputError(f"{quoted(source)} does not name a function. Write FILE.py:FUNCTION or MODULE:FUNCTION.")
    try:
        if spec := importlib.util.spec_from_file_location("own_interviewer", place):
            module = importlib.util.module_from_spec(spec)
            code = Path(place).read_bytes()
            sys.modules[spec.name] = module
            sys.path += {str(Path(place).parent)} - set(sys.path)  # for the files beside it
            exec(compile(code, place, "exec"), vars(module))  # so that the code that is hashed is the code that runs
            function = getattr(module, name)
        else:
            function = resolve_name(source)
            file = getattr(inspect.getmodule(function), "__file__", None)
            code = Path(file).read_bytes() if file else source.encode()
    except (Exception, SystemExit) as error:
        raise InputError(f"it cannot be loaded: {_described(error)}", file=source) from error
    if not callable(function):
        raise InputError("this is not a function.", file=source)
    return function, content_hash(code.hex())[:8]


def _described(error: BaseException) -> str:
    return storable(f"{type(error).__name__}: {shortened(str(error), 200)}")
