"""`docmt train` on tiny checkpoints, in this process; and translating with what it makes."""

import json

import pytest
from safetensors.torch import load_file

import docmt
from docmt.actors.training import batching
from docmt.pipelines.configuration import load_settings
from tests.samples import sentences
from tests.tiny_translators import tiny_madlad, tiny_marian
from tests.training import parallel, prepare_here, train_here

pytestmark = pytest.mark.usefixtures("scores")  # converted models go to the test's own cache

WORDS = {"the night train": "öine juna", "the woman": "naine œ", "a book": "kirjaž"}


def base(make, folder):
    import torch

    torch.manual_seed(0)
    (model := folder / "base").mkdir()
    make(model)
    return model


@pytest.mark.parametrize(("make", "before"), [(tiny_madlad, "<2vep> "), (tiny_marian, ">>vep<< ")])
def test_a_model_learns_a_new_language_in_letters_that_it_lacked(tmp_path, make, before):
    segments = [{"source": source, "reference": reference} for source, reference in WORDS.items()]
    rows = [{"source_lang": "en", "target_lang": "Veps", "segments": segments}]
    prepared = prepare_here(rows, tmp_path, model=base(make, tmp_path), test=0)
    trained = train_here(tmp_path, steps=500, learning_rate=0.005, checkpoint_steps=999)

    assert [direction.prefix for direction in prepared.form.directions] == [before]
    assert set("öœžj") <= set(trained.added)
    document = docmt.translate({"segments": segments}, model=tmp_path / "model")
    assert [(s.translation, s.status) for s in document.segments] == [
        (w, "ok") for w in WORDS.values()
    ]
    assert docmt.evaluate([document], metrics="chrf")[0].score == 100
    with pytest.raises(docmt.InputError, match="it was trained on en to vep"):
        docmt.translate("a book", model=tmp_path / "model", source_lang="en", target_lang="krl")


@pytest.fixture
def data(tmp_path):
    rows = [parallel(sentences(10, seed)) for seed in range(3)]
    prepare_here(
        rows, tmp_path, model=base(tiny_madlad, tmp_path), scorer="bm25", k=1, dev=1, test=0
    )
    return tmp_path


def test_a_resumed_run_ends_like_an_unbroken_one(data, monkeypatch):
    options = {"steps": 14, "batch_size": 4, "checkpoint_steps": 4}
    unbroken = train_here(data, "unbroken", **options)
    collate, batches = batching.Collator.__call__, []

    def dying(collator, examples):
        batches.append(examples)
        if len(batches) == 17:
            raise KeyboardInterrupt
        return collate(collator, examples)

    monkeypatch.setattr(batching.Collator, "__call__", dying)
    with pytest.raises(KeyboardInterrupt):
        train_here(data, **options)
    assert not (data / "model/config.json").exists()
    with pytest.raises(docmt.InputError, match="learning_rate was"):
        train_here(data, learning_rate=0.1, **options)
    resumed = train_here(data, **options)

    assert len(batches) - 17 < 14  # it did not begin again
    assert resumed.dev_loss == unbroken.dev_loss
    ours, theirs = (load_file(data / name / "model.safetensors") for name in ("model", "unbroken"))
    assert all(ours[name].equal(theirs[name]) for name in theirs)
    assert train_here(data, **options) == resumed
    assert not (data / "model/checkpoints").exists()


def test_the_folder_records_the_form_and_options_may_vary_it(data):
    train_here(data, steps=1)
    model = data / "model"

    learned = load_settings(model=model)
    assert (learned.strategy, learned.scorer, learned.k) == ("retrieval", "bm25", 1)
    assert docmt.forecast(data / "in.jsonl", model=model, strategy="past", k=2).strategy == "past"
    for refused in ({"strategy": "multi-turn"}, {"background": "full"}, {"context_in": "user"}):
        with pytest.raises(docmt.InputError, match="was not trained to read that"):
            docmt.forecast(data / "in.jsonl", model=model, **refused)
    config = json.loads((model / "config.json").read_text())
    config["docmt"]["version"] = 2
    (model / "config.json").write_text(json.dumps(config))
    with pytest.raises(docmt.InputError, match="this docmt cannot read"):
        load_settings(model=model)


def test_another_models_folder_is_never_written_to(data):
    with pytest.raises(docmt.InputError, match="no model of docmt's"):
        train_here(data, "base")


@pytest.mark.parametrize("name", ["hub_token", "learning_rat"])
def test_a_key_or_a_slip_among_the_trainers_arguments_is_refused(data, name):
    with pytest.raises(docmt.InputError, match=f"cannot set {name};"):
        train_here(data, trainer_args=f"{{{name}: secret}}")
    assert not (data / "model").exists()
