"""The exit statuses, and the errors that end a command with one of them."""

from enum import IntEnum

SHOWN_CHARACTERS = 60


class Exit(IntEnum):
    HELD = 0
    FINDING = 1
    BAD_INPUT = 2
    COULD_NOT_CHECK = 3


class TaucheckError(Exception):
    """An error whose message names its cause and is all that the user needs to see."""

    status: Exit


class BadInput(TaucheckError):
    """Bad usage, or a malformed name, request or file."""

    status = Exit.BAD_INPUT


class CouldNotCheck(TaucheckError):
    """A tool is missing or gave up, so nothing is known either way."""

    status = Exit.COULD_NOT_CHECK


def printable(text: str) -> str:
    """`text` with its control characters escaped, so that it cannot steer a terminal. Newlines stay."""
    return "".join(c if c.isprintable() or c == "\n" else repr(c)[1:-1] for c in text)


def quoted(text: str) -> str:
    """Text from a user or an outside program as a message shows it: quoted, on one line, and short."""
    return repr(text if len(text) <= SHOWN_CHARACTERS else text[:SHOWN_CHARACTERS] + "...")
