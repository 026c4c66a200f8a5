"""From documents to a score with the real t5-small, on Ray."""

import json
import signal

import pytest

from tests.commands.processes import family, wait_for, wait_until_ended
from tests.samples import MINI_LM, T5, read_jsonl, sentences, write_jsonl
from tests.tiny_translators import tiny_madlad
from tests.training import parallel, prepare_here

pytestmark = pytest.mark.models


def test_t5_learns_a_letter_and_a_form_that_it_lacked(command, tmp_path, scores):
    note = (
        "The hollow muscular organ that pumps blood through the arteries and veins of people, "
        "mammals, birds, fish and most other animals with a backbone."
    )
    segments = [
        {
            "source": f"The heart beats {n} times.",
            "reference": f"Le cœur bat {n} fois.",
            "note": note,
        }
        for n in range(10, 70)
    ]
    rows = [{"segments": segments[:56]}, {"segments": segments[56:], "split": "test"}]
    write_jsonl(tmp_path / "in.jsonl", rows)
    form = ("--background", "keyphrases", "--condenser", MINI_LM, "--from", "en", "--to", "fr")
    command("prepare", "in.jsonl", "-o", "data", "--model", T5, *form)
    trained = command("train", "data", "-o", "model", "--steps=40", "--batch-size=2", "--json")
    command("translate", "data/documents/test.jsonl", "-o", "out.jsonl", "--model", "model")

    assert json.loads(trained.stdout)["added"] == "œ"
    [document] = read_jsonl(tmp_path / "out.jsonl")
    assert [s["translation"] for s in document["segments"]] == [
        s["reference"] for s in segments[56:]
    ]
    assert all(len(segment["condensed_note"].split()) == 12 for segment in document["segments"])


def test_two_workers_are_stopped_and_go_on(command, start, tmp_path):
    (base := tmp_path / "base").mkdir()
    tiny_madlad(base)
    prepare_here(
        [parallel(sentences(40, seed)) for seed in range(3)], tmp_path, model=base, dev=1, test=0
    )
    arguments = (
        "train",
        "data",
        "-o",
        "model",
        "--workers=2",
        "--epochs=60",
        "--batch-size=4",
        "--checkpoint-steps=50",
        "--json",
    )

    first = start(*arguments)
    wait_for(lambda: [*tmp_path.glob("model/checkpoints/*/whole")] or first.poll() is not None)
    processes = family(first)
    first.send_signal(signal.SIGINT)
    assert b"goes on from the last checkpoint" in first.communicate(timeout=30)[1]
    assert first.returncode == 1
    wait_until_ended(processes, 15)
    done = command(*arguments)

    assert "Going on from checkpoint-" in done.stderr
    assert json.loads(done.stdout)["steps"] == 60 * 80 / (2 * 4)  # each worker takes half
    log = read_jsonl(tmp_path / "model/training-log.jsonl")
    losses = [line["dev_loss"] for line in log if "dev_loss" in line]
    assert losses[-1] < losses[0]
