"""PMI beside the paper's equation, computed with one forward pass for each pair."""

import numpy as np
import pytest
import torch
import transformers

import docmt
from docmt.actors import relevance
from docmt.actors.relevance import likelihood, pmi
from docmt.actors.relevance.interface import Text
from docmt.schemas.settings.translation import Settings
from tests.plain_pmi import PlainPmi
from tests.samples import MINI_LM, SMOL_LM, STORY, T5, TWO_TOPICS, sentences

SOURCES = [*STORY[:3], "Yes.", " ".join(STORY), "Stop <|endoftext|> here.", STORY[0]]
SMALL = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
LAYERS = SMALL | {"intermediate_size": 64, "num_key_value_heads": 1}


def scorer(lm, **options):
    settings = Settings(**{"scorer": "pmi", "lm": str(lm), "scorer_dtype": "float32"} | options)
    return relevance.load_scorer(relevance.describe(settings, ["en"]))


def rank(scorer, *documents):
    return list(scorer.rank([Text(each, "en", range(1, len(each))) for each in documents], 99))


def assert_equals_plain(packed, lm):
    plain, rankings = PlainPmi(lm), rank(packed, SOURCES[::-1], SOURCES)[len(SOURCES) - 1 :]
    for query, ranking in enumerate(rankings, 1):
        expected = [plain.pmi(SOURCES[query], SOURCES[index]) for index in ranking.indices]
        assert sorted(ranking.indices) == list(range(query))
        assert ranking.scores == pytest.approx(expected, abs=1e-3)
    assert np.ptp(rankings[-1].scores) > 0.01  # the context makes a difference


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """Makes an untrained checkpoint of an architecture."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(SMOL_LM)

    def tiny(architecture, **sizes):
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(
            architecture, vocab_size=len(tokenizer), initializer_range=0.3, **sizes
        )
        folder = tmp_path_factory.mktemp(architecture)
        transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
        tokenizer.save_pretrained(folder)
        return folder

    return tiny


def test_packed_equals_plain_on_a_real_model():
    assert_equals_plain(scorer(SMOL_LM, shortlist=0), SMOL_LM)


@pytest.mark.parametrize(
    ("architecture", "sizes", "shares"),
    [
        ("qwen3", LAYERS | {"head_dim": 16}, True),
        ("gpt2", SMALL, True),  # learned positions
        ("bloom", SMALL, True),  # ALiBi
        ("gemma2", LAYERS | {"head_dim": 16, "sliding_window": 8}, True),
        ("lfm2", LAYERS | {"layer_types": ["conv", "full_attention"]}, False),
        ("mamba", {"hidden_size": 32, "num_hidden_layers": 2}, False),
    ],
)
def test_packed_equals_plain_in_any_architecture(tiny, monkeypatch, architecture, sizes, shares):
    monkeypatch.setitem(likelihood._BATCH, "cpu", 128)
    monkeypatch.setitem(pmi._PAIRS, False, 25)
    packed = scorer(folder := tiny(architecture, **sizes), shortlist=0)

    assert packed._lm.shares_prefixes == shares
    assert_equals_plain(packed, folder)


def test_a_segment_longer_than_the_models_context_is_scored(tiny):
    packed = scorer(tiny("gpt2", n_positions=64, **SMALL), shortlist=0)
    [ranking] = rank(packed, [" ".join(sentences(50, seed)) for seed in (0, 1)])
    assert np.isfinite(ranking.scores).all()


def test_the_shortlist_finds_a_distant_sentence_at_a_linear_cost(tiny):
    packed = scorer(tiny("llama", **LAYERS), shortlist=4, encoder=MINI_LM)
    last = [TWO_TOPICS[4], "Yes.", " ".join(sentences(9))]
    *_, usual, short, long = rank(packed, [TWO_TOPICS[0], *sentences(40), *last])
    assert 0 in usual.indices
    assert 2 == len(long.indices) < len(usual.indices) < len(short.indices) <= 12

    def tokens(length):
        passes = []
        hook = packed._lm._model.get_input_embeddings().register_forward_pre_hook(
            lambda _, inputs: passes.append(inputs[0].numel())
        )
        rank(packed, sentences(length))
        hook.remove()
        return sum(passes)

    assert tokens(120) < 4 * tokens(40)


@pytest.mark.parametrize(
    ("lm", "message"),
    [(T5, "needs a causal"), (MINI_LM, "needs a causal"), ("no/such/model", "with --lm")],
)
def test_what_is_no_causal_model_is_refused(lm, message):
    with pytest.raises(docmt.InputError, match=message):
        scorer(lm)
