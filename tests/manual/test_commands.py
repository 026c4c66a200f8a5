"""The manual's commands and queries run, page by page and in order, in a shell."""

import json
import re
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

from tests.fakes import asked, pseudo
from tests.manual.belongings import add_earlier_runs, furnish
from tests.manual.pages import PAGES, blocks, commands, read
from tests.samples import MINI_LM, ROOT, SMOL_LM, T5

NOT_RUN = {
    r"make ": "the Makefile installs first; see the test of its targets",
    r"pip |python -m spacy |apt-get |docmt setup |\. \.venv": "installs",
    r"docker |kubectl |\.venv/bin/ray ": "needs other machines",
    r"export |docmt serve --host|curl -H": "sets up a key; tests/web has the server with one",
    r"docmt serve |curl ": "has a test of its own, below",
}
SMALLER = {
    "utter-project/EuroLLM-9B-Instruct-2512": f"{SMOL_LM}-Instruct",
    "google/mt5-small": T5,
    "--config examples/recipes": f"--model {T5} --config examples/recipes",
    "docmt train ": "docmt train --steps 2 ",
    "--scorer pmi": f"--scorer pmi --encoder {MINI_LM}",
    "bm25,cosine": f"bm25,cosine --encoder {MINI_LM}",
    "--background keyphrases": f"--background keyphrases --condenser {MINI_LM}",
    ",comet": "",
}
"""What runs in place of the large models. A fake server stands for the default one."""
ENDPOINT = "http://localhost:8000/v1"


FRENCH = {2: "le de", 3: "les des une", 4: "dans pour avec", 5: "comme aussi", 6: "encore depuis"}


def in_french_if_asked(body):
    if "into French" not in body["messages"][-1]["content"]:
        return None
    words = {size: FRENCH.get(size, "pendant toujours").split() for size in range(2, 9)}
    return pseudo(asked(body["messages"]), words)


def runnable(page):
    return [line for line in commands(page) if not re.match("|".join(NOT_RUN), line)]


def scaled_down(line):
    if re.match("docmt translate", line) and not re.search("--model|--endpoint", line):
        line += f" --endpoint {ENDPOINT}"
    for large, small in SMALLER.items():
        line = line.replace(large, small)
    return line


@pytest.fixture
def shell(environment, tmp_path):
    furnish(tmp_path)
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"

    def shell(line):
        options = {"cwd": tmp_path, "env": environment, "capture_output": True, "text": True}
        done = subprocess.run(["bash", "-o", "pipefail", "-c", line], timeout=600, **options)
        assert done.returncode == 0 and "Traceback" not in done.stderr, f"{line}\n{done.stderr}"
        return done.stdout

    return shell


@pytest.mark.models
@pytest.mark.parametrize("page", [page for page in PAGES if runnable(page)])
def test_a_pages_commands(page, shell, server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.script = in_french_if_asked
    for grid in tmp_path.glob("*.yaml"):
        grid.write_text(grid.read_text().replace(ENDPOINT, server.url))
    add_earlier_runs(tmp_path, runnable(page))
    for line in runnable(page):
        shell(scaled_down(line).replace(ENDPOINT, server.url))
    for query in blocks(page, "sql"):
        assert duckdb.sql(query).fetchall()


@pytest.mark.cluster
def test_the_servers_commands(shell, start_server, tmp_path):
    _, client = start_server("--config", "examples/t5-small.yaml")
    lines = [line for line in commands("docs/server.md") if re.match("curl (?!-H)", line)]
    request, submit, poll, fetch = (line.replace("localhost:8080", client.url) for line in lines)
    assert json.loads(shell(request))["translation"] == "Das Haus ist klein."
    job = json.loads(shell(submit))["id"]
    client.ended(f"/v1/jobs/{job}")
    assert json.loads(shell(poll.replace("ID", job)))["state"] == "finished"
    before = set(tmp_path.iterdir())
    shell(fetch.replace("ID", job))
    [result] = set(tmp_path.iterdir()) - before
    assert "Wien" in result.read_text()


def test_make_has_every_target_that_the_manual_names():
    named = set(re.findall(r"(?:^|`)make ([a-z-]+)", "".join(map(read, PAGES)), re.MULTILINE))
    targets = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
    assert {"test", "translate-corpus"} <= named <= targets
