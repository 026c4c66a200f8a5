"""Pointwise mutual information: how much an earlier sentence helps a language model with this one.

Peng et al., section 3.2: PMI(x_i, x_j) = (log P(x_i | x_j) - log P(x_i)) / the length of x_i.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from docmt.actors.relevance.bm25 import Bm25
from docmt.actors.relevance.card import ScorerCard
from docmt.actors.relevance.hardware import placed
from docmt.actors.relevance.interface import REACH, Advance, Ranking, Scorer, Text, best
from docmt.actors.relevance.likelihood import LanguageModel, Tokens

_LONGEST = 512  # tokens: of a longer segment, the end counts as context and the start as a query
_PAIRS = {False: 20_000, True: 100_000}  # scored together, by `on_gpu`: more share more prefixes


class _Query(NamedTuple):
    sentences: Sequence[str]
    place: int
    candidates: Sequence[int]


class Pmi(Scorer):
    def __init__(self, card: ScorerCard) -> None:
        super().__init__(card)
        assert card.lm
        self._lm = LanguageModel(card.lm, *placed(card))
        [self._line_break] = self._lm.tokenize(["\n"])
        self._longest = min(_LONGEST, self._lm.context_length // 2 - 2)
        if card.shortlist:
            from docmt.actors.relevance.cosine import Cosine

            self._cheap = Bm25(card), Cosine(card)

    def rank(
        self, texts: Sequence[Text], depth: int, advance: Advance = lambda share: None
    ) -> Iterator[Ranking]:
        total = sum(len(text.queries) for text in texts)
        for queries in _chunks(self._queries(texts, advance), _PAIRS[self.card.on_gpu]):
            yield from self._rank(queries, depth, advance, len(queries) / total)

    def _queries(self, texts: Sequence[Text], advance: Advance) -> Iterator[_Query]:
        size = self.card.shortlist
        rankings = [s.rank(texts, size, lambda _: advance(0)) for s in self._cheap] if size else []
        for text in texts:
            for query in text.queries:
                candidates: Sequence[int] = range(max(0, query - (size or REACH)), query)
                if rankings:
                    similar = (index for each in rankings for index in next(each).context(size, 0))
                    candidates = sorted({*candidates, *similar})
                yield _Query(text.sentences, query, candidates)

    def _rank(
        self, queries: list[_Query], depth: int, advance: Advance, share: float
    ) -> Iterator[Ranking]:
        # P(x_i) is that after an empty line, so that x_i has the same tokens in both terms.
        used = [*{q.sentences[i]: None for q in queries for i in (q.place, *q.candidates)}, ""]
        tokens = dict(zip(used, self._lm.tokenize(used), strict=True))
        prefixes = {
            sentence: self._lm.start + own[-self._longest :] + self._line_break
            for sentence, own in tokens.items()
        }
        asked = [
            (
                tokens[query.sentences[query.place]][: self._longest] or self._line_break,
                [prefixes[""], *(prefixes[query.sentences[i]] for i in query.candidates)],
            )
            for query in queries
        ]
        continuations: dict[Tokens, set[Tokens]] = defaultdict(set)
        for sentence, contexts in asked:
            for context in contexts:
                continuations[context].add(sentence)

        pairs = sum(map(len, continuations.values()))
        scored: dict[tuple[Tokens, Tokens], float] = {}
        for batch in self._lm.log_probabilities(continuations):
            scored |= batch
            advance(share * len(batch) / pairs)
        for query, (sentence, contexts) in zip(queries, asked, strict=True):
            alone, *after = (scored[context, sentence] for context in contexts)
            pmi = (np.array(after) - alone) / len(sentence)
            yield best(np.array(query.candidates), pmi.astype(np.float32), depth)


def _chunks(queries: Iterator[_Query], most_pairs: int) -> Iterator[list[_Query]]:
    chunk, pairs = [], 0
    for query in queries:
        chunk.append(query)
        pairs += len(query.candidates)
        if pairs >= most_pairs:
            yield chunk
            chunk, pairs = [], 0
    if chunk:
        yield chunk
