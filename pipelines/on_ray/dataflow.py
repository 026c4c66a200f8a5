"""The Ray Data job: the backlog, read as a stream, through pools of actors."""

import asyncio
import logging
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Queue
from typing import Any, cast

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, DataContext, Datasource, ReadTask
from ray.data.block import BlockMetadata

from docmt.actors.postedit.desk import Handle
from docmt.pipelines.context.score_cache import ScoreCache
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.on_ray.editors import remote_editors
from docmt.pipelines.pools.garbage import collect_garbage_rarely
from docmt.pipelines.pools.interface import Flow, Stages, block_plan
from docmt.pipelines.pools.mailbox import Mailbox
from docmt.pipelines.pools.placement import (
    Node,
    Placement,
    place,
    place_by_core,
    place_editors,
    place_light,
    place_models,
    place_scorers,
)
from docmt.pipelines.pools.replicas.base import Replica
from docmt.pipelines.pools.replicas.metrics import MetricsReplica
from docmt.pipelines.pools.replicas.relevance import RelevanceReplica
from docmt.pipelines.pools.replicas.step import StepReplica
from docmt.pipelines.reading.backlog import Work, read_pending
from docmt.schemas.errors import DocmtError, EngineError
from docmt.schemas.settings.translation import Settings

_GATHER = 0.3  # seconds for the first blocks to arrive, so that the first batches are full
_AHEAD = 128  # tables for each replica
_LAST_CALLS = 5  # seconds
_LOADS = 3  # that each replica may die in; the quarantine bounds all other restarts


class _BacklogSource(Datasource):  # type: ignore[misc]
    """Reads only so many tables ahead of the replicas.

    Ray would read on until its object store is full, and it keeps small blocks in the driver's
    own memory.
    """

    def __init__(self, path: Path, characters: int, replicas: int, mailbox: Any) -> None:
        super().__init__()
        self._path, self._characters, self._mailbox = path, characters, mailbox
        self._replicas = replicas

    def _read(self) -> Iterator[pa.Table]:
        collect_garbage_rarely()
        if self._replicas > 1:  # else the first to load would take all of a small corpus
            ray.get(self._mailbox.wait_until_loaded.remote(self._replicas))
            time.sleep(_GATHER)  # for Ray Data to hear of the last
        sent, taken = deque([0], maxlen=_AHEAD * self._replicas), 0
        for table in read_pending(self._path, self._characters):
            if taken < sent[0]:
                taken = ray.get(self._mailbox.wait_until_taken.remote(sent[0]))
            sent.append(sent[-1] + len(table))
            yield table

    def estimate_inmemory_data_size(self) -> None:
        return None

    def get_read_tasks(self, parallelism: int, *_: Any, **__: Any) -> list[ReadTask]:
        unknown = BlockMetadata(num_rows=None, size_bytes=None, exec_stats=None, input_files=None)
        return [ReadTask(self._read, unknown)]


class _RemoteMailbox:
    def __init__(self, actor: Any) -> None:
        self._actor = actor

    def __getattr__(self, method: str) -> Any:
        return getattr(self._actor, method).remote


class ReplicaActor:
    def __init__(
        self, make: Callable[[Mailbox], Replica], mailbox: Any, keys: cluster.Keys, most_loads: int
    ) -> None:
        collect_garbage_rarely()
        cluster.adopt(keys)
        self._opens_at = 0.0
        try:
            if ray.get(mailbox.begin_loading.remote()) > most_loads:
                raise EngineError("replicas keep dying while they load; they may lack memory")
            self._replica = make(cast(Mailbox, _RemoteMailbox(mailbox)))
            mailbox.end_loading.remote(self._replica.paces)
        except DocmtError as error:
            ray.get(mailbox.post_error.remote(error))
            raise

    async def __call__(self, table: pa.Table) -> pa.Table:
        self._opens_at = self._opens_at or time.monotonic() + _GATHER
        await asyncio.sleep(self._opens_at - time.monotonic())
        return await self._replica(table)


def _pools(
    stages: Stages, work: Work, settings: Settings, nodes: Sequence[Node], editors: Sequence[Handle]
) -> Iterator[tuple[Callable[[Mailbox], Replica], Placement]]:
    if step := stages.step:
        placement = (
            place_models(nodes, step.on_gpu)
            if step.has_model
            else place_by_core(nodes, work.characters)
        )
        yield partial(StepReplica, step=step), placement
    if scorer := stages.scorer:
        last = stages.translator is None
        make = partial(RelevanceReplica, card=scorer, settings=settings, last=last)
        yield make, place_scorers(nodes, scorer)
    if stages.translator or stages.edits_only:
        card = stages.translator
        placement = place(nodes, card, settings) if card else Placement(1, beside_driver=True)
        if placement.cpus:
            settings = settings.model_copy(update={"threads": placement.cpus})
        main = replace(stages, scorer=None, metrics=None).main_replica
        yield partial(main, settings=settings, editors=editors), placement


