"""Why a request is turned down, in words for whoever made it."""

from http import HTTPStatus


class RefusedError(Exception):
    def __init__(self, status: HTTPStatus, why: str) -> None:
        super().__init__(why)
        self.status = status


def unknown_link() -> RefusedError:
    """Returns the refusal of a token that was never given, or no longer stands. The two are told alike."""
    why = "This link does not work. It may be incomplete, or have been replaced or withdrawn. Ask your lead."
    return RefusedError(HTTPStatus.UNAUTHORIZED, why)


def not_yours() -> RefusedError:
    """Returns the refusal of an edition that is someone else's, or nobody's."""
    return RefusedError(HTTPStatus.NOT_FOUND, "The hub has no such packet for this link.")
