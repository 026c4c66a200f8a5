"""Hands an order and docmt's code to a cluster's job server, and relays what the job says."""

import logging
import os
import secrets
import shlex
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory, mkstemp
from typing import Any

from docmt.pipelines.on_ray import cluster
from docmt.pipelines.on_ray.order import Order
from docmt.schemas.errors import DocmtError, InputError
from docmt.schemas.run import Summary

log = logging.getLogger(__name__)

_PACKAGES = ("docmt", "docmt.pipelines", "docmt.actors", "docmt.schemas")
_ERROR, _SUMMARY = "Error: ", '{"documents":'


def submit(order: Order) -> Summary:
    """An order that is running already is followed, and not submitted again."""
    if cluster.is_embedded():
        raise InputError("a Ray job needs a cluster; name it with RAY_ADDRESS")
    node = None
    if cluster.is_job_server():
        order.check_has_no_keys()
    else:
        with cluster.connected():
            node = cluster.this_node()
    client = _client()
    same = (job for job in client.list_jobs() if (job.metadata or {}).get("docmt") == order.digest)
    if running := next((job for job in same if not job.status.is_terminal()), None):
        name = running.submission_id
        log.info("This is running already, as the Ray job %s.", name)
    else:
        name = _start(client, order, node)
        log.info("Started the Ray job %s. It goes on if this command ends.", name)
    try:
        return _follow(client, name)
    except KeyboardInterrupt as stop:
        stop.add_note(
            f"The job goes on: the same command follows it, `ray job stop {name}` ends it."
        )
        raise


def _client() -> Any:
    from ray.job_submission import JobSubmissionClient

    for module in ("dashboard.modules.dashboard_sdk", "_private.runtime_env.packaging"):
        logging.getLogger(f"ray.{module}").setLevel(logging.ERROR)
    try:
        return JobSubmissionClient()
    except Exception as error:  # Ray's errors of authentication have no common base
        raise DocmtError(
            f"the cluster's job server cannot be used ({cluster.gist(error)}). It is part of Ray's "
            "dashboard; on a node of the cluster, --no-job does without it"
        ) from None


def _start(client: Any, order: Order, node: dict[str, str] | None) -> str:
    """With a `node`, the job runs there, and sees the same files and keys as this process."""
    with TemporaryDirectory(prefix="docmt-") as parcel:
        _pack(Path(parcel))
        if node:
            descriptor, file = mkstemp(prefix="docmt-order-")
            with os.fdopen(descriptor, "w", encoding="utf-8") as private:
                private.write(order.with_keys().model_dump_json())
        else:
            Path(parcel, file := "order.json").write_text(order.model_dump_json(), "utf-8")
        command = [sys.executable if node else "python", "-m", "docmt", "run-order", file]
        try:
            return str(
                client.submit_job(
                    entrypoint=shlex.join(command),
                    submission_id=f"docmt-{secrets.token_hex(4)}",
                    runtime_env={"working_dir": parcel},
                    metadata={"docmt": order.digest},
                    entrypoint_label_selector=node,
                )
            )
        except (OSError, RuntimeError) as error:
            if node:
                Path(file).unlink(missing_ok=True)
            raise DocmtError(f"the Ray job was refused: {cluster.gist(error)}") from None


def _pack(parcel: Path) -> None:
    """As it is installed, whether it is run from a checkout or from a wheel."""
    for package in _PACKAGES:
        shutil.copytree(
            import_module(package).__path__[0],
            parcel.joinpath(*package.split(".")),
            ignore=shutil.ignore_patterns("__pycache__"),
            dirs_exist_ok=True,
        )
    (record := parcel / f"docmt-{version('docmt')}.dist-info").mkdir()
    facts = f"Metadata-Version: 2.1\nName: docmt\nVersion: {version('docmt')}\n"
    (record / "METADATA").write_text(facts)


def _follow(client: Any, name: str) -> Summary:
    summary, error = None, list[str]()
    for line in _lines(client, name):
        if line.startswith(_SUMMARY):
            summary = Summary.model_validate_json(line)
        elif error or line.startswith(_ERROR):
            error.append(line.removeprefix(_ERROR))
        elif not line.startswith("Running entrypoint") and "Runtime env is setting up" not in line:
            log.info("%s", line)
    if summary:
        return summary
    job = client.get_job_info(name)
    cause = "\n".join(error) or f"the Ray job {name} has ended: {job.message.splitlines()[0]}"
    raise (InputError if job.driver_exit_code == InputError.exit_status else DocmtError)(cause)


def _lines(client: Any, name: str) -> Iterator[str]:
    """The log is short, and asking for it anew outlasts a dropped connection."""
    seen, ended, heard = 0, False, time.monotonic()
    while not ended:
        with suppress(OSError):
            is_over = client.get_job_status(name).is_terminal()
            lines = client.get_job_logs(name).split("\n")[:-1]
            yield from lines[seen:]
            seen, ended, heard = max(seen, len(lines)), is_over, time.monotonic()
        if time.monotonic() - heard > 60:
            raise DocmtError(f"the job server has gone silent; the Ray job {name} may be going on")
        time.sleep(0 if ended else 1)
