"""The background pool's work: each distinct note is condensed once, before translating begins."""

import hashlib
import json
import logging
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import groupby
from pathlib import Path

from docmt.actors import background, extras
from docmt.actors.background import CondenserCard
from docmt.actors.background.normalisation import is_normalised
from docmt.pipelines.pools.interface import Pool
from docmt.pipelines.pools.replicas.step import Step, Worker
from docmt.pipelines.pools.steps import carry
from docmt.pipelines.reading.backlog import Backlog, temporary_backlog
from docmt.pipelines.reading.corpus import Entry
from docmt.schemas.document import CONDENSED_NOTE, Document, Segment
from docmt.schemas.errors import InputError
from docmt.schemas.settings.translation import Settings

log = logging.getLogger(__name__)

JOURNAL = ".condensed-notes.jsonl"


def needed_condenser(settings: Settings, noted: Collection[str]) -> CondenserCard | None:
    """For sources in these languages, which have notes. Loads no weights."""
    if settings.condenser and not background.condenses(settings):
        raise InputError(f"--condenser needs --background {' or '.join(background.CONDENSERS)}")
    if settings.background not in (None, "none") and any(map(is_normalised, noted)):
        extras.require("tagging", "removing stop words from notes")
    return (
        background.describe(settings, noted) if noted and background.condenses(settings) else None
    )


def noted_languages(documents: Iterable[Document]) -> set[str]:
    return {d.pair.source for d in documents if any(segment.note for segment in d.segments)}


class Condensing:
    """Remembers what it has condensed; with a `folder`, also for the next attempt."""

    def __init__(
        self, card: CondenserCard, on_gpu: bool, folder: Path | None = None, resident: bool = False
    ) -> None:
        """A `resident` model stays loaded in this process between calls."""
        self.card = card
        load = partial(_load, card, on_gpu)
        self._step = Step(f"the condenser {card}", cache(load) if resident else load, on_gpu=on_gpu)
        self._journal = folder / JOURNAL if folder else None
        self._known: dict[str, str] = {}
        if self._journal and self._journal.exists():
            for line in self._journal.read_bytes().splitlines():
                with suppress(ValueError):  # a line that a kill has cut short
                    self._known |= json.loads(line)

    def revise(self, backlog: Backlog, pool: Pool) -> None:
        self.learn(backlog.unstored(), pool)
        with backlog.revising() as replace:
            replace(map(self.apply, backlog.unstored()))

    def learn(self, documents: Iterable[Document], pool: Pool) -> None:
        with temporary_backlog() as notes:
            notes.fill(Entry(note, "notes", "jsonl") for note in self._unknown(documents))
            if len(notes):
                log.info("Condensing %s distinct notes: %s.", f"{len(notes):,}", self.card)
                carry(notes, self._step, pool, self._keep)

    def apply(self, document: Document) -> Document:
        """Gives its segments their condensed notes, which must have been learned."""
        for segment in document.segments:
            if segment.note:
                setattr(segment, CONDENSED_NOTE, self._known[self._key(segment.note, document)])
        return document

    def _key(self, note: str, document: Document) -> str:
        facts = [self.card.name, *self.card.model, document.source_lang, note.split()]
        return hashlib.blake2b(json.dumps(facts).encode(), digest_size=12).hexdigest()

    def _unknown(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Each note travels as a document of its own, with the note as its source."""
        asked = set()
        for document in documents:
            for note in (segment.note for segment in document.segments if segment.note):
                if (key := self._key(note, document)) not in self._known and key not in asked:
                    asked.add(key)
                    segments = [Segment(source=" ".join(note.split()))]
                    yield Document(id=key, source_lang=document.source_lang, segments=segments)

    def _keep(self, notes: list[Document]) -> None:
        found = {str(note.id): note.segments[0].translation or "" for note in notes}
        self._known |= found
        if self._journal:
            with self._journal.open("a") as file:
                file.write(f"\n{json.dumps(found)}")


def _load(card: CondenserCard, on_gpu: bool) -> Worker:
    condenser = card.load(on_gpu)

    def condense(notes: list[Document]) -> None:
        for language, run in groupby(notes, lambda note: note.source_lang or ""):
            segments = [note.segments[0] for note in run]
            short = condenser.condense([segment.source for segment in segments], language)
            for segment, text in zip(segments, short, strict=True):
                segment.translation = text

    return condense
