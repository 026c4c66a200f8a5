"""The FastAPI application."""

from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, PlainTextResponse
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from docmt.pipelines.serving.monitor import Monitor
from docmt.pipelines.serving.service import Service
from docmt.schemas.errors import DocmtError, EngineError, InputError
from docmt.schemas.service import Health
from docmt.web import openapi
from docmt.web.guards import authorisation
from docmt.web.problems import problem
from docmt.web.routes import routes

_PAGE = Path(__file__).with_name("page")
_OWN_FILES_ONLY = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'"
}


def build(service: Service, key: str | None) -> FastAPI:
    app: FastAPI = FastAPIOffline(  # FastAPI's own /docs has the browser call other hosts
        title="docmt",
        summary="Translate whole documents.",
        version=version("docmt"),
        redoc_url=None,
        lifespan=lambda _: service.running(),
        exception_handlers={
            DocmtError: _refuse,
            OSError: _refuse,
            RequestValidationError: _refuse_parameter,
            ClientDisconnect: _let_go,
        },
    )
    guarded = [Depends(authorisation(key))]
    app.include_router(routes(service), dependencies=guarded)
    app.add_middleware(_Counting, service.monitor)
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(_PAGE / "index.html", headers=_OWN_FILES_ONLY)

    @app.get("/healthz", responses=openapi.problems(503))
    async def health() -> Health:
        """Whether the model is up. It needs no key."""
        if not service.is_healthy:
            raise EngineError("no copy of the model is up; requests wait for the next")
        return Health(replicas=service.monitor.replicas)

    @app.get(
        "/metrics",
        dependencies=guarded,
        response_class=PlainTextResponse,
        responses=openapi.problems(401, 403),
    )
    async def metrics() -> Response:
        """For Prometheus."""
        return Response(service.metrics(), media_type=CONTENT_TYPE_LATEST)

    openapi.complete(app)
    return app


async def _refuse(request: Request, error: Exception) -> JSONResponse:
    return problem(error)


async def _refuse_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
    first = error.errors()[0]
    return problem(InputError(f"{first['loc'][-1]}: {first['msg']}"))


async def _let_go(request: Request, error: ClientDisconnect) -> Response:
    return Response(status_code=408)


class _Counting:
    def __init__(self, app: ASGIApp, monitor: Monitor) -> None:
        self._app, self._responses = app, monitor.responses

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._responses[message["status"]] += 1
            await send(message)

        await self._app(scope, receive, counting)
