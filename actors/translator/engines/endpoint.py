"""HTTP to the server that the user named: the key, time-outs, and retries with back-off."""

import json
import os
import time
from collections.abc import Callable
from email.utils import mktime_tz, parsedate_tz
from typing import Any, TypeVar
from urllib.request import getproxies, proxy_bypass

import aiohttp
import tenacity
from yarl import URL

from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings

KEY_VARIABLE = "OPENAI_API_KEY"
_SERVER_TROUBLE = set(range(500, 600)) - {501}
_LONGEST_WAIT = 300
_BACK_OFF = tenacity.wait_exponential(multiplier=0.5, max=20) + tenacity.wait_random(0, 0.25)
_HINTS = {
    401: f"check {KEY_VARIABLE}",
    403: f"check {KEY_VARIABLE}",
    404: "check --endpoint and --model",
}

T = TypeVar("T")


class HttpFault(Exception):
    """A call failed. `status` is None if no reply came, and 200 if the reply made no sense."""

    def __init__(self, message: str, status: int | None, retry_after: float = 0) -> None:
        super().__init__(message)
        self.status, self.retry_after = status, retry_after

    @property
    def may_pass(self) -> bool:
        return self.status in (None, 200, 408, 409, 429) or (self.status or 0) in _SERVER_TROUBLE

    @property
    def about_the_server(self) -> bool:
        """It says nothing about the request: any other would have met the same."""
        return self.status in (401, 402, 404, 429) or 300 <= (self.status or 0) < 400


class Endpoint:
    def __init__(self, settings: Settings) -> None:
        url = URL(settings.endpoint.get_secret_value() if settings.endpoint else "")
        if url.scheme not in ("http", "https") or not url.host:
            raise InputError("--endpoint needs a URL such as http://localhost:8000/v1")
        path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = url.with_path(path).with_query(url.query)
        self._proxy = None if proxy_bypass(url.host) else getproxies().get(url.scheme)
        self._timeout = settings.timeout
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        self._secrets = [s for s in (self._key, url.password, *url.query.values()) if s]
        self._session: aiohttp.ClientSession | None = None

    async def call(
        self, path: str, body: dict[str, Any] | None, read: Callable[[Any], T], attempts: int = 7
    ) -> T:
        """POST the body, or GET without one, and `read` the JSON that comes back."""
        retrying = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception(lambda e: isinstance(e, HttpFault) and e.may_pass),
            stop=tenacity.stop_after_attempt(attempts),
            wait=_wait,
            reraise=True,
        )
        return await retrying(self._call_once, path, body, read)

    async def _call_once(
        self, path: str, body: dict[str, Any] | None, read: Callable[[Any], T]
    ) -> T:
        self._session = self._session or aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._key}"}
            if self._key and not self._url.user
            else {},
            timeout=aiohttp.ClientTimeout(total=self._timeout, sock_connect=10),
            connector=aiohttp.TCPConnector(limit=0),
        )
        url = (self._url / path).with_query(self._url.query)
        try:
            async with self._session.request(
                "POST" if body else "GET", url, json=body, proxy=self._proxy, allow_redirects=False
            ) as response:
                text = await response.text("utf-8", errors="replace")
        except TimeoutError:
            raise self._fault("did not answer in time (see --timeout)", None) from None
        except aiohttp.ClientError as error:
            raise self._fault(f"cannot be reached: {error}", None) from None
        if response.status != 200:
            wait = _seconds(response.headers.get("Retry-After", ""))
            raise self._fault(f"answered {response.status}: {text}", response.status, wait)
        try:
            return read(json.loads(text))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise self._fault(f"does not answer as OpenAI's API does: {text}", 200) from None

    def _fault(self, what: str, status: int | None, retry_after: float = 0) -> HttpFault:
        for secret in self._secrets:
            what = what.replace(secret, "***") if len(secret) > 3 else what
        hint = f" ({_HINTS[status]})" if status in _HINTS else ""
        message = f"the server at {self._url.origin()} {' '.join(what.split())[:400]}{hint}"
        return HttpFault(message, status, retry_after)

    async def close(self) -> None:
        if self._session:
            await self._session.close()


def _wait(state: tenacity.RetryCallState) -> float:
    assert state.outcome
    asked: float = getattr(state.outcome.exception(), "retry_after", 0)
    return max(min(asked, _LONGEST_WAIT), _BACK_OFF(state))


def _seconds(retry_after: str) -> float:
    """Retry-After is a date or a number of seconds."""
    if date := parsedate_tz(retry_after):
        return mktime_tz(date) - time.time()
    return float(retry_after) if retry_after.replace(".", "", 1).isdecimal() else 0
