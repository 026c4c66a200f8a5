"""Retrieval alone: files with their `context` filled."""

import logging
import os
from collections.abc import Sequence

from pydantic import BaseModel

from docmt.pipelines.context.relevance import choose_scorer
from docmt.pipelines.formats import FORMATS, format_by_suffix
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.placement import on_best_device
from docmt.pipelines.pools.steps import retrieve_into
from docmt.pipelines.reading.backlog import temporary_backlog
from docmt.pipelines.reading.corpus import Corpus
from docmt.pipelines.reading.intake import admit_source
from docmt.pipelines.storage import Location
from docmt.pipelines.writing.export import write
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)


class Retrieved(BaseModel):
    documents: int = 0
    segments: int = 0
    segments_with_context: int = 0
    pairs: int = 0
    """The lengths of all the contexts together."""
    unreadable_rows: int = 0


def retrieve_files(
    inputs: Sequence[str | os.PathLike[str]],
    output: str | os.PathLike[str] | None,
    settings: Settings,
    pool: Pool,
) -> Retrieved:
    place = None if output in (None, "-") else Location.of(output or "")
    format_ = format_by_suffix(place.name) or "jsonl" if place else "jsonl"
    if place and (
        format_ not in ("jsonl", "parquet")
        or place.is_folder()
        or os.fspath(output or "").endswith("/")
    ):
        raise InputError(f"-o {place}: context needs one .jsonl or .parquet file to hold it")
    corpus = Corpus(inputs, settings, place, admit_source)
    corpus.spare(filter(None, [place]))
    result = Retrieved()

    def counted(document: Document) -> Document:
        result.documents += 1
        result.segments += len(document.segments)
        result.segments_with_context += sum(bool(s.context) for s in document.segments)
        result.pairs += sum(len(segment.context or ()) for segment in document.segments)
        return document

    with temporary_backlog(to_do=lambda segment: segment.context is None) as backlog:
        backlog.fill(corpus)
        result.unreadable_rows = corpus.unreadable_count
        if (work := backlog.seal()).documents:
            scorer = choose_scorer(settings, backlog.lacking_context)
            log.info("Retrieving context for %s segments with %s.", f"{work.segments:,}", scorer)
            scorer = on_best_device(scorer, settings, pool.has_gpu)
            retrieve_into(backlog, scorer, settings, pool)
        write(map(counted, backlog), FORMATS[format_], place)
    return result
