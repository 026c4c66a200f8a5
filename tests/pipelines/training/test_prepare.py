"""`docmt prepare`, in this process, with t5-small's real tokenizer."""

import json
import random

import pytest

import docmt
from docmt.actors import hub
from docmt.actors.translator.engines.ctranslate2 import CTranslate2Engine
from docmt.actors.translator.engines.interface import Reply
from docmt.pipelines.configuration import load_preparation_settings, load_training_settings
from tests.fakes import ENGINE, asked, pseudo
from tests.samples import EN_DE, ROOT, STORY, T5, read_jsonl, sentences, write_jsonl
from tests.training import parallel, prepare_here


@pytest.fixture
def prepare(tmp_path):
    def prepare(rows, **options):
        prepared = prepare_here(rows, tmp_path, **{"model": T5, "dev": 0, "test": 0} | options)
        return prepared, read_jsonl(tmp_path / "data/examples/train.jsonl")

    return prepare


def bare(examples):
    return [example["input"].partition(": ")[2] for example in examples]


def test_sentences_paragraphs_background_and_pairs(prepare):
    row = parallel(STORY[:3])
    row["segments"][1] |= {"note": "A coach.", "section": "Trains"}
    first, second, third = STORY[:3]

    _, examples = prepare([row])
    assert examples[0]["input"] == f"translate English to German: {first}"
    assert [(e["input"][29:], e["target"]) for e in examples] == [(s, pseudo(s)) for s in STORY[:3]]
    assert bare(prepare([row], background="full")[1]) == [
        first,
        f"A coach. EXP Trains CHAP {second}",
        third,
    ]
    [example] = prepare([parallel(STORY)], strategy="paragraph")[1]
    assert (bare([example]), example["target"]) == ([" ".join(STORY)], pseudo(" ".join(STORY)))
    *_, example = prepare([row], strategy="past", k=1)[1]
    assert (*bare([example]), example["forced"]) == (
        f"{second} SEP {third}",
        f"{pseudo(second)} SEP",
    )


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"strategy": "paragraph"},
        {"background": "full"},
        {"scorer": "bm25", "k": 2},
        {"strategy": "past", "context_in": "user", "background": "full"},
    ],
)
def test_translating_asks_for_exactly_what_was_prepared(prepare, tmp_path, monkeypatch, options):
    row = parallel([*STORY, "Write to help@example.org about the train.", " ".join(sentences(7))])
    row["segments"][2] |= {"note": "Insects, not a contest.", "section": "Night"}
    prepared, examples = prepare([row], **options)
    (model := tmp_path / "model").mkdir()
    (model / "tokenizer.json").symlink_to(hub.fetch(T5, None, "tokenizer.json"))
    config = hub.pin(T5)[1] | {"docmt": prepared.form.model_dump()}
    (model / "config.json").write_text(json.dumps(config))
    replies = {
        (text, e["forced"]): e["target"] for text, e in zip(bare(examples), examples, strict=True)
    }

    async def generate(engine, request):
        reply = replies.pop((request.messages[0]["content"], request.prefix))
        return Reply(f"{request.prefix} {reply}")

    monkeypatch.setattr(CTranslate2Engine, "__init__", CTranslate2Engine.__base__.__init__)
    monkeypatch.setattr(CTranslate2Engine, "close", CTranslate2Engine.__base__.close)
    monkeypatch.setattr(CTranslate2Engine, "generate", generate)
    document = docmt.translate(row, model=model)

    assert not replies
    assert [s.translation for s in document.segments] == [s["reference"] for s in row["segments"]]


@pytest.mark.parametrize(("strategy", "size"), [("segment", 1), ("paragraph", 5)])
def test_a_long_segment_is_cut_as_it_would_be_to_translate(prepare, strategy, size):
    own = [f"Rule {n}: {STORY[n % 5]}" for n in range(100, 500)]
    row = {"source": " ".join(own), "reference": " ".join(pseudo(s).capitalize() for s in own)}
    _, examples = prepare([EN_DE | {"segments": [row]}], strategy=strategy)
    assert bare(examples) == [" ".join(own[at : at + size]) for at in range(0, 400, size)]
    assert all(
        example["target"].startswith(pseudo(text[:9]).capitalize())
        for text, example in zip(bare(examples), examples, strict=True)
    )


