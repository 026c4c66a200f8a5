"""Runs that lose nodes, actors and their driver, and documents that crash their process."""

import json
import os
import random
import signal
import time
from contextlib import suppress

import pyarrow.parquet as pq
import pytest

from docmt.pipelines.pools.quarantine import CRASHED
from tests.clusters import cluster
from tests.commands.processes import wait_for
from tests.fakes import ENGINE, POISON, pseudo
from tests.samples import read_jsonl, sentences, write_jsonl

pytestmark = pytest.mark.cluster

RUN = ["translate-corpus", "in.jsonl", "-o", "run", "--from", "en", "--to", "de", "--no-checks"]


def test_twenty_kills_leave_every_document_exactly_once(start, command, tmp_path):
    chance, log, brake = random.Random(7), tmp_path / "log", tmp_path / "brake"
    rows = [
        {"id": n, "segments": sentences(min(300, int(chance.paretovariate(0.7))), n)}
        for n in range(3000)
    ]
    write_jsonl(tmp_path / "in.jsonl", rows)
    log.touch()
    brake.touch()
    victims = chance.sample(["node", "actor", "driver"] * 7, 20)
    arguments = [*RUN, "--engine", "tests.fakes:FakeGpuEngine", "--concurrency", "16"]
    with cluster(2, FAKE_DELAY=0.2, FAKE_BRAKE=brake, FAKE_LOG=log) as nodes:
        driver = start(*arguments, **nodes.variables)
        for victim in victims:
            before = log.stat().st_size
            wait_for(lambda: log.stat().st_size > before or driver.poll() is not None)  # noqa: B023
            time.sleep(chance.uniform(0, 16 if victim == "driver" else 4))
            assert driver.poll() is None, driver.stderr.read().decode()
            if victim == "node":
                nodes.kill_node(chance.randrange(2))
                nodes.add_node()
            elif victim == "actor":
                with suppress(ProcessLookupError):
                    os.kill(read_jsonl(log)[-1]["pid"], signal.SIGKILL)
            else:
                driver.kill()
                driver.wait()
                driver = start(*arguments, **nodes.variables)
        brake.unlink()
        stderr = driver.communicate(timeout=300)[1].decode()

    assert driver.returncode == 0, stderr
    assert sorted(map(int, pq.read_table(tmp_path / "run/parts")["id"].to_pylist())) == [
        *range(3000)
    ]
    exported = map(json.loads, command("export", "run").stdout.splitlines())
    translations = [[segment["translation"] for segment in row["segments"]] for row in exported]
    assert translations == [list(map(pseudo, row["segments"])) for row in rows]


def test_a_document_that_crashes_its_process_fails_and_the_rest_finish(command, tmp_path):
    rows = [{"id": n, "segments": sentences(8, n)} for n in range(200)]
    rows[90]["segments"][3] = POISON
    write_jsonl(tmp_path / "in.jsonl", rows)

    done = command(*RUN, "--engine", ENGINE, status=3, FAKE_DELAY=0.02)

    assert CRASHED in done.stderr
    exported = list(map(json.loads, command("export", "run", status=3).stdout.splitlines()))
    assert [row["id"] for row in exported] == list(range(200))
    failed = {row["id"] for row in exported for s in row["segments"] if s["status"] == "failed"}
    assert failed == {90}


def test_replicas_that_die_while_loading_stop_the_run(command, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": sentences(2)}])
    done = command(*RUN, "--engine", "tests.fakes:OversizedEngine", status=1)
    assert "keep dying while they load" in done.stderr
