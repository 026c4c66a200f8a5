"""The relevance pool on real Ray, with real scorers."""

import json
import os
import signal

import psutil
import pytest

from tests.commands.processes import wait_for
from tests.fakes import ENGINE, pseudo
from tests.samples import MINI_LM, TWO_TOPICS, sentences, write_jsonl

RUN = ["translate-corpus", "in.jsonl", "-o", "run", "--from", "en", "--to", "de", "-k", 1]


@pytest.mark.parametrize(
    ("scorer", "engine", "in_turn"),
    [
        ("bm25", ENGINE, False),
        ("cosine", "tests.fakes:FakeGpuEngine", True),
        ("pmi", ENGINE, False),
    ],
)
@pytest.mark.cluster
def test_each_scorer_runs_ahead_of_the_translator(
    scores, command, tmp_path, scorer, engine, in_turn
):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": TWO_TOPICS}] * 100)
    done = command(*RUN, "--scorer", scorer, "--encoder", MINI_LM, "--engine", engine, "--json")
    rows = list(map(json.loads, command("export", "run").stdout.splitlines()))

    assert [[s["context"] for s in row["segments"][4:]] for row in rows] == [[[0], [1]]] * 100
    assert rows[-1]["segments"][5]["translation"] == pseudo(TWO_TOPICS[5])
    assert ("retrieving" in json.loads(done.stdout)["seconds"]) == in_turn
    assert len(done.stderr.splitlines()) <= 6, done.stderr  # none of Ray's own noise


@pytest.mark.cluster
def test_a_scorer_that_cannot_load_on_ray_names_the_cause(scores, command, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": TWO_TOPICS}])
    write_jsonl(tmp_path / "empty/config.json", [{"model_type": "llama"}])
    options = ("--from", "en", "--scorer", "pmi", "--model", "empty", "--shortlist", 0)
    done = command("retrieve", "in.jsonl", "-o", "out.jsonl", "--ray", *options, status=1)

    assert "Error: the scorer pmi" in done.stderr
    assert not (tmp_path / "out.jsonl").exists()


def test_retrieve_between_pipes_reports_a_broken_row(command):
    rows = json.dumps({"segments": TWO_TOPICS}) + "\n{broken\n"
    done = command("retrieve", "-", "--from", "en", stdin=rows.encode(), status=3)

    assert [s["context"] for s in json.loads(done.stdout)["segments"][4:]] == [[0], [1]]
    assert "line 2" in done.stderr


@pytest.mark.parametrize("busy_for", [0, 14], ids=["loading", "scoring"])
def test_ctrl_c_does_not_wait_for_the_scorer(scores, start, tmp_path, busy_for):
    """Scoring all the pairs would take hours."""
    write_jsonl(tmp_path / "in.jsonl", [{"segments": sentences(1500)}])
    process = start("retrieve", "in.jsonl", "--from", "en", "--scorer", "pmi", "--shortlist", 0)
    wait_for(lambda: "torch" in str(psutil.Process(process.pid).memory_maps()))
    wait_for(lambda: psutil.Process(process.pid).cpu_times().user > busy_for)
    os.killpg(process.pid, signal.SIGINT)

    assert process.communicate(timeout=30)[1].decode().splitlines()[-1] == "Stopped."
    assert process.returncode == 1
