"""A hub's address, the links to it, and their tokens."""

import hmac
import ipaddress
import re
from base64 import urlsafe_b64encode
from urllib.parse import urlsplit, urlunsplit

from earwitness.domain.errors import InputError
from earwitness.domain.ids import content_hash
from earwitness.domain.json_text import compact_utf8

TOKEN_VARIABLE = "EARWITNESS_HUB_TOKEN"
_TOKEN = re.compile(r"[\w-]{43}(?![\w-])", re.ASCII)


def is_loopback(host: str) -> bool:
    """Says whether a host is this computer, whatever the network."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def clean_address(typed: str) -> str:
    """Checks a hub's address, and returns its one spelling. No message quotes it, since it may hold a token."""
    text = typed.strip()
    try:
        parts = urlsplit(text)
        is_sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_sound = False
    if not is_sound or not text.isprintable() or " " in text:
        raise InputError("A hub's address looks like https://hub.example.org or http://127.0.0.1:8470.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("Give the hub's own address, with no password, and nothing after a ? or a #.")
    if parts.scheme == "http" and not is_loopback(parts.hostname or ""):
        raise InputError("A hub on another computer must be reached by https://, or the text would travel unencrypted.")
    return urlunsplit((parts.scheme, parts.netloc.lower(), parts.path.rstrip("/"), "", ""))


def link_to(address: str, token: str) -> str:
    """Returns a link. Its token is after the #, which a browser sends to no server, and so to no log."""
    return f"{address}/#{token}"


def read_link(typed: str) -> tuple[str, str]:
    """Returns the address and the token of a link, as it is pasted from a message."""
    before, _, after = "".join(typed.split()).strip("<>").partition("#")
    token = _TOKEN.match(after)
    if token is None:
        raise InputError("That is not a whole link. It ends in a # and 43 more characters: copy all of it.")
    return clean_address(before.partition("?")[0]), token[0]


def clean_lead_token(typed: str) -> str:
    """Returns the lead's token without the space around it, or raises `InputError` if it cannot be one."""
    token = typed.strip()
    if not token.isascii() or not token.isprintable():
        raise InputError("The hub's token holds characters that no token has. Copy it again.")
    return token


def token_hash(token: str) -> str:
    """Returns what a hub keeps of a token. Tokens are random and long, so a quick hash is enough."""
    return content_hash(token)


def derived_token(secret: str, *about: object) -> str:
    """Returns 256 bits that only whoever has the secret can work out, so that no token has to be stored."""
    return urlsafe_b64encode(_signature(secret, "token", *about)).decode().rstrip("=")


def derived_id(secret: str, *about: object) -> str:
    """Returns an id that every copy of a project agrees on. Like any other, it starts with a letter."""
    return "h" + _signature(secret, "id", *about).hex()[:27]


def _signature(secret: str, *about: object) -> bytes:
    return hmac.digest(secret.encode(), compact_utf8(about), "sha256")
