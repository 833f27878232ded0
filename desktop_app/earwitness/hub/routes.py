"""The hub over HTTP. Every route but the page takes a bearer token, which is checked before anything large is read."""

import logging
import re
from collections.abc import Callable
from http import HTTPStatus
from typing import TypeVar

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from earwitness.domain.errors import StorageError
from earwitness.domain.team.hub_messages import (
    LARGEST_FROM_LEAD,
    LARGEST_LETTER,
    LARGEST_MESSAGE,
    PERIOD,
    Arrival,
    Changes,
    Cursor,
    Edition,
    Finish,
    Id,
    Letter,
    Receipt,
    Refusal,
    Role,
    Terms,
)
from earwitness.formats import web_page
from earwitness.hub import access, crowds, letters, publications, shares
from earwitness.hub.access import Share
from earwitness.hub.database import Database, Transaction
from earwitness.hub.refusals import RefusedError, unknown_link

Message = TypeVar("Message")

_HEADERS = {
    "cache-control": "no-store",
    "content-security-policy": "frame-ancestors 'none'",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
}
_AT_WORK = (Role.PERSON, Role.WORKER)
_log = logging.getLogger(__name__)


def _json(message: object, status: int = HTTPStatus.OK) -> Response:
    return Response(msgspec.json.encode(message), status, _HEADERS, "application/json")


def _token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer" or not token:
        raise unknown_link()
    return token


def _named(request: Request, name: str, pattern: str = "[a-z0-9-]{1,64}") -> str:
    given = str(request.path_params[name])
    if not re.fullmatch(pattern, given):
        raise RefusedError(HTTPStatus.NOT_FOUND, "The hub has nothing of that name.")
    return given


def _stated_size(request: Request, limit: int) -> int:
    """Returns a body's length. One that does not state it is taken to be as long as it may."""
    size = int(request.headers.get("content-length", limit))
    if size > limit:
        raise _too_large(limit)
    return size


def _too_large(limit: int) -> RefusedError:
    return RefusedError(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"The hub takes at most {limit >> 10:,} kB at once here.")


async def _body(request: Request, limit: int) -> bytes:
    _stated_size(request, limit)
    body = bytearray()
    async for part in request.stream():
        body += part
        if len(body) > limit:
            raise _too_large(limit)
    return bytes(body)


def _read(body: bytes, kind: type[Message]) -> Message:
    try:
        return msgspec.json.decode(body, type=kind)
    except (ValueError, RecursionError):  # Its message may quote the body.
        raise RefusedError(HTTPStatus.BAD_REQUEST, "The hub cannot read that request.") from None


