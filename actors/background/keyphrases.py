"""Alsuhaibani et al., section V-A: KeyBERT's phrases, kept diverse by max sum distance."""

from collections.abc import Sequence
from functools import partial
from itertools import islice

from keybert import KeyBERT
from sklearn.feature_extraction.text import CountVectorizer

from docmt.actors import hub
from docmt.actors.background import Condenser
from docmt.actors.background.normalisation import is_normalised, normalised
from docmt.actors.background.parts import thirds
from docmt.actors.language.embedding import load_encoder
from docmt.actors.language.terms import stop_words, words


class Keyphrases(Condenser):
    """Option 1: three phrases of four words."""

    phrases, size = 3, 4

    def __init__(self, model: hub.Model, on_gpu: bool) -> None:
        self._keybert = KeyBERT(load_encoder(model, on_gpu, "float32"))

    def parts(self, note: str, language: str) -> list[str]:
        return [note]

    def condense(self, notes: Sequence[str], language: str) -> list[str]:
        notes = [normalised(note, language) for note in notes]
        parts = [self.parts(note, language) for note in notes]
        long = [
            len(_content_words(note, language)) > len(own) * self.phrases * self.size
            for note, own in zip(notes, parts, strict=True)
        ]
        texts = [part for own, is_long in zip(parts, long, strict=True) if is_long for part in own]
        found = iter(self._phrases(texts, language))
        return [
            ", ".join(islice(found, len(own))) if is_long else note
            for note, own, is_long in zip(notes, parts, long, strict=True)
        ]

    def _phrases(self, texts: list[str], language: str) -> list[str]:
        if not texts:
            return []
        candidates = CountVectorizer(
            tokenizer=partial(_content_words, language=language),
            token_pattern=None,
            lowercase=False,
            ngram_range=(self.size, self.size),
        )
        found = self._keybert.extract_keywords(
            texts, vectorizer=candidates, top_n=self.phrases, use_maxsum=True
        )
        return [
            ", ".join(phrase for phrase, _ in scored) or text
            for text, scored in zip(texts, found if texts[1:] else [found], strict=True)
        ]


class ByPart(Keyphrases):
    """Option 2: two phrases of three words from each third."""

    phrases, size = 2, 3

    def parts(self, note: str, language: str) -> list[str]:
        return thirds(note, language)


def _content_words(text: str, language: str) -> list[str]:
    """A language that is normalised has lost its stop words by then."""
    stops = frozenset() if is_normalised(language) else stop_words(language)
    found = words(text, language)
    return [word for word in found if word[0].isalnum() and word.lower() not in stops]
