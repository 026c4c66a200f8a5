"""`docmt serve`: the application in this process, before engines on Ray Serve.

Serve's own HTTP proxy would add two hops to every request, and reads bodies without limit.
"""

import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from docmt.pipelines.serving.starting import started
from docmt.schemas.errors import InputError
from docmt.schemas.settings.server import ServerSettings
from docmt.web.app import build
from docmt.web.guards import api_key

log = logging.getLogger(__name__)

_TO_FINISH = 10  # seconds that open requests are given when the server stops


def serve(settings: ServerSettings, host: str, port: int) -> None:
    """Until Ctrl-C or SIGTERM."""
    key = api_key(host)
    with _bound(host, port) as door, started(settings) as service:
        config = uvicorn.Config(
            build(service, key),
            log_config=None,
            access_log=False,
            ws="none",
            timeout_keep_alive=75,
            timeout_graceful_shutdown=_TO_FINISH,
        )
        door.listen(config.backlog)
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{door.getsockname()[1]}"
        log.info("Serving at %s, with the API's manual at /docs. Ctrl-C stops it.", address)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([door])


@contextmanager
def _bound(host: str, port: int) -> Iterator[socket.socket]:
    """Before the model loads, so that a port that is taken is known at once."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    with socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP) as door:
        door.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            door.bind((host, port))
        except OSError as error:
            raise InputError(
                f"cannot listen on {host}, port {port}: {error.strerror}; see --host and --port"
            ) from None
        yield door
