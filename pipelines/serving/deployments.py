"""The server's pools as Ray Serve deployments, which grow with the load and replace their dead."""

import asyncio
import os
from collections.abc import AsyncGenerator, Sequence
from typing import Any

import ray
from ray import serve
from ray.serve._private import replica as serve_replica

from docmt.actors.postedit.desk import Job
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.on_ray.editors import EditorActor
from docmt.pipelines.pools.garbage import collect_garbage_rarely
from docmt.pipelines.pools.placement import Node, place_editors, place_served
from docmt.pipelines.pools.quarantine import CRASHED
from docmt.pipelines.serving.offer import Offer
from docmt.pipelines.serving.worker import Order, Update, Worker

TRANSLATOR = "Translator"
SHARED: dict[str, Any] = {
    "max_ongoing_requests": 100_000,  # the gateway has the limits, and a replica its own queue
    "health_check_period_s": 2,
    "health_check_timeout_s": 120,
    "graceful_shutdown_wait_loop_s": 0.2,
    "max_constructor_retry_count": 2,
    "logging_config": {"enable_access_log": False, "log_level": "WARNING"},
}
_SCALING = {"look_back_period_s": 11, "upscale_delay_s": 5, "downscale_delay_s": 300}
_ORDERS_A_REPLICA = 32
_EDITOR_TRIES = 4


def keep_to_node_address() -> None:
    """A replica would open its port for other replicas on every interface, even when embedded."""
    add_port, address = serve_replica.add_port_to_grpc_server, ray.util.get_node_ip_address()
    if address == "127.0.0.1":
        serve_replica.add_port_to_grpc_server = lambda server, _: add_port(server, f"{address}:0")


class _Editor(EditorActor):
    def __init__(self, *arguments: Any) -> None:
        keep_to_node_address()
        super().__init__(*arguments)


class _Translator:
    async def __init__(self, offer: Offer, editor: Any, editors: int, keys: cluster.Keys) -> None:  # type: ignore[misc]
        """On the loop: vLLM binds itself to the one that is running."""
        keep_to_node_address()
        collect_garbage_rarely()
        cluster.adopt(keys)
        self._editor = editor
        self._worker = Worker(offer.card, offer.settings, [self._edit] * editors)

    async def _edit(self, jobs: list[Job]) -> list[list[Any]]:
        for _ in range(_EDITOR_TRIES):
            try:
                with cluster.own_errors():
                    result: list[list[Any]] = await self._editor.work.remote(jobs)
            except ray.exceptions.RayActorError:
                await asyncio.sleep(1)
                continue
            return result
        raise ChildProcessError(CRASHED)

    async def translate(self, order: Order) -> AsyncGenerator[Update, None]:
        updates = self._worker.translate(order)
        try:
            async for update in updates:
                await self.check_health()
                yield update
        finally:
            await updates.aclose()

    async def check_health(self) -> None:
        if self._worker.is_dead:
            os._exit(1)  # its orders then go to another replica at once, and it is replaced

    async def __del__(self) -> None:
        if hasattr(self, "_worker"):
            await self._worker.close()


def placed(offer: Offer, nodes: Sequence[Node]) -> Offer:
    """With the most replicas that this cluster allows, and their cores."""
    settings = offer.settings
    placement = place_served(nodes, offer.card, settings)
    sizes = {"replicas": max(placement.replicas, settings.min_replicas)}
    if placement.cpus:
        sizes["threads"] = placement.cpus
    return Offer(offer.card, settings.model_copy(update=sizes))


def translator(offer: Offer, node: dict[str, str]) -> Any:
    """A Serve application. An engine that only calls an endpoint runs on the given node."""
    settings, nodes = offer.settings, cluster.nodes()
    editors, engines = place_editors(nodes, settings), place_served(nodes, offer.card, settings)
    editor = serve.deployment(
        _Editor,
        name="Editor",
        ray_actor_options={"num_cpus": 0},
        autoscaling_config=_SCALING
        | {
            "min_replicas": int(bool(settings.fix)),
            "max_replicas": editors.replicas,
            "target_ongoing_requests": 1,
        },
        **SHARED,
    ).bind(settings.aligner, editors.cpus, cluster.keys())
    resources: dict[str, Any] = {"num_cpus": engines.cpus, "num_gpus": engines.gpus}
    return serve.deployment(
        _Translator,
        name=TRANSLATOR,
        ray_actor_options=resources | ({"label_selector": node} if engines.beside_driver else {}),
        autoscaling_config=_SCALING
        | {
            "min_replicas": settings.min_replicas,
            "initial_replicas": max(1, settings.min_replicas),
            "max_replicas": settings.replicas,
            "target_ongoing_requests": _ORDERS_A_REPLICA,
        },
        **SHARED,
    ).bind(offer, editor, editors.replicas, cluster.keys())
