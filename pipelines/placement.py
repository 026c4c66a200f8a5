"""How many replicas a cluster gets, and what each one holds."""

from collections.abc import Sequence
from typing import NamedTuple

from docmt.actors.translator.engines import engine_class
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError
from docmt.schemas.settings import Settings

_MOST_THREADS = 16  # one Python process cannot keep many more CTranslate2 workers fed


class Node(NamedTuple):
    cpus: int
    gpus: int


class Placement(NamedTuple):
    replicas: int
    cpus: int = 0
    gpus: int = 0
    beside_driver: bool = False


def place(nodes: Sequence[Node], card: ModelCard, settings: Settings) -> Placement:
    """All the GPUs, or else all the cores, unless the settings name a number of replicas."""
    needs = engine_class(card.engine).placement
    if needs == "driver":  # an endpoint on localhost is reachable from nowhere else
        return Placement(settings.replicas or 1, beside_driver=True)
    if any(node.gpus for node in nodes) and (needs == "gpu" or not settings.threads):
        gpus = settings.tensor_parallel if needs == "gpu" else 1
        fitting = sum(node.gpus // gpus for node in nodes)
        return Placement(_replicas(fitting, f"{gpus} GPUs", settings), gpus=gpus)
    if needs == "gpu":  # vLLM's CPU build, which divides the cores itself
        return Placement(settings.replicas or 1)

    def fitting_with(cpus: int) -> int:
        return sum(node.cpus // cpus for node in nodes)

    most = min(_MOST_THREADS, *(node.cpus or _MOST_THREADS for node in nodes))
    enough = (cpus for cpus in range(most, 1, -1) if fitting_with(cpus) >= (settings.replicas or 1))
    cpus = settings.threads or next(enough, 1)
    return Placement(_replicas(fitting_with(cpus), f"{cpus} cores", settings), cpus=cpus)


def _replicas(fitting: int, size: str, settings: Settings) -> int:
    if fitting < (settings.replicas or 1):
        raise InputError(
            f"the cluster has room for {fitting} replicas of {size} on one node, not "
            f"{settings.replicas or 1}; add nodes, or ask for fewer or smaller replicas"
        )
    return settings.replicas or fitting
