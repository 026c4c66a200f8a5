"""`docmt serve`, and the Serve config, on real Ray."""

import ipaddress
import json
import os
import secrets
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
import requests
import yaml

from docmt.pipelines.pools.quarantine import CRASHED
from tests.clusters import cluster, free_port
from tests.commands.processes import family, title, wait_for, wait_until_ended
from tests.fakes import ENGINE, FATAL, POISON, pseudo
from tests.samples import ROOT, STORY, T5, read_jsonl, sentences
from tests.web.servers import Client

pytestmark = pytest.mark.cluster

GPU_ENGINE = "tests.fakes:FakeGpuEngine"


@pytest.fixture
def log(tmp_path):
    (tmp_path / "log").touch()
    return tmp_path / "log"


def translations(document):
    return [segment["translation"] for segment in document["segments"]]


def test_a_real_model_keeps_to_loopback_and_ctrl_c_ends_it(start_server, command, t5):
    process, client = start_server("--model", T5)
    assert client.translate("The house is small.").json()["translation"] == "Das Haus ist klein."
    row = {"text": "The house is small.", "options": {"glossary": {"house": "Hütte"}}}
    assert "Hütte" in client.translate(row).json()["translation"]
    client.ended(job := client.submit({"a.txt": "The house is small."}))
    assert client.get(f"{job}/result").text == "Das Haus ist klein."
    assert "another command" in command("serve", "--model", T5, "--port", 0, status=2).stderr

    children, addresses = family(process), set()
    for each in (psutil.Process(process.pid), *children):
        with suppress(psutil.NoSuchProcess):
            addresses |= {e.ip for c in each.net_connections() for e in (c.laddr, c.raddr) if e}
    assert addresses
    assert all(ipaddress.ip_address(ip.removeprefix("::ffff:")).is_loopback for ip in addresses)
    os.killpg(process.pid, signal.SIGINT)
    said = process.communicate(timeout=60)[1].decode()
    assert (said, process.returncode) == (f"Job {job.rpartition('/')[2]}: finished.\n", 0)
    wait_until_ended(children, 20)


def test_a_model_that_cannot_load_gives_the_cause(command, t5):
    arguments = ["--model", T5, "--port", 0, "--engine-args", "{compute_type: nonsense}"]
    assert "CTranslate2 could not load" in command("serve", *arguments, status=1).stderr


def test_a_dead_engine_is_replaced_and_only_a_guilty_request_fails(start_server, log):
    _, client = start_server("--engine", ENGINE, FAKE_DELAY=0.1, FAKE_LOG=log)
    book = sentences(80)
    with ThreadPoolExecutor() as threads:
        long = threads.submit(Client(client.url).translate, {"segments": book})
        wait_for(lambda: len(read_jsonl(log)) > 30)
        os.kill(first := read_jsonl(log)[-1]["pid"], signal.SIGKILL)
    assert translations(long.result().json()) == list(map(pseudo, book))
    assert len(read_jsonl(log)) < 100

    second = read_jsonl(log)[-1]["pid"]
    assert client.translate(FATAL).json()["translation"] == pseudo(FATAL)
    assert read_jsonl(log)[-1]["pid"] not in (first, second)

    rows = [{"segments": [POISON] if n == 5 else sentences(10, n)} for n in range(12)]
    job = client.submit({"a.jsonl": "\n".join(map(json.dumps, rows))})
    assert translations(client.translate({"segments": book}).json()) == list(map(pseudo, book))
    ended = client.ended(job)
    assert (ended["flags"][CRASHED], ended["segments"]["failed"]) == (1, 1)

    before = len(read_jsonl(log))
    with pytest.raises(requests.Timeout):
        client.translate({"segments": sentences(500, 9)}, timeout=1)
    client.translate({"segments": sentences(30, 8)})
    assert len(read_jsonl(log)) - before < 30 + 20


