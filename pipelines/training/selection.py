"""Which documents go into which split, and which of their segments must not be trained on."""

import hashlib
import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator

import regex

from docmt.actors.language.splitting import sentences
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.settings.training import PreparationSettings
from docmt.schemas.training import Split

log = logging.getLogger(__name__)

DUPLICATE, OVERLAP, UNPAIRED = "duplicate", "in a test set", "no reference"
_TELLING = 20  # letters; a shorter sentence inside a segment recurs by chance
_SPLITS: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["dev", "development", "val", "valid", "validation"], "dev"),
    **dict.fromkeys(["test", "devtest", "eval"], "test"),
}


def fingerprint(*texts: str) -> bytes:
    return hashlib.blake2b("\0".join(texts).encode(), digest_size=10).digest()


def _gist(text: str) -> str:
    """Case, spacing and punctuation do not make a sentence another one."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return regex.sub(r"[^\p{L}\p{M}\p{N}]+", "", folded)


def _size(asked: float, documents: int) -> int:
    """A count, or a share. That is at least one document, if one is then left to train on."""
    if asked >= 1 or not asked:
        return int(asked)
    return max(documents > 2, round(asked * documents))


class Selection:
    def __init__(self, settings: PreparationSettings, left_out: Counter[str]) -> None:
        self._settings, self._left_out = settings, left_out
        self._splits: dict[bytes, Split] = {}
        self._barred: set[bytes] = set()

    def _identity(self, document: Document) -> bytes:
        """By the source alone: its translations into several languages stay together."""
        sources = (_gist(segment.source) for segment in document.segments)
        return fingerprint(str(self._settings.seed), "".join(sources))

    def split(self, documents: Iterable[Document]) -> None:
        """The order of hashes decides, so the order of the input does not. A row's `split` wins."""
        free = set()
        for document in documents:
            if given := getattr(document, "split", None):
                if not (split := _SPLITS.get(str(given).strip().lower())):
                    raise InputError(f"a document's `split` is {given!r}; write train, dev or test")
                identity = self._identity(document)
                if self._splits.get(identity, "train") == "train":
                    self._splits[identity] = split
            elif any(segment.reference for segment in document.segments):
                free.add(self._identity(document))
        order = sorted(free - self._splits.keys())
        test, dev = (_size(own, len(order)) for own in (self._settings.test, self._settings.dev))
        if order and self._settings.test and not (test or self._splits):
            log.warning(
                "There are too few documents to hold any out. For lines of text, name each one's "
                "document with --documents."
            )
        if order and test + dev >= len(order):
            raise InputError(
                f"--test and --dev take {test + dev} of {len(order)} documents, and leave none to "
                "train on"
            )
        self._splits |= dict.fromkeys(order[:test], "test")
        self._splits |= dict.fromkeys(order[test : test + dev], "dev")

    def split_of(self, document: Document) -> Split:
        return self._splits.get(self._identity(document), "train")

    def bar(self, document: Document) -> None:
        """No sentence of it, on either side, is to be trained on."""
        self._barred.update(_sentences(document, range(len(document.segments))))

    def distinct(self, documents: Iterable[Document]) -> Iterator[Document]:
        seen = set()
        for document in documents:
            texts = (t or "" for s in document.segments for t in (s.source, s.reference, s.note))
            if (
                key := fingerprint(
                    str(document.source_lang), str(document.target_lang), *map(_gist, texts)
                )
            ) in seen:
                self._left_out[DUPLICATE] += len(document.segments)
            else:
                seen.add(key)
                yield document

    def without_overlap(self, document: Document) -> Document:
        """A segment that may not be trained on loses its reference, and so is no context either."""
        for index, segment in enumerate(document.segments):
            if segment.reference and not self._barred.isdisjoint(_sentences(document, [index])):
                segment.reference = None
                self._left_out[OVERLAP] += 1
        return document


def _sentences(document: Document, indices: Iterable[int]) -> Iterator[bytes]:
    """Whole segments and their longer sentences: a test set may be cut otherwise than the data."""
    languages = (document.source_lang or "und", document.target_lang or "und")
    for segment in (document.segments[index] for index in indices):
        for text, language in zip((segment.source, segment.reference), languages, strict=True):
            if text and (whole := _gist(text)):
                parts = (_gist(text[a:b]) for a, b in sentences(text, language))
                yield from map(fingerprint, {whole, *(p for p in parts if len(p) >= _TELLING)})
