"""The passes over one document: each finds, has the findings mended, and flags what is left."""

import asyncio
from collections import Counter
from collections.abc import Collection, Sequence

from docmt.actors.language.glossary import Glossary
from docmt.actors.postedit import steering
from docmt.actors.postedit.demands import REWORDED, Demand, Finding, met, use_of
from docmt.actors.postedit.desk import Desk, Job
from docmt.actors.postedit.insertion import insertions
from docmt.actors.postedit.lines import Line
from docmt.actors.postedit.sheet import Change, Sheet
from docmt.actors.postedit.verification import changes_little, checked, keeps_terms
from docmt.actors.translator.retranslation import Retranslator
from docmt.schemas.settings.translation import Settings


class Passes:
    def __init__(
        self,
        sheet: Sheet,
        glossary: Glossary,
        settings: Settings,
        desk: Desk,
        engine: Retranslator | None,
        has_rules: bool,
    ) -> None:
        """With `has_rules`, the post-editor can judge the agreement of the document's language."""
        self._sheet, self._glossary, self._settings = sheet, glossary, settings
        self._desk, self._engine, self._pair = desk, engine, sheet.pair
        self._has_rules = has_rules

    async def glossary(self, lacking: Collection[int]) -> None:
        findings = []
        for at, line in enumerate(self._sheet.lines):
            if self._sheet.segment_of[at] in lacking:
                unused = self._glossary.unused(line.source, line.translation)
                if demands := [use_of(term) for term in Counter(unused).elements()]:
                    findings.append(Finding(at, demands))
        if findings and self._has_rules and self._engine and not self._engine.is_chat:
            lines = [self._sheet.lines[finding.line] for finding in findings]
            orders = [(each, insertions(each.source, self._glossary, self._pair)) for each in lines]
            drafts = await self._desk.ask(Job("glossary", self._pair, orders))
            findings = [f._replace(draft=draft) for f, draft in zip(findings, drafts, strict=True)]
        before = list(self._sheet.lines)
        for at, demands in (await self._retranslate("glossary", findings)).items():
            old, new = before[at].translation, self._sheet.lines[at].translation
            if not changes_little(old, new, demands):
                self._sheet.flag(self._sheet.segment_of[at], REWORDED)

    async def consistency(self) -> None:
        await self._mend("consistency", await self._find(self._settings.consistency))

    async def agreement(self) -> None:
        if not self._has_rules:
            return
        findings = await self._find("agreement")
        if self._settings.agreement == "forced":
            lines = self._sheet.lines
            changes = {
                finding.line: Change(finding.draft.text, [d.why for d in finding.demands])
                for finding in findings
                if finding.draft
                and keeps_terms(self._glossary, lines[finding.line], finding.draft.text)
            }
            self._sheet.apply("agreement", changes)
            findings = [finding for finding in findings if finding.line not in changes]
        await self._mend("agreement", findings)
        await self._mend("antecedent", await self._find("antecedents"))

    async def _find(self, task: str) -> list[Finding]:
        return await self._desk.ask(Job(task, self._pair, list(self._sheet.lines)))

    async def _mend(self, rule: str, findings: Sequence[Finding]) -> None:
        """What no new translation mends is flagged."""
        trusted = self._engine is not None and self._engine.is_chat  # it can decline a doubtful one
        done = await self._retranslate(rule, [f for f in findings if f.is_certain or trusted])
        for finding in findings:
            for demand in finding.demands:
                if demand not in done.get(finding.line, ()):
                    self._sheet.flag(self._sheet.segment_of[finding.line], demand.flag)

    async def _retranslate(self, rule: str, findings: Sequence[Finding]) -> dict[int, list[Demand]]:
        if self._engine is None:
            return {}
        async with asyncio.TaskGroup() as tasks:
            work = {f.line: tasks.create_task(self._best(f, self._engine)) for f in findings}
        results = {line: result for line, task in work.items() if (result := task.result())[1]}
        self._sheet.apply(
            rule,
            {line: Change(text, [d.why for d in own]) for line, (text, own) in results.items()},
        )
        return {line: own for line, (_, own) in results.items()}

    async def _best(self, finding: Finding, engine: Retranslator) -> tuple[str, list[Demand]]:
        """The first verified translation that meets all the demands, or else the most."""
        passage, line = self._sheet.passages[finding.line], self._sheet.lines[finding.line]
        old = line.translation
        best: tuple[str, list[Demand]] = (old, [])
        for round_ in steering.rounds(finding, passage, self._sheet.lines, self._glossary, engine):
            for candidate in await round_():
                text = checked(candidate, passage, old)
                if text and finding.demands[0].rule == "glossary" and not engine.is_chat:
                    text = await self._in_agreement(line._replace(translation=text))
                own = met(finding.demands, old, text, self._pair.target) if text else []
                if (
                    len(own) > len(best[1])
                    and changes_little(old, text, own, generously=own[0].rule == "glossary")
                    and keeps_terms(self._glossary, line, text)
                    and await self._keeps_agreement(old, text)
                ):
                    best = text, own
                if len(best[1]) == len(finding.demands):
                    return best
        return best

    async def _in_agreement(self, line: Line) -> str:
        """A model that only carries a term over may give it the wrong article."""
        if not self._has_rules:
            return line.translation
        found: list[Finding] = await self._desk.ask(Job("agreement", self._pair, [line]))
        return found[0].draft.text if found and found[0].draft else line.translation

    async def _keeps_agreement(self, old: str, new: str) -> bool:
        job = Job("verify", self._pair, [(old, new)])
        return not self._has_rules or all(await self._desk.ask(job))
