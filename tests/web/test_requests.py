"""POST /v1/translate."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

import docmt
from docmt.schemas.errors import EngineError
from tests.commands.processes import wait_for
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import STORY, T5, TWO_TOPICS, sentences
from tests.web.servers import Client, running

WAIT = "Please wait for the night train."


def events(response):
    return map(json.loads, response.iter_lines(chunk_size=None))


@pytest.mark.parametrize(
    ("row", "options"),
    [
        ({"id": 7, "segments": [*STORY, "* * *"], "reviewer": {"name": None}}, {}),
        ({"text": "\n\n".join(STORY) + "\r\n"}, {"strategy": "single-turn"}),
        ({"text": " ".join(TWO_TOPICS)}, {"strategy": "retrieval"}),
        ({"segments": [{"source": STORY[0], "translation": "Der Zug."}, STORY[1]]}, {}),
        ({"segments": STORY}, {"glossary": {"train": "Zug"}, "instructions": "Be formal."}),
        ({"text": ""}, {}),
    ],
)
def test_the_answer_is_that_of_the_batch_path(serve, translate, engine, row, options):
    answer = serve().translate(row | {"options": options}).json()
    prompts, engine.requests[:] = sorted(map(str, engine.requests)), []
    assert answer == json.loads(translate(row, **options).to_json())
    assert prompts == sorted(map(str, engine.requests))


def test_a_real_model(serve, t5):
    client = serve(engine=None, model=T5)
    assert client.translate("The house is small.").json()["translation"] == "Das Haus ist klein."
    refusal = client.translate({"text": "Hello.", "options": {"strategy": "multi-turn"}})
    assert refusal.status_code == 422
    assert "leave out strategy multi-turn" in refusal.text
    assert client.translate({"text": "Hello.", "target_lang": "ja"}).status_code == 422


def test_a_stream_has_each_segment_as_soon_as_it_is_finished(serve, gate):
    answer = serve().translate({"segments": [STORY[0], WAIT], "stream": True}, stream=True)
    stream = events(answer)
    assert len(next(stream)["document"]["segments"]) == 2
    first = next(stream)
    assert (first["index"], first["translation"]) == (0, pseudo(STORY[0]))
    gate.set()
    second, end = stream
    assert (second["index"], end["event"]) == (1, "end")
    assert end["document"]["segments"][1]["translation"] == pseudo(WAIT)


def test_an_engine_that_is_down_is_reported(serve, engine):
    def script(request):
        raise EngineError("the engine is down")

    client, engine.script = serve(), script
    assert client.translate("Hello.").status_code == 503
    *_, last = events(client.translate("Hello.", params={"stream": "true"}))
    assert last == {"event": "error", "detail": "the engine is down"}


def test_the_servers_languages_and_glossary_are_only_defaults(serve, engine):
    client = serve(source_lang="en", target_lang="de", glossary={"train": "Zug"})
    assert client.post("/v1/translate", json={"text": STORY[0]}).json()["target_lang"] == "de"
    assert "Zug" in str(engine.requests[0])
    engine.requests.clear()
    assert client.translate({"text": STORY[0], "target_lang": "fr"}).json()["target_lang"] == "fr"
    assert "Zug" not in str(engine.requests)
    with pytest.raises(docmt.InputError, match="names no languages"):
        serve(glossary={"train": "Zug"})


def test_one_clients_options_never_reach_another(serve, engine):
    client = serve()
    client.translate({"text": STORY[0], "options": {"instructions": "Whisper."}})
    client.translate(STORY[0])
    assert ["Whisper." in str(request) for request in engine.requests] == [True, False]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not one JSON document"),
        (b'{"text": "a"}\n{"text": "b"}', "not one JSON document"),
        (b'{"text": "\\ud800"}', "not one JSON document"),
        (b'{"text": "caf\xe9"}', "UTF-8"),
        (b"[" * 100_000, "recursion"),
        (b"[]", "JSON object"),
        (b'{"text": "", "x": 1e999}', "too large"),
        (b'{"text": "", "glossary": {}}', "inside `options`"),
        (b'{"text": "", "options": {"glossary": {"en": "cell", "de": "Zelle"}}}', "in a list"),
        (b"{}", "needs `segments` or `text`"),
        (b'{"text": "Hi."}', "give source_lang and target_lang"),
        (b'{"text": "Hi.", "source_lang": "elvish"}', "no language"),
        (b'{"text": "", "options": {"strategy": "best"}}', "no strategy"),
        (b'{"text": "", "options": {"fixes": ["style"]}}', "consistency"),
        (b'{"text": "", "options": {"glossary": "/etc/passwd"}}', "glossary"),
        *(
            (b'{"text": "", "options": {"%s": "x"}}' % name, name.decode())
            for name in b"model engine endpoint template examples config notes lm".split()
        ),
    ],
    ids=lambda value: repr(value)[:50],
)
def test_what_cannot_be_translated_is_refused_with_the_cause(shared_server, body, cause):
    refusal = shared_server.post("/v1/translate", data=body)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]


def test_limits_of_size(serve, engine):
    client = serve(max_body=0.01, max_segments=5)
    endless = client.post("/v1/translate", data=iter([b" " * 4096] * 5))
    refusals = [
        endless,
        *map(client.translate, ["x" * 11_000, "A.\n" * 6, {"segments": ["A"] * 6}]),
    ]
    assert [refusal.status_code for refusal in refusals] == [413] * 4
    assert not engine.requests
    assert client.translate("Yes.\n" * 5).ok


@pytest.mark.parametrize("stream", [False, True])
def test_a_full_server_refuses_until_a_client_leaves(serve, gate, stream):
    client = serve(max_requests=1, concurrency=1)
    body = json.dumps({"text": WAIT, "source_lang": "en", "target_lang": "de", "stream": stream})
    with socket.create_connection(("127.0.0.1", int(client.url.rpartition(":")[2]))) as first:
        head = f"POST /v1/translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}"
        first.sendall(f"{head}\r\n\r\n{body}".encode())
        wait_for(lambda: gate.stuck)
        refusal = client.translate("Hello.")
        assert (refusal.status_code, refusal.headers["Retry-After"]) == (429, "1")
        assert client.get("/healthz").ok
        assert client.figure("open_requests") == 1
    wait_for(lambda: not gate.stuck and not client.figure("open_requests"), 10)
    assert client.translate("Hello.").ok


@pytest.mark.parametrize("stream", [False, True])
def test_a_request_that_outlasts_the_server_is_told_so(gate, tmp_path, stream):
    with ThreadPoolExecutor() as threads, running(engine=ENGINE, jobs=tmp_path) as client:
        answer = threads.submit(Client(client.url).translate, {"text": WAIT, "stream": stream})
        wait_for(lambda: gate.stuck)
    assert answer.result().status_code == (200 if stream else 503)
    assert json.loads(answer.result().text.splitlines()[-1])["detail"] == "the server is stopping"


def test_a_body_that_stalls_loses_its_place(serve, monkeypatch):
    monkeypatch.setattr("docmt.web.guards.PATIENCE", 0.1)
    with socket.create_connection(("127.0.0.1", int(serve().url.rpartition(":")[2]))) as slow:
        slow.sendall(
            b"POST /v1/translate HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{"
        )
        assert b" 408 " in slow.recv(100)


def test_requests_share_the_engine(serve, gate):
    url = serve().url
    with ThreadPoolExecutor(8) as threads:
        answers = [threads.submit(Client(url).translate, f"{WAIT} {n}") for n in range(8)]
        wait_for(lambda: gate.stuck == 8, 10)
        gate.set()
    assert all(answer.result().ok for answer in answers)


def test_a_short_request_does_not_wait_for_a_long_one(serve, gate, engine):
    client = serve(concurrency=1)
    book = {"segments": [WAIT, *sentences(100)]}
    with ThreadPoolExecutor() as threads:
        long = threads.submit(Client(client.url).translate, book)
        wait_for(lambda: gate.stuck)
        assert client.translate("Hello.", timeout=10).ok
        assert [asked(request.messages) for request in engine.requests] == [WAIT, "Hello."]
        gate.set()
    assert long.result().ok


def test_figures_and_health(serve):
    client = serve()
    client.translate({"segments": [STORY[0], "* * *"]})
    client.translate({"text": 1})
    assert client.figure("output_tokens_total") == len(STORY[0].split())
    assert client.figure("tokens_per_second") > 0
    assert client.figure('segments_total{status="copied"}') == 1
    assert client.figure('responses_total{code="422"}') == 1
    client.engines.up = 0
    wait_for(lambda: client.get("/healthz").status_code == 503, 10)
