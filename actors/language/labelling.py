"""Which of many languages a document is in, by a fastText model such as GlotLID."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path

from docmt.actors import extras, hub
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base, closest, normalise

_WEIGHTS = "model.bin"
_SAMPLE = 200  # segments of a document, spread over it
_ENOUGH = 100  # characters; less text says too little to overrule a label
_MAJORITY = 0.6


def find_identifier(name: str) -> Path:
    """A file, or the model in a folder or on the hub."""
    extras.require("train", "--relabel")
    if path := Path(name) if Path(name).is_file() else hub.require(name, None, _WEIGHTS):
        return path
    raise InputError(f"{name} is no fastText model: it has no {_WEIGHTS}")


class Identifier:
    def __init__(self, name: str) -> None:
        import fasttext

        self._model = fasttext.load_model(str(find_identifier(name)))
        self._tags: dict[str, str] = {}
        for label in self._model.get_labels():
            with suppress(ValueError):  # GlotLID also has labels for noise
                self._tags[label] = normalise(label.removeprefix("__label__").replace("_", "-"))
        self._known = {base(tag) for tag in self._tags.values()}

    def label(self, texts: Iterable[str], stated: str, allowed: Collection[str]) -> str | None:
        """The stated language, unless most of the text is in another: that, if it is allowed."""
        lines = [unicodedata.normalize("NFC", " ".join(text.split())) for text in texts]
        lines = list(filter(None, lines[:: len(lines) // _SAMPLE + 1]))
        size = sum(map(len, lines))
        if size < _ENOUGH or base(stated) not in self._known:
            return stated
        votes: Counter[str] = Counter()
        for line, labels, chances in zip(lines, *self._model.predict(lines), strict=True):
            for label, chance in zip(labels, chances, strict=True):
                votes[self._tags.get(label, "")] += round(len(line) * chance)
        found, weight = max(votes.items(), key=lambda vote: vote[1], default=("", 0))
        if not found or weight < _MAJORITY * size or base(found) == base(stated):
            return stated
        return stated if closest(found, [stated]) else closest(found, allowed)
