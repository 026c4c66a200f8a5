"""`--fix` and `docmt postedit`, in process and on real Ray."""

import json

import pytest

from tests.actors.postedit.test_consistency import CARS, MENDED
from tests.commands.processes import family, title, wait_for
from tests.fakes import asked
from tests.samples import T5, read_jsonl, write_jsonl

pytestmark = pytest.mark.models

EN_FR = ["--from", "en", "--to", "fr"]
HOUSE = ("The white house is for sale.", "Le maison blanche est à vendre.")


@pytest.mark.parametrize("where", [[], ["--ray"]])
def test_another_systems_lines_are_mended_without_an_engine(command, tmp_path, where):
    for name, lines in zip(("source", "system"), zip(HOUSE, *CARS, strict=True), strict=True):
        (tmp_path / name).write_text("\n".join(lines) + "\n")
    fixes = ["--fix", "agreement,consistency"]
    done = command("postedit", "system", "--source", "source", *EN_FR, *fixes, *where)
    assert done.stdout.splitlines() == ["La maison blanche est à vendre.", *(t for _, t in CARS)]
    assert "Edits on record: agreement (1)." in done.stderr
    assert "inconsistent term (1)" in done.stderr


def test_a_run_survives_its_post_editor_and_the_engine_never_waits_for_it(
    start, command, server, tmp_path
):
    """Every first translation is asked for before any document has been through a parser."""
    write_jsonl(
        tmp_path / "in.jsonl", [{"id": n, "segments": [s for s, _ in CARS]} for n in range(8)]
    )

    def revises(body):
        return "like this" in body["messages"][-1]["content"]

    server.script = lambda body: (
        MENDED if revises(body) else dict(CARS).get(asked(body["messages"]))
    )
    options = [*EN_FR, "--endpoint", server.url, "--concurrency", 1, "--editors", 2]
    process = start("translate-corpus", "in.jsonl", "-o", "run", *options, "--fix", "consistency")

    wait_for(lambda: len(server.bodies) >= 24)
    wait_for(lambda: [p for p in family(process) if "EditorActor" in title(p)])[0].kill()
    _, stderr = process.communicate(timeout=300)
    assert process.returncode == 0, stderr.decode()
    assert [*map(revises, server.bodies)][-32:] == [False] * 24 + [True] * 8
    rows = map(json.loads, command("export", "run").stdout.splitlines())
    assert [row["segments"][2]["edits"][0]["after"] for row in rows] == [MENDED] * 8

    refusal = command("translate-corpus", "in.jsonl", "-o", "run", *options, status=2)
    assert "fix was ['consistency'], now []" in refusal.stderr
    assert command("terms", "run").stdout.splitlines()[1].startswith("car,voiture,24")
    (tmp_path / "terms.csv").write_text("car;automobile\n")
    command("postedit", "run", "-o", "out.jsonl", "--glossary", "terms.csv", "--model", T5)
    assert all(
        "automobile" in s["translation"] for s in read_jsonl(tmp_path / "out.jsonl")[0]["segments"]
    )
