"""What a request must get past: the key, and the limits on its body."""

import asyncio
import ipaddress
import os
import secrets
from collections.abc import Awaitable, Callable
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.types import Message

from docmt.schemas.errors import InputError, TooLarge

KEY_VARIABLE = "DOCMT_API_KEY"
_SHORTEST_KEY = 16
PATIENCE = 30
"""The seconds for which a client may send or read nothing, while it holds a place."""

_bearer = HTTPBearer(auto_error=False, description=f"The server's {KEY_VARIABLE}, if it has one.")


def api_key(host: str | None) -> str | None:
    """For a server that listens there. None is a host that is not known."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key and host and is_loopback(host):
        return None
    if len(key) < _SHORTEST_KEY or not key.isascii():
        needs = "" if key else "other machines could reach this server, so "
        raise InputError(
            f"{needs}set {KEY_VARIABLE} to a secret of {_SHORTEST_KEY} or more ASCII characters, "
            "such as one from `openssl rand -hex 16`"
        )
    return key


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def authorisation(key: str | None) -> Callable[..., Awaitable[None]]:
    async def check(
        request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
    ) -> None:
        if key is None:
            _check_is_local(request)
        elif not (given and secrets.compare_digest(given.credentials.encode(), key.encode())):
            message = "send the server's key, as `Authorization: Bearer KEY`"
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})

    return check


def _check_is_local(request: Request) -> None:
    """Any web page can have its browser call loopback, or point a name of its own there."""
    host = request.headers.get("host", "localhost")
    name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
    if not is_loopback(name) or request.headers.get("origin") not in (None, f"http://{host}"):
        raise HTTPException(403, f"without {KEY_VARIABLE}, only localhost is served")


def limited(request: Request, mebibytes: float, advice: str) -> Request:
    """The same request, whose body may be only so large and so slow."""
    too_large = TooLarge(f"the body is over {mebibytes:g} MiB; {advice}")
    left = mebibytes * 2**20
    if int(request.headers.get("content-length") or 0) > left:
        raise too_large

    async def receive() -> Message:
        nonlocal left
        try:
            async with asyncio.timeout(PATIENCE):
                message = await request.receive()
        except TimeoutError:
            raise HTTPException(408, f"the body stalled for {PATIENCE} seconds") from None
        left -= len(message.get("body", b""))
        if left < 0:
            raise too_large
        return message

    return Request(request.scope, receive)
