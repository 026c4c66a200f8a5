import json
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir

import pytest

from docmt.actors.language.parsing import find_pipeline, load_parser
from docmt.actors.language.parsing.interface import Parse, Pipeline, Token
from docmt.schemas.errors import InputError
from docmt.schemas.languages import normalise
from tests import tiny_stanza

pytestmark = pytest.mark.models

CAT, SEA, RAIN = tiny_stanza.SENTENCES


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    import torch

    folder, threads = tmp_path_factory.mktemp("stanza"), torch.get_num_threads()
    torch.set_num_threads(1)
    with chdir(tmp_path_factory.mktemp("treebank")):
        tiny_stanza.train(folder)
    torch.set_num_threads(threads)
    return folder


@pytest.fixture(autouse=True)
def folder(trained, tmp_path, monkeypatch):
    """Stanza's models, in a copy that a test may change."""
    copy = shutil.copytree(trained, tmp_path / "stanza")
    monkeypatch.setattr("stanza.resources.common.DEFAULT_MODEL_DIR", str(copy))
    return copy


def parser(language="gl", **wanted):
    return load_parser(find_pipeline(language)._replace(**wanted))


def change_models(folder, **models):
    """Gives Galician these models by default, and removes its own for those steps."""
    index = json.loads((folder / "resources.json").read_text())
    default = index["gl"]["packages"]["default"] | models
    index["gl"]["packages"]["default"] = {step: model for step, model in default.items() if model}
    for step in models:
        del index["gl"][step]
        shutil.rmtree(folder / "gl" / step)
    (folder / "resources.json").write_text(json.dumps(index))


def refusal(language):
    with pytest.raises(InputError) as error:
        find_pipeline(language)
    return str(error.value)


def download(code):
    return f"""{shlex.quote(sys.executable)} -c 'import stanza; stanza.download("{code}")'"""


@pytest.mark.parametrize("language", ["gl", "gl-ES"])
def test_a_language_that_spacy_lacks_goes_to_stanza(language):
    from stanza import __resources_version__

    assert find_pipeline(language) == Pipeline("stanza", "gl", __resources_version__)


def test_offsets_and_heads_count_from_the_start_of_each_text():
    _, parse = parser(syntax=True).parse([RAIN, f"{CAT} {SEA}"])
    assert parse.tokens == [
        Token("A", 0, 1, "o", "DET", "DA", "Gender=Fem|Number=Sing", 1, "det"),
        Token("gata", 2, 6, "gato", "NOUN", "NC", "Gender=Fem|Number=Sing", 2, "nsubj"),
        Token("dorme", 7, 12, "durmir", "VERB", "VM", "Number=Sing|Person=3", None, "root"),
        Token(".", 12, 13, ".", "PUNCT", "FP", "", 2, "punct"),
        Token("Eles", 14, 18, "el", "PRON", "PP", "Gender=Masc|Number=Plur", 5, "nsubj"),
        Token("veñen", 19, 24, "vir", "VERB", "VM", "Number=Plur|Person=3", None, "root"),
        Token("de", 25, 27, "de", "ADP", "SP", "", 8, "case"),
        Token("o", 25, 27, "o", "DET", "DA", "Gender=Masc|Number=Sing", 8, "det"),
        Token("mar", 28, 31, "mar", "NOUN", "NC", "Gender=Masc|Number=Sing", 5, "obl"),
        Token(".", 31, 32, ".", "PUNCT", "FP", "", 5, "punct"),
    ]


def test_without_syntax_there_are_the_same_tags_and_no_heads():
    [plain], [full] = parser().parse([SEA]), parser(syntax=True).parse([SEA])
    assert plain.tokens == [token._replace(head=None, relation="") for token in full.tokens]


def test_blank_texts_keep_their_places_in_a_batch():
    texts = ["", RAIN, " ", "\n\n", f"{RAIN}\r\n\r\n{CAT}\n", "\t"]
    parses = parser(syntax=True).parse(texts)
    spans = [[t[w.start : w.end] for w in p.tokens] for t, p in zip(texts, parses, strict=True)]
    rain = ["Chove", "moito", "."]
    assert spans == [[], rain, [], [], [*rain, "A", "gata", "dorme", "."], []]


@pytest.mark.parametrize("texts", [[], [""], [" \n", ""]])
def test_a_batch_without_a_word(texts):
    assert parser(syntax=True).parse(texts) == [Parse([], [])] * len(texts)


