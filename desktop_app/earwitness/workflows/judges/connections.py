"""The user's saved connections. They are kept beside the settings, and in no project."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from earwitness.domain.errors import InputError, StorageError
from earwitness.domain.judges.calls import Fault, Limits, Message, Reply, Request
from earwitness.domain.judges.connection import OPENAI, Connection, clean_url, clean_variable
from earwitness.domain.progress import QUIETLY, Progress
from earwitness.domain.words import clean_name, listed, name_key, plural, quoted
from earwitness.formats.output import replacing
from earwitness.llm import keys
from earwitness.workflows.user_settings import user_folder

USUAL_ADDRESSES = {
    "OpenAI": OPENAI,
    "Azure OpenAI": "https://RESOURCE.openai.azure.com/openai/v1",
    "OpenRouter": "https://openrouter.ai/api/v1",
    "Ollama": "http://localhost:11434/v1",
    "vLLM": "http://localhost:8000/v1",
    "llama.cpp": "http://localhost:8080/v1",
}
_TEST_SECONDS = 60


@dataclass(frozen=True)
class Tested:
    works: bool
    sentence: str
    models: tuple[str, ...] = ()


def _file() -> Path:
    return user_folder() / "connections.json"


def saved() -> list[Connection]:
    try:
        found = [Connection(**entry) for entry in json.loads(_file().read_text("utf-8"))]
        blank = vars(Connection(""))
        if any(type(value) is not type(blank[name]) for each in found for name, value in vars(each).items()):
            raise TypeError
        return [cleaned(connection) for connection in found]
    except (FileNotFoundError, NotADirectoryError):
        return []
    except (OSError, ValueError, TypeError, InputError) as error:
        raise StorageError(f"{_file()}: the saved connections cannot be read. Mend the file, or delete it.") from error


def named(name: str) -> Connection:
    known = saved()
    if found := next((each for each in known if name_key(each.name) == name_key(name)), None):
        return found
    raise InputError(
        f"There is no connection {quoted(name)}. Saved: {listed(quoted(c.name) for c in known) or 'none'}."
    )


def at(base_url: str, key_variable: str = "") -> Connection:
    """The way to an address. It has a key only if one was given for that very address."""
    url = clean_url(base_url)
    usual = Connection(url, key_variable="OPENAI_API_KEY" * (url == OPENAI))
    return with_key_variable(next((each for each in saved() if each.base_url == url), usual), key_variable)


def with_key_variable(connection: Connection, name: str) -> Connection:
    return replace(connection, key_variable=clean_variable(name), in_keyring=False) if name else connection


def cleaned(connection: Connection) -> Connection:
    found = replace(
        connection,
        base_url=clean_url(connection.base_url),
        key_variable=clean_variable(connection.key_variable),
        model=connection.model.strip(),
        requests_per_minute=max(connection.requests_per_minute, 0),
    )
    return replace(found, name=clean_name(found.name.strip() or found.host, "connection"))


def save(connection: Connection, key: str = "", instead_of: str = "") -> Connection:
    """A `key` goes to the keyring. `instead_of` names the connection that is being edited."""
    connection, known = cleaned(connection), saved()
    others = [each for each in known if name_key(each.name) != name_key(instead_of)]
    if any(name_key(each.name) == name_key(connection.name) for each in others):
        raise InputError(f"There is already a connection called {quoted(connection.name)}.")
    if connection.in_keyring:
        keys.remember(connection, _key(connection, key, instead_of))
    _write(known, sorted([*others, connection], key=lambda each: name_key(each.name)))
    return connection


def _key(connection: Connection, typed: str, instead_of: str) -> str:
    """A key stays with a connection that is renamed, but not with one that is given another address."""
    return keys.checked(typed) or keys.key_for(replace(connection, name=instead_of or connection.name))


def remove(name: str) -> None:
    known, unwanted = saved(), named(name)
    _write(known, [each for each in known if each != unwanted])


def _write(before: list[Connection], after: list[Connection]) -> None:
    with replacing(_file()) as stream:
        json.dump([asdict(each) for each in after], stream, indent=2)
    kept = {keys.entry(each) for each in after if each.in_keyring}
    for each in before:
        if each.in_keyring and keys.entry(each) not in kept:
            keys.forget(each)


def try_out(connection: Connection, key: str = "", instead_of: str = "", progress: Progress = QUIETLY) -> Tested:
    """Lists the server's models, and has the connection's own answer a greeting. No transcript is sent."""
    from earwitness.llm.runner import models_offered, run_calls  # openai is slow to load

    connection = cleaned(connection)
    key = _key(connection, key, instead_of)
    models = tuple(models_offered(connection, key, _TEST_SECONDS / 6))
    offers = f" It offers {plural(len(models), 'model')}." if models else ""
    if not connection.model:
        advice = "Choose one, and test again." if models else f"{connection.host} listed no models. Name one to test."
        return Tested(False, f"{offers} {advice}".strip(), models)
    request = Request(connection.model, (Message("user", "Reply with the one word OK."),), max_tokens=16)
    replies: list[Reply] = []
    stopped = run_calls(
        connection,
        key,
        Limits(1, None, _TEST_SECONDS),
        iter([(None, request)]),
        lambda finished: replies.append(finished[0][1]),
        lambda _: progress.check(),
    )
    if stopped or replies[0].fault not in (None, Fault.CUT_OFF):  # A reasoning model needs more than a few tokens.
        return Tested(False, stopped or replies[0].reason, models)
    return Tested(True, f"{connection.host} works, and {quoted(connection.model)} answered.{offers}", models)