class _Hub:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._postbox = letters.Postbox(database)
        self._pace = access.Pace()
        self._page = web_page.hub_page()

    async def _in_transaction(self, is_writing: bool, work: Callable[[Transaction], Message]) -> Message:
        def run() -> Message:
            with self._database.transaction(is_writing) as transaction:
                return work(transaction)

        return await run_in_threadpool(run)

    # For anyone

    async def page(self, _: Request) -> Response:
        return Response(self._page, headers=_HEADERS, media_type="text/html")

    async def offline_script(self, _: Request) -> Response:
        return Response(web_page.offline_script(), headers=_HEADERS, media_type="text/javascript")

    # For a link

    async def _share(self, request: Request, *roles: Role) -> Share:
        token = _token(request)
        self._pace.count(token)
        return await self._in_transaction(False, lambda transaction: access.share_of(transaction, token, *roles))

    async def offer(self, request: Request) -> Response:
        share = await self._share(request, *Role)
        return _json(await self._in_transaction(False, lambda transaction: shares.offer(transaction, share)))

    async def take(self, request: Request) -> Response:
        share = await self._share(request, *_AT_WORK)
        edition = _named(request, "edition")
        is_for_web = _named(request, "form", "page|file") == "page"
        packed = await self._in_transaction(True, lambda each: shares.take(each, share, edition, is_for_web))
        return Response(packed, headers=_HEADERS, media_type="application/gzip")

    async def post(self, request: Request) -> Response:
        token = _token(request)
        if _stated_size(request, LARGEST_LETTER) > LARGEST_MESSAGE:
            await self._share(request, *_AT_WORK)
        else:
            self._pace.count(token)  # Its token is checked as it is stored.
        body = await _body(request, LARGEST_LETTER)
        try:
            letter = _read(body, Letter)
        except RefusedError:
            await self._share(request, *_AT_WORK)  # A stranger is told only that they are one.
            raise
        posted = letters.Posted(token, letter.edition, body)
        return _json(Receipt(await self._postbox.post(posted), posted.digest))

    async def own_letters(self, request: Request) -> Response:
        share = await self._share(request, *_AT_WORK)
        after = {share.id: Cursor(int(_named(request, "after", "[0-9]{1,9}")))}
        return _json(await self._in_transaction(False, lambda transaction: letters.mail(transaction, after)))

    async def finish(self, request: Request) -> Response:
        share = await self._share(request, *_AT_WORK)
        edition = _read(await _body(request, LARGEST_MESSAGE), Finish).edition
        return _json(await self._in_transaction(True, lambda transaction: shares.finish(transaction, share, edition)))

    async def arrive(self, request: Request) -> Response:
        door = await self._share(request, Role.DOOR)
        arrival = _read(await _body(request, LARGEST_MESSAGE), Arrival)
        return _json(await self._in_transaction(True, lambda each: crowds.admit(each, door, _token(request), arrival)))

    # For the lead

    async def _publication(self, request: Request) -> str:
        token = _token(request)
        await self._in_transaction(False, lambda transaction: access.require_lead(transaction, token))
        return _named(request, "publication")

    async def create(self, request: Request) -> Response:
        publication = await self._publication(request)
        terms = _read(await _body(request, LARGEST_FROM_LEAD), Terms)
        await self._in_transaction(True, lambda each: publications.create(each, publication, terms))
        return _json(None)

    async def state(self, request: Request) -> Response:
        publication = await self._publication(request)
        return _json(await self._in_transaction(False, lambda each: publications.state(each, publication)))

    async def change(self, request: Request) -> Response:
        publication = await self._publication(request)
        changes = _read(await _body(request, LARGEST_FROM_LEAD), Changes)
        await self._in_transaction(True, lambda each: publications.change(each, publication, changes))
        return _json(None)

    async def delete(self, request: Request) -> Response:
        publication = await self._publication(request)
        await self._in_transaction(True, lambda each: publications.delete(each, publication))
        return _json(None)

    async def add_edition(self, request: Request) -> Response:
        publication = await self._publication(request)
        edition = _read(await _body(request, LARGEST_FROM_LEAD), Edition)
        await self._in_transaction(True, lambda each: publications.add_edition(each, publication, edition))
        return _json(None)

    async def mail(self, request: Request) -> Response:
        publication = await self._publication(request)
        after = _read(await _body(request, LARGEST_FROM_LEAD), dict[Id, Cursor])
        return _json(await self._in_transaction(False, lambda each: publications.mail(each, publication, after)))


async def _refuse(_: Request, error: Exception) -> Response:
    if isinstance(error, RefusedError):
        response = _json(Refusal(str(error)), error.status)
        if error.status is HTTPStatus.TOO_MANY_REQUESTS:
            response.headers["retry-after"] = str(PERIOD)
        return response
    if isinstance(error, StorageError):
        _log.warning("%s", error)
        return _json(Refusal("The hub cannot use its database at present."), HTTPStatus.SERVICE_UNAVAILABLE)
    return _json(Refusal("The request was cut short."), HTTPStatus.BAD_REQUEST)


def application(database: Database) -> Starlette:
    """Returns the hub, on a database whose schema is up to date."""
    hub = _Hub(database)
    lead = "/v1/publications/{publication}"
    routes = [
        Route("/v1/share/letters", hub.post, methods=["POST"]),
        Route("/v1/share/letters/{after}", hub.own_letters),
        Route("/v1/share", hub.offer),
        Route("/v1/share/editions/{edition}/{form}", hub.take),
        Route("/v1/share/finish", hub.finish, methods=["POST"]),
        Route("/v1/crowd", hub.arrive, methods=["POST"]),
        Route(lead, hub.create, methods=["PUT"]),
        Route(lead, hub.state),
        Route(lead, hub.delete, methods=["DELETE"]),
        Route(f"{lead}/changes", hub.change, methods=["POST"]),
        Route(f"{lead}/editions", hub.add_edition, methods=["POST"]),
        Route(f"{lead}/mail", hub.mail, methods=["POST"]),
        Route("/", hub.page),
        Route("/offline.js", hub.offline_script),
    ]
    return Starlette(
        routes=routes, exception_handlers=dict.fromkeys((RefusedError, StorageError, ClientDisconnect), _refuse)
    )
