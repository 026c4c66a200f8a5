"""Connects to Ray: the caller's own session, the cluster at RAY_ADDRESS, or an embedded one."""

import logging
import os
import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from threading import current_thread, main_thread
from unittest import mock

from pydantic import SecretStr

from docmt.pipelines.pools.placement import Node
from docmt.schemas.errors import DocmtError, InputError

Keys = dict[str, SecretStr]

_EMBEDDED = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means: listen on loopback only
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),  # without one, Ray writes its own to ~/.ray
}
# Nobody watches an embedded Ray, and on a small machine its reports take cores from the model.
_LEAN = {
    "enable_metrics_collection": False,
    "enable_worker_prestart": False,
    "event_stats": False,
    "raylet_report_resources_period_milliseconds": 1000,
    "task_events_report_interval_ms": 0,
}
_KEYS = ("OPENAI_API_KEY", "HF_TOKEN")
_QUIET = {"logging_level": logging.ERROR, "log_to_driver": False}


def is_embedded() -> bool:
    return _address() in ("", "local")


def is_job_server() -> bool:
    return _address().startswith(("http://", "https://"))


def _address() -> str:
    return os.environ.get("RAY_ADDRESS", "")


@contextmanager
def connected() -> Iterator[None]:
    address, embedded = _address(), is_embedded()
    if "://" in address:
        raise InputError(
            "this command must run on a node of the cluster, with RAY_ADDRESS=auto or the head's "
            "host:6379; only translate-corpus takes the dashboard's http:// address"
        )
    with ExitStack() as stack:
        if not _has_session():
            # Ray reads these on import, and the processes that it starts inherit them.
            stack.enter_context(mock.patch.dict(os.environ, _EMBEDDED if embedded else {}))
            stack.callback(_leave)
            on_sigterm = signal.getsignal(signal.SIGTERM)
            _start() if embedded else _join(address)
            if signal.getsignal(signal.SIGTERM) is not on_sigterm:
                signal.signal(signal.SIGTERM, on_sigterm)  # Ray's own exits without a word
        yield


def _leave() -> None:
    """Any call to Ray after its end starts another, with the defaults that `_start` avoids.

    A thread of a job that was cut short may still make one, so only the main thread may do so.
    """
    import ray
    from ray._private import auto_init_hook

    if not hasattr(connect := auto_init_hook.auto_init_ray, "__wrapped__"):
        guarded = wraps(connect)(lambda: current_thread() is main_thread() and connect())
        auto_init_hook.auto_init_ray = guarded
    ray.shutdown()


def is_whole() -> bool:
    """An embedded Ray ends first when all of a service's processes are told to stop at once."""
    import ray

    node = ray._private.worker._global_node
    return bool(node and node.remaining_processes_alive())


def nodes() -> list[Node]:
    import ray

    resources = (node["Resources"] for node in ray.nodes() if node["Alive"])
    return [Node(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in resources]


def this_node() -> dict[str, str]:
    """As a label selector."""
    import ray

    return {"ray.io/node-id": ray.get_runtime_context().get_node_id()}


def head_node() -> dict[str, str]:
    import ray

    heads = (n for n in ray.nodes() if n["Alive"] and "node:__internal_head__" in n["Resources"])
    return {"ray.io/node-id": next(heads)["NodeID"]}


def keys() -> Keys:
    """To hand to actors as arguments, which Ray never logs."""
    return {name: SecretStr(os.environ[name]) for name in _KEYS if name in os.environ}


def adopt(keys: Keys) -> None:
    os.environ.update({name: key.get_secret_value() for name, key in keys.items()})


def gist(error: Exception) -> str:
    """Ray's errors hold whole tracebacks."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return f"{lines[0]} {lines[-1]}" if lines[1:] else lines[0]


@contextmanager
def own_errors() -> Iterator[None]:
    """Raises an actor's `DocmtError` as it was, where Ray would bury it in a traceback."""
    import ray

    try:
        yield
    except ray.exceptions.RayTaskError as error:
        if isinstance(error.cause, DocmtError):
            raise error.cause from None
        raise


def _has_session() -> bool:
    ray = sys.modules.get("ray")
    return bool(ray and ray.is_initialized())


def _start() -> None:
    import ray

    # The API server probes cloud metadata addresses even with the dashboard and usage statistics
    # off, and nothing here needs it. The constant is set too, in case Ray was imported earlier.
    # An agent that finds no dashboard installed starts quickly, and opens no ports.
    with (
        mock.patch("ray._private.utils.get_dashboard_dependency_error", return_value=ImportError()),
        mock.patch("ray._private.node.Node.start_api_server"),
        mock.patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
    ):
        ray.init(
            "local",
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            _system_config=_LEAN,
            **_QUIET,
        )


def _join(address: str) -> None:
    import ray

    try:
        ray.init(address, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise DocmtError(f"no Ray cluster answers at RAY_ADDRESS={address}: {error}") from error
