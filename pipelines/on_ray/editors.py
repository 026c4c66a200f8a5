"""The post-editors on Ray: a pool of CPU actors that all the translator's replicas share."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import ray

from docmt.actors.postedit.desk import Handle, Job
from docmt.actors.postedit.local import LocalEditor
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.pools.garbage import collect_garbage_rarely
from docmt.pipelines.pools.placement import Placement
from docmt.pipelines.pools.quarantine import CRASHED
from docmt.schemas.errors import EngineError

_TRIES = 2
_MOST_DEATHS = 12


class EditorActor:
    def __init__(self, aligner: str, threads: int, keys: cluster.Keys) -> None:
        os.environ["OMP_NUM_THREADS"] = str(threads)  # torch is not imported yet
        collect_garbage_rarely()
        cluster.adopt(keys)
        self._editor = LocalEditor(aligner)

    async def work(self, jobs: list[Job]) -> list[list[Any]]:
        return await self._editor(jobs)

    async def is_up(self) -> None:
        """Answers once the actor has been restarted."""


@dataclass
class _RemoteEditor:
    actor: Any
    deaths: int = 0
    """Since its last answer."""

    async def __call__(self, jobs: list[Job]) -> list[list[Any]]:
        for _ in range(_TRIES):
            try:
                with cluster.own_errors():
                    result: list[list[Any]] = await self.actor.work.remote(jobs)
            except ray.exceptions.RayActorError as error:
                self.deaths += 1
                if self.deaths > _MOST_DEATHS:
                    raise EngineError(f"a post-editor keeps dying: {cluster.gist(error)}") from None
                await self.actor.is_up.options(max_task_retries=-1).remote()
                continue
            self.deaths = 0
            return result
        raise ChildProcessError(CRASHED)  # the desk then tries each document alone


@contextmanager
def remote_editors(aligner: str, placement: Placement) -> Iterator[list[Handle]]:
    """They reserve no cores, so that they can share a node with any other pool."""
    editor = ray.remote(EditorActor).options(
        num_cpus=0, scheduling_strategy="SPREAD", max_restarts=-1
    )
    actors = [
        editor.remote(aligner, placement.cpus, cluster.keys()) for _ in range(placement.replicas)
    ]
    try:
        yield [*map(_RemoteEditor, actors)]
    finally:
        for actor in actors:
            ray.kill(actor)
