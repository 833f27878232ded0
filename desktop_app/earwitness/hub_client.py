"""Speaking to a hub, as its lead or with a link."""

import io
import re
import zlib
from collections.abc import Mapping
from gzip import GzipFile
from http import HTTPStatus
from typing import Self, TypeVar
from urllib.parse import quote, urlsplit

import msgspec

from earwitness.domain.errors import HubError, HubRefusedError, HubUnreachableError
from earwitness.domain.team.hub_links import clean_address
from earwitness.domain.team.hub_messages import (
    LARGEST_FROM_LEAD,
    MEGABYTE,
    Changes,
    Cursor,
    Edition,
    Finish,
    Letter,
    Mail,
    Offer,
    Receipt,
    Refusal,
    State,
    Terms,
)

Message = TypeVar("Message")
_LARGEST_PACKET = 8 * LARGEST_FROM_LEAD  # once unpacked


class _Client:
    """It follows no redirect, so a token goes only to the address that it was given for."""

    def __init__(self, address: str, token: str) -> None:
        import httpx2  # Every other command starts without it.

        self._address = clean_address(address)
        parts = urlsplit(self._address)
        self._host = parts.netloc
        try:
            self._http = httpx2.Client(
                headers={"authorization": f"Bearer {token}", "accept-encoding": "identity"},
                timeout=httpx2.Timeout(30, connect=10),
                verify=parts.scheme == "https",  # Loading certificates is slow.
                # Plain HTTP is only ever to this computer, and must not go by way of a proxy.
                trust_env=parts.scheme == "https",
            )
        except (OSError, ValueError, httpx2.InvalidURL):  # Its message may quote a proxy's password.
            raise HubError("This computer's settings for a proxy or for certificates cannot be used.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def _send(self, method: str, path: str, message: object = None) -> bytes:
        import httpx2

        content = None if message is None else msgspec.json.encode(message)
        if content and len(content) > LARGEST_FROM_LEAD:
            why = f"A packet of over {LARGEST_FROM_LEAD // MEGABYTE} MB is too large for a hub. Give each person less."
            raise HubRefusedError(why, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        body = bytearray()
        try:
            with self._http.stream(method, f"{self._address}/v1/{path}", content=content) as response:
                for part in response.iter_raw():
                    body += part
                    if len(body) > LARGEST_FROM_LEAD:
                        raise self._not_a_hub()
        except httpx2.HTTPError as error:
            cause = re.sub(r"^\[.*?\] ", "", str(error)).rstrip(".") or "it did not answer in time"
            raise HubUnreachableError(f"The hub at {self._host} cannot be reached: {cause}.") from error
        status = response.status_code
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS:
            raise HubUnreachableError(f"The hub at {self._host} cannot take requests at present (HTTP {status}).")
        if status != HTTPStatus.OK:
            raise HubRefusedError(self._read(bytes(body), Refusal, status).error[:300], status)
        return bytes(body)

    def _read(self, body: bytes, kind: type[Message], status: int = HTTPStatus.OK) -> Message:
        try:
            return msgspec.json.decode(body, type=kind)
        except (ValueError, RecursionError):
            raise self._not_a_hub(status) from None

    def _not_a_hub(self, status: int = HTTPStatus.OK) -> HubError:
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return HubError(f"A proxy in front of {self._host} refused a request as too large. Raise its limit.")
        return HubError(f"What answers at {self._host} is not a hub that this Earwitness can use (HTTP {status}).")


class LeadClient(_Client):
    def __init__(self, address: str, token: str, publication: str) -> None:
        super().__init__(address, token)
        self._path = f"publications/{quote(publication, safe='')}"

    def create(self, terms: Terms) -> None:
        """Makes the publication, unless the hub has it."""
        self._read(self._send("PUT", self._path, terms), type(None))

    def state(self) -> State:
        """Returns what the hub has of the publication."""
        return self._read(self._send("GET", self._path), State)

    def mail(self, after: Mapping[str, Cursor]) -> Mail:
        """Returns the next letters of these shares."""
        return self._read(self._send("POST", f"{self._path}/mail", after), Mail)

    def add(self, edition: Edition) -> None:
        """Puts an edition on the hub."""
        self._read(self._send("POST", f"{self._path}/editions", edition), type(None))

    def change(self, changes: Changes) -> None:
        """Makes the changes, all or none."""
        self._read(self._send("POST", f"{self._path}/changes", changes), type(None))

    def delete(self) -> None:
        """Deletes the publication with all that it holds."""
        self._read(self._send("DELETE", self._path), type(None))


class LinkClient(_Client):
    def offer(self) -> Offer:
        """Asks what the link has to work on."""
        return self._read(self._send("GET", "share"), Offer)

    def packet(self, edition: str) -> bytes:
        """Downloads an edition, as a packet's file."""
        packed = self._send("GET", f"share/editions/{edition}/file")
        try:
            with GzipFile(fileobj=io.BytesIO(packed)) as stream:
                data = stream.read(_LARGEST_PACKET)
                if stream.read(1):
                    raise self._not_a_hub()
        except (OSError, EOFError, zlib.error):
            raise self._not_a_hub() from None
        return data

    def post(self, letter: Letter) -> Receipt:
        """Returns once the hub has the letter on its disk."""
        return self._read(self._send("POST", "share/letters", letter), Receipt)

    def letters(self, after: int) -> Mail:
        """Returns the share's next letters, which may be from another computer."""
        return self._read(self._send("GET", f"share/letters/{after}"), Mail)

    def finish(self, edition: str) -> Offer:
        """Says that a batch is done with, and returns what there is to work on then."""
        return self._read(self._send("POST", "share/finish", Finish(edition)), Offer)
