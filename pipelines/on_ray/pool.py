"""The pools on Ray. Ray itself is imported and started only once there is work."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from docmt.pipelines.evaluation.measuring import Job
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.pools.interface import Flow, Stages
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.pools.placement import Node, place_models
from docmt.pipelines.reading.backlog import Work
from docmt.schemas.settings.translation import Settings

if TYPE_CHECKING:
    from docmt.actors.training.job import Job as TrainingJob


class RayPool(ExitStack):
    """Leaves the cluster, or stops the embedded one, at the end of its `with` block."""

    @cached_property
    def nodes(self) -> list[Node]:
        """Connects."""
        self.enter_context(cluster.connected())
        return cluster.nodes()

    def has_gpu(self) -> bool:
        return any(node.gpus for node in self.nodes)

    def start(
        self, backlog: Path, work: Work, stages: Stages, settings: Settings
    ) -> AbstractContextManager[Flow]:
        nodes = self.nodes
        from docmt.pipelines.on_ray.dataflow import flowing

        return flowing(backlog, work, stages, settings, nodes)

    def train(self, job: "TrainingJob") -> None:
        from docmt.pipelines.on_ray import trainers

        trainers.run(job, self.nodes)

    def measure(self, jobs: Sequence[Job]) -> Iterator[dict[bytes, bytes]]:
        """Those without a model are done here sooner than an actor would start."""
        yield from LocalPool().measure([job for job in jobs if not job.metric.has_model])
        if heavy := [job for job in jobs if job.metric.has_model]:
            placement = place_models(self.nodes, self.has_gpu())
            from docmt.pipelines.on_ray.meters import run_jobs

            yield from run_jobs(heavy, placement)
