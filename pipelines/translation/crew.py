"""What takes a document to its end under one set of settings: a translator, and a reviser."""

from collections.abc import Callable
from copy import copy
from typing import Self

from docmt.actors.postedit import markup
from docmt.actors.postedit.desk import Desk
from docmt.actors.postedit.reviser import Reviser
from docmt.actors.translator.translator import Translator
from docmt.pipelines.reading import layout
from docmt.schemas.document import Document
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage


class Crew:
    def __init__(self, settings: Settings, desk: Desk, translator: Translator | None) -> None:
        self.settings, self.translator, self._desk = settings, translator, desk
        self.usage = translator.usage if translator else Usage()
        self._reviser = Reviser(settings, desk, translator, self.usage)

    def variant(self, settings: Settings) -> "Crew":
        """One for other settings, on the same engine."""
        return Crew(settings, self._desk, self.translator and self.translator.variant(settings))

    def apart(self) -> Self:
        """The same, with a `usage` of its own."""
        assert self.translator
        other = copy(self)
        other.usage = Usage()
        other.translator = self.translator.counting(other.usage)
        other._reviser = self._reviser.through(other.translator)
        return other

    async def finish(
        self, document: Document, on_segment: Callable[[int], None] = lambda index: None
    ) -> Document:
        """The document itself gets only first translations, and the result is post-edited.

        So a document that is resumed from its drafts is edited as an unbroken one is.
        """
        if self.translator and not self.settings.edits_kept:
            await self.translator.translate(document, on_segment)
            await markup.restore(document, self._desk)
        return layout.finish(await self._reviser.revise(document))

    async def close(self) -> None:
        if self.translator:
            await self.translator.close()
