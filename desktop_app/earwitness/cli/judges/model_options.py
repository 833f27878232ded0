"""The options by which commands name models and limit a run, and the notice of what is sent to them."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from earwitness.cli.output import pairs, say, warn
from earwitness.domain.judges.calls import DEFAULT_CONCURRENCY, DEFAULT_TIMEOUT, MOST_CONCURRENT, Limits
from earwitness.domain.judges.connection import Connection
from earwitness.domain.simulation.simulation import Model
from earwitness.domain.words import listed
from earwitness.workflows.judges import connections
from earwitness.workflows.judges.model_work import Access, Sending

Command = TypeVar("Command", bound=Callable[..., Any])


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Returns one decorator that gives a command all of these options, in this order."""

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


endpoint_options: Callable[[Any], Any] = together(
    click.option("--base-url", metavar="URL", help="An OpenAI-compatible endpoint, such as http://localhost:11434/v1."),
    click.option("--connection", "saved", metavar="NAME", help="A saved connection, in place of --base-url."),
    click.option("--key-env", default="", metavar="VARIABLE", help="The environment variable that holds the key."),
    click.option("--model", metavar="NAME"),
    click.option(
        "--max-tokens", type=click.IntRange(1, 10**7), metavar="N", help="For each reply. [default: no limit]"
    ),
)
limit_options: Callable[[Any], Any] = together(
    click.option(
        "--concurrency", type=click.IntRange(1, MOST_CONCURRENT), default=DEFAULT_CONCURRENCY, show_default=True
    ),
    click.option("--budget", type=click.IntRange(1), metavar="TOKENS", help="For this run."),
    click.option(
        "--timeout",
        type=click.FloatRange(0.01, 86400),
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help=f"For each reply. [default: {DEFAULT_TIMEOUT}]",
    ),
)
role_options: Callable[[Any], Any] = together(
    endpoint_options,
    click.option("--temperature", type=click.FloatRange(0, 2), metavar="T", help="[default: the server's]"),
    click.option(
        "--role-model", multiple=True, metavar="ROLE=NAME", callback=pairs(), help="Another model for one role."
    ),
    click.option(
        "--role-endpoint",
        multiple=True,
        metavar="ROLE=WHERE",
        callback=pairs(),
        help="Another URL or saved connection for one role.",
    ),
    limit_options,
)


def limits_from(given: Mapping[str, Any]) -> Limits:
    """Returns the limits that `limit_options` ask for."""
    return Limits(given["concurrency"], given["budget"], given["timeout"])


def connection_from(given: Mapping[str, Any]) -> Connection | None:
    """Returns the connection that `endpoint_options` ask for, or None if they name none."""
    if given["base_url"] and given["saved"]:
        raise click.UsageError("Give --base-url or --connection, not both.")
    if given["saved"]:
        return connections.with_key_variable(connections.named(given["saved"]), given["key_env"])
    return connections.at(given["base_url"], given["key_env"]) if given["base_url"] else None


def tell(sending: Sending) -> None:
    """Says on standard error what is about to be sent, and where."""
    warn(sending.warnings)
    say(sending.sentence, err=True)


class Roles:
    """The model for each role, from `role_options`."""

    def __init__(self, given: Mapping[str, Any], *roles: str) -> None:
        if unknown := sorted({*given["role_model"], *given["role_endpoint"]} - set(roles)):
            raise click.UsageError(f"There is no role {unknown[0]}. The roles are {listed(roles)}.")
        self._given = given
        self._usual = connection_from(given)
        self._own: dict[str, Connection] = {}
        for role, where in given["role_endpoint"].items():
            self._own[role] = connections.at(where) if "://" in where else connections.named(where)

    @property
    def access(self) -> Access:
        chosen = list(self._own.values())
        if self._usual:
            chosen.append(self._usual)
        return Access(limits_from(self._given), tuple(chosen))

    def embedder(self) -> Model | None:
        """Returns the embedding model, or None unless one is named, since the usual model is unlikely to embed."""
        name = self._given["role_model"].get("embedder") or self._given["embedding_model"]
        if not (name or "embedder" in self._own):
            return None
        return self.model("embedder", name)._replace(temperature=None, max_tokens=None)

    def model(self, role: str, name: str | None = None) -> Model:
        """Returns the model for a role, from the most particular option that names one."""
        given = self._given
        connection = self._own.get(role, self._usual)
        if connection is None:
            raise click.UsageError("Give --base-url or --connection.")
        own_model = connection.model if role in self._own else ""
        name = name or given["role_model"].get(role) or own_model or given["model"] or connection.model
        if not name:
            raise click.UsageError("Missing option '--model'.")
        return Model(connection.base_url, name, given["temperature"], given["max_tokens"])
