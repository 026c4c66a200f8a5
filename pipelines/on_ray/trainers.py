"""Runs a job of training on Ray Train: a worker for each GPU, or one with a node's cores."""

import logging
import secrets
import signal
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from docmt.actors.training.job import Job
from docmt.pipelines.on_ray import cluster
from docmt.pipelines.pools.placement import Node, place_trainers
from docmt.schemas.errors import DocmtError

log = logging.getLogger(__name__)

_RESTARTS = 3  # for a lost node; a lone worker's failure is nearly always the job's own

# glibc would hand every large tensor back to the system, and page faults cost a sixth of the time.
_KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**32)}
_ON_LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}


def run(job: Job, nodes: Sequence[Node]) -> None:
    placement = place_trainers(nodes, job.settings.workers)
    each = "a GPU" if placement.gpus else f"{placement.cpus} cores"
    log.info("Training %s. Workers: %d, each with %s.", job.card.name, placement.replicas, each)
    job = replace(job, on_gpu=bool(placement.gpus))

    from ray.train import FailureConfig, RunConfig, ScalingConfig, TrainingFailedError

    if placement.replicas > 1:
        from ray.train.torch import TorchTrainer as Trainer
    else:  # it needs no process group, whose store would listen on every interface
        from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer as Trainer

    logging.getLogger("ray.train").setLevel(logging.CRITICAL)
    variables = {} if job.on_gpu else _KEEP_MEMORY
    if len(nodes) == 1 and sys.platform == "linux":
        variables = variables | _ON_LOOPBACK
    trainer = Trainer(
        _work,
        train_loop_config={"job": job, "keys": cluster.keys(), "threads": placement.cpus},
        scaling_config=ScalingConfig(
            num_workers=placement.replicas,
            use_gpu=job.on_gpu,
            resources_per_worker={"CPU": placement.cpus, "GPU": placement.gpus},
        ),
        run_config=RunConfig(
            name=f"ray-{secrets.token_hex(4)}",
            storage_path=str(job.checkpoints),
            worker_runtime_env={"env_vars": variables},
            failure_config=FailureConfig(max_failures=_RESTARTS if nodes[1:] else 0),
        ),
    )
    # Ray answers Ctrl-C by exiting as if all were well, and leaves its handler behind.
    handler = signal.getsignal(signal.SIGINT)
    try:
        trainer.fit()
    except TrainingFailedError as error:
        causes = getattr(error, "worker_failures", {}).values()
        cause = next((str(each) or repr(each) for each in causes), cluster.gist(error))
        raise DocmtError(f"training failed: {cause.strip().splitlines()[0][:500]}") from None
    except SystemExit:
        raise KeyboardInterrupt from None
    finally:
        if signal.getsignal(signal.SIGINT) is not handler:
            signal.signal(signal.SIGINT, handler)


def _work(config: dict[str, Any]) -> None:
    cluster.adopt(config["keys"])
    import torch

    from docmt.actors.training.fine_tuning import fine_tune

    torch.set_num_threads(max(1, config["threads"]))
    fine_tune(config["job"])
