"""Pashchenko et al., section 4.1: documents get the language that they are really in."""

from collections.abc import Collection, Iterator
from functools import partial

from docmt.actors.language.labelling import Identifier
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.replicas.step import Step, Worker
from docmt.pipelines.pools.steps import revise
from docmt.pipelines.reading.backlog import Backlog
from docmt.schemas.document import Document
from docmt.schemas.training import Prepared

_FOUND = "identified_languages"
_FOREIGN = "in another language"


def relabel(
    backlog: Backlog, identifier: str, allowed: Collection[str], pool: Pool, record: Prepared
) -> None:
    """A document in a language that is not allowed loses its segments."""
    revise(backlog, Step(f"the identifier {identifier}", partial(_load, identifier, allowed)), pool)

    def settled() -> Iterator[Document]:
        for document in backlog:
            if found := (document.model_extra or {}).pop(_FOUND, None):
                stated = [document.source_lang, document.target_lang]
                both = [(old, new) for old, new in zip(stated, found, strict=True) if old != new]
                if found[0] == found[1] or not all(new for _, new in both):
                    record.left_out[_FOREIGN] += len(document.segments)
                    document.segments, document.text = [], None
                else:
                    document.source_lang, document.target_lang = found
                    record.relabelled.update(f"{old} to {new}" for old, new in both)
                yield document

    with backlog.revising() as replace:
        replace(settled())


def _load(name: str, allowed: Collection[str]) -> Worker:
    identifier = Identifier(name)

    def identify(documents: list[Document]) -> None:
        for document in documents:
            stated = [document.source_lang, document.target_lang]
            sides = zip(*((s.source, s.reference or "") for s in document.segments), strict=True)
            found = [
                language and identifier.label(texts, language, allowed)
                for texts, language in zip(sides, stated, strict=True)
            ]
            if found != stated:
                setattr(document, _FOUND, found)

    return identify
