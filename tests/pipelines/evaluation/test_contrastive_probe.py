"""The contrastive probe, on real models."""

import json

import pytest
import torch
from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM, AutoTokenizer

import docmt
from docmt.actors.metrics.contrastive import Question, log_probabilities
from docmt.actors.translator.context import Context, Exchange
from docmt.actors.translator.engines import choose_model
from docmt.pipelines.configuration import load_settings
from docmt.pipelines.translation.planning import checked_planner
from docmt.schemas.languages import Pair
from tests.samples import SMOL_LM, T5

CHAT = f"{SMOL_LM}-Instruct"
PAIR = Pair("en", "fr")
SOURCES = ["I bought a car.", "The car is red."]
WORDS = ("voiture", "machine")


def using(first, second):
    return [f"J'ai acheté une {first}.", f"La {second} est rouge."]


def contrast(word, other):
    return {"correct": using(word, word), "incorrect": using(word, other)}


def log_probability(logits, tokens):
    return logits.log_softmax(-1)[range(len(tokens)), tokens].sum().item()


def test_a_model_repeats_its_earlier_word_only_if_it_sees_it(tmp_path):
    options = [contrast(*WORDS), contrast(*WORDS[::-1])]
    forms = {
        "by-target": {"src": SOURCES, "trg": [each | {"type": "noun"} for each in options]},
        "by-example": {"examples": [{"src": SOURCES, "trg": each} for each in options]},
    }
    for name, block in forms.items():
        (tmp_path / f"{name}.json").write_text(json.dumps({"1": block}))
    rows = docmt.probe_contrastive(tmp_path, model=CHAT, source_lang="en", target_lang="fr")
    assert [(r.test_set, r.type, r.pairs, r.without_context, r.with_context) for r in rows] == [
        ("by-example", None, 2, 50, 100),
        ("by-target", None, 2, 50, 100),
        ("by-target", "noun", 2, 50, 100),
    ]


@pytest.mark.parametrize("name", [T5, CHAT])
@torch.no_grad()
def test_batched_log_probabilities_equal_a_plain_forward_pass(name):
    settings = load_settings(model=name, engine="ctranslate2")
    planner = checked_planner(choose_model(settings, [PAIR]), settings, [PAIR])
    question = Question(tuple(SOURCES), tuple(using(*WORDS)))
    found = dict(log_probabilities([question, question.alone()], planner, PAIR, on_gpu=False))

    tokenizer = AutoTokenizer.from_pretrained(name)
    earlier, last = (tokenizer.encode(t, add_special_tokens=False) for t in question.translations)
    if name == T5:
        inputs = tokenizer("translate English to French: " + " ".join(SOURCES), return_tensors="pt")
        model = AutoModelForSeq2SeqLM.from_pretrained(name)
        logits = model(**inputs, labels=torch.tensor([earlier + last])).logits[0, len(earlier) :]
    else:
        context = Context(pairs=[Exchange(SOURCES[0], question.translations[0])])
        prompt = planner.vocabulary.encode_chat(planner.messages(SOURCES[1], PAIR, context))
        model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
        logits = model(torch.tensor([prompt + last])).logits[0, len(prompt) - 1 :]
    assert found[question] == pytest.approx(log_probability(logits, last), abs=1e-3)
    assert abs(found[question] - found[question.alone()]) > 0.1


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[1, 2]", "is no contrastive test set"),
        ("{}", "holds no examples"),
        (json.dumps({"1": {"src": SOURCES[:1], "trg": contrast(*WORDS)}}), "a sentence for each"),
    ],
)
def test_another_kind_of_file_is_refused(tmp_path, content, message):
    (tmp_path / "set.json").write_text(content)
    with pytest.raises(docmt.InputError, match=message):
        docmt.probe_contrastive(tmp_path / "set.json", model=T5)
