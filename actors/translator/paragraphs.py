"""Pashchenko et al., section 3.1: a few sentences of a paragraph, translated as running text."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

MOST_SENTENCES = 5
MOST_TOKENS = 256


def grouped(
    run: Sequence[T],
    tokens: Callable[[T], int],
    most_tokens: int,
    sentences: Callable[[T], int] = lambda item: 1,
) -> Iterator[list[T]]:
    """Five sentences at a time, then the remainder, each halved while it is too long."""
    group: list[T] = []
    filled = 0
    for item in run:
        size = sentences(item)
        if group and filled + size > MOST_SENTENCES:
            yield from _halved(group, tokens, most_tokens)
            group, filled = [], 0
        group.append(item)
        filled += size
    if group:
        yield from _halved(group, tokens, most_tokens)


def _halved(group: list[T], tokens: Callable[[T], int], most: int) -> Iterator[list[T]]:
    if len(group) == 1 or sum(map(tokens, group)) <= most:
        yield group
    else:
        yield from _halved(group[: len(group) // 2], tokens, most)
        yield from _halved(group[len(group) // 2 :], tokens, most)
