"""The language of a source that names none, and text that is in the target language already."""

import logging
from collections import Counter
from typing import Any

from docmt.actors.language import identification, tags
from docmt.actors.language.passage import Passage
from docmt.pipelines.formats.source import Paragraphs
from docmt.schemas.document import Document, Segment, Status
from docmt.schemas.languages import base, english_name, is_language, normalise, script

log = logging.getLogger(__name__)

_SAMPLE = 20_000  # characters
_SHORTEST = 40  # characters of a segment whose language can be told


class Detector:
    def __init__(self) -> None:
        self._found: Counter[str] = Counter()

    def language(self, row: dict[str, Any], target: str | None) -> str | None:
        """Of too short a text: what its file says, or else that of the documents before it."""
        prose = tags.TAG.sub(" ", _sample(row))
        found = identification.source_language(prose, target) if prose.strip() else None
        declared = row.declared if isinstance(row, Paragraphs) else None
        if not found and declared and is_language(declared):
            found = base(normalise(declared))
            found = None if target and found == base(target) else found
        others = (each for each, _ in self._found.most_common() if not _is_same(each, target))
        if (found := found or next(others, None)) and prose.strip():
            self._found[found] += 1
        return found

    def report(self) -> None:
        if self._found:
            named = (
                f"{english_name(tag)} ({count:,})" for tag, count in self._found.most_common(8)
            )
            log.info(
                "Source languages detected, by document: %s. --from overrides.", ", ".join(named)
            )


def _sample(row: dict[str, Any]) -> str:
    if isinstance(text := row.get("text"), str):
        return text[:_SAMPLE]
    segments = row.get("segments")
    sources = (
        s.get("source") if isinstance(s, dict) else s
        for s in (segments[:500] if isinstance(segments, list) else ())
    )
    return "\n".join(source[:1000] for source in sources if isinstance(source, str))[:_SAMPLE]


def _is_same(source: str, target: str | None) -> bool:
    return bool(target and (base(source), script(source)) == (base(target), script(target)))


def copy_all_if_translated(document: Document) -> bool:
    """For a document whose language was detected. Says whether that is the target."""
    if document.source_lang and _is_same(document.source_lang, document.target_lang):
        document.source_lang = document.target_lang
        for segment in document.segments:
            _copy(segment)
        return True
    return False


def copy_translated(document: Document) -> None:
    """Only where every sentence is surely in the target language."""
    if not (document.source_lang and document.target_lang):
        return
    source, target = pair = document.pair
    if not identification.distinguishes(base(target), source):
        return
    for segment in document.segments:
        if segment.done or len(segment.source.encode()) < _SHORTEST:
            continue
        if identification.identify(segment.source, expected=source) == base(target):
            passage = Passage.of(segment, pair)
            sentences = (passage.part(*part).prose for part in passage.sentences())
            found = (identification.identify(sentence, expected=source) for sentence in sentences)
            if base(source) not in found and identification.is_written_in(passage.prose, target):
                _copy(segment)


def _copy(segment: Segment) -> None:
    if not segment.done:
        segment.translation, segment.status = segment.source, Status.COPIED
