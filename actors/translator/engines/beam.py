"""Beam search, for an engine that can only score the next token."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence

NextTokens = Callable[[Sequence[int], int], Awaitable[dict[int, float]]]
"""Given what is written and a number, the log-probabilities of that many likeliest tokens."""


async def beam_search(
    next_tokens: NextTokens, width: int, max_tokens: int, end_tokens: Collection[int]
) -> tuple[Sequence[int], bool]:
    """The hypothesis with the best mean log-probability, and whether it came to an end.

    As in fairseq and CTranslate2, the search stops when `width` hypotheses have ended.
    """
    beams: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    ended: list[tuple[float, tuple[int, ...]]] = []
    for _ in range(max_tokens):
        choices = await asyncio.gather(*(next_tokens(written, 2 * width) for _, written in beams))
        candidates = [
            (score + logprob, (*written, token))
            for (score, written), tokens in zip(beams, choices, strict=True)
            for token, logprob in tokens.items()
        ]
        candidates.sort(reverse=True)
        ended += [(s / len(w), w[:-1]) for s, w in candidates[:width] if w[-1] in end_tokens]
        beams = [(s, w) for s, w in candidates if w[-1] not in end_tokens][:width]
        if len(ended) >= width or not beams:
            break
    return max(ended or beams)[1], bool(ended)
