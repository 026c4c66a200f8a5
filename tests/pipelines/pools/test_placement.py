import pytest

import docmt
from docmt.actors.hub import Model
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.translator import engines
from docmt.actors.translator.models import lookup
from docmt.actors.translator.models.card import ModelCard
from docmt.pipelines.pools.placement import (
    Node,
    Placement,
    compete,
    on_best_device,
    place,
    place_editors,
    place_scorers,
)
from docmt.schemas.settings.translation import Settings

GPUS = [Node(cpus=0, gpus=0), Node(32, 4), Node(32, 3)]
COSINE = ScorerCard("cosine", encoder=Model("encoder", "main"))
CPUS = [Node(cpus=0, gpus=0), Node(64, 0), Node(32, 0)]


@pytest.mark.parametrize(
    ("engine", "nodes", "options", "expected"),
    [
        ("vllm", GPUS, {}, Placement(7, gpus=1)),
        ("vllm", GPUS, {"tensor_parallel": 2}, Placement(3, gpus=2)),
        ("vllm", GPUS, {"replicas": 2}, Placement(2, gpus=1)),
        ("ctranslate2", GPUS, {}, Placement(7, gpus=1)),
        ("ctranslate2", CPUS, {}, Placement(6, cpus=16)),
        ("ctranslate2", [Node(2, 0)], {}, Placement(1, cpus=2)),
        ("ctranslate2", [Node(2, 0)], {"replicas": 2}, Placement(2, cpus=1)),
        ("openai", GPUS, {}, Placement(1, beside_driver=True)),
    ],
)
def test_the_pool_takes_the_whole_cluster_unless_told_otherwise(engine, nodes, options, expected):
    assert place(nodes, ModelCard("m", 512, engine=engine), Settings(**options)) == expected


@pytest.mark.parametrize(
    ("scorer", "nodes", "device", "expected", "competes_with"),
    [
        (ScorerCard("bm25"), GPUS * 2, "auto", (2, 0, 0), []),
        (COSINE, GPUS, "auto", (7, 0, 1), ["vllm", "ctranslate2"]),
        (COSINE, GPUS, "cpu", (4, 16, 0), ["ctranslate2"]),
        (COSINE, CPUS, "auto", (6, 16, 0), ["vllm", "ctranslate2"]),
        (COSINE, [Node(2, 0)], "auto", (1, 2, 0), ["vllm", "ctranslate2"]),
    ],
)
def test_a_scorer_takes_all_that_it_can_use_and_so_may_have_to_go_first(
    scorer, nodes, device, expected, competes_with
):
    def has_gpu():
        return any(node.gpus for node in nodes)

    scorer = on_best_device(scorer, Settings(scorer_device=device), has_gpu)
    cards = [ModelCard("m", 512, engine=name) for name in ("vllm", "ctranslate2", "openai")]

    assert place_scorers(nodes, scorer)[:3] == expected
    assert [card.engine for card in cards if compete(scorer, card, has_gpu)] == competes_with


@pytest.mark.parametrize("options", [{"tensor_parallel": 8}, {"replicas": 8}])
def test_a_pool_that_would_wait_for_ever_is_refused(options):
    with pytest.raises(docmt.InputError, match="the cluster has room for"):
        place(GPUS, ModelCard("m", 512, engine="vllm"), Settings(**options))


@pytest.mark.parametrize(
    ("installed", "gpu", "model", "engine"),
    [
        (True, True, None, "vllm"),
        (True, True, "chat", "vllm"),
        (True, True, "t5", "ctranslate2"),
        (True, False, "chat", "ctranslate2"),
        (False, True, "chat", "ctranslate2"),
    ],
)
def test_vllm_is_the_default_where_it_can_run(monkeypatch, installed, gpu, model, engine):
    monkeypatch.setattr("docmt.actors.extras.find_spec", lambda name: installed)

    def card(settings, name, pairs):
        return ModelCard(name, 512, architecture="t5" if name == "t5" else None)

    monkeypatch.setattr(lookup, "describe", card)
    chosen = engines.choose_model(Settings(model=model), [], lambda: gpu)
    assert (chosen.engine, chosen.name) == (
        engine,
        model or "utter-project/EuroLLM-9B-Instruct-2512",
    )


def test_post_editors_spread_over_all_the_cores():
    assert place_editors(GPUS, Settings()) == Placement(16, cpus=4)
    assert place_editors([Node(2, 0)], Settings()) == Placement(1, cpus=2)
    assert place_editors(GPUS, Settings(editors=32)) == Placement(32, cpus=2)
