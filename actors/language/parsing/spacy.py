"""spaCy, whose models are Python packages."""

import shlex
import sys
from collections.abc import Iterator
from importlib.metadata import version
from importlib.util import find_spec

from docmt.actors import extras
from docmt.actors.language.parsing.interface import Entity, Parse, Parser, Pipeline, Token
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base

_NEWS = "ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk"
_MODELS = {language: f"{language}_core_news" for language in _NEWS.split()} | {
    "en": "en_core_web",
    "zh": "zh_core_web",
    "no": "nb_core_news",
}
_SIZES = ("md", "lg", "sm")  # in the order of choice


def find(language: str) -> Pipeline | None:
    """None if spaCy has no model for the language."""
    family = _MODELS.get(base(language))
    return installed(*(f"{family}_{size}" for size in _SIZES)) if family else None


def installed(*names: str) -> Pipeline:
    """The first of these models that is there."""
    command = shlex.join([sys.executable, "-m", "spacy", "download", names[0]])
    extras.require("tagging", f"spaCy's model {names[0]}", then=command)
    if name := next(filter(find_spec, names), None):
        return Pipeline("spacy", name, version(name))
    raise InputError(f"spaCy's model {names[0]} is not installed; run: {command}")


class SpacyParser(Parser):
    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(pipeline)
        installed(pipeline.name)  # on a cluster, this may be another machine
        import spacy

        wanted = {"parser": pipeline.syntax, "ner": pipeline.entities}
        self._nlp = spacy.load(pipeline.name, exclude=[s for s in wanted if not wanted[s]])

    def _parse(self, texts: list[str]) -> Iterator[Parse]:
        for text in self._nlp.pipe(texts, batch_size=128):
            tokens = [
                Token(
                    *(token.text, token.idx, token.idx + len(token)),
                    *(token.lemma_, token.pos_, token.tag_, str(token.morph)),
                    head=None if token.head == token else token.head.i,
                    relation=token.dep_.lower(),
                )
                for token in text
            ]
            yield Parse(tokens, [Entity(entity.text, entity.label_) for entity in text.ents])