def test_a_reference_that_changes_a_placeholder_is_left_out(prepare):
    row = parallel(["Open {file} now.", "Save %d files."])
    row["segments"][1]["reference"] = "Speichere Dateien."
    prepared, examples = prepare([row])
    assert (bare(examples), prepared.left_out) == (
        ["Open [X1] now."],
        {"protected text changed": 1},
    )


def test_two_varieties_of_a_language_get_two_prefixes(prepare):
    prepared, _ = prepare([parallel(STORY), parallel(STORY) | {"target_lang": "de-CH"}])
    assert len({direction.prefix for direction in prepared.form.directions}) == 2


def test_a_paragraph_is_not_joined_across_a_segment_without_a_reference(prepare):
    row = parallel(STORY)
    row["segments"][2] = {"source": STORY[2], "translation": "Von einer Maschine."}
    prepared, examples = prepare([row], strategy="paragraph")
    assert bare(examples) == [" ".join(STORY[:2]), " ".join(STORY[3:])]
    assert prepared.left_out == {"no reference": 1}


def test_documents_are_split_whole_whatever_their_order(prepare, tmp_path):
    rows = [parallel(sentences(3, seed), id=seed) for seed in range(20)]

    def splits(rows):
        examples = prepare(rows, dev=0.1, test=3)[1]
        held = (read_jsonl(tmp_path / f"data/documents/{name}.jsonl") for name in ("dev", "test"))
        return {int(e["document"]) for e in examples}, *({row["id"] for row in own} for own in held)

    train, dev, test = splits(rows)
    assert [*map(len, (train, dev, test))] == [15, 2, 3]
    assert train | dev | test == set(range(20))
    assert splits(rows[::-1]) == (train, dev, test)
    assert (
        min(train)
        in splits([r | {"split": "DevTest"} if r["id"] == min(train) else r for r in rows])[2]
    )


def test_duplicates_and_test_sentences_are_in_no_example_not_even_as_context(prepare, tmp_path):
    own = sentences(3)
    rows = [
        parallel([*STORY[:3], *own]),
        parallel([*STORY[:3], *own]),
        parallel([STORY[1]]) | {"split": "test"},
    ]
    (outside := tmp_path / "newstest.txt").write_text(
        f"Something else entirely. {STORY[2].upper()}\n"
    )
    prepared, examples = prepare(rows, strategy="past", exclude=[outside])

    assert [example["target"] for example in examples] == [*map(pseudo, [STORY[0], *own])]
    assert not any(text in example["input"] for text in STORY[1:3] for example in examples)
    assert prepared.left_out == {"duplicate": 6, "in a test set": 2}


def test_back_translations_are_only_ever_sources(prepare, engine, tmp_path):
    german = [
        "Der Garten ist groß und sehr alt.",
        "Die Katze schläft unter dem Baum.",
        "Es regnet.",
    ]
    english = ["The garden is big and very old.", "The cat sleeps under the tree.", ""]
    engine.script = lambda request: english[german.index(asked(request.messages))]
    (mono := tmp_path / "mono.txt").write_text(" ".join(german))
    (back := tmp_path / "back.yaml").write_text(f"engine: {ENGINE}")
    options = {"monolingual": mono, "back_config": back, "both_ways": True, "strategy": "paragraph"}
    prepared, examples = prepare([parallel(STORY[:1])], **options)

    assert [(e["target_lang"], e["target"], e["synthetic"]) for e in examples] == [
        ("de", pseudo(STORY[0]), False),
        ("en", STORY[0], False),
        ("de", " ".join(german[:2]), True),
    ]
    assert bare(examples)[2] == " ".join(english[:2])
    assert prepared.left_out == {"back-translation in doubt": 1}
    engine.requests.clear()
    assert prepare([parallel(STORY[:1])], **options)[1] == examples
    assert {asked(request.messages) for request in engine.requests} == {"Es regnet."}


