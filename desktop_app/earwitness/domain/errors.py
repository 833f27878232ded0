"""Failures that are the user's to hear about, as opposed to bugs."""

from collections.abc import Sequence

_MOST_LISTED = 200


class EarwitnessError(Exception):
    """Something could not be done. The message says what happened and, where it can, what to do."""


class InputError(EarwitnessError):
    """A file, or a choice that the user made, cannot be used."""

    def __init__(self, cause: str, *, file: str = "", place: str = "") -> None:
        self.cause = cause
        self.file = file
        self.place = place
        where = ", ".join(part for part in (file, place) if part)
        super().__init__(f"{where}: {cause}" if where else cause)

    def at(self, *, file: str = "", place: str = "") -> "InputError":
        """Returns the same error, located by a caller that knows more than the code that raised it."""
        return InputError(self.cause, file=self.file or file, place=self.place or place)

    def within(self, place: str) -> "InputError":
        """Returns the same error, with a wider place put before its own."""
        return InputError(self.cause, file=self.file, place=", ".join(filter(None, [place, self.place])))


class NotTextError(InputError):
    """An argument or a file's name holds bytes that the system could not decode."""

    def __init__(self) -> None:
        super().__init__("That holds bytes that are not text in this system's encoding.")


class StorageError(EarwitnessError):
    """The disk or the project file refused."""


class DamagedError(StorageError):
    """The file is not as it was written."""


class GoneError(EarwitnessError):
    """What was asked for has left the project since it was shown."""

    def __init__(self) -> None:
        super().__init__("That is no longer in the project: it was erased, or its import was undone.")


class HubError(EarwitnessError):
    """A hub could not be used."""


class HubUnreachableError(HubError):
    """A hub did not answer, or is busy. Trying later may work."""


class HubRefusedError(HubError):
    """A hub turned a request down."""

    def __init__(self, why: str, status: int) -> None:
        super().__init__(why)
        self.status = status


class CancelledError(EarwitnessError):
    """The user stopped the work."""

    def __init__(self) -> None:
        super().__init__("Cancelled.")


def by_row(errors: Sequence[InputError]) -> InputError:
    """Makes one error of many, with a line for each."""
    if len(errors) == 1:
        return errors[0]
    more = [f"… and {len(errors) - _MOST_LISTED:,} more."] if len(errors) > _MOST_LISTED else []
    return InputError("\n".join([f"{len(errors):,} rows cannot be used.", *map(str, errors[:_MOST_LISTED]), *more]))
