"""`docmt translate`, as a process."""

import asyncio
import json
import os
import pty
import re
import signal
import subprocess
import sys

import pytest

import docmt
from docmt.actors.translator.strategies import STRATEGIES
from docmt.schemas.settings.translation import Settings
from tests.commands.processes import wait_for
from tests.fakes import ENGINE, pseudo
from tests.samples import ROOT, STORY, T5, read_jsonl, sentences, write_jsonl

FAKE = ["--engine", ENGINE, "--from", "en", "--to", "de"]


def imported(environment, *arguments):
    command = [sys.executable, "-X", "importtime", "-m", "docmt", *arguments]
    done = subprocess.run(
        command, env=environment, input="Hello.", capture_output=True, text=True, check=True
    )
    return set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))


def test_stdin_to_stdout_with_a_real_model(command, t5):
    done = command(
        "translate",
        "-",
        "--from",
        "English",
        "--to",
        "DE",
        "--model",
        T5,
        stdin=b"The house is small.\r\n",
    )
    assert done.stdout == "Das Haus ist klein.\r\n"
    assert "Segments: 1 ok." in done.stderr


def test_nothing_heavy_is_imported_that_is_not_needed(environment, t5):
    assert "click" in (for_help := imported(environment, "--help"))
    assert not for_help & {"pydantic", "pyarrow"}
    for_t5 = imported(environment, "translate", "-", "--from", "en", "--to", "de", "--model", T5)
    assert not for_t5 & {"torch", "transformers", "ray"}


def test_every_setting_and_strategy_is_in_the_help_and_the_manual(command):
    help_text = " ".join(command("translate-corpus", "--help").stdout.split())
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    options = re.findall(r"(?<!\S)--[a-z][a-z-]+", help_text)

    assert len(options) > len(Settings.model_fields)
    assert [
        o
        for o in options
        if f"`{o}" not in manual and not o.startswith(("--no-", "--help", "--output", "--checks"))
    ] == []
    assert all(
        name in Settings.model_fields["strategy"].description and f"`{name}`" in manual
        for name in STRATEGIES
    )


def test_jsonl_on_stdin_is_known_by_its_look(command):
    done = command("translate", "-", *FAKE, stdin=b'{"text": "Hi there."}\n')
    assert json.loads(done.stdout)["translation"] == pseudo("Hi there.")


def test_json_is_the_summary_or_else_the_documents(command):
    assert (
        json.loads(command("translate", "-", "-o", "a.txt", "--json", *FAKE, stdin=b"Hi.").stdout)[
            "segments"
        ]["ok"]
        == 1
    )
    assert (
        json.loads(command("translate", "-", "--json", *FAKE, stdin=b"Hi.").stdout)["segments"][0][
            "status"
        ]
        == "ok"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["in.txt", "--to", "xx"], "'xx' is no language"),
        (["in.txt", "--to", "en"], "source and target are both en"),
        (["in.txt", "--strategy", "best"], "no strategy 'best'"),
        (["in.txt", "--engine", "magic"], "no engine 'magic'"),
        (["in.txt", "--encoding", "rot13"], "no text encoding"),
        (["in.txt", "--context-side", "reference"], "needs a reference"),
        (["in.txt", "--model", "EuroLLM-9B", "--to", "sw"], "does not translate en to sw"),
        (["missing.txt"], "missing.txt: no such file"),
    ],
)
def test_bad_input_or_settings_exit_with_2(command, tmp_path, arguments, message):
    (tmp_path / "in.txt").write_text("Hello.")
    assert message in command("translate", "-o", "out.txt", *FAKE, *arguments, status=2).stderr
    assert os.listdir(tmp_path) == ["in.txt"]  # noqa: PTH208


def test_an_unreadable_line_exits_with_3(command):
    done = command("translate", "-", *FAKE, stdin=b'{"text": "Hi."}\n{"text\n', status=3)
    assert "standard input, line 2" in done.stderr
    assert len(done.stdout.splitlines()) == 1


def test_empty_input_needs_no_model(command):
    assert command("translate", "-", "--model", "./none").stdout == ""


def test_a_dry_run_foresees_the_requests_and_makes_none(command, server, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"segments": [*STORY, "42"]}])
    options = ["translate", "in.jsonl", "--endpoint", server.url, "--from", "en", "--to", "de"]
    assert STORY[4] in command(*options, "--dry-run").stdout
    plan = json.loads(command(*options, "--dry-run", "--json").stdout)
    assert server.bodies == []

    command(*options)
    assert (plan["segments"], plan["requests"]) == (6, len(server.bodies))
    assert plan["first_prompt"] == server.bodies[0]["messages"]
    assert 0 < plan["cacheable_tokens"] < plan["prompt_tokens"]


def test_a_dry_run_of_a_sentence_model_counts_its_real_tokens(t5, tmp_path):
    (tmp_path / "in.txt").write_text("The house is small. It is old.")
    plan = docmt.forecast(tmp_path / "in.txt", model=T5, source_lang="en", target_lang="de")
    assert (plan.requests, plan.source_tokens) == (2, 9)
    assert plan.first_prompt[0]["content"] == "translate English to German: The house is small."


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_goes_on_where_it_was(start, command, tmp_path, stop):
    (tmp_path / "in.txt").write_text("\n".join(sentences(100)))
    arguments, log = ["translate", "in.txt", "-o", "out.txt", *FAKE], tmp_path / "log"
    process = start(*arguments, FAKE_DELAY=0.05, FAKE_LOG=log)
    wait_for(lambda: log.exists() and len(read_jsonl(log)) > 10)
    process.send_signal(stop)
    assert b"the same command goes on" in process.communicate(timeout=10)[1]
    assert not (tmp_path / "out.txt").exists()

    command(*arguments, FAKE_LOG=log)
    assert (tmp_path / "out.txt").read_text() == pseudo((tmp_path / "in.txt").read_text())
    assert len(read_jsonl(log)) <= 102
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.txt", "log", "out.txt"]


def test_a_terminal_gets_a_bar_with_speed_and_time_left(environment):
    ours, theirs = pty.openpty()
    subprocess.run(
        [sys.executable, "-m", "docmt", "translate", "-", *FAKE],
        env=environment | {"FAKE_DELAY": "0.05"},
        input="\n".join(sentences(80)).encode(),
        stdout=subprocess.DEVNULL,
        stderr=theirs,
        check=True,
    )
    assert re.search(
        r"\d+/80 segments, [\d,]+ tokens/s, 00:\d\d left", os.read(ours, 4096).decode()
    )


def test_python_works_inside_a_running_loop_as_in_a_notebook(
    translate, translate_files, server, tmp_path
):
    (tmp_path / "in.txt").write_text(STORY[0])

    async def cell():
        translate_files(tmp_path / "in.txt", tmp_path / "out.txt")
        return translate(tmp_path / "in.txt", engine=None, endpoint=server.url)

    [document] = asyncio.run(cell())
    assert document.translation == (tmp_path / "out.txt").read_text() == pseudo(STORY[0])


def test_python_leaves_the_callers_documents_alone(translate):
    mine = docmt.Document(segments=[docmt.Segment(source=STORY[0])])
    assert translate({"segments": mine.segments}).segments[0].status == "ok"
    assert translate([mine])[0].segments[0].status == "ok"
    assert mine.segments[0].translation is None
