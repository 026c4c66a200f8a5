"""`docmt translate-corpus`, on real Ray."""

import ipaddress
import json
import os
import secrets
import signal
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
import sacrebleu
from aiohttp import web

import docmt
from tests.clusters import cluster
from tests.commands.processes import family, title, wait_for, wait_until_ended
from tests.fakes import ENGINE, pseudo
from tests.samples import ROOT, T5, public, read_jsonl, sentences, write_jsonl

RUN = ["translate-corpus", "in.jsonl", "-o", "run", "--from", "en", "--to", "de"]


@pytest.fixture
def corpus(tmp_path):
    """A book among short documents."""
    rows = [{"segments": sentences(400 if n == 7 else 3, n)} for n in range(30)]
    write_jsonl(tmp_path / "in.jsonl", rows)
    return rows


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def is_whole(command, tmp_path, rows):
    assert pq.read_table(tmp_path / "run/parts").num_rows == len(rows)
    exported = map(json.loads, command("export", "run").stdout.splitlines())
    translations = [[segment["translation"] for segment in row["segments"]] for row in exported]
    return translations == [list(map(pseudo, row["segments"])) for row in rows]


def test_the_example_with_a_real_model(command, t5):
    examples = ROOT / "examples"
    done = command(
        "translate-corpus",
        examples / "corpus.jsonl",
        "-o",
        "run",
        "--config",
        examples / "t5-small.yaml",
        "--json",
    )
    summary = json.loads(done.stdout)

    assert summary["documents"] == len(read_jsonl(examples / "corpus.jsonl"))
    assert len(done.stderr.splitlines()) <= 4, done.stderr  # none of Ray's own noise
    assert (
        command("export", "run").stdout
        == command("translate", examples / "corpus.jsonl", "--model", T5).stdout
    )


@pytest.mark.models
def test_bleu_of_t5_small_on_ted(start, t5, tmp_path):
    """A failed segment counts as empty."""
    ted = public("data/ted/en-de.jsonl")
    start("translate-corpus", ted, "-o", "run", "--model", T5).communicate(timeout=300)
    assert docmt.export(tmp_path / "run", tmp_path / "out.jsonl").finished
    segments = [s for row in read_jsonl(tmp_path / "out.jsonl") for s in row["segments"]]
    hypotheses, references = (
        [s[side] or "" for s in segments] for side in ("translation", "reference")
    )
    assert sacrebleu.corpus_bleu(hypotheses, [references]).score >= 23.3


def test_embedded_ray_keeps_to_itself_and_ctrl_c_ends_it(
    start, command, tmp_path, corpus, log, environment
):
    process = start(*RUN, "--engine", ENGINE, FAKE_DELAY=0.1, FAKE_LOG=log)
    wait_for(lambda: len(read_jsonl(log)) > 130)
    children, addresses = family(process), set()
    for each in (psutil.Process(process.pid), *children):
        with suppress(psutil.NoSuchProcess):
            assert not any(part.endswith("dashboard/dashboard.py") for part in each.cmdline())
            addresses |= {
                end.ip for c in each.net_connections() for end in (c.laddr, c.raddr) if end
            }
    assert addresses
    assert all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in addresses), (
        addresses
    )
    assert not Path(environment["HOME"], ".ray").exists()
    assert "another command" in command(*RUN, "--engine", ENGINE, status=2).stderr

    os.killpg(process.pid, signal.SIGINT)  # as a terminal does
    stderr = process.communicate(timeout=20)[1].decode()
    assert (
        stderr.splitlines()[-1]
        == "Stopped. Finished work is saved; the same command goes on from there."
    )
    wait_until_ended(children, 20)
    assert pq.read_table(tmp_path / "run/parts").num_rows >= 25


