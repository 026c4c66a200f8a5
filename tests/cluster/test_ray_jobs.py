"""`docmt translate-corpus` as a Ray job."""

import json
import secrets
import shutil
import signal
from pathlib import Path

import pytest

from tests.clusters import cluster
from tests.commands.processes import wait_for
from tests.fakes import pseudo
from tests.samples import read_jsonl, sentences, write_jsonl

pytestmark = pytest.mark.cluster

RUN = ["translate-corpus", "in.jsonl", "-o", "run", "--from", "en", "--to", "de"]


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    log, ray_files = (
        tmp_path_factory.mktemp("log") / "log",
        Path(f"/tmp/docmt-{secrets.token_hex(3)}"),
    )
    log.touch()
    with cluster(1, dashboard=True, FAKE_DELAY=0.2, FAKE_LOG=log, RAY_TMPDIR=ray_files) as nodes:
        nodes.log, nodes.ray_files = log, ray_files
        yield nodes
    shutil.rmtree(ray_files)


def test_the_job_brings_the_code_and_outlives_the_command(nodes, start, command, tmp_path):
    book = sentences(100)
    write_jsonl(tmp_path / "in.jsonl", [{"segments": book}])
    arguments = [*RUN, "--engine", "tests.fakes:FakeGpuEngine", "--json"]
    variables = nodes.variables | {"RAY_ADDRESS": nodes.dashboard}
    first = start(*arguments, **variables)
    wait_for(lambda: read_jsonl(nodes.log) or first.poll() is not None)
    first.send_signal(signal.SIGINT)
    assert "The job goes on" in first.communicate(timeout=20)[1].decode()

    second = command(*arguments, **variables)

    assert "running already" in second.stderr
    assert "Translating 100 segments" in second.stderr
    assert json.loads(second.stdout)["segments"]["ok"] == len(read_jsonl(nodes.log)) == 100
    assert read_jsonl(nodes.log)[0]["code"].startswith(str(nodes.ray_files))
    segments = json.loads(command("export", "run").stdout)["segments"]
    assert [segment["translation"] for segment in segments] == list(map(pseudo, book))


def test_from_a_node_it_has_this_shells_keys_and_ray_stores_none(nodes, command, server, tmp_path):
    key = f"sk-{secrets.token_hex(8)}"
    (tmp_path / "in.jsonl").write_text('{"segments": ["The train is late."]}\n{oops\n')
    (tmp_path / "terms.csv").write_text("en,de\ntrain,Zug\n")
    arguments = [
        *RUN,
        "--job",
        "--endpoint",
        f"{server.url}?token={key}x",
        "--glossary",
        "terms.csv",
    ]

    done = command(*arguments, status=3, OPENAI_API_KEY=key, **nodes.variables)

    assert "Skipped in.jsonl, line 2" in done.stderr
    assert server.headers[0]["Authorization"] == f"Bearer {key}"
    assert "Zug" in str(server.bodies[0])
    files = [path for path in nodes.ray_files.rglob("*") if path.is_file()]
    assert [path for path in files if key.encode() in path.read_bytes()] == []
    remote = nodes.variables | {"RAY_ADDRESS": nodes.dashboard}
    assert "hold a key" in command(*arguments, status=2, **remote).stderr


def test_the_jobs_error_is_the_commands(nodes, command):
    done = command(*RUN, "--job", status=2, **nodes.variables)
    assert done.stderr.endswith("Error: in.jsonl: no such file or folder\n")
