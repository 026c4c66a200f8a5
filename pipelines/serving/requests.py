"""Single documents, translated while their clients wait."""

import asyncio
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pydantic_core import from_json, to_json

from docmt.pipelines.pools.replicas.drafting import OnSegment
from docmt.pipelines.postediting.needs import is_to_do
from docmt.pipelines.reading import layout
from docmt.pipelines.reading.reception import Reception
from docmt.pipelines.serving.engines import Engines
from docmt.pipelines.serving.monitor import Monitor
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.worker import Order
from docmt.schemas.document import Document
from docmt.schemas.errors import Busy, InputError, TooLarge, explain
from docmt.schemas.lanes import lane_for
from docmt.schemas.service import Options
from docmt.schemas.settings.server import ServerSettings

_SMALL = 8192  # bytes that are read sooner than a thread could be asked to
_HUGE_NUMBER = re.compile(rb"\d[eE]\+?\d{3}")
_MOST_CHECKED = 256
_STREAM_EVERY = 0.05  # seconds


@dataclass(frozen=True)
class Request:
    document: Document
    options: str
    settings: ServerSettings
    stream: bool


class Requests:
    def __init__(self, offer: Offer, engines: Engines, monitor: Monitor) -> None:
        self._offer, self._engines, self._monitor = offer, engines, monitor
        self._checked: set[int] = set()
        self.open = 0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Held from before a body is read until its answer has been sent."""
        if self.open >= (most := self._offer.settings.max_requests):
            raise Busy(f"{most} requests are open, the most that this server takes; try again")
        self.open += 1
        try:
            yield
        finally:
            self.open -= 1

    async def read(self, body: bytes) -> Request:
        """Raises `InputError` unless it can be translated."""
        small = len(body) <= _SMALL
        request = self._read(body) if small else await asyncio.to_thread(self._read, body)
        document = request.document
        is_to_translate = document.segments and document.source_lang != document.target_lang
        pairs = [document.pair] if is_to_translate else []
        if (key := hash((request.options, *pairs))) not in self._checked:
            await asyncio.to_thread(self._offer.check, request.settings, pairs)
            if len(self._checked) >= _MOST_CHECKED:
                self._checked.clear()
            self._checked.add(key)
        return request

    def _read(self, body: bytes) -> Request:
        try:
            row: Any = from_json(body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False)
        except ValueError as error:
            raise InputError(f"the body is not one JSON document in UTF-8: {error}") from None
        if not isinstance(row, dict):
            raise InputError("the body must be a JSON object with `segments` or `text`")
        if not isinstance(stream := row.pop("stream", None), bool | None):
            raise InputError("stream: give true or false")
        if misplaced := row.keys() & {"glossary", "strategy", "fix", "fixes"}:
            raise InputError(f"`{min(misplaced)}` belongs inside `options`")
        if _HUGE_NUMBER.search(body) and to_json(row) != to_json(row, inf_nan_mode="null"):
            raise InputError("a number is too large for JSON to give it back")
        try:
            options = Options.model_validate(row.pop("options", None) or {})
        except ValueError as error:
            raise InputError(f"options: {explain(error)}") from None
        settings = self._offer.settings.changed(**options.given())
        self._check_size(row.get("segments"))
        try:
            [document] = Reception(settings).documents(row, "the document")
        except ValueError as error:
            raise InputError(explain(error)) from None
        self._check_size(document.segments)
        return Request(document, options.model_dump_json(exclude_none=True), settings, bool(stream))

    def _check_size(self, segments: Any) -> None:
        most = self._offer.settings.max_segments
        if isinstance(segments, list) and len(segments) > most:
            raise TooLarge(f"the document has over {most:,} segments; send it to /v1/jobs")

    async def translate(
        self, request: Request, on_segment: OnSegment = lambda *_: None
    ) -> Document:
        document = request.document
        if any(is_to_do(request.settings, segment) for segment in document.segments):
            every = _STREAM_EVERY if request.stream else Order.every
            order = Order([document], request.options, lane_for(document.characters), every)
            [document] = await self._engines.translate(
                order, request.settings, on_segment, self._monitor.spend
            )
        self._monitor.segments.update(s.status for s in document.segments if s.status)
        return layout.finish(document)
