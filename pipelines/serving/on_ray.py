"""A service whose engines are on Ray Serve, and whose jobs are Ray tasks on this node."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import ray
from ray import serve
from ray.exceptions import RayActorError, RayError, WorkerCrashedError

from docmt.pipelines.on_ray import cluster
from docmt.pipelines.pools.garbage import collect_garbage_rarely
from docmt.pipelines.serving import deployments
from docmt.pipelines.serving.engines import Engines, ReplicaLost
from docmt.pipelines.serving.job_folder import JobFolder
from docmt.pipelines.serving.job_run import run_job
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.service import Service
from docmt.pipelines.serving.worker import Order, Update
from docmt.schemas.errors import DocmtError, EngineError
from docmt.schemas.run import Summary
from docmt.schemas.settings.server import ServerSettings

log = logging.getLogger(__name__)

_TO_SAVE = 5  # seconds that a job is given when the server stops
_CRASHES = 3


@dataclass(frozen=True)
class ServeEngines(Engines):
    application: str

    async def call(self, order: Order) -> AsyncGenerator[Update, None]:
        updates = _handle(self.application, ray.get_runtime_context().get_worker_id()).remote(order)
        ended = False
        try:
            async for update in updates:
                ended = update.result is not None
                yield update
        except RayActorError as error:
            raise ReplicaLost from error
        except (RayError, serve.exceptions.RayServeException) as error:
            log.error("A replica failed: %s", error)
            raise EngineError("the engine failed; the server's log has the cause") from None
        finally:
            if not ended:
                updates.cancel()

    def count(self) -> int:
        with suppress(RayError, serve.exceptions.RayServeException, LookupError):
            pools = serve.status().applications[self.application].deployments
            return int(pools[deployments.TRANSLATOR].replica_states["RUNNING"])
        return 0


@cache
def _handle(application: str, connection: str) -> Any:
    """One for each connection to Ray, since a handle has a router of its own."""
    handle = serve.get_deployment_handle(deployments.TRANSLATOR, application, _check_exists=False)
    return handle.options(method_name="translate", stream=True)


def _run_job(
    folder: JobFolder, settings: ServerSettings, engines: Engines, keys: cluster.Keys
) -> Summary | DocmtError:
    collect_garbage_rarely()
    cluster.adopt(keys)
    return run_job(folder, settings, engines)


_task = ray.remote(num_cpus=0, max_retries=_CRASHES - 1)(_run_job)


async def _launch(
    settings: ServerSettings, engines: Engines, folder: JobFolder
) -> Summary | DocmtError:
    task = _task.options(label_selector=cluster.this_node())
    reference = task.remote(folder, settings, engines, cluster.keys())
    running = asyncio.ensure_future(reference)
    try:
        result: Summary | DocmtError = await asyncio.shield(running)
    except asyncio.CancelledError:
        if cluster.is_whole():
            ray.cancel(reference)  # as Ctrl-C does, so it saves its work
            with suppress(RayError, TimeoutError):
                await asyncio.wait_for(running, _TO_SAVE)
        raise
    except RayError as error:
        if not cluster.is_whole():  # the job stays open, for the next server
            return EngineError("Ray has stopped")
        if isinstance(error, WorkerCrashedError | ray.exceptions.OutOfMemoryError):
            return DocmtError(f"the job's process has crashed {_CRASHES} times")
        log.error("A job failed: %s", error)
        return DocmtError("the job failed; the server's log has the cause")
    return result


def service(offer: Offer, application: str) -> Service:
    engines = ServeEngines(application)
    return Service(offer, engines, partial(_launch, offer.settings, engines))


@contextmanager
def deployed(offer: Offer, application: str) -> Iterator[Service]:
    """Without Serve's HTTP proxy, unless the cluster has one already."""
    logging.getLogger("ray.serve").setLevel(logging.CRITICAL)
    serve.start(proxy_location="Disabled", logging_config={"log_level": "CRITICAL"})
    try:
        try:
            pool = deployments.translator(offer, cluster.this_node())
            serve.run(pool, name=application, route_prefix=None)
        except RuntimeError as error:
            raise EngineError(f"the engine cannot start: {_cause(application, error)}") from None
        yield service(offer, application)
    finally:
        if cluster.is_whole():
            serve.delete(application)


def _cause(application: str, error: Exception) -> str:
    """The last line of a constructor's traceback."""
    status = serve.status().applications.get(application)
    messages = [pool.message for pool in status.deployments.values()] if status else []
    last = ("\n".join(messages).strip() or str(error)).splitlines()[-1]
    return last.removeprefix(f"{EngineError.__module__}.EngineError: ")
