import re
import sys
import tomllib

import pytest

import docmt
from docmt.actors import extras
from tests.manual.pages import read
from tests.samples import EN_DE, STORY, translated, write_jsonl

JAPANESE = translated(["家は小さい。"], ["家は小さい。"], target_lang="ja")
NEEDS = {
    "embeddings": lambda path: docmt.retrieve(path, None, scorer="cosine"),
    "mecab": lambda path: docmt.evaluate([JAPANESE]),
    "serve": lambda path: docmt.serve(),
    "tagging": lambda path: docmt.evaluate([translated(STORY, STORY)], metrics=["ltcr"]),
    "train": lambda path: docmt.train(path, path.with_name("model")),
    "vllm": lambda path: docmt.translate_files(path, None, engine="vllm"),
}


@pytest.mark.parametrize("extra", NEEDS)
def test_a_missing_extra_gives_the_command_that_installs_it(extra, monkeypatch, tmp_path):
    monkeypatch.setitem(extras.EXTRAS, extra, ["a_module_that_nobody_has"])
    path = write_jsonl(tmp_path / "story.jsonl", [EN_DE | {"segments": STORY}])
    command = f"{sys.executable} -m pip install 'docmt[{extra}]'"
    with pytest.raises(docmt.InputError, match=re.escape(command)):
        NEEDS[extra](path)


def test_the_table_the_package_and_the_manual_have_the_same_extras():
    offered = tomllib.loads(read("pyproject.toml"))["project"]["optional-dependencies"]
    explained = re.findall(r"^\| `(\w+)` ", read("docs/install.md"), re.MULTILINE)
    assert {*extras.EXTRAS, "all"} == set(offered) - {"dev"} == set(explained)


def test_the_development_install_has_all_but_vllm():
    assert {extra for extra in extras.EXTRAS if not extras.has(extra)} <= {"vllm"}
