import socket
import time
from functools import partial

import pytest
from aiohttp import web

import docmt
from docmt.actors.translator.engines import endpoint
from tests.fakes import asked, completion, pseudo
from tests.samples import EN_DE, STORY, sentences


@pytest.fixture
def translate(server, monkeypatch):
    monkeypatch.setattr(endpoint, "_BACK_OFF", lambda state: 0)
    return partial(docmt.translate, endpoint=server.url, **EN_DE)


def failing(status, text="no", **headers):
    return web.Response(status=status, text=text, headers=headers)


def test_the_only_model_is_the_default_and_the_key_comes_from_the_environment(
    translate, server, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    document = translate(STORY[0], endpoint=server.url.removesuffix("/v1"))

    assert document.translation == pseudo(STORY[0])
    assert set(server.bodies[0]) == {"model", "messages", "max_tokens", "temperature"}
    assert (server.bodies[0]["model"], server.bodies[0]["temperature"]) == ("fake-model", 0)
    assert server.headers[0]["Authorization"] == "Bearer sk-secret"


def test_one_of_several_models_must_be_named(translate, server):
    server.models = [{"id": "a"}, {"id": "b"}]
    with pytest.raises(docmt.InputError, match="lists a, b"):
        translate(STORY[0])


def test_engine_arguments_change_the_request(translate, server):
    translate(STORY[0], engine_args="{max_tokens: null, reasoning_effort: low}")
    assert "max_tokens" not in server.bodies[0]
    assert server.bodies[0]["reasoning_effort"] == "low"


def test_concurrency_is_used_and_never_exceeded(translate, server):
    server.delay = 0.02
    segments = [{"source": source, "reference": "x"} for source in sentences(40)]
    translate({"segments": segments}, context_side="reference", concurrency=5)
    assert server.most_in_flight == 5


def test_windows_fit_the_context_that_the_server_reports(translate, server):
    server.models = [{"id": "small", "max_model_len": 1024}]
    translate({"segments": sentences(60)}, strategy="source-primed")
    assert max(len(str(b["messages"])) / 5 + b["max_tokens"] for b in server.bodies) < 1024


def test_a_beam_is_never_ignored(translate, server):
    with pytest.raises(docmt.InputError, match="only vLLM's has beam search"):
        translate(STORY[0], beam=4)
    server.models = [{"id": "m", "owned_by": "vllm"}]
    translate(STORY[0], beam=4)
    assert (server.bodies[0]["use_beam_search"], server.bodies[0]["n"]) == (True, 4)


def test_passing_faults_are_waited_out(translate, server):
    faults = [
        failing(429),
        failing(500),
        "hang up",
        web.json_response({"choices": []}),
        failing(503),
    ]
    server.script = lambda body: faults.pop(0) if faults else None
    assert translate(STORY[0]).translation == pseudo(STORY[0])
    assert len(server.bodies) == 6


def test_a_time_out_is_retried(translate, server):
    server.delay = 0.6
    server.script = lambda body: setattr(server, "delay", 0)
    assert translate(STORY[0], timeout=0.4).translation == pseudo(STORY[0])
    assert len(server.bodies) > 1


def test_retry_after_is_honoured(translate, server):
    times = []

    def busy_once(body):
        times.append(time.monotonic())
        return failing(429, **{"Retry-After": "1"}) if len(times) == 1 else None

    server.script = busy_once
    translate(STORY[0])
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        (401, "OPENAI_API_KEY"),
        (403, "OPENAI_API_KEY"),
        (404, "--model"),
        (400, "400"),
        (429, "429"),
        (500, "500"),
        (307, "307"),
    ],
)
def test_a_server_that_serves_nothing_stops_the_run(translate, server, monkeypatch, status, cause):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    server.script = lambda body: failing(status, "Wrong key sk-secret", Location="/elsewhere")
    with pytest.raises(docmt.EngineError, match=cause) as raised:
        translate(sentences(2000), concurrency=4)

    assert "sk-secret" not in str(raised.value)
    assert len(server.bodies) < 60


def test_a_server_that_is_down_stops_the_run(translate):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://me:hunter2@127.0.0.1:{unused.getsockname()[1]}/v1?key=abcdef"
        with pytest.raises(docmt.EngineError, match="cannot be reached") as raised:
            translate(STORY[0], endpoint=url)
    assert "hunter2" not in str(raised.value)
    assert "abcdef" not in str(raised.value)


@pytest.mark.parametrize("status", [400, 500])
def test_a_request_that_alone_is_refused_fails_alone(translate, server, status):
    server.script = lambda body: (
        failing(status, "filtered") if asked(body["messages"]) == STORY[1] else None
    )
    documents = translate(STORY[:3])

    assert [d.segments[0].status for d in documents] == ["ok", "failed", "ok"]
    assert "filtered" in documents[1].segments[0].flags[0]


def test_a_context_shorter_than_reported_costs_context_but_no_segment(translate, server):
    overflow = "This model's maximum context length is 300 tokens."
    server.script = lambda body: failing(400, overflow) if len(body["messages"]) > 4 else None
    assert {s.status for s in translate({"segments": STORY}).segments} == {"ok"}


@pytest.mark.parametrize(
    ("text", "finish"),
    [(None, "stop"), (pseudo(STORY[0]), "length"), ("\ud83d" + pseudo(STORY[0]), "stop")],
)
def test_a_null_cut_or_broken_reply_is_not_delivered(translate, server, text, finish):
    server.script = lambda body: completion(text, finish)
    assert translate(STORY[0]).segments[0].status == "failed"
