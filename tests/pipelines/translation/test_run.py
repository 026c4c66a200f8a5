"""Run folders and resuming, with the in-process pool. tests/commands has the same on Ray."""

import errno
import json
import os
import shutil

import pyarrow.parquet as pq
import pytest
from pyarrow import fs

import docmt
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.storage import Location
from docmt.pipelines.translation.run import translate_corpus
from docmt.pipelines.writing import recorder
from docmt.pipelines.writing.export import export
from docmt.pipelines.writing.run_folder import RunFolder
from docmt.schemas import arrow
from docmt.schemas.settings.translation import Settings
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import EN_DE, ROOT, read_jsonl, sentences, write_jsonl


class Run:
    def __init__(self, folder, engine):
        self.folder, self.engine = folder, engine
        self.location = Location.of(folder / "run")

    def __call__(self, rows, **options):
        """The sources that had to be translated."""
        self.engine.requests.clear()
        settings = Settings(**{"engine": ENGINE} | EN_DE | options)
        corpus = Corpus([write_jsonl(self.folder / "in.jsonl", rows)], settings)
        self.summary = translate_corpus(corpus, RunFolder(self.location), settings, LocalPool())
        return sorted({asked(request.messages) for request in self.engine.requests})

    def export(self):
        self.exported = export(RunFolder(self.location), self.folder / "out.jsonl")
        return read_jsonl(self.folder / "out.jsonl")

    def holds_exactly(self, rows):
        table = pq.read_table(self.folder / "run/parts").sort_by("position")
        assert table["position"].to_pylist() == list(range(len(rows)))
        assert table["id"].to_pylist() == [row["id"] for row in rows]
        out = [[s["translation"] for s in row["segments"]] for row in self.export()]
        assert out == [list(map(pseudo, row["segments"])) for row in rows]
        assert not (self.folder / "run/journal").exists()
        return True

    def dying_after(self, replies):
        def script(request):
            if len(self.engine.requests) > replies:
                raise docmt.EngineError("the engine died")
            return pseudo(asked(request.messages))

        self.engine.script = script


@pytest.fixture
def run(tmp_path, engine):
    return Run(tmp_path, engine)


def corpus(count=4, length=3):
    return [{"id": f"d{n}", "segments": sentences(length, n)} for n in range(count)]


def test_a_finished_run_is_plain_parquet_with_a_manifest_and_needs_no_input(run, tmp_path):
    run(corpus())
    (tmp_path / "in.jsonl").unlink()

    assert run.holds_exactly(corpus())
    assert pq.read_table(tmp_path / "run/parts").schema == arrow.SCHEMA
    manifest = json.loads((tmp_path / "run/run.json").read_text())
    assert (manifest["format_version"], manifest["settings"]["target_lang"]) == (1, "de")
    assert (manifest["summary"]["segments"]["ok"], manifest["summary"]["usage"]["requests"]) == (
        12,
        12,
    )


def test_the_same_again_does_nothing(run):
    run(corpus())
    assert run(corpus(), concurrency=3, replicas=2, engine_args={"max_num_seqs": 9}) == []
    assert run.holds_exactly(corpus())
    assert run.summary.segments["ok"] == 12


def test_only_what_is_new_or_changed_is_translated(run):
    run(corpus())
    a, b, c, d = corpus()
    new = {"id": "new", "segments": sentences(1, 9)}
    changed = c | {"segments": sentences(2, 8)}
    rows = [new, d, changed, a | {"title": "Only the title is new"}, b]

    assert run(rows) == sorted(new["segments"] + changed["segments"])
    assert run.holds_exactly(rows)
    assert run.export()[3]["title"] == "Only the title is new"


def test_documents_that_leave_the_input_are_set_aside_and_not_lost(run):
    run(corpus())
    assert run(corpus()[2:]) == []
    assert run.holds_exactly(corpus()[2:])
    assert run(corpus()) == []
    assert run.holds_exactly(corpus())


def test_only_failed_segments_are_tried_again(run, engine):
    hard = corpus()[1]["segments"][1]
    engine.script = lambda request: (
        "" if asked(request.messages) == hard else pseudo(asked(request.messages))
    )
    run(corpus())
    assert (run.summary.segments["failed"], run.summary.flags, run.summary.flawless) == (
        1,
        {"empty": 1},
        False,
    )

    engine.script = None
    assert run(corpus()) == [hard]
    assert run.holds_exactly(corpus())


