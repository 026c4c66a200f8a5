"""The manual's examples run, and its links and tables are current."""

import re

import pytest

from docmt.actors.metrics import METRICS
from docmt.actors.postedit.demands import FAULT, FLAGS, REWORDED, TOO_LONG
from docmt.actors.translator.checks import DOUBTS, REJECTIONS, WITHOUT_NOTE
from docmt.pipelines.configuration import load_settings
from docmt.pipelines.sweep.grid import load_grid
from docmt.schemas.scores import Result
from tests.samples import ROOT

PAGES = [ROOT / "README.md", ROOT / "ops/README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_python_examples(page, t5, capsys):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(code, {})
    assert "Das Haus ist klein." in capsys.readouterr().out


def test_links_lead_somewhere():
    targets = [
        page.parent / link.partition("#")[0]
        for page in PAGES
        for link in re.findall(r"\]\(([^):]+)\)", page.read_text())
    ]
    assert targets
    assert [target for target in targets if not target.exists()] == []


def test_every_metric_and_field_of_a_result_is_explained():
    pages = "".join(page.read_text() for page in PAGES)
    assert [name for name in (*METRICS, *Result.model_fields) if f"`{name}`" not in pages] == []


def test_the_manuals_grid_has_the_cells_that_it_says(tmp_path):
    [grid] = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/sweeps.md").read_text(), re.DOTALL)
    (tmp_path / "grid.yaml").write_text(grid)
    (tmp_path / "pairs.tsv").write_text("Yes.\tJa.\n")
    assert len(load_grid(tmp_path / "grid.yaml", tmp_path)[0]) == 2 * 16


def test_every_flag_is_explained():
    page = (ROOT / "docs/checks.md").read_text()
    assert [flag for flag in (*REJECTIONS, *DOUBTS, WITHOUT_NOTE) if f"`{flag}`" not in page] == []
    page = " ".join((ROOT / "docs/postediting.md").read_text().split())
    assert [
        flag for flag in (*FLAGS.values(), REWORDED, TOO_LONG, FAULT) if f"`{flag}`" not in page
    ] == []


@pytest.mark.parametrize("name", ["t5-small.yaml", "gpu.yaml"])
def test_example_settings_are_valid(name):
    assert load_settings(ROOT / "examples" / name).model