def test_jobs_outlast_a_server_that_is_stopped_or_killed(start_server, log):
    books = [sentences(150, n) for n in range(6)]
    process, client = start_server("--engine", ENGINE, FAKE_DELAY=0.2, FAKE_LOG=log)
    jobs = [client.submit({"a.txt": "\n".join(book)}) for book in books]
    wait_for(lambda: (done := client.get(jobs[0]).json()["done"]) > 30 and done)
    process.terminate()
    assert process.wait(60) == 0

    process, client = start_server("--engine", ENGINE, FAKE_DELAY=0.2, FAKE_LOG=log)
    wait_for(lambda: client.get(jobs[0]).json()["done"])
    os.killpg(process.pid, signal.SIGTERM)  # as systemd does, so that Ray ends first
    assert process.wait(30) == 0

    process, client = start_server("--engine", ENGINE, FAKE_DELAY=0.2, FAKE_LOG=log)
    wait_for(lambda: client.get(jobs[0]).json()["done"] > 40)
    assert client.get(jobs[0]).json()["total"] == 150
    jobs.append(client.submit({"a.txt": STORY[0]}))
    children = [child for child in family(process) if "Agent" not in title(child)]
    process.kill()
    wait_until_ended(children, 30)

    _, client = start_server("--engine", ENGINE, FAKE_LOG=log)
    assert {client.ended(job)["state"] for job in jobs} == {"finished"}
    results = [client.get(f"{job}/result").content.decode() for job in jobs]
    assert results == [pseudo("\n".join(book)) for book in (*books, STORY[:1])]
    assert [row["text"] for row in read_jsonl(log)].count(books[0][5]) == 1


def test_keys_are_written_nowhere(start_server, server, tmp_path):
    key, ray_files = f"sk-{secrets.token_hex(8)}", Path(f"/tmp/docmt-{secrets.token_hex(3)}")
    keys = {"OPENAI_API_KEY": key, "DOCMT_API_KEY": f"{key}-own", "RAY_TMPDIR": ray_files}
    process, client = start_server("--endpoint", f"{server.url}?token={key}x", **keys)
    assert client.translate(STORY[0]).status_code == 401
    client.headers["Authorization"] = f"Bearer {key}-own"
    assert client.ended(client.submit({"a.txt": STORY[0]}))["state"] == "finished"
    process.terminate()
    stderr = process.communicate(timeout=60)[1]

    files = [p for folder in (tmp_path, ray_files) for p in folder.rglob("*") if p.is_file()]
    leaks = [path for path in files if key.encode() in path.read_bytes()]
    shutil.rmtree(ray_files)
    assert server.headers[0]["Authorization"] == f"Bearer {key}"
    assert (leaks, key.encode() in stderr) == ([], False)


def test_on_a_cluster_replicas_follow_the_load_and_a_node_may_be_lost(start_server, log):
    rows = [{"segments": sentences(60, n)} for n in range(300)]
    with cluster(2, FAKE_DELAY=0.2, FAKE_LOG=log) as nodes:
        process, client = start_server("--engine", GPU_ENGINE, "--no-checks", **nodes.variables)
        assert client.figure("replicas") == 1
        job = client.submit({"a.jsonl": "\n".join(map(json.dumps, rows))})
        wait_for(lambda: len({row["pid"] for row in read_jsonl(log)}) == 2)
        nodes.kill_node(0)
        assert client.ended(job)["segments"]["failed"] == 0
        result = map(json.loads, client.get(f"{job}/result").content.splitlines())
        assert list(map(translations, result)) == [[*map(pseudo, r["segments"])] for r in rows]
        process.terminate()
        assert process.wait(60) == 0


def test_the_serve_config_of_ops(tmp_path, environment):
    config = yaml.safe_load((ROOT / "ops/serve.yaml").read_text())
    config["http_options"] = {"host": "127.0.0.1", "port": (port := free_port())}
    arguments = config["applications"][0]["args"]
    arguments |= {"engine": GPU_ENGINE, "model": "fake", "jobs": str(tmp_path / "jobs")}
    (tmp_path / "serve.yaml").write_text(yaml.safe_dump(config))
    client = Client(f"http://127.0.0.1:{port}")

    def is_up():
        with suppress(requests.ConnectionError):
            return client.get("/healthz").ok

    with cluster(1, dashboard=True, DOCMT_API_KEY="0123456789abcdef") as nodes:
        serve = Path(sys.executable).with_name("serve")
        deploy = [serve, "deploy", tmp_path / "serve.yaml", "--address", nodes.dashboard]
        subprocess.run(deploy, env=environment | nodes.variables, check=True)
        wait_for(is_up)
        assert client.translate(STORY[0]).status_code == 401
        client.headers["Authorization"] = "Bearer 0123456789abcdef"
        assert client.translate(STORY[0]).json()["translation"] == pseudo(STORY[0])
        assert client.translate({"text": STORY[0], "stream": True}).text.count("\n") == 3
        assert client.translate("x" * 2**21).status_code == 413
        client.ended(job := client.submit({"a.txt": STORY[1]}))
        assert client.get(f"{job}/result").content.decode() == pseudo(STORY[1])
