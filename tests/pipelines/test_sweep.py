"""Sweeps, in this process."""

import re
from pathlib import Path

import pyarrow.parquet as pq
import pytest
import yaml

from docmt import EngineError, InputError
from docmt.actors.relevance.bm25 import Bm25
from docmt.cli import printing
from docmt.pipelines.pools.local import LocalPool
from docmt.pipelines.storage import Location
from docmt.pipelines.sweep.grid import load_grid
from docmt.pipelines.sweep.sweep import sweep as run_sweep
from tests.fakes import ENGINE, FakeEngine, asked, pseudo
from tests.samples import EN_DE, ROOT, TWO_TOPICS, read_jsonl, sentences, write_jsonl


def rows(documents=12, length=3):
    return [
        EN_DE | {"segments": [{"source": s, "reference": pseudo(s)} for s in sentences(length, n)]}
        for n in range(documents)
    ]


@pytest.fixture
def sweep(tmp_path, engine):
    write_jsonl(tmp_path / "talks.jsonl", rows())

    def sweep(grid, fresh=False, dry_run=False, **file):
        file = {"test_sets": {"talks": "talks.jsonl"}, "grid": grid, "metrics": ["bleu"]} | file
        file["settings"] = {"engine": ENGINE} | file.get("settings", {})
        (tmp_path / "grid.yaml").write_text(yaml.safe_dump(file, sort_keys=False))
        engine.requests.clear()
        place = Location.of(tmp_path / "out")
        return run_sweep(tmp_path / "grid.yaml", place, LocalPool(), tmp_path, fresh, dry_run)

    return sweep


@pytest.fixture
def loads(monkeypatch):
    """The models that engines have been made for. One named `dead` cannot be loaded."""
    names, load = [], FakeEngine.__init__

    def spy(self, card, settings):
        names.append(card.name)
        if card.name == "dead":
            raise EngineError("out of memory")
        load(self, card, settings)

    monkeypatch.setattr(FakeEngine, "__init__", spy)
    return names


def worse(request):
    words = pseudo(asked(request.messages)).split()
    return " ".join([*words[:-2], "wohl", "kaum."])


def test_a_setting_that_a_strategy_ignores_makes_no_new_cell(sweep, engine):
    grid = {"strategy": ["segment", "past", "retrieval"], "scorer": ["bm25"], "k": [1, 2]}
    swept = sweep(grid, dry_run=True)
    names = ["segment", "past k=1", "past k=2", "retrieval bm25 k=1", "retrieval bm25 k=2"]
    assert [cell.name for cell in swept.cells] == names
    assert not engine.requests


def test_the_message_about_failed_segments_names_the_cells_file(sweep, engine, capsys):
    engine.script = lambda request: (
        "" if "3-1" in (text := asked(request.messages)) else pseudo(text)
    )
    with pytest.raises(SystemExit, match="3"):
        printing.sweep(sweep({"strategy": ["segment"]}), as_json=False)
    [file] = re.findall("delete (.*)", capsys.readouterr().err)
    assert len(read_jsonl(Path(file))) == 12


def test_each_model_loads_once_and_each_cell_follows_its_own_settings(
    sweep, engine, loads, tmp_path
):
    swept = sweep({"model": ["big", "small"], "strategy": ["segment", "past"], "k": [1, 2]})
    assert loads == ["big", "small"]
    assert len(engine.requests) == 6 * 36
    cells = {result.system: result for result in swept.results}
    for name, context in {
        "big segment": None,
        "big past k=1": [1],
        "small past k=2": [0, 1],
    }.items():
        documents = read_jsonl(tmp_path / "out" / cells[name].file)
        assert [d["segments"][2].get("context") for d in documents] == [context] * 12
        assert [d["segments"][0]["source"] for d in documents] == [
            row["segments"][0]["source"] for row in rows()
        ]
    assert [(r.score, r.baseline) for r in swept.results] == [
        (pytest.approx(100), baseline)
        for baseline in (None, *["big segment"] * 3, *["small segment"] * 2)
    ]
    assert (tmp_path / "out/sweeps" / swept.sweep / "talks/report.html").exists()


def test_context_is_retrieved_once_for_all_models(sweep, monkeypatch, tmp_path):
    write_jsonl(tmp_path / "talks.jsonl", [EN_DE | {"segments": TWO_TOPICS}])
    ranked, rank = [], Bm25.rank
    monkeypatch.setattr(Bm25, "rank", lambda s, t, *more: ranked.extend(t) or rank(s, t, *more))
    swept = sweep({"model": ["big", "small"], "scorer": "bm25"}, metrics=["omissions"])
    assert len(ranked) == 1
    for result in swept.results:
        [document] = read_jsonl(tmp_path / "out" / result.file)
        assert [segment["context"] for segment in document["segments"][-2:]] == [[0], [1]]


