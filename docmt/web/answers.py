"""The answer to a request to translate: whole or as a stream, and only while its client waits."""

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress

from fastapi import Response
from starlette.types import Receive, Scope, Send

from docmt.pipelines.serving.monitor import Monitor
from docmt.pipelines.serving.requests import Request, Requests
from docmt.schemas.document import Document
from docmt.schemas.errors import DocmtError
from docmt.schemas.service import SegmentEvent
from docmt.web.guards import PATIENCE
from docmt.web.problems import problem, worded

NDJSON = "application/x-ndjson"


class Answer(Response):
    def __init__(self, requests: Requests, request: Request, monitor: Monitor) -> None:
        super().__init__()
        self._requests, self._request, self._monitor = requests, request, monitor

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def until_disconnected() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            answering.cancel()

        async def answer() -> None:
            with self._monitor.seconds.time():
                if self._request.stream:
                    await self._stream(send)
                else:
                    response = await self._whole()
                    await response(scope, receive, send)

        try:
            async with asyncio.TaskGroup() as tasks:
                answering = tasks.create_task(answer())
                watching = tasks.create_task(until_disconnected())
                answering.add_done_callback(lambda _: watching.cancel())
        except asyncio.CancelledError:  # its time is up, and this is the task's last act
            stopping = DocmtError("the server is stopping")
            if self._request.stream:
                await send({"type": "http.response.body", "body": f"{_error(stopping)}\n".encode()})
            else:
                await problem(stopping)(scope, receive, send)

    async def _whole(self) -> Response:
        try:
            document = await self._requests.translate(self._request)
        except DocmtError as error:
            return problem(error)
        return Response(document.to_json(), media_type="application/json")

    async def _stream(self, send: Send) -> None:
        lines: asyncio.Queue[str | None] = asyncio.Queue()
        lines.put_nowait(_event("start", self._request.document))
        headers = {"Content-Type": NDJSON, "Cache-Control": "no-store", "X-Accel-Buffering": "no"}
        raw = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
        await send({"type": "http.response.start", "status": 200, "headers": raw})
        async with asyncio.TaskGroup() as tasks:
            work = tasks.create_task(self._tell(lines.put_nowait))
            with suppress(TimeoutError):
                more = True
                while more:
                    batch = [await lines.get(), *(lines.get_nowait() for _ in range(lines.qsize()))]
                    body = "".join(f"{line}\n" for line in batch if line).encode()
                    more = batch[-1] is not None
                    async with asyncio.timeout(PATIENCE):
                        await send({"type": "http.response.body", "body": body, "more_body": more})
            work.cancel()

    async def _tell(self, say: Callable[[str | None], None]) -> None:
        def on_segment(document: Document, index: int) -> None:
            outcome = json.loads(document.segments[index].outcome())
            say(SegmentEvent(index=index, **outcome).model_dump_json())

        try:
            say(_event("end", await self._requests.translate(self._request, on_segment)))
        except DocmtError as error:
            say(_error(error))
        say(None)


def _error(error: DocmtError) -> str:
    return json.dumps({"event": "error", "detail": worded(str(error))})


def _event(name: str, document: Document) -> str:
    return f'{{"event":"{name}","document":{document.to_json()}}}'
