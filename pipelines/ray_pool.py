"""The translator pool on Ray. Ray itself is imported and started only once there is work."""

from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path

from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines import cluster
from docmt.pipelines.backlog import Work
from docmt.pipelines.placement import Node, place
from docmt.pipelines.pool import Flow
from docmt.schemas.settings import Settings


class RayPool(ExitStack):
    """Leaves the cluster, or stops the embedded one, at the end of its `with` block."""

    @cached_property
    def _nodes(self) -> list[Node]:
        self.enter_context(cluster.connected())
        import ray

        resources = (node["Resources"] for node in ray.nodes() if node["Alive"])
        return [Node(int(each.get("CPU", 0)), int(each.get("GPU", 0))) for each in resources]

    def has_gpu(self) -> bool:
        return any(node.gpus for node in self._nodes)

    def translate(
        self, backlog: Path, work: Work, card: ModelCard, settings: Settings
    ) -> AbstractContextManager[Flow]:
        placement = place(self._nodes, card, settings)
        from docmt.pipelines.dataflow import translating

        return translating(backlog, work, card, settings, placement)
