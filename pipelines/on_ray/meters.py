"""The metrics that have models, on a pool of Ray actors."""

from collections.abc import Iterator, Sequence

import ray
from ray.util import ActorPool

from docmt.actors.metrics.models import Models
from docmt.pipelines.evaluation.measuring import Job
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.pools.placement import Placement
from docmt.schemas.errors import DocmtError


class _Meter:
    def __init__(self, on_gpu: bool, keys: cluster.Keys) -> None:
        cluster.adopt(keys)
        self._models = Models(on_gpu)

    def run(self, job: Job) -> dict[bytes, bytes]:
        return job.run(self._models)


def run_jobs(jobs: Sequence[Job], placement: Placement) -> Iterator[dict[bytes, bytes]]:
    meter = ray.remote(_Meter).options(
        num_cpus=placement.cpus, num_gpus=placement.gpus, max_restarts=2, max_task_retries=-1
    )
    count = min(placement.replicas, len(jobs))
    actors = [meter.remote(bool(placement.gpus), cluster.keys()) for _ in range(count)]
    try:
        with cluster.own_errors():
            yield from ActorPool(actors).map(lambda actor, job: actor.run.remote(job), jobs)
    except ray.exceptions.RayError as error:
        raise DocmtError(f"the metrics failed on Ray: {cluster.gist(error)}") from error
    finally:
        for actor in actors:
            ray.kill(actor)
