"""The characters that a vocabulary lacks, and what a model is to make of them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable

from docmt.actors.translator.models.sentence_vocabulary import SentenceVocabulary

_OFTEN = 5


def lacking(characters: Iterable[str], vocabulary: SentenceVocabulary) -> str:
    return "".join(sorted({each for char in characters for each in vocabulary.lacks(char)}))


def survey(pairs: Iterable[tuple[str, str]], vocabulary: SentenceVocabulary) -> tuple[str, str]:
    """The characters to add, and those of them that the source language is written in.

    A formula's or a foreign name's are copied, not translated. A marker does that without fail,
    where a model that has seen them a few times would lose them.
    """
    seen: set[str] = set()
    translated: Counter[str] = Counter()
    copied: Counter[str] = Counter()
    for both in pairs:
        source, target = (unicodedata.normalize("NFC", text) for text in both)
        seen.update(source, target)
        for start, end in vocabulary.unknown(source):
            (copied if source[start:end] in target else translated).update(set(source[start:end]))
    read = (char for char, times in translated.items() if times >= max(_OFTEN, copied[char]))
    return lacking(seen, vocabulary), lacking(read, vocabulary)
