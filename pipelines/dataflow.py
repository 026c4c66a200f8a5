"""The Ray Data job: the backlog, read as a stream, through a pool of translator actors."""

import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from queue import Queue
from typing import Any, cast

import pyarrow as pa
import ray
from pydantic import SecretStr
from ray.data import ActorPoolStrategy, DataContext, Dataset, Datasource, ReadTask
from ray.data.block import BlockMetadata

from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.backlog import Work, read_pending
from docmt.pipelines.mailbox import Mailbox
from docmt.pipelines.placement import Placement
from docmt.pipelines.pool import Flow
from docmt.pipelines.replica import Replica, block_size, blocks_in_flight
from docmt.schemas.errors import DocmtError
from docmt.schemas.settings import Settings

_KEYS = ("OPENAI_API_KEY", "HF_TOKEN")  # handed to the actors as arguments, which Ray never logs
_RESTARTS = 5  # of one replica; unbounded, a document that crashes it would be retried for ever


class _BacklogSource(Datasource):  # type: ignore[misc]
    def __init__(self, path: Path, characters: int) -> None:
        super().__init__()
        self._read = partial(read_pending, path, characters)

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


class TranslatorActor:
    def __init__(
        self, card: ModelCard, settings: Settings, mailbox: Any, keys: dict[str, SecretStr]
    ) -> None:
        os.environ.update({name: key.get_secret_value() for name, key in keys.items()})
        try:
            self._replica = Replica(card, settings, cast(Mailbox, _RemoteMailbox(mailbox)))
        except DocmtError as error:
            ray.get(mailbox.post_error.remote(error))
            raise

    async def __call__(self, table: pa.Table) -> pa.Table:
        return await self._replica(table)


@contextmanager
def translating(
    backlog: Path, work: Work, card: ModelCard, settings: Settings, placement: Placement
) -> Iterator[Flow]:
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    mailbox = ray.remote(Mailbox).options(num_cpus=0, label_selector=here).remote()
    size, in_flight = block_size(work.characters, placement.replicas), blocks_in_flight(settings)
    keys = {name: SecretStr(os.environ[name]) for name in _KEYS if name in os.environ}
    if placement.cpus:
        settings = settings.model_copy(update={"threads": placement.cpus})

    with (
        DataContext.current(_context(size, placement)),
        warnings.catch_warnings(action="ignore"),
    ):  # max_restarts has no named parameter yet
        dataset = ray.data.read_datasource(
            _BacklogSource(backlog, size // 4),
            override_num_blocks=1,
            num_cpus=0,
            label_selector=here,
        ).map_batches(
            TranslatorActor,
            fn_constructor_args=(card, settings, mailbox, keys),
            batch_size=None,
            batch_format="pyarrow",
            compute=ActorPoolStrategy(
                size=placement.replicas,
                max_concurrent_calls_per_actor=in_flight,
                max_tasks_in_flight_per_actor=in_flight,
            ),
            num_cpus=placement.cpus,
            num_gpus=placement.gpus,
            label_selector=here if placement.beside_driver else None,
            max_restarts=_RESTARTS,
            max_task_retries=_RESTARTS,
        )
    flow = Flow(Queue(64), lambda finished: ray.get(mailbox.collect.remote(finished)))
    threading.Thread(target=_drain, args=(dataset, flow), name="docmt-drain", daemon=True).start()
    try:
        yield flow
    finally:
        if executor := dataset._current_executor:  # stops the actors, if the run is cut short
            executor.shutdown(force=True)
        ray.kill(mailbox)


def _context(size: int, placement: Placement) -> DataContext:
    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    context = DataContext.get_current().copy()
    context.enable_progress_bars = context.print_on_execution_start = False
    context.target_min_block_size, context.target_max_block_size = 1, 2 * size
    context._max_num_blocks_in_streaming_gen_buffer = 64  # at its default of 2, engines starve
    context.execution_no_progress_timeout_s = -1  # a book may take hours to come out
    if placement.replicas > 1:  # else the first replica to load takes all of a small corpus
        context.wait_for_min_actors_s = 3600
    return context


def _drain(dataset: Dataset, flow: Flow) -> None:
    try:
        for bundle in dataset.iter_internal_ref_bundles():
            for block in ray.get(list(bundle.block_refs)):
                if block.num_rows:
                    flow.blocks.put(block)
    except Exception as error:
        cause = str(error).strip().splitlines() or [type(error).__name__]
        flow.blocks.put(
            DocmtError(f"the Ray job failed: {cause[0]} {cause[-1] if cause[1:] else ''}")
        )
    else:
        flow.blocks.put(None)