def test_each_distinct_text_is_parsed_once(monkeypatch):
    import stanza

    batches, bulk_process = [], stanza.Pipeline.bulk_process

    def record(self, texts):
        batches.append(texts)
        return bulk_process(self, texts)

    monkeypatch.setattr(stanza.Pipeline, "bulk_process", record)
    monkeypatch.setattr("docmt.actors.language.parsing.stanza._BATCH", 2)
    parse = parser().parse
    parses = parse([CAT, SEA, CAT, RAIN]) + parse([SEA])
    assert [parse.tokens[0].text for parse in parses] == ["A", "Eles", "A", "Chove", "Eles"]
    assert batches == [[CAT, SEA], [RAIN]]


def test_a_language_without_a_lemmatizer_is_still_parsed(folder):
    change_models(folder, lemma="identity")
    [parse] = parser(syntax=True).parse([CAT])
    assert [token.lemma for token in parse.tokens] == ["A", "gata", "dorme", "."]
    assert all(token.relation for token in parse.tokens)


def test_a_language_without_contractions_or_entities(folder):
    change_models(folder, mwt=None)
    [parse] = parser(entities=True).parse([CAT])
    assert [token.lemma for token in parse.tokens] == ["o", "gato", "durmir", "."]
    assert parse.entities == []


def test_a_new_process_finds_the_models_and_neither_connects_nor_prints_nor_writes(
    folder, environment
):
    script = f"""
import sys

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        sys.exit(event)

sys.addaudithook(refuse)
from docmt.actors.language.parsing import find_pipeline, load_parser

[parse] = load_parser(find_pipeline("gl")._replace(syntax=True)).parse([{RAIN!r}])
print(parse.tokens[0].lemma)
"""
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
    variables = environment | {"STANZA_RESOURCES_DIR": str(folder), "OMP_NUM_THREADS": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, text=True, timeout=300
    )
    assert (done.stdout, done.stderr) == ("chover\n", "")
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*")} == before


@pytest.mark.parametrize("missing", ["", "gl", "gl/lemma", "resources.json"])
def test_a_missing_model_is_answered_with_the_command(folder, missing):
    pipeline = find_pipeline("gl")
    (folder / missing).rename(folder.with_name("elsewhere"))
    message = f"Stanza's model for Galician is not installed; run: {download('gl')}"
    assert refusal("gl") == message
    with pytest.raises(InputError) as error:
        load_parser(pipeline)
    assert str(error.value) == message


def test_without_stanza_the_command_installs_it_first(monkeypatch):
    pipeline = find_pipeline("gl")
    monkeypatch.setitem(sys.modules, "stanza", None)
    install = f"{shlex.quote(sys.executable)} -m pip install 'docmt[stanza]'"
    cause = "tagging Galician needs the extra stanza"
    assert refusal("gl") == f"{cause}; run: {install} && {download('gl')}"
    with pytest.raises(InputError, match="needs the extra stanza"):
        load_parser(pipeline)


def test_a_language_that_stanza_lacks_too_before_and_after_any_download(folder):
    assert refusal("zu") == "neither spaCy nor Stanza has a tagger for Zulu"
    shutil.rmtree(folder)
    assert refusal("zu") == "neither spaCy nor Stanza has a tagger for Zulu"


def test_a_language_with_only_a_tokenizer_is_not_sent_to_download_again(folder):
    change_models(folder, pos=None, lemma=None, depparse=None)
    assert refusal("gl") == "neither spaCy nor Stanza has a tagger for Galician"


def test_every_language_of_stanza_is_reached_from_its_normal_tag(folder):
    from stanza.resources.default_packages import default_treebanks

    from docmt.actors.language.parsing import stanza

    shutil.rmtree(folder)
    for code in default_treebanks.keys() - {"multilingual", "zh-hans", "zh-hant"}:  # zh is spaCy's
        with pytest.raises(InputError) as error:
            stanza.find(normalise(code))
        assert str(error.value).endswith(download(code))


def test_a_language_that_stanza_files_under_another_code(folder):
    (folder / "gl").rename(folder / "sme")
    index = json.loads((folder / "resources.json").read_text())
    (folder / "resources.json").write_text(json.dumps({"sme": index["gl"], "se": {"alias": "sme"}}))
    assert parser("se").parse([RAIN])[0].tokens[0].lemma == "chover"
