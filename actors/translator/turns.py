"""Translates the segments of one turn, cutting what is too long and dividing what was joined."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from docmt.actors.language import pairing, protection, tags
from docmt.actors.language.passage import Passage
from docmt.actors.language.splitting import Range, halve_until, trim
from docmt.actors.translator import checks
from docmt.actors.translator.attempts import Asker, Attempt, Thread
from docmt.actors.translator.checks import Verdict
from docmt.actors.translator.checks.candidate import Candidate, lines
from docmt.actors.translator.context import Exchange
from docmt.actors.translator.engines.interface import Declined
from docmt.actors.translator.planner import Planner
from docmt.schemas.document import Outcome, Status

T = TypeVar("T")

_MOST_LEFT_UNTRANSLATED = 0.25  # of a segment cut into pieces; with more, the segment fails


class Turns:
    def __init__(self, planner: Planner, asker: Asker) -> None:
        self._planner = planner
        self._asker = asker

    async def translate(
        self, passages: Sequence[Passage], thread: Thread, aligned: bool
    ) -> list[Outcome]:
        """An outcome for each segment. Unless `aligned`, the first may cover them all."""
        if len(passages) == 1:
            return [_outcome(await self._segment(passages[0], thread))]
        if self._planner.by_paragraph:
            return list(map(_outcome, await self._running(passages, thread, self._segment)))
        reply = await self._ask_once(passages, thread, Attempt())
        if reply and (verdicts := self._divide(reply, passages)):
            return [
                _outcome(await self._segment(passage, thread) if verdict.rejection else verdict)
                for passage, verdict in zip(passages, verdicts, strict=True)
            ]
        if reply and not aligned and not (verdict := self._asker.judge(reply)).rejection:
            first = _outcome(verdict)
            first.covers = len(passages)
            return [first, *(Outcome(translation="", status=first.status) for _ in passages[1:])]
        self._asker.usage.retries += 2
        half = len(passages) // 2
        return [
            *await self.translate(passages[:half], thread, aligned),
            *await self.translate(passages[half:], thread, aligned),
        ]

    async def _ask_once(
        self, passages: Sequence[Passage], thread: Thread, attempt: Attempt
    ) -> Candidate | None:
        whole = self._planner.cutter.joined(passages)
        try:
            [reply] = await self._asker.ask(whole, thread, attempt, self._asker.max_tokens(whole))
        except Declined:
            return None
        return reply

    async def _running(
        self,
        passages: Sequence[Passage],
        thread: Thread,
        alone: Callable[[Passage, Thread], Awaitable[Verdict]],
    ) -> list[Verdict]:
        """As running text. A group whose reply has lost a sentence is done again in halves."""
        if len(passages) == 1:
            return [await alone(passages[0], thread)]
        reply = await self._ask_once(passages, thread, self._asker.attempts[0])
        if reply and (verdicts := self._share_out(reply, passages)):

            async def settled(passage: Passage, verdict: Verdict) -> Verdict:
                return await alone(passage, thread) if verdict.rejection else verdict

            return await self._all(map(settled, passages, verdicts))
        self._asker.usage.retries += 2
        halves = passages[: len(passages) // 2], passages[len(passages) // 2 :]
        first, second = await self._all(self._running(h, thread, alone) for h in halves)
        return first + second

    async def _all(self, work: Iterable[Awaitable[T]]) -> list[T]:
        """A conversation is admitted to a chat model for one request at a time."""
        if self._planner.card.chat:
            return [await each for each in work]
        return await asyncio.gather(*work)

    def _share_out(self, reply: Candidate, passages: Sequence[Passage]) -> list[Verdict] | None:
        checking = self._planner.settings.checks
        text = checks.repair(reply.text, reply.source) if checking else reply.text
        if reply.cut_off or not (parts := pairing.divide(text, passages)):
            return None
        own = (replace(reply, source=p, text=t) for p, t in zip(passages, parts, strict=True))
        verdicts = list(map(self._asker.judge, own))
        return None if any(checks.FEWER_SENTENCES in v.doubts for v in verdicts) else verdicts

    def _divide(self, reply: Candidate, passages: Sequence[Passage]) -> list[Verdict] | None:
        """Each segment's lines of the reply, if it is certain that they are that segment's."""
        checking = self._planner.settings.checks
        written = lines(checks.repair(reply.text, reply.source) if checking else reply.text)
        if reply.cut_off or len(written) != len(lines(reply.source.text)):
            return None
        remaining, verdicts, shifted = iter(written), [], 0
        for passage in passages:
            own = [line for _, line in zip(lines(passage.text), remaining, strict=False)]
            text = ("\n\n" if "\n\n" in passage.text else "\n").join(own)
            candidate = Candidate(passage, text, background=reply.background)
            verdicts.append(self._asker.judge(candidate))
            shifted += checking and _looks_shifted(candidate)
        return None if shifted > 1 else verdicts  # a merged or split line upsets its neighbours too

    async def _segment(self, passage: Passage, thread: Thread) -> Verdict:
        if not passage.has_words:
            return Verdict(passage.text)
        parts = self._planner.cutter.pieces(passage)
        if len(parts) == 1:
            return await self._piece(passage, thread)
        if self._planner.card.chat and not self._planner.by_paragraph:
            verdicts = await self._in_order(passage, parts, thread)
        else:
            groups = (
                [passage.part(*p) for p in own]
                for own in self._planner.cutter.groups(passage, parts)
            )
            done = await self._all(self._running(own, thread, self._piece) for own in groups)
            verdicts = [verdict for own in done for verdict in own]
        failures = [(p, v.rejection) for p, v in zip(parts, verdicts, strict=True) if v.rejection]
        untranslated = sum(end - start for (start, end), _ in failures)
        if untranslated > _MOST_LEFT_UNTRANSLATED * len(passage.text):
            return Verdict("", failures[0][1])
        return _joined(passage, parts, verdicts)

    async def _in_order(
        self,
        passage: Passage,
        parts: list[Range],
        thread: Thread,
        attempts: list[Attempt] | None = None,
    ) -> list[Verdict]:
        """Pieces one after another, each shown the one before."""
        context, verdicts = replace(thread.context.bare(), pairs=thread.context.pairs[-1:]), []
        for piece in (passage.part(*part) for part in parts):
            verdicts.append(verdict := await self._piece(piece, Thread(context), attempts))
            if attempts and verdict.rejection:
                break
            if piece.has_words and not verdict.rejection:
                context = replace(context, pairs=[Exchange(piece.text, verdict.text)])
        return verdicts

    async def _piece(
        self, passage: Passage, thread: Thread, attempts: list[Attempt] | None = None
    ) -> Verdict:
        if not passage.has_words:
            return Verdict(passage.text)
        hidden = passage.protected
        if unknown := self._planner.vocabulary.unknown(passage.text):
            hidden = protection.merged(passage.text, [*hidden, *unknown])
            if not protection.has_letters(protection.without(passage.text, hidden)):
                return Verdict("", "written in characters outside the vocabulary")
        if not attempts and (loose := passage.loosened()) is not passage:
            # One try with placeholders. If they are lost, the tags are put back by alignment.
            if not self._planner.card.chat:  # it would copy a word that clings to a placeholder
                passage = replace(passage, text=tags.set_apart(passage.text))
            verdict = await self._asker.insist(passage, thread, most=1)
            self._asker.usage.retries += bool(verdict.rejection)
            return await self._piece(loose, thread) if verdict.rejection else verdict
        verdict = await self._asker.insist(passage, thread, attempts)
        if attempts or not verdict.rejection:
            return verdict

        # The last resort is to ask for less at once.
        parts, doubts = passage.sentences(), []
        if hidden and verdict.rejection == checks.PROTECTED_TEXT_CHANGED:
            around = (trim(passage.text, *gap) for gap in protection.between(passage.text, hidden))
            parts = [(start, end) for start, end in around if start < end]
            doubts = ["translated around protected text"]
        elif len(parts) == 1 and not self._planner.card.chat and passage.text.count(" ") > 8:
            halves = halve_until(passage.text, parts[0], lambda part: part != passage.text, hidden)
            parts, doubts = list(halves), ["translated in halves"]
        elif len(parts) == 1:
            return verdict
        once = [replace(self._asker.attempts[0], marker=protection.MARKERS[0], remind=True)]
        verdicts = await self._in_order(passage, parts, thread, once)
        return verdict if verdicts[-1].rejection else _joined(passage, parts, verdicts, doubts)


def _looks_shifted(line: Candidate) -> bool:
    unlike = not 0.65 * line.expected_length - 5 < line.length < 1.5 * line.expected_length + 10
    return unlike or checks.fidelity.number_missing(line)


def _joined(
    passage: Passage,
    parts: Sequence[Range],
    verdicts: Sequence[Verdict],
    doubts: Sequence[str] = (),
) -> Verdict:
    """One verdict from the pieces'. A piece that failed keeps its source, and is flagged."""
    texts, found = [], [*doubts]
    for (start, end), verdict in zip(parts, verdicts, strict=True):
        texts.append(passage.text[start:end] if verdict.rejection else verdict.text)
        found += verdict.doubts
        if verdict.rejection:
            found.append(f"partly untranslated: {verdict.rejection}")
    return Verdict(passage.rebuild(parts, texts), None, tuple(dict.fromkeys(found)))


def _outcome(verdict: Verdict) -> Outcome:
    if verdict.rejection:
        return Outcome(status=Status.FAILED, flags=[verdict.rejection])
    status = Status.FLAGGED if verdict.doubts else Status.OK
    return Outcome(translation=verdict.text, status=status, flags=[*dict.fromkeys(verdict.doubts)])
