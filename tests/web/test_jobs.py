"""/v1/jobs."""

import gzip
import io
import json
import shutil
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import docmt
from docmt.schemas.errors import EngineError
from tests.commands.processes import wait_for
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import EN_DE, STORY, TWO_TOPICS, sentences
from tests.web.servers import running

WAIT = "Please wait for the night train."
TEXT = "\r\n\r\n".join(STORY)


def jsonl(*documents):
    return "".join(json.dumps({"segments": segments}) + "\n" for segments in documents)


def parquet(**columns):
    pq.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def test_a_file_comes_back_in_its_format_and_its_job_is_a_run_folder(serve, tmp_path):
    client = serve()
    job = client.submit({"C:\\Récits\\nuit étoilée.txt": TEXT.encode("utf-16")}, encoding="utf-16")
    ended = client.ended(job)
    assert (ended["state"], ended["done"], ended["total"]) == ("finished", 5, 5)
    assert ended["segments"]["ok"] == 5
    result = client.get(f"{job}/result")
    assert result.content.decode() == pseudo(TEXT)
    assert result.headers["Content-Disposition"].endswith("%C3%A9e.translated.txt")
    assert client.get(f"{job}/result?format=jsonl").json()["segments"][0]["status"] == "ok"
    assert docmt.export(tmp_path / "jobs" / ended["id"] / "run", tmp_path / "out.txt").flawless
    assert client.figure("output_tokens_total") == len(TEXT.split())


def test_several_files_come_back_as_their_tree(serve):
    client = serve()
    files = {"a/one.txt": STORY[0], "a/b/two.jsonl": jsonl(STORY), "three.txt": ""}
    job = client.submit(files)
    assert client.ended(job)["documents"] == 3
    with zipfile.ZipFile(io.BytesIO(client.get(f"{job}/result").content)) as tree:
        assert {name for name in tree.namelist() if not name.endswith("/")} == set(files)
        assert tree.read("a/one.txt").decode() == pseudo(STORY[0])


def test_mixed_files_in_several_languages(serve):
    client = serve()
    files = {"./序\u3000a.md": f"# {STORY[0]}", "b.png": "", "c.docx": "broken"}
    job = client.submit(files, source_lang="", target_lang="de,de-CH")
    ended = client.ended(job)
    assert (ended["skipped"], ended["problems"][0][:21]) == (["b.png"], "c.docx: it is damaged")
    with zipfile.ZipFile(io.BytesIO(client.get(f"{job}/result").content)) as tree:
        for language in ("de", "de-CH"):
            assert tree.read(f"{language}/序\u3000a.md").decode() == f"# {pseudo(STORY[0])}"


def test_a_folder_that_is_deleted_is_made_again(serve, tmp_path):
    client = serve()
    client.ended(job := client.submit({"a.txt": TEXT}))
    shutil.rmtree(tmp_path / "jobs")
    assert client.get(f"{job}/result").status_code == 404
    assert client.ended(client.submit({"a.txt": TEXT}))["state"] == "finished"


def test_options_are_followed(serve, translate):
    client, options = serve(), {"strategy": "retrieval", "glossary": {"hump": "Höcker"}}
    job = client.submit({"a.jsonl": jsonl(TWO_TOPICS)}, options=json.dumps(options))
    client.ended(job)
    expected = translate({"segments": TWO_TOPICS}, **options)
    assert client.get(f"{job}/result").text == expected.to_json() + "\n"


def test_bad_rows_are_named_without_the_servers_paths(serve):
    client = serve()
    ended = client.ended(client.submit({"a.jsonl": jsonl(STORY) + "{oops\n"}))
    assert (ended["state"], ended["unreadable_rows"]) == ("finished", 1)
    assert ended["problems"][0].startswith("a.jsonl, line 2:")
    job = client.submit({"b.txt": "café".encode("cp1252")})
    assert client.ended(job)["error"].startswith("b.txt: offset 3 is not utf-8")
    assert client.get(f"{job}/result").status_code == 409


