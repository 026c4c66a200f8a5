"""How many replicas a cluster gets, and what each one holds."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator.engines import engine_class
from docmt.actors.translator.models.card import ModelCard
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings

_MOST_THREADS = 16  # one Python process cannot keep many more CTranslate2 workers fed
_EDITOR_THREADS = 4
_WORTH_A_REPLICA = 1_000_000  # characters


class Node(NamedTuple):
    cpus: int
    gpus: int


class Placement(NamedTuple):
    replicas: int
    cpus: int = 0
    gpus: int = 0
    beside_driver: bool = False
    blocks: int | None = None
    """How many a replica works on at once, if fewer than a translator's."""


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

    most = min(_MOST_THREADS, *(node.cpus or _MOST_THREADS for node in nodes))
    enough = (cpus for cpus in range(most, 1, -1) if _room(nodes, cpus) >= (settings.replicas or 1))
    cpus = settings.threads or next(enough, 1)
    return Placement(_replicas(_room(nodes, cpus), f"{cpus} cores", settings), cpus=cpus)


def place_served(nodes: Sequence[Node], card: ModelCard, settings: Settings) -> Placement:
    """A server's most. It may name more GPUs than are there, since a cluster can grow."""
    all_ = place(nodes, card, settings.model_copy(update={"replicas": None}))
    if all_.gpus:
        return all_._replace(replicas=settings.replicas or all_.replicas)
    return place(nodes, card, settings)


def place_editors(nodes: Sequence[Node], settings: Settings) -> Placement:
    """One for every few cores: an aligner gains little from more, and each takes 1.5 GB."""
    cores = max(1, sum(node.cpus for node in nodes))
    replicas = settings.editors or max(1, cores // _EDITOR_THREADS)
    return Placement(replicas, cpus=min(_EDITOR_THREADS, max(1, cores // replicas)))


def place_scorers(nodes: Sequence[Node], scorer: ScorerCard) -> Placement:
    return place_models(nodes, scorer.on_gpu) if scorer.has_model else place_light(nodes)


def place_light(nodes: Sequence[Node]) -> Placement:
    """For work such as BM25 and BLEU, which is too light to hold a core."""
    return Placement(1 + sum(node.gpus for node in nodes) // 8, blocks=32)


def place_models(nodes: Sequence[Node], on_gpu: bool) -> Placement:
    """A scorer's or a metric's model gets all the GPUs, or else all the cores."""
    if on_gpu:
        return Placement(sum(node.gpus for node in nodes), gpus=1, blocks=16)
    if not (cores := [node.cpus for node in nodes if node.cpus]):
        return place_light(nodes)
    cpus = min(_MOST_THREADS, *cores)
    return Placement(_room(nodes, cpus), cpus=cpus, blocks=4)


def place_by_core(nodes: Sequence[Node], characters: int) -> Placement:
    """For plain Python. A replica is started only for more work than its start-up takes."""
    cores = sum(node.cpus for node in nodes)
    return Placement(max(1, min(cores, characters // _WORTH_A_REPLICA)), min(cores, 1), blocks=4)


def place_trainers(nodes: Sequence[Node], workers: int | None) -> Placement:
    """A worker for each GPU. Without any, the workers share the cores."""
    if gpus := sum(node.gpus for node in nodes):
        if (workers or gpus) > gpus:
            raise InputError(f"--workers {workers} needs as many GPUs, and there are {gpus}")
        return Placement(workers or gpus, gpus=1)
    workers = workers or 1
    for cpus in range(max(node.cpus for node in nodes), 0, -1):
        if _room(nodes, cpus) >= workers:
            return Placement(workers, cpus)
    raise InputError(f"--workers {workers} needs as many cores, and there are fewer")


def uses_gpu(settings: Settings, has_gpu: Callable[[], bool]) -> bool:
    """For a scorer's or a condenser's model."""
    return settings.scorer_device == "auto" and has_gpu()


def on_best_device(
    scorer: ScorerCard, settings: Settings, has_gpu: Callable[[], bool]
) -> ScorerCard:
    return replace(scorer, on_gpu=scorer.has_model and uses_gpu(settings, has_gpu))


def compete(scorer: ScorerCard, card: ModelCard, has_gpu: Callable[[], bool]) -> bool:
    """The two pools want the same GPUs or cores.

    They then take turns with all of them. That is as quick as any division, and neither can run
    out of memory for the other's sake.
    """
    needs = engine_class(card.engine).placement
    apart = needs == "driver" or (needs == "gpu" and not scorer.on_gpu and has_gpu())
    return scorer.has_model and not apart


def _room(nodes: Sequence[Node], cpus: int) -> int:
    """For how many replicas of so many cores."""
    return sum(node.cpus // cpus for node in nodes)


def _replicas(fitting: int, size: str, settings: Settings) -> int:
    if fitting < (settings.replicas or 1):
        raise InputError(
            f"the cluster has room for {fitting} replicas of {size} on one node, not "
            f"{settings.replicas or 1}; add nodes, or ask for fewer or smaller replicas"
        )
    return settings.replicas or fitting
