"""Takes a translated document through the glossary, and then the fixes in their order.

It awaits a post-editor for findings and the engine for new translations, so that both serve other
documents meanwhile.
"""

import logging
from copy import copy
from functools import cache, partial
from typing import Self

from docmt.actors.language.glossary import Glossary
from docmt.actors.postedit.demands import FAULT, FLAGS, TOO_LONG, use_of
from docmt.actors.postedit.desk import Desk
from docmt.actors.postedit.grammar import described
from docmt.actors.postedit.installation import missing
from docmt.actors.postedit.passes import Passes
from docmt.actors.postedit.sheet import Sheet, Unit, units
from docmt.actors.translator.translator import Translator
from docmt.schemas.document import Document
from docmt.schemas.errors import fault_in
from docmt.schemas.languages import Pair
from docmt.schemas.settings.translation import Settings
from docmt.schemas.usage import Usage

log = logging.getLogger(__name__)


class Reviser:
    def __init__(
        self, settings: Settings, desk: Desk, translator: Translator | None, usage: Usage
    ) -> None:
        self._settings, self._desk, self._usage = settings, desk, usage
        self._engine = translator.again if translator else None
        self._glossary = cache(partial(Glossary, settings.glossary))
        self._has_rules = cache(self._can_judge)
        rules = [*settings.fix, *["glossary"] * bool(settings.glossary)]
        rules += ["antecedent"] * ("agreement" in rules)
        self._stale = (*(FLAGS[rule] for rule in rules), TOO_LONG, FAULT)

    def through(self, translator: Translator) -> Self:
        """The same reviser, for another translator on the same engine."""
        other = copy(self)
        other._engine, other._usage = translator.again, translator.usage
        return other

    def _can_judge(self, pair: Pair) -> bool:
        """A glossary alone requires no tools, but a sentence-level model does better with them."""
        if self._settings.fix or not described(pair.target):
            return described(pair.target) is not None
        return self._engine is not None and not self._engine.is_chat and not any(missing(pair))

    async def revise(self, document: Document) -> Document:
        """A post-edited copy. Only a `DocmtError` gets out: other faults cost no translation."""
        settings = self._settings
        found = list(units(document, settings.edits_kept)) if settings.post_edits else []
        if not (open_ := [unit.first for unit in found if unit.is_open]):
            return document
        glossary = self._glossary(document.pair)
        try:
            sheet = await self._through_passes(document, found, glossary)
        except Exception as errors:
            error = fault_in(errors)
            log.error("Document %s could not be post-edited.", document.id, exc_info=error)
            sheet = Sheet(document, [], glossary)
            for index in open_:
                sheet.flag(index, f"{FAULT}: {error!r}")
        self._usage.post_edited += len(open_)
        return sheet.finished(open_, self._stale)

    async def _through_passes(
        self, document: Document, found: list[Unit], glossary: Glossary
    ) -> Sheet:
        fixes = self._settings.fix
        lacking = {
            unit.first: unit.source.text
            for unit in found
            if unit.is_open and glossary.unused(unit.source.text, unit.translation)
        }
        chosen = [unit for unit in found if fixes or unit.first in lacking]
        sheet, has_rules = Sheet(document, chosen, glossary), self._has_rules(document.pair)
        passes = Passes(sheet, glossary, self._settings, self._desk, self._engine, has_rules)
        await passes.glossary(lacking)
        for fix in fixes:
            await {"consistency": passes.consistency, "agreement": passes.agreement}[fix]()
        for index, source in lacking.items():
            for term in glossary.unused(source, sheet.translation(index)):
                sheet.flag(index, use_of(term).flag)
        return sheet