def babble(language, count, seed):
    """Each language has its own letters."""
    letters = {"en": "aeth", "krl": "čyäk", "olo": "uožv", "fi": "inlm"}[language]
    chance = random.Random(seed)
    words = ["".join(chance.choices(letters, k=4)) for _ in range(count * 8)]
    return [" ".join(words[at : at + 8]) + "." for at in range(0, len(words), 8)]


def test_documents_get_the_language_that_they_are_in(prepare, tmp_path):
    import fasttext

    labels = {"en": "eng", "krl": "krl", "olo": "olo", "fi": "fin"}
    lines = [
        f"__label__{labels[code]}_Latn {line}\n" for code in labels for line in babble(code, 200, 0)
    ]
    random.Random(0).shuffle(lines)
    (tmp_path / "lid.txt").write_text("".join(lines))
    small = {
        "dim": 8,
        "epoch": 20,
        "lr": 1,
        "bucket": 1000,
        "minn": 1,
        "maxn": 2,
        "thread": 12,
        "verbose": 0,
    }
    fasttext.train_supervised(str(tmp_path / "lid.txt"), **small).save_model(
        str(tmp_path / "lid.bin")
    )
    rows = [
        {
            "id": real,
            "source_lang": "en",
            "target_lang": stated,
            "segments": [
                {"source": source, "reference": reference}
                for source, reference in zip(
                    babble("en", 5, seed), babble(real, 5, seed), strict=True
                )
            ],
        }
        for seed, (real, stated) in enumerate(
            [("olo", "olo"), ("krl", "olo"), ("fi", "olo"), ("fi", "lud")]
        )
    ]
    prepared, examples = prepare(
        rows, relabel=True, identifier=tmp_path / "lid.bin", languages="krl"
    )

    assert {(e["document"], e["target_lang"]) for e in examples} == {
        ("olo", "olo"),
        ("krl", "krl"),
        ("fi", "lud"),
    }
    assert (prepared.relabelled, prepared.left_out) == (
        {"olo to krl": 1},
        {"in another language": 5},
    )
    assert examples[5]["input"].startswith("translate English to Karelian: ")


def test_letters_of_the_source_language_are_read_and_copied_signs_stay_hidden(prepare):
    segments = [
        {"source": f"Hänen mašin {n} on α tiellä.", "reference": f"Sa voiture {n} est α au cœur."}
        for n in range(6)
    ]
    prepared, examples = prepare(
        [{"source_lang": "vep", "target_lang": "fr", "segments": segments}]
    )
    assert (prepared.form.added, prepared.form.reads) == ("œšα", "š")
    assert (bare(examples)[0], examples[0]["target"]) == (
        "Hänen mašin 0 on [X1] tiellä.",
        "Sa voiture 0 est [X1] au cœur.",
    )


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([EN_DE | {"segments": STORY}], {}, "has no references"),
        ([parallel(STORY)], {"strategy": "multi-turn"}, "but not multi-turn"),
        ([parallel(STORY)], {"background": "full"}, "needs segments with a `note`"),
        ([parallel(STORY)], {"model": None}, "name the model"),
        ([parallel(STORY)], {"model": "HuggingFaceTB/SmolLM2-135M"}, "docmt trains T5"),
        ([parallel(STORY, split="held")], {}, "`split` is 'held'"),
        ([parallel(STORY)], {"back_model": T5}, "give --monolingual"),
        ([parallel(STORY)], {"test": 1}, "leave none to train on"),
    ],
)
def test_what_cannot_be_prepared_is_refused(prepare, rows, options, message):
    with pytest.raises(docmt.InputError, match=message):
        prepare(rows, **options)


def test_a_folder_of_other_files_is_not_written_to(prepare, tmp_path):
    write_jsonl(tmp_path / "data/examples/train.jsonl", [{"mine": 1}])
    with pytest.raises(docmt.InputError, match="no folder of prepared data"):
        prepare([parallel(STORY)])


@pytest.mark.parametrize(
    "recipe", sorted((ROOT / "examples/recipes").iterdir()), ids=lambda p: p.stem
)
def test_a_recipe_serves_both_commands(recipe, monkeypatch):
    monkeypatch.setattr("docmt.pipelines.configuration.learned_form", lambda *_: None)
    assert (
        load_preparation_settings(recipe).model == load_training_settings(recipe).model is not None
    )