def test_finished_cells_are_skipped_until_something_in_their_key_changes(
    sweep, engine, tmp_path, monkeypatch
):
    def redone(*arguments, **file):
        return [cell.name for cell in sweep(*arguments, **file).cells if not cell.skipped]

    first = sweep({"strategy": ["segment"]})
    again = sweep({"strategy": ["segment"]}, settings={"concurrency": 2})
    assert again.results == first.results and not engine.requests
    grid = {"strategy": ["segment", "past"]}
    assert redone(grid) == ["past"] and len(engine.requests) == 36
    assert redone(grid, settings={"k": 1}) == ["past"]
    assert redone(grid, settings={"instructions": "Be brief."}) == ["segment", "past"]
    write_jsonl(tmp_path / "talks.jsonl", rows(11))
    assert redone(grid) == ["segment", "past"]
    monkeypatch.setattr("docmt.pipelines.sweep.cells.version", lambda name: "99")
    assert redone(grid) == ["segment", "past"]
    assert redone(grid) == []


def test_reordering_the_grid_changes_no_cell(sweep, engine):
    engine.script = lambda r: worse(r) if "vague" in str(r.messages) else pseudo(asked(r.messages))
    values = ["Be brief.", "Be as vague as you can, whatever the text says."]
    first, second = (sweep({"instructions": own}).results for own in (values, values[::-1]))
    assert {(r.system, r.score, r.dropped) for r in second} == {
        (r.system, r.score, None) for r in first
    }
    assert first[0].system == "instructions=Be brief."


def test_a_test_set_without_references_gets_no_score_that_needs_them(sweep, tmp_path):
    write_jsonl(tmp_path / "bare.jsonl", [EN_DE | {"segments": TWO_TOPICS}])
    swept = sweep({"k": 1}, test_sets={"talks": "talks.jsonl", "bare": "bare.jsonl"})
    assert [result.score for result in swept.results] == [pytest.approx(100), None]


def test_a_new_revision_of_a_model_is_a_new_cell(sweep, tmp_path):
    model = tmp_path / "lm"
    model.mkdir()
    (model / "config.json").write_text('{"model_type": "gpt2"}')
    grid = {"engine": "tests.fakes:PinningEngine", "model": str(model)}
    assert [sweep(grid).cells[0].skipped for _ in range(2)] == [False, True]
    (model / "model.safetensors").write_text("trained some more")
    assert not sweep(grid).cells[0].skipped


def test_a_failed_cell_does_not_stop_the_rest_and_is_tried_again(sweep, loads, tmp_path):
    grid = [{"model": ["dead", "big"]}, {"model": "big", "strategy": "independent"}]
    swept = sweep(grid)
    assert [(r.system, r.score is None, (r.error or "")[:13]) for r in swept.results] == [
        ("dead", True, "out of memory"),
        ("big", False, ""),
        ("big independent", True, "--strategy in"),
    ]
    sweep(grid)
    assert loads == ["dead", "big", "dead"]
    assert pq.read_table(tmp_path / "out/results").num_rows == 3


def test_a_significant_drop_from_the_last_sweep_is_found(sweep, engine, tmp_path):
    grid, metrics = {"strategy": ["segment", "past"]}, ["bleu", "ter"]
    first = sweep(grid, metrics=metrics)
    same = sweep(grid, fresh=True, metrics=metrics)
    assert same.sweep > first.sweep and len(engine.requests) == 72
    assert {(r.previous_sweep, r.dropped) for r in same.results} == {(first.sweep, False)}

    engine.script = lambda r: worse(r) if len(r.messages) > 2 else pseudo(asked(r.messages))
    third = sweep(grid, fresh=True, metrics=metrics)
    dropped = [(r.system, r.metric) for r in third.results if r.dropped]
    assert dropped == [("past", "bleu"), ("past", "ter")]
    assert third.results[2].previous_score == pytest.approx(100)
    assert sweep(grid, metrics=metrics).results == third.results

    engine.script = None
    assert not any(result.dropped for result in sweep(grid, fresh=True, metrics=metrics).results)
    table = pq.read_table(tmp_path / "out/results")
    assert table.num_rows == 16 and len(set(table["sweep"].to_pylist())) == 4


def test_a_change_within_a_sweep_is_compared_with_what_it_replaces(sweep, engine, tmp_path):
    sweep({"strategy": "segment"})
    engine.script = worse
    [result] = sweep({"strategy": "segment"}, settings={"instructions": "Be vague."}).results
    assert result.dropped
    assert pq.read_table(tmp_path / "out/results").num_rows == 2


