"""Stanza, for the languages that spaCy lacks. Left to itself, it goes online at every load."""

import json
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from docmt.actors import extras
from docmt.actors.language.parsing.interface import Entity, Parse, Parser, Pipeline, Token
from docmt.schemas.errors import InputError
from docmt.schemas.languages import base, english_name

_BATCH = 256  # texts
_CODES = {"bua": "bxr", "ku": "kmr", "kv": "kpv", "se": "sme"}  # where Stanza's is not BCP 47's
_STEPS = ("tokenize", "mwt", "pos", "lemma", "depparse", "ner")


def find(language: str) -> Pipeline:
    code, name = _CODES.get(base(language), base(language)), english_name(base(language))
    download = shlex.join([sys.executable, "-c", f'import stanza; stanza.download("{code}")'])
    extras.require("stanza", f"tagging {name}", then=download)
    from stanza.resources.common import DEFAULT_RESOURCES_VERSION
    from stanza.resources.default_packages import default_treebanks

    models = _models(code)
    # A few of Stanza's languages have only a tokenizer, which nothing but the index tells.
    if not ("pos" in models if _index().exists() else code in default_treebanks):
        raise InputError(f"neither spaCy nor Stanza has a tagger for {name}")
    files = [f"{step}/{model}.pt" for step, model in models.items() if model != "identity"]
    if not files or not all((_index().parent / code / file).exists() for file in files):
        raise InputError(f"Stanza's model for {name} is not installed; run: {download}")
    return Pipeline("stanza", code, DEFAULT_RESOURCES_VERSION)


def _index() -> Path:
    """Lists the models of all languages. Any download leaves it beside their folders."""
    from stanza.resources.common import DEFAULT_MODEL_DIR

    return Path(DEFAULT_MODEL_DIR, "resources.json")


def _models(code: str) -> dict[str, str]:
    """What `stanza.download` fetches, by step. The lemmatizer `identity` has no file."""
    index = json.loads(_index().read_bytes()) if _index().exists() else {}
    default = index.get(code, {}).get("packages", {}).get("default", {})
    return {step: default[step] for step in _STEPS if step in default}


class StanzaParser(Parser):
    def __init__(self, pipeline: Pipeline) -> None:
        super().__init__(pipeline)
        find(pipeline.name)  # on a cluster, this may be another machine
        import stanza

        wanted = {"depparse": pipeline.syntax, "ner": pipeline.entities}
        self._nlp = stanza.Pipeline(
            pipeline.name,
            dir=str(_index().parent),
            processors=[step for step in _models(pipeline.name) if wanted.get(step, True)],
            download_method=None,
            use_gpu=False,
            logging_level="ERROR",
        )

    def _parse(self, texts: list[str]) -> Iterator[Parse]:
        for at in range(0, len(texts), _BATCH):
            for text in self._nlp.bulk_process(texts[at : at + _BATCH]):
                tokens: list[Token] = []
                for sentence in text.sentences:
                    tokens += [_token(word, len(tokens)) for word in sentence.words]
                yield Parse(tokens, [Entity(entity.text, entity.type) for entity in text.ents])


def _token(word: Any, sentence_start: int) -> Token:
    """Stanza counts a sentence's words from 1, and gives a root the head 0."""
    return Token(
        *(word.text, word.parent.start_char, word.parent.end_char),
        *(word.lemma or word.text, word.upos or "X", word.xpos or "", word.feats or ""),
        head=sentence_start + word.head - 1 if word.head else None,
        relation=word.deprel or "",
    )
