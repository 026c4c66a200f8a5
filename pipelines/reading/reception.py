"""From a row to its documents: one for each target, with notes and earlier translations."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any

from docmt.pipelines.reading import detection
from docmt.pipelines.reading.intake import Admit, admit, admit_source, is_divisible
from docmt.pipelines.reading.notes import Notes
from docmt.pipelines.reading.previous import Previous
from docmt.schemas.document import Document
from docmt.schemas.errors import InputError, explain
from docmt.schemas.languages import Pair, is_language, normalise
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)


class Reception:
    def __init__(
        self, settings: Settings, admit_: Admit = admit, previous: Previous | None = None
    ) -> None:
        self._admit, self._previous = admit_, previous
        self._translates = admit_ is admit and not settings.edits_kept
        self._detector = detection.Detector() if admit_ in (admit, admit_source) else None
        self.notes = Notes(settings.notes) if settings.notes else None
        self.by_target = [
            settings.model_copy(update={"target_lang": target}) for target in settings.targets
        ] or [settings]

    def documents(
        self, row: Any, where: str, targets: list[Settings] | None = None
    ) -> list[Document]:
        """Raises as `admit` does. The source is cut, and given its notes, once for all targets."""
        own, *others = targets or self.by_target
        first = self._admitted(row, own, where)
        if self.notes:
            self.notes.join(first)
        documents = [first, *(self._like(first, row, settings, where) for settings in others)]
        for document in documents if self._translates else ():
            if self._previous:
                self._previous.fill(document, may_cut=is_divisible(row))
            if own.checks:
                detection.copy_translated(document)
        return documents

    def _like(self, first: Document, row: Any, settings: Settings, where: str) -> Document:
        """For another target: a copy of the first, unless something in it depends on the target."""
        if all(each.target_lang != first.source_lang for each in self.by_target):
            if not any(segment.done or segment.reference for segment in first.segments):
                return first.model_copy(update={"target_lang": settings.target_lang}, deep=True)
            settings = settings.model_copy(update={"source_lang": first.source_lang})
        document = self._admitted(row, settings, where)
        if len(first.segments) == len(document.segments):
            for noted, segment in zip(first.segments, document.segments, strict=True):
                segment.note, segment.section = noted.note, noted.section
        return document

    def _admitted(self, row: Any, settings: Settings, where: str) -> Document:
        """That the source is the target is a mistake only if the user has named just those two."""
        usual = settings.usual_pair or Pair("", "")
        if (
            not isinstance(row, dict)
            or row.get("source_lang")
            or settings.source_lang
            or usual.source
        ):
            if len(self.by_target) == 1:
                return self._admit(row, settings, where)
        elif self._detector:
            target = settings.target_lang or row.get("target_lang") or usual.target
            found = self._detector.language(row, _tag(target or None))
            settings = settings.model_copy(update={"source_lang": found})
        document = self._admit(row, settings.allowing_one_language(), where)
        if self._translates:
            detection.copy_all_if_translated(document)
        return document

    def report(self) -> None:
        if self._detector:
            self._detector.report()
        if self._previous:
            log.info("%s segments keep their previous translation.", f"{self._previous.reused:,}")

    def all_of(self, items: Iterable[Any]) -> Iterator[Document]:
        """Copies of the items as documents. A string is raw text."""
        for number, item in enumerate(items):
            row = {"text": item} if isinstance(item, str) else item
            try:
                row = row.model_dump() if isinstance(row, Document) else row
                for document in self.documents(row, f"document {number}"):
                    yield document.model_copy(deep=True)
            except ValueError as error:
                raise InputError(f"document {number}: {explain(error)}") from None
        self.report()


def _tag(name: Any) -> str | None:
    return normalise(name) if isinstance(name, str) and is_language(name) else None