def test_a_drop_that_is_significant_only_alone_is_not_after_holms_correction(sweep, engine):
    def drop(metrics):
        engine.script = None
        sweep({"strategy": "segment"}, fresh=True, metrics=metrics)
        spoiled = {sentences(3, n)[0] for n in range(5)}  # p = 1/32, one-sided
        engine.script = lambda r: worse(r) if (s := asked(r.messages)) in spoiled else pseudo(s)
        return sweep({"strategy": "segment"}, fresh=True, metrics=metrics).results[0]

    alone, among_others = drop(["bleu"]), drop(["bleu", "chrf", "ter"])
    assert alone.dropped and alone.drop_p_value == pytest.approx(1 / 32, rel=0.15)
    assert not among_others.dropped


def test_ten_documents_can_still_show_a_drop_among_many_tests(sweep, engine, tmp_path):
    write_jsonl(tmp_path / "talks.jsonl", rows(10))
    grid, metrics = {"seed": list(range(15))}, ["bleu", "chrf", "ter", "dbleu"]
    sweep(grid, metrics=metrics)
    engine.script = worse
    assert all(result.dropped for result in sweep(grid, fresh=True, metrics=metrics).results)


def test_a_fresh_sweep_that_was_cut_short_goes_on(sweep, engine, monkeypatch):
    first = sweep({"strategy": "segment"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LocalPool, "measure", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        sweep({"strategy": "segment"}, fresh=True)
    assert sweep({"strategy": "segment"}, fresh=True).sweep > first.sweep
    assert not engine.requests


def test_servers_are_told_apart_and_their_addresses_never_written(sweep, server, tmp_path):
    urls = [server.url.replace("//", f"//user:secret{n}@") for n in range(2)]
    arguments = {"extra_headers": {"Authorization": "secret"}, "more": [{"api-key": "secret"}]}
    swept = sweep({"endpoint": urls, "engine_args": [arguments]}, settings={"engine": "openai"})
    assert len({result.system for result in swept.results}) == 2
    assert len(server.bodies) >= 72
    assert "secret" not in str(pq.read_table(tmp_path / "out/results").to_pylist())


@pytest.mark.parametrize(
    ("grid", "file", "message"),
    [
        ({"strateggy": ["past"]}, {}, "strateggy: Extra inputs"),
        ({"strategy": ["psat"]}, {}, "no strategy 'psat'"),
        ({"strategy": []}, {}, "at least 1 item"),
        ({"model": ["a/m", "b/m"]}, {}, "two cells are named 'm'"),
        ({"seed": list(range(200)), "window": list(range(16, 99))}, {}, "over 10,000 cells"),
        ({"metrics": ["bleu"]}, {}, "`metrics` is no setting of a cell"),
        ({"k": 1}, {"metrics": "blue"}, "no metric 'blue'"),
        ({"k": 1}, {"test_sets": {"../up": "talks.jsonl"}}, "it names a folder"),
        ({"k": 1}, {"test_sets": {"a": "talks.jsonl", "b": "gone.jsonl"}}, "no such file"),
    ],
)
def test_a_bad_grid_is_refused_before_any_work(sweep, loads, tmp_path, grid, file, message):
    with pytest.raises(InputError, match=message):
        sweep(grid, **file)
    assert not loads and not (tmp_path / "out").exists()


def test_a_folder_of_other_things_is_left_alone(sweep, tmp_path):
    write_jsonl(tmp_path / "out/mine.jsonl", [])
    with pytest.raises(InputError, match="holds no sweeps"):
        sweep({"k": 1})


@pytest.mark.parametrize(
    ("name", "cells"), [("small", 3), ("self-ramt", 3 * 3 * 7), ("multi-turn", 2 * 2 * 8)]
)
def test_the_example_grids_have_the_cells_of_their_tables(name, cells):
    assert len(load_grid(ROOT / f"examples/sweeps/{name}.yaml", ROOT)[0]) == cells


def test_post_edits_are_an_axis_that_shares_the_engine(sweep, loads, tmp_path):
    (tmp_path / "terms.csv").write_text("says,sagt\n")
    grid = {"glossary": [None, "terms.csv"], "agreement": ["forced", "suggested"]}
    results = sweep(grid).results
    assert [result.system for result in results] == ["default", "glossary=terms.csv"]
    flags = [
        read_jsonl(tmp_path / "out" / result.file)[0]["segments"][0]["flags"] for result in results
    ]
    assert flags == [[], ["glossary term unused: “says” is “sagt”"]]
    assert len(loads) == 1
