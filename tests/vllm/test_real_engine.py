"""The real vLLM, on its CPU build: in this process, in a Ray actor, and as a server.

SmolLM2 cannot translate, so these look at the mechanics, with the checks off.
"""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress

import psutil
import pytest

import docmt
from tests.commands.processes import family, title, wait_for, wait_until_ended
from tests.samples import EN_DE, MINI_LM, STORY, TWO_TOPICS, sentences, write_jsonl
from tests.vllm.cpu_build import ARGUMENTS, ENVIRONMENT, MODEL

pytestmark = pytest.mark.vllm

DOCUMENTS = [{"id": n, "segments": [*STORY[n:], *STORY[:n]]} for n in range(3)]
QUESTION = {"system": "", "user": "{text}"}


def test_multi_turn_documents_in_a_ray_actor(command, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", DOCUMENTS)
    done = command(
        *("translate-corpus", "in.jsonl", "-o", "run", "--from", "en", "--to", "de", "--json"),
        *("--engine", "vllm", "--model", MODEL, "--engine-args", json.dumps(ARGUMENTS)),
        *("--strategy", "source-primed", "--no-checks"),
        **ENVIRONMENT,
    )
    usage = json.loads(done.stdout)["usage"]
    rows = list(map(json.loads, command("export", "run").stdout.splitlines()))

    assert usage["requests"] == 15
    assert usage["cached_tokens"] > 0.6 * usage["prompt_tokens"]
    assert [row["id"] for row in rows] == [0, 1, 2]
    assert all(segment["translation"] for row in rows for segment in row["segments"])


def test_a_glossary_miss_is_put_to_the_same_engine_again(command, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": STORY[:1]}])
    (tmp_path / "terms.csv").write_text("train,Zyzzyva Qoph\nborder,Grenze\n")
    done = command(
        *("translate", "in.jsonl", "-o", "out.jsonl", "--from", "en", "--to", "de", "--json"),
        *("--engine", "vllm", "--model", MODEL, "--engine-args", json.dumps(ARGUMENTS)),
        *("--glossary", "terms.csv", "--no-checks"),
        **ENVIRONMENT,
    )
    summary = json.loads(done.stdout)
    assert summary["usage"]["requests"] > 1
    assert summary["edits"] or summary["flags"]["glossary term unused"]


def test_a_sweep_loads_one_engine_at_a_time(start, tmp_path):
    """On a GPU, an engine that lingered would leave the next one no memory."""
    write_jsonl(tmp_path / "in.jsonl", [EN_DE | {"segments": STORY[:2]}])
    grid = {
        "test_sets": {"story": "in.jsonl"},
        "settings": {"engine": "vllm", "model": MODEL, "engine_args": ARGUMENTS, "checks": False},
        "grid": {"context_length": [1024, 2048], "strategy": ["segment", "multi-turn"]},
    }
    (tmp_path / "grid.yaml").write_text(json.dumps(grid))
    variables = ENVIRONMENT | {"VLLM_ENABLE_V1_MULTIPROCESSING": "1"}
    process, cores = start("sweep", "grid.yaml", "-o", "out", "--json", **variables), set()

    def ended():
        with suppress(psutil.NoSuchProcess):
            cores.update(p for p in family(process) if "EngineCore" in title(p))
            assert sum(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in cores) <= 1
        return process.poll() is not None

    wait_for(ended, 600)
    assert process.returncode == 0, process.stderr.read().decode()
    assert len(json.loads(process.stdout.read())["results"]) == 4
    assert len(cores) == 2


def test_pmi_and_then_vllm_in_one_process(scores, command, tmp_path):
    """vLLM forks after the scorer has used torch's threads, and it pins an older transformers."""
    write_jsonl(tmp_path / "in.jsonl", [{"segments": TWO_TOPICS}])
    done = command(
        *("translate", "in.jsonl", "--from", "en", "--to", "de", "--no-checks", "-k", 1),
        *("--engine", "vllm", "--model", MODEL, "--engine-args", json.dumps(ARGUMENTS)),
        *("--scorer", "pmi", "--encoder", MINI_LM),
        **ENVIRONMENT | {"OMP_NUM_THREADS": 2},
    )
    segments = json.loads(done.stdout)["segments"]

    assert [segment["context"] for segment in segments[4:]] == [[0], [1]]
    assert all(segment["translation"] for segment in segments)


def test_in_a_notebook_with_a_beam_until_the_engine_dies(monkeypatch):
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    options = {"engine": "vllm", "model": MODEL, "engine_args": ARGUMENTS, "template": QUESTION}

    async def cell(translator):
        return translator.translate("What is the capital of France? One word.").segments[0]

    with docmt.Translator(beam=3, checks=False, **options, **EN_DE) as translator:
        segment = asyncio.run(cell(translator))
        assert "Paris" in segment.translation
        assert segment.status == "ok"

        [core] = [p for p in psutil.Process().children() if "EngineCore" in title(p)]
        core.kill()
        with pytest.raises(docmt.EngineError, match="vLLM's engine died"):
            translator.translate(sentences(50))


def test_ctrl_c_leaves_no_engine_and_nothing_on_stdout(start, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": sentences(300)}])
    process = start(
        *("translate", "in.jsonl", "-o", "out.jsonl", "--from", "en", "--to", "de", "--no-checks"),
        *("--engine", "vllm", "--model", MODEL, "--engine-args", json.dumps(ARGUMENTS)),
        **ENVIRONMENT,
    )
    wait_for(lambda: list(tmp_path.glob(".out.jsonl.docmt/journal/*.jsonl")), 240)
    children = family(process)
    os.killpg(process.pid, signal.SIGINT)
    stdout, stderr = process.communicate(timeout=30)

    assert (stdout, process.returncode) == (b"", 1)
    assert b"the same command goes on" in stderr
    wait_until_ended(children, 20)


def test_the_server_caches_conversations_and_replaces_an_engine_that_dies(start_server):
    process, client = start_server(
        *("--engine", "vllm", "--model", MODEL, "--engine-args", json.dumps(ARGUMENTS)),
        "--no-checks",
        **ENVIRONMENT | {"VLLM_ENABLE_V1_MULTIPROCESSING": "1"},
    )
    assert all(s["translation"] for s in client.translate(DOCUMENTS[0]).json()["segments"])
    assert client.figure("cached_tokens_total") > 0.5 * client.figure("prompt_tokens_total")

    [core] = (child for child in family(process) if "EngineCore" in title(child))
    core.kill()
    answer = client.translate(DOCUMENTS[1], timeout=300)
    assert all(segment["translation"] for segment in answer.json()["segments"])
    children = family(process)
    process.terminate()
    assert process.wait(60) == 0
    wait_until_ended(children, 30)


@pytest.fixture(scope="class")
def url():
    from docmt.actors.translator.engines.vllm import ENVIRONMENT as QUIET

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = f"--host 127.0.0.1 --port {port} --api-key right --max-model-len 1024 "
    arguments += "--dtype bfloat16 --enforce-eager --block-size 32 --enable-prompt-tokens-details"
    server = subprocess.Popen(
        [
            sys.executable,
            "-m",
            "vllm.entrypoints.openai.api_server",
            "--model",
            MODEL,
            *arguments.split(),
        ],
        env=os.environ | ENVIRONMENT | QUIET,
    )

    def healthy():
        assert server.poll() is None
        try:
            return urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200
        except OSError:
            return False

    try:
        wait_for(healthy, 300)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.terminate()
        server.wait(60)


class TestServer:
    @pytest.fixture
    def options(self, url, monkeypatch):
        monkeypatch.setenv("OPENAI_API_KEY", "right")
        return {"endpoint": url, "checks": False} | EN_DE

    def test_conversations_are_cached(self, options):
        with docmt.Translator(**options) as translator:
            documents = translator.translate(DOCUMENTS)
            assert all(segment.translation for d in documents for segment in d.segments)
            assert translator.usage.cached_tokens > 0.6 * translator.usage.prompt_tokens

    def test_a_prompt_longer_than_foreseen_sheds_context(self, options):
        digits = [{"source": f"Code {'7 ' * 40}", "translation": "7 " * 40}] * 6
        [*_, last] = docmt.translate(
            {"segments": [*digits, "Hello."]}, strategy="past", k=6, **options
        ).segments
        assert last.translation

    def test_a_beam(self, options):
        document = docmt.translate(
            "What is the capital of France? One word.", template=QUESTION, beam=3, **options
        )
        assert "Paris" in document.translation

    def test_a_wrong_model_or_key(self, options, monkeypatch):
        with pytest.raises(docmt.EngineError, match="does not exist"):
            docmt.translate("Hello.", model="other", **options)
        monkeypatch.setenv("OPENAI_API_KEY", "wrong")
        with pytest.raises(docmt.EngineError, match="401"):
            docmt.translate("Hello.", **options)
