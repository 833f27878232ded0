"""Starting a hub."""

import gc
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from importlib.util import find_spec

from earwitness.domain.errors import InputError
from earwitness.domain.team.hub_links import TOKEN_VARIABLE, clean_lead_token, is_loopback

SHORTEST_TOKEN = 32  # characters, of one that the lead chooses for a hub that others can reach


@dataclass(frozen=True)
class Options:
    database: str
    host: str
    port: int  # 0: any that is free
    is_behind_proxy: bool = False
    token: str = ""  # the lead's
    renews_token: bool = False


def _check(options: Options) -> None:
    if not all(map(find_spec, ("starlette", "uvicorn", "psycopg", "psycopg_pool"))):
        raise InputError(
            "Serving a hub needs the hub extra, which the stand-alone app does not have. Install earwitness[hub], or "
            "in a checkout run: python3 packaging/run.py hub serve"
        )
    if not is_loopback(options.host) and not options.is_behind_proxy:
        raise InputError(
            f"On {options.host}, transcripts and links would cross the network unencrypted. Put a proxy with HTTPS in "
            "front, as the manual shows, and then add --behind-proxy."
        )
    if options.is_behind_proxy and 0 < len(options.token) < SHORTEST_TOKEN:
        raise InputError(f"{TOKEN_VARIABLE} needs at least {SHORTEST_TOKEN} characters. Unset it to have one made.")
    if options.token and options.renews_token:
        raise InputError(f"{TOKEN_VARIABLE} is set, and is the token. Unset it to have a new one made.")


def _listening(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(
            f"The hub cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
        ) from error


def serve(options: Options, ready: Callable[[str, str], object]) -> None:
    """Serves until interrupted. `ready` is told the address, and the lead's token if one has just been made."""
    _check(options)
    import uvicorn

    from earwitness.hub import access, database, migrations, routes

    with _listening(options.host, options.port) as listener, closing(database.connect(options.database)) as opened:
        migrations.migrate(opened)
        made = access.settle_lead_token(opened, clean_lead_token(options.token), options.renews_token)
        config = uvicorn.Config(
            routes.application(opened),
            access_log=False,
            log_level="warning",
            lifespan="off",
            ws="none",
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=130,  # longer than a proxy's, so that it is the proxy that hangs up
            timeout_graceful_shutdown=5,
        )
        host = f"[{options.host}]" if ":" in options.host else options.host
        ready(f"http://{host}:{listener.getsockname()[1]}", made)
        gc.freeze()  # What is loaded by now is never garbage, and looking through it would stall requests.
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
