"""Input and run folder on MinIO, which speaks S3."""

import json
import secrets
import shutil
import socket
import subprocess

import pyarrow.parquet as pq
import pytest
from pyarrow import fs

from tests.clusters import free_port
from tests.commands.processes import wait_for
from tests.fakes import ENGINE, pseudo
from tests.samples import read_jsonl, sentences

pytestmark = pytest.mark.cluster

KEY, SECRET = "tester", secrets.token_hex(8)


@pytest.fixture
def store(tmp_path, environment, monkeypatch):
    """Its file system, and the variables by which a command finds it."""
    assert shutil.which("minio"), "this test needs minio on the PATH"
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    port = free_port()
    settings = {"MINIO_ROOT_USER": KEY, "MINIO_ROOT_PASSWORD": SECRET}
    settings |= {"MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
    command = ["minio", "server", "--quiet", "--address", f"127.0.0.1:{port}", tmp_path / "store"]
    with subprocess.Popen(command, env=environment | settings) as server:
        try:
            wait_for(lambda: is_listening(port))
            url = f"http://127.0.0.1:{port}"
            files = fs.S3FileSystem(
                access_key=KEY,
                secret_key=SECRET,
                endpoint_override=url,
                region="us-east-1",
                allow_bucket_creation=True,
                retry_strategy=fs.AwsStandardS3RetryStrategy(10),
            )
            files.create_dir("bucket")
            variables = {"ACCESS_KEY_ID": KEY, "SECRET_ACCESS_KEY": SECRET, "ENDPOINT_URL": url}
            variables |= {"EC2_METADATA_DISABLED": "true"}
            yield files, {f"AWS_{name}": value for name, value in variables.items()}
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_run_is_killed_resumed_and_exported(store, start, command, tmp_path):
    files, variables = store
    rows = [{"segments": sentences(400 if n == 7 else 3, n)} for n in range(30)]
    with files.open_output_stream("bucket/corpus/a b.jsonl.gz") as file:
        file.write("".join(json.dumps(row) + "\n" for row in rows).encode())
    with files.open_output_stream("bucket/corpus/more/c.txt") as file:
        file.write(b"The train is late.\n")
    run = ["translate-corpus", "s3://bucket/corpus", "-o", "s3://bucket/runs/first"]
    run += ["--from", "en", "--to", "de", "--engine", ENGINE]

    def names(folder):
        selector = fs.FileSelector(f"bucket/{folder}", allow_not_found=True, recursive=True)
        return [info.path for info in files.get_file_info(selector) if info.is_file]

    first = start(*run, FAKE_DELAY=0.1, **variables)
    wait_for(lambda: any(name.endswith(".jsonl") for name in names("runs")) or first.poll())
    assert first.poll() is None, first.stderr.read().decode()
    first.kill()
    command(*run, FAKE_LOG=tmp_path / "log", **variables)
    command("export", "s3://bucket/runs/first", "-o", "s3://bucket/out/", **variables)

    assert 0 < len(read_jsonl(tmp_path / "log")) < 400
    assert pq.read_table("bucket/runs/first/parts", filesystem=files).num_rows == 31
    assert sorted(names("out")) == ["bucket/out/a b.jsonl.gz", "bucket/out/more/c.txt"]
    lines = files.open_input_stream("bucket/out/a b.jsonl.gz").read().splitlines()
    translations = [[s["translation"] for s in json.loads(line)["segments"]] for line in lines]
    assert translations == [list(map(pseudo, row["segments"])) for row in rows]


def test_a_wrong_key_or_bucket_is_named(store, command):
    _, variables = store
    run = ["translate", "--from", "en", "--to", "de", "--engine", ENGINE]
    assert "no such file" in command(*run, "s3://other/a.txt", status=2, **variables).stderr
    variables |= {"AWS_SECRET_ACCESS_KEY": "not the secret"}
    assert "ACCESS_DENIED" in command(*run, "s3://bucket/a.txt", status=1, **variables).stderr