@pytest.mark.parametrize(
    ("files", "fields", "cause"),
    [
        ({}, EN_DE, "multipart"),
        ({"a.txt": TEXT}, {}, "give target_lang"),
        ({"a.pdf": TEXT}, EN_DE, "a.pdf: "),
        ({"a.txt": TEXT}, EN_DE | {"encoding": "ANSI"}, "no such encoding"),
        ({"a.txt": TEXT, "../b.txt": TEXT}, EN_DE, "cannot name a file"),
        ({"a.txt": TEXT, "/b.txt": TEXT}, EN_DE, "cannot name a file"),
        ({"a.txt": TEXT, "a.txt/b.txt": TEXT}, EN_DE, "are named a.txt"),
        ({"x" * 300: TEXT}, EN_DE, "cannot name a file"),
        ({"a.txt": TEXT}, EN_DE | {"model": "other"}, "model"),
        ({"a.txt": TEXT}, EN_DE | {"options": "{"}, "not JSON"),
        ({"a.txt": TEXT}, EN_DE | {"options": '{"template": "x"}'}, "template"),
        ({"a.jsonl": jsonl(STORY)}, {"options": '{"strategy": "best"}'}, "no strategy"),
    ],
)
def test_what_cannot_be_a_job_is_refused_at_once(shared_server, files, fields, cause):
    refusal = shared_server.upload(files, **fields)
    assert refusal.status_code == 422
    assert cause in refusal.json()["detail"]
    assert "/input" not in refusal.text
    assert not list(Path(shared_server.service.offer.settings.jobs).glob("*/"))


def test_limits_of_size(serve, engine):
    client = serve(max_upload=0.05)
    assert client.upload({"a.txt": "x" * 60_000}, **EN_DE).status_code == 413
    bombs = {
        "a.jsonl.gz": gzip.compress(b"\n" * 10**6),
        "a.parquet": parquet(text=["A long line. " * 100] * 1000),
    }
    for name, content in bombs.items():
        assert "unpack to over 0.5 MiB" in client.ended(client.submit({name: content}))["error"]
    assert not engine.requests


def test_cancelling_frees_the_engine_the_place_and_the_disk(serve, gate, tmp_path):
    client = serve(max_jobs=1)
    job = client.submit({"a.txt": f"{STORY[0]}\n{WAIT}"})
    wait_for(lambda: client.get(job).json()["done"] == 1)
    assert client.upload({"b.txt": TEXT}, **EN_DE).status_code == 429
    assert client.get(f"{job}/result").status_code == 409

    assert client.delete(job).json()["state"] == "cancelled"
    wait_for(lambda: [path.name for path in tmp_path.glob("jobs/*/*")] == ["job.json"], 10)
    assert not gate.stuck
    assert client.get(job).json()["state"] == "cancelled"
    assert client.ended(client.submit({"b.txt": TEXT}))["state"] == "finished"
    client.delete(job)
    assert client.get(job).status_code == 404


def test_jobs_take_turns_and_a_queued_one_can_be_cancelled(serve, gate, monkeypatch):
    monkeypatch.setattr("docmt.pipelines.serving.jobs.AT_ONCE", 1)
    client = serve()
    jobs = [client.submit({"a.txt": text}) for text in (WAIT, STORY[0], STORY[1])]
    assert [client.get(job).json()["state"] for job in jobs] == ["running", "queued", "queued"]
    client.delete(jobs[1])
    gate.set()
    assert [client.ended(job)["state"] for job in jobs] == ["finished", "cancelled", "finished"]


def test_a_short_request_passes_a_job_that_holds_every_slot(serve, gate):
    client = serve(concurrency=2)
    job = client.submit({"a.jsonl": jsonl(*([WAIT, *sentences(30, n)] for n in range(6)))})
    wait_for(lambda: gate.stuck == 2)
    assert client.translate("Hello.", timeout=10).ok
    gate.set()
    assert client.ended(job)["done"] == 6 * 31


def test_a_job_waits_out_an_engine_that_is_down(serve, engine):
    def script(request):
        if len(engine.requests) == 1:
            raise EngineError("the engine is down")
        return pseudo(asked(request.messages))

    client, engine.script = serve(), script
    job = client.submit({"a.txt": STORY[0]})
    wait_for(lambda: client.get(job).json()["error"] == "the engine is down", 10)
    ended = client.ended(job)
    assert (ended["state"], ended["error"]) == ("finished", None)


def test_a_finished_job_outlasts_its_server_until_it_expires(engine, tmp_path):
    (tmp_path / "notes").mkdir()
    (tmp_path / ("0" * 32) / "input").mkdir(parents=True)  # an upload that was cut short
    with running(engine=ENGINE, jobs=tmp_path, keep_hours=3 / 3600) as client:
        client.ended(job := client.submit({"a.txt": TEXT}))
    with running(engine=ENGINE, jobs=tmp_path) as client:
        assert client.get(f"{job}/result").content.decode() == pseudo(TEXT)
        wait_for(lambda: client.get(job).status_code == 404, 10)
    assert {path.name for path in tmp_path.iterdir()} <= {".lock", "notes"}
    assert (tmp_path / "notes").exists()
