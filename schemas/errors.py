"""The errors that users see. Each message names the cause and the way out."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class DocmtError(Exception):
    """A fault that stops a command."""

    exit_status = 1


class InputError(DocmtError):
    """Bad input or settings, found before any model loads."""

    exit_status = 2


class TooLarge(InputError):
    """A request or an upload is past one of a server's limits."""


class Busy(DocmtError):
    """A server has as much work as it takes."""


class EngineError(DocmtError):
    """The engine cannot serve any request: it is dead, down or refuses the key."""


@contextmanager
def explaining_failure(what: str) -> Iterator[None]:
    """A model that cannot be downloaded, loaded or fitted into memory ends the command."""
    try:
        yield
    except (OSError, ValueError, RuntimeError) as error:
        raise EngineError(f"{what} failed: {error}") from error


def fault_in(error: Exception) -> Exception:
    """What went wrong in a group of tasks. A `DocmtError`, which stops all work, is raised."""
    while isinstance(error, ExceptionGroup):
        error = (error.subgroup(DocmtError) or error).exceptions[0]
    if isinstance(error, DocmtError):
        raise error from error.__cause__
    return error


def explain(error: ValueError) -> str:
    """The first few problems of a validation, on one line and without the offending values."""
    if not isinstance(error, ValidationError):
        return str(error)
    problems = []
    for problem in error.errors()[:3]:
        place = ".".join(map(str, problem["loc"]))
        message = problem["msg"].removeprefix("Value error, ")
        problems.append(f"{place}: {message}" if place else message)
    return "; ".join(problems)