@pytest.mark.cluster
def test_killing_an_actor_and_then_the_driver_loses_little(start, command, tmp_path, corpus, log):
    process = start(*RUN, "--engine", ENGINE, FAKE_DELAY=0.1, FAKE_LOG=log)
    wait_for(lambda: len(read_jsonl(log)) > 140)
    os.kill(first := read_jsonl(log)[-1]["pid"], signal.SIGKILL)
    wait_for(lambda: read_jsonl(log)[-1]["pid"] != first)
    journals = set((tmp_path / "run").glob("journal/*.jsonl"))
    wait_for(lambda: set((tmp_path / "run").glob("journal/*.jsonl")) - journals)
    children = [child for child in family(process) if "Agent" not in title(child)]
    process.kill()  # Ray's agents do no work, and take a minute to give up
    wait_until_ended(children, 20)
    before = len(read_jsonl(log))

    command(*RUN, "--engine", ENGINE, FAKE_LOG=log)
    assert is_whole(command, tmp_path, corpus)
    book = Counter(row["text"] for row in read_jsonl(log) if row["text"].startswith("Note 7-"))
    assert before < 480
    assert book[corpus[7]["segments"][10]] == 1
    assert book.total() < 480  # the actors go on for some seconds after their driver


def test_a_wrong_key_stops_the_run_and_is_written_nowhere(command, server, tmp_path, corpus):
    key, ray_files = f"sk-{secrets.token_hex(8)}", Path(f"/tmp/docmt-{secrets.token_hex(3)}")
    server.script = lambda body: (
        web.Response(status=401, text=f"bad key {key}") if len(server.bodies) > 40 else None
    )
    done = command(
        *RUN,
        "--endpoint",
        f"{server.url}?token={key}x",
        status=1,
        OPENAI_API_KEY=key,
        RAY_TMPDIR=ray_files,
    )

    files = [
        path for folder in (tmp_path, ray_files) for path in folder.rglob("*") if path.is_file()
    ]
    leaks = [path for path in files if key.encode() in path.read_bytes()]
    subprocess.run(["rm", "-r", ray_files], check=True)
    assert "answered 401" in done.stderr
    assert server.headers[0]["Authorization"] == f"Bearer {key}"
    assert len(files) > 10
    assert (leaks, key in done.stderr) == ([], False)


def test_a_model_that_cannot_load_stops_the_run_with_the_cause(command, corpus, t5):
    done = command(*RUN, "--model", T5, "--engine-args", "{compute_type: nonsense}", status=1)
    assert "CTranslate2 could not load" in done.stderr


@pytest.mark.cluster
def test_on_a_cluster_the_pool_takes_every_gpu_and_outlives_a_node(start, command, tmp_path, log):
    rows = [{"segments": sentences(60, n)} for n in range(16)]
    write_jsonl(tmp_path / "in.jsonl", rows)
    with cluster(2, FAKE_DELAY=0.1, FAKE_LOG=log) as nodes:
        process = start(*RUN, "--engine", "tests.fakes:FakeGpuEngine", **nodes.variables)
        wait_for(lambda: len(read_jsonl(log)) > 500 or process.poll() is not None)
        assert process.poll() is None, process.stderr.read().decode()
        assert len({row["pid"] for row in read_jsonl(log)}) == 2
        nodes.kill_node(1)
        stderr = process.communicate(timeout=180)[1].decode()

    assert process.returncode == 0, stderr
    assert is_whole(command, tmp_path, rows)
    assert len(read_jsonl(log)) < 16 * 60 * 1.25


IN_OWN_SESSION = """
import os, signal, threading
import ray, docmt
from docmt.pipelines.on_ray import cluster
from tests.commands.processes import wait_for
from tests.fakes import ENGINE

def interrupt():
    wait_for(lambda: os.path.getsize("log") and alive())
    os.kill(os.getpid(), signal.SIGINT)

def alive():
    actors = ray._private.state.actors().values()
    return [a for a in actors if "ReplicaActor" in a["ActorClassName"] and a["State"] == "ALIVE"]

signal.signal(signal.SIGINT, signal.default_int_handler)
with cluster.connected():
    threading.Thread(target=interrupt, daemon=True).start()
    try:
        docmt.translate_corpus("in.jsonl", "run", source_lang="en", target_lang="de", engine=ENGINE)
    except KeyboardInterrupt:
        wait_for(lambda: not alive())
        print("freed")
"""


@pytest.mark.cluster
def test_a_run_cut_short_in_a_callers_session_frees_its_actors(environment, tmp_path, corpus, log):
    variables = environment | {"FAKE_DELAY": "1", "FAKE_LOG": str(log)}
    command = [sys.executable, "-c", IN_OWN_SESSION]
    done = subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, timeout=200)
    assert done.stdout.split() == [b"freed"], done.stderr.decode()
