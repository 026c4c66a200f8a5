import asyncio
import math

from docmt.actors.translator.engines.beam import beam_search

END = 0
# Token 1 looks best at first, but only token 2 leads anywhere likely.
MODEL = {(): {1: 0.6, 2: 0.4}, (1,): {3: 0.3, 4: 0.25}, (2,): {5: 0.99, 6: 0.01}}


def search(width, max_tokens=9):
    async def next_tokens(written, top):
        return {token: math.log(p) for token, p in MODEL.get(written, {END: 0.9, 7: 0.1}).items()}

    return asyncio.run(beam_search(next_tokens, width, max_tokens, {END}))


def test_a_wider_beam_finds_what_greedy_decoding_misses():
    assert search(1) == ((1, 3), True)
    assert search(2) == ((2, 5), True)


def test_running_out_of_tokens_is_told():
    assert search(2, max_tokens=1) == ((1,), False)