@contextmanager
def flowing(
    backlog: Path, work: Work, stages: Stages, settings: Settings, nodes: Sequence[Node]
) -> Iterator[Flow]:
    placement = place_editors(nodes, settings) if stages.need_editors(settings) else Placement(0)
    with (
        remote_editors(settings.aligner, placement) as editors,
        _flowing(backlog, work, stages, settings, nodes, editors) as flow,
    ):
        yield flow


@contextmanager
def _flowing(
    backlog: Path,
    work: Work,
    stages: Stages,
    settings: Settings,
    nodes: Sequence[Node],
    editors: Sequence[Handle],
) -> Iterator[Flow]:
    pools = [
        (make, placement._replace(replicas=min(placement.replicas, work.documents or 1)))
        for make, placement in _pools(stages, work, settings, nodes, editors)
    ]
    replicas = pools[-1][1].replicas
    if stages.metrics:
        pools.append((partial(MetricsReplica, panel=stages.metrics), place_light(nodes)))
    here = cluster.this_node()
    mailbox = _start_mailbox(here)
    size, in_flight = block_plan(work, replicas, settings)

    most_loads = _LOADS * sum(placement.replicas for _, placement in pools)
    source = _BacklogSource(backlog, size // 2, replicas, mailbox)
    with DataContext.current(_context(size)):
        dataset = ray.data.read_datasource(
            source, override_num_blocks=1, num_cpus=0, label_selector=here
        )
        for make, placement in pools:
            # `map_batches` refuses whole blocks to a pool with GPUs.
            dataset = dataset.map_batches_internal(
                ReplicaActor,
                fn_constructor_args=(make, mailbox, cluster.keys(), most_loads),
                batch_size=None,
                batch_format="pyarrow",
                compute=ActorPoolStrategy(
                    size=placement.replicas,
                    max_concurrent_calls_per_actor=placement.blocks or in_flight,
                    max_tasks_in_flight_per_actor=placement.blocks or in_flight,
                ),
                num_cpus=placement.cpus,
                num_gpus=placement.gpus,
                label_selector=here if placement.beside_driver else None,
                max_restarts=-1,
                max_task_retries=-1,  # a lost node uses up any number before Ray declares it dead
            )
    flow = Flow(Queue(64), lambda finished: ray.get(mailbox.collect.remote(finished)))
    executor = dataset._create_executor()  # Ray's own iterators cannot be stopped from outside
    bundles = dataset._build_bundle_iterator(executor)
    drain = threading.Thread(target=_drain, args=(bundles, flow), name="docmt-drain", daemon=True)
    drain.start()
    try:
        yield flow
    finally:
        executor.shutdown(force=True)  # stops the actors, if the run is cut short
        drain.join(_LAST_CALLS)  # Ray ends the process if a thread calls it after its shutdown
        ray.kill(mailbox)


def _start_mailbox(node: dict[str, str]) -> Any:
    """Also spends, unheard, an error that Ray's core prints once a process.

    It says that an actor cannot restart if its arguments are lost. Ray Data's actors set it off,
    though Ray Data keeps theirs.
    """
    actor = ray.remote(Mailbox).options(num_cpus=0, label_selector=node, max_restarts=1)
    stderr, silence = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    try:
        os.dup2(silence, 2)
        return actor.remote(ray.put(ScoreCache()))
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(silence)


def _context(size: int) -> DataContext:
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "The minimum number of concurrent actors")  # few blocks
    context = DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_min_block_size, context.target_max_block_size = 1, 2 * size
    context._max_num_blocks_in_streaming_gen_buffer = 64  # at its default of 2, engines starve
    context.execution_no_progress_timeout_s = -1  # a book may take hours to come out
    return context


def _drain(bundles: Iterable[Any], flow: Flow) -> None:
    try:
        for bundle in bundles:
            for block in ray.get(list(bundle.block_refs)):
                if block.num_rows:
                    flow.blocks.put(block)
    except Exception as error:
        flow.blocks.put(DocmtError(f"the Ray job failed: {cluster.gist(error)}"))
    else:
        flow.blocks.put(None)