def test_a_run_resumes_in_the_middle_of_a_document(run):
    book = corpus(1, 50)
    for left in (30, 10):
        run.dying_after(20)
        with pytest.raises(docmt.EngineError):
            run(book)
        assert asked(run.engine.requests[-1].messages) == book[0]["segments"][-left]
    assert run.export() == []
    assert not run.exported.flawless

    assert run(book) == sorted(book[0]["segments"][40:])
    assert len(run.engine.requests[0].messages) == 2 + 2 * 40  # with all of its history
    assert run.holds_exactly(book)


def test_half_done_work_is_not_put_into_a_changed_document(run, engine):
    run.dying_after(2)
    with pytest.raises(docmt.EngineError):
        run(corpus(1))
    engine.script = None
    changed = [{"id": "d0", "segments": sentences(3, 7)}]
    run(changed)
    assert run.holds_exactly(changed)


def test_a_part_written_twice_or_lost_is_mended(run, tmp_path):
    run(corpus())
    [part] = (tmp_path / "run/parts").iterdir()
    copy = shutil.copy(part, part.with_name("00000009-copy.parquet"))
    assert run(corpus()) == []
    assert run.holds_exactly(corpus())

    copy.unlink()
    with pytest.raises(docmt.DocmtError, match="holds 0 of its 4 documents"):
        run.export()
    assert len(run(corpus())) == 12


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"strategy": "past"}, "strategy was 'auto', now 'past'"),
        ({"model": "other"}, "model was 'FakeEngine', now 'other'"),
        ({"target_lang": "fr"}, "target_lang was 'de', now 'fr'"),
        ({"template": {"user": "{text}"}}, "template changed"),
        ({"engine_args": {"dtype": "float16"}}, "engine_args was"),
    ],
)
def test_settings_that_change_the_output_are_refused(run, options, named):
    run(corpus())
    with pytest.raises(docmt.InputError, match=named):
        run(corpus(), **options)
    assert run.holds_exactly(corpus())


def test_a_second_command_on_one_folder_is_refused(run):
    with RunFolder(run.location).lock(), pytest.raises(docmt.InputError, match="another command"):
        run(corpus())


def test_a_folder_of_other_things_or_a_newer_format_is_left_alone(run, tmp_path):
    write_jsonl(tmp_path / "run/parts/mine.parquet", [])
    with pytest.raises(docmt.InputError, match="is no run folder"):
        run(corpus())
    (tmp_path / "run/run.json").write_text('{"format_version": 99}')
    with pytest.raises(docmt.InputError, match="newer docmt"):
        run(corpus())


def test_bad_input_leaves_no_folder(run, tmp_path):
    with pytest.raises(docmt.InputError):
        run(corpus(), target_lang=None)
    assert not (tmp_path / "run").exists()


def test_a_full_disk_is_told_and_spares_finished_parts(run, monkeypatch, tmp_path):
    run(corpus(2))
    synced = []

    def fsync(descriptor):
        synced.append(descriptor)
        if len(synced) > 1:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        with pytest.raises(docmt.DocmtError, match="cannot be written: No space left"):
            run(corpus())
    assert len(run.export()) == 2
    assert not list(tmp_path.rglob("*.partial"))


def test_a_folder_that_is_not_local_and_the_older_of_two_writers(
    run, engine, monkeypatch, tmp_path
):
    (tmp_path / "bucket").mkdir()
    run.location = Location(
        fs.SubTreeFileSystem(str(tmp_path / "bucket"), fs.LocalFileSystem()), "runs/a"
    )
    run(corpus(2))
    assert len(run(corpus())) == 6
    assert len(run.export()) == 4

    def take_over(request):
        other = RunFolder(run.location)
        other.write_manifest(other.read_manifest().model_copy(update={"writer": other.writer}))
        return pseudo(asked(request.messages))

    engine.script = take_over
    monkeypatch.setattr(recorder, "SAVE_EVERY", 0)
    with pytest.raises(docmt.DocmtError, match="taken over"):
        run(corpus(5))
    assert len(run.export()) == 4


def test_export_writes_nowhere_but_into_its_folder(run, tmp_path):
    run(corpus(1))
    [part] = (tmp_path / "run/parts").iterdir()
    table = pq.read_table(part)
    pq.write_table(table.set_column(3, "path", [["../escaped.jsonl"]]), part)
    with pytest.raises(docmt.InputError, match="lies outside"):
        docmt.export(tmp_path / "run", f"{tmp_path}/out/")


def test_a_folder_of_format_1_opens_whole(tmp_path, engine):
    """The folder was stopped in its second document. It must never be written again."""
    folder = shutil.copytree(ROOT / "tests/pipelines/format-1", tmp_path / "old")
    rows = read_jsonl(folder / "in.jsonl")
    run = Run(folder, engine)

    assert run(rows) == [rows[1]["segments"][-1]]
    assert run.export() == read_jsonl(folder / "expected.jsonl")
