"""The manual's examples run, and its links and tables are current."""

import re

import pytest

from docmt.actors.metrics import METRICS
from docmt.actors.postedit.demands import FAULT, FLAGS, REWORDED, TOO_LONG
from docmt.actors.translator.checks import DOUBTS, REJECTIONS, WITHOUT_NOTE
from docmt.pipelines.configuration import load_settings
from docmt.pipelines.sweep.grid import load_grid
from docmt.schemas.scores import Result
from tests.manual.pages import PAGES, blocks, read
from tests.samples import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, t5, capsys):
    [code] = blocks(page, "python")
    exec(code, {})
    assert "Das Haus ist klein." in capsys.readouterr().out


def anchors(path):
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [
        ((ROOT / page).parent / file if file else ROOT / page, anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", read(page))
    ]
    assert links
    assert [path for path, _ in links if not path.exists()] == []
    assert [
        (path, anchor) for path, anchor in links if anchor and anchor not in anchors(path)
    ] == []


def test_the_architecture_names_files_that_exist():
    named = re.findall(r"`([\w/]+(?:\.py|\.toml|/))`", read("docs/architecture.md"))
    source = [
        p for top in ("docmt", "pipelines", "actors", "schemas") for p in ROOT.glob(f"{top}/**/*")
    ]
    assert named
    assert [n for n in named if not ((ROOT / n).exists() or any(p.match(n) for p in source))] == []


def test_every_metric_and_field_of_a_result_is_explained():
    pages = "".join(map(read, PAGES))
    assert [name for name in (*METRICS, *Result.model_fields) if f"`{name}`" not in pages] == []


def test_the_manuals_grid_has_the_cells_that_it_says(tmp_path):
    [grid] = blocks("docs/sweeps.md", "yaml")
    (tmp_path / "grid.yaml").write_text(grid)
    (tmp_path / "pairs.tsv").write_text("Yes.\tJa.\n")
    assert len(load_grid(tmp_path / "grid.yaml", tmp_path)[0]) == 2 * 16


def test_every_flag_is_explained():
    page = read("docs/checks.md")
    assert [flag for flag in (*REJECTIONS, *DOUBTS, WITHOUT_NOTE) if f"`{flag}`" not in page] == []
    page = " ".join(read("docs/postediting.md").split())
    assert [
        flag for flag in (*FLAGS.values(), REWORDED, TOO_LONG, FAULT) if f"`{flag}`" not in page
    ] == []


@pytest.mark.parametrize("name", ["t5-small.yaml", "gpu.yaml"])
def test_example_settings_are_valid(name):
    assert load_settings(ROOT / "examples" / name).model
