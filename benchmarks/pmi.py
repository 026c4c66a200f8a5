"""PMI for one article of about 200 sentences, beside one forward pass for each pair"""

import time
from itertools import combinations
from random import Random

import torch
import transformers

from benchmarks.harness import judge, read_documents, show
from docmt.actors import relevance
from docmt.actors.relevance.interface import Text
from docmt.schemas.settings.translation import Settings
from tests.plain_pmi import PlainPmi

CORPUS = "mersenne/en-fr.jsonl"
SAMPLE = 250  # pairs before docmt's turn and as many after it, since the machine's speed drifts


def ranked(sources, **options):
    """The rankings, the seconds without loading, and the tokens that the language model read."""
    scorer = relevance.load_scorer(relevance.describe(Settings(scorer="pmi", **options), ["en"]))
    passes = []
    scorer._lm._model.get_input_embeddings().register_forward_pre_hook(
        lambda _, inputs: passes.append(inputs[0].numel())
    )
    began = time.perf_counter()
    rankings = list(scorer.rank([Text(sources, "en", range(1, len(sources)))], len(sources)))
    return rankings, time.perf_counter() - began, sum(passes)


def plain_seconds(sources, dtype, seed):
    """Extrapolated from a sample. Each sentence's probability alone is given to it free."""
    plain = PlainPmi(relevance.describe(Settings(scorer="pmi"), ["en"]).lm.name, dtype)
    pairs, began = list(combinations(sources, 2)), time.perf_counter()
    for context, sentence in Random(seed).sample(pairs, SAMPLE):
        plain.mean_log_probability(sentence, context)
    return (time.perf_counter() - began) * len(pairs) / SAMPLE


def run(corpus, scratch):
    article = min(read_documents(corpus), key=lambda each: abs(len(each["segments"]) - 200))
    sources = [segment["source"] for segment in article["segments"]]
    transformers.logging.disable_progress_bar()
    before = [plain_seconds(sources, dtype, 0) for dtype in (torch.bfloat16, torch.float32)]
    shortlisted, seconds, tokens = ranked(sources)
    full = (before[1] + plain_seconds(sources, torch.float32, 1)) / 2
    half = (before[0] + plain_seconds(sources, torch.bfloat16, 1)) / 2
    show(f"{len(sources)} sentences, a pass for each pair, float32", f"{full:.0f} s")
    show("the same in bfloat16", f"{half:.0f} s")
    pairs = sum(len(ranking.indices) for ranking in shortlisted)
    show(
        "docmt, by default",
        f"{seconds:.0f} s",
        f"{pairs:,} pairs; {half / seconds:.1f} times bfloat16",
    )
    judge("docmt / a pass for each pair in float32", full / seconds, least=30)

    opening = sources[: len(sources) // 2]
    growth = tokens / ranked(opening)[2] * sum(map(len, opening)) / sum(map(len, sources))
    judge("tokens read for each character, whole / first half", growth, most=1.2)

    exact, seconds, _ = ranked(sources, shortlist=0)
    show("docmt --shortlist 0", f"{seconds:.0f} s")
    kept = total = same = places = 0
    for ours, best in zip(shortlisted, exact, strict=True):
        scores = dict(zip(*best, strict=True))
        picked, ideal = ours.context(3, 0), best.context(3, 0)
        kept, total = kept + sum(map(scores.get, picked)), total + sum(map(scores.get, ideal))
        same, places = same + len({*picked} & {*ideal}), places + len(ideal)
    show("share of the exact top 3's members", f"{same / places:.2f}")
    judge("share of the exact top 3's total PMI, in %", 100 * kept / total, least=97)
