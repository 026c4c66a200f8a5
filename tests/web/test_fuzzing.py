import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.cluster

CHECKS = "not_a_server_error,status_code_conformance,response_schema_conformance"


def test_schemathesis_finds_no_fault(serve, tmp_path):
    client = serve(source_lang="en", target_lang="de")
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{client.url}/openapi.json"]
    command += ["--checks", CHECKS, "--max-examples", "200", "--seed", "1", "--no-color"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
    assert client.figure('segments_total{status="ok"}') > 0
    assert client.figure('responses_total{code="202"}') > 0
