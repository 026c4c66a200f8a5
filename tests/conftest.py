import os
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import docmt
from tests.fakes import ENGINE, FakeEngine, FakeServer
from tests.samples import EN_DE, ROOT, T5

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=100,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("quick")


@pytest.fixture
def engine(monkeypatch):
    """Set its `script` to choose the replies, and read its `requests`."""
    monkeypatch.setattr(FakeEngine, "requests", [])
    monkeypatch.setattr(FakeEngine, "script", None)
    return FakeEngine


@pytest.fixture
def scores(monkeypatch, tmp_path):
    """An empty score cache, here and in child processes."""
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setenv("HF_ASSETS_CACHE", str(tmp_path / "assets"))
    return tmp_path / "assets/docmt/scores.sqlite"


@pytest.fixture
def translate(engine):
    return partial(docmt.translate, engine=ENGINE, **EN_DE)


@pytest.fixture
def translate_files(engine):
    return partial(docmt.translate_files, engine=ENGINE, **EN_DE)


@pytest.fixture
def server():
    server = FakeServer()
    yield server
    server.close()


@pytest.fixture(scope="session")
def t5():
    """The real model, downloaded and converted."""
    with docmt.Translator(model=T5, **EN_DE) as translator:
        translator.translate("Hello.")
        yield translator


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "these tests need chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def environment(tmp_path_factory):
    """For child processes. Where its bootstrap file exists, Ray never looks for a cloud."""
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("RAY_")}
    return (
        {"HF_HOME": str(cache / "huggingface")}
        | inherited
        | {"HOME": str(home), "PYTHONPATH": str(ROOT)}
    )


@pytest.fixture
def start(environment, tmp_path):
    """Starts `docmt ARGUMENTS` in the test's folder. Whatever is left running is killed."""
    started = []

    def start(*arguments, **variables):
        process = subprocess.Popen(
            [sys.executable, "-m", "docmt", *map(str, arguments)],
            cwd=tmp_path,
            env=environment | {name: str(value) for name, value in variables.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
            # A shell starts background jobs, such as a test run, with Ctrl-C ignored.
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
        )
        started.append(process)
        return process

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.fixture
def start_server(start):
    """Starts `docmt serve ARGUMENTS`, and gives its process and a client once it is up."""
    from tests.web.servers import Client

    def start_server(*arguments, **variables):
        process, said = start("serve", "--port", 0, *arguments, **variables), b""
        for line in process.stderr:
            said += line
            if address := re.search(rb"Serving at (\S+),", line):
                return process, Client(address[1].decode())
        raise AssertionError(said.decode())

    return start_server


@pytest.fixture
def command(start):
    """Runs `docmt ARGUMENTS` to its end, and checks its exit status."""

    def command(*arguments, status=0, stdin=b"", **variables):
        process = start(*arguments, **variables)
        stdout, stderr = process.communicate(stdin, timeout=300)
        assert process.returncode == status, stderr.decode()
        assert b"Traceback" not in stderr, stderr.decode()
        return subprocess.CompletedProcess(arguments, status, stdout.decode(), stderr.decode())

    return command
