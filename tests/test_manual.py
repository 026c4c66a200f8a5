"""The manual's examples run, and its links and tables are current."""

import re

import pytest

from docmt.actors.translator.checks import DOUBTS, REJECTIONS
from docmt.pipelines.configuration import load_settings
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


def test_every_flag_is_explained():
    page = (ROOT / "docs/checks.md").read_text()
    assert [flag for flag in (*REJECTIONS, *DOUBTS) if f"`{flag}`" not in page] == []


@pytest.mark.parametrize("name", ["t5-small.yaml", "gpu.yaml"])
def test_example_settings_are_valid(name):
    assert load_settings(ROOT / "examples" / name).model
