"""Gets one passage translated: asks, checks, and a few times asks again, differently."""

from dataclasses import dataclass, replace
from typing import Any

from docmt.actors.language import protection
from docmt.actors.language.passage import Passage
from docmt.actors.language.scripts import full_stop
from docmt.actors.translator import checks
from docmt.actors.translator.admission import Admission
from docmt.actors.translator.checks import Verdict
from docmt.actors.translator.checks.candidate import Candidate
from docmt.actors.translator.context import Context
from docmt.actors.translator.engines.interface import (
    Declined,
    Engine,
    Overflow,
    Reply,
    Request,
)
from docmt.actors.translator.models.vocabulary import Vocabulary
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.prompts import rearm
from docmt.schemas.usage import Usage


@dataclass(frozen=True, slots=True)
class Attempt:
    """One way of asking."""

    marker: str | None = None
    """Hide protected text behind markers of this style."""
    remind: bool = False
    with_context: bool = True
    with_background: bool = True
    temperature: float = 0
    beam: int | None = None
    lossy: bool = False
    """Show the model characters outside its vocabulary, and flag the result."""
    without_full_stop: bool = False
    """So small a change is often enough to shake a sentence-level model out of a hallucination."""
    prefix: str = ""
    best: int = 1

    @property
    def hides_unknown(self) -> bool:
        return bool(self.marker) and not self.lossy

    def masked(self, passage: Passage, vocabulary: Vocabulary) -> protection.Masked:
        if not self.marker:
            return protection.Masked(passage.text, {})
        unknown = vocabulary.unknown(passage.text) if self.hides_unknown else []
        return protection.mask(passage.text, [*passage.protected, *unknown], self.marker)


_ALONE: dict[str, Any] = {"with_context": False, "with_background": False}
RAW = [Attempt()]
CHAT = [
    Attempt(),
    Attempt(protection.MARKERS[0], remind=True, temperature=0.3, beam=1),
    Attempt(protection.MARKERS[1], remind=True, temperature=0.7, beam=1, **_ALONE),
]
SENTENCE = [
    Attempt(protection.MARKERS[0]),
    Attempt(protection.MARKERS[1], beam=4, with_context=False),
    Attempt(protection.MARKERS[2], beam=2, lossy=True, without_full_stop=True, **_ALONE),
]


@dataclass(slots=True)
class Thread:
    """What the requests of one conversation share."""

    context: Context
    sent: int = 0
    """The length of the last prompt, which the next one should find in the cache."""


class Asker:
    def __init__(
        self, engine: Engine, planner: Planner, admission: Admission, usage: Usage
    ) -> None:
        self._engine = engine
        self._planner = planner
        self._chat = engine.card.chat
        self._admission = admission
        self._unknown = engine.vocabulary.unknown
        self._settings = planner.settings
        self.attempts = RAW if not self._settings.checks else CHAT if self._chat else SENTENCE
        self.usage = usage

    async def insist(
        self,
        passage: Passage,
        thread: Thread,
        attempts: list[Attempt] | None = None,
        most: int | None = None,
    ) -> Verdict:
        """The first reply that passes the checks, or else the last rejection."""
        verdict, max_tokens, unwritable = Verdict(""), self.max_tokens(passage), False
        left = (attempts or self.attempts)[:most]
        while left:
            attempt = left.pop(0)
            self.usage.retries += verdict.rejection is not None or attempts is not None
            try:
                candidate, *_ = await self.ask(passage, thread, attempt, max_tokens, unwritable)
            except Declined as cause:
                verdict = Verdict("", str(cause))
                continue
            verdict = self.judge(candidate)
            if verdict.rejection is None:
                if unwritable or (not attempt.hides_unknown and self._unknown(passage.text)):
                    verdict = replace(verdict, doubts=(*verdict.doubts, checks.UNWRITABLE))
                wanted = thread.context.background
                if wanted and wanted.note and not candidate.background:
                    verdict = replace(verdict, doubts=(*verdict.doubts, checks.WITHOUT_NOTE))
                return verdict
            if verdict.rejection == checks.UNWRITABLE and not (self._chat or unwritable):
                unwritable = True  # from here on the unknown token is forbidden
                left.insert(0, replace(attempt, beam=attempt.beam or max(2, self._settings.beam)))
            if candidate.cut_off and not checks.completeness.too_long(candidate):
                max_tokens = 4 * max_tokens + 1024  # a costly script, or a model that thinks first
        return verdict

    def max_tokens(self, passage: Passage) -> int:
        tokens = self._engine.vocabulary.count(passage.text)
        return 4 * tokens + 64 if self._chat else 3 * tokens + 16

    def judge(self, candidate: Candidate) -> Verdict:
        if self._settings.checks:
            return checks.judge(candidate)
        doubts = (
            name
            for name in (checks.CUT_OFF, checks.UNWRITABLE)
            if checks.REJECTIONS[name](candidate)
        )
        return Verdict(candidate.text, None, tuple(doubts))

    async def ask(
        self,
        passage: Passage,
        thread: Thread,
        attempt: Attempt,
        max_tokens: int,
        known_tokens_only: bool = False,
    ) -> list[Candidate]:
        """The best replies, unchecked. Context that does not fit is shed; the passage never is."""
        masked = attempt.masked(passage, self._engine.vocabulary)
        shown = masked.text.removesuffix(".") if attempt.without_full_stop else masked.text
        context = thread.context if attempt.with_context else thread.context.bare()
        context = context if attempt.with_background else replace(context, background=None)
        while True:
            messages, forced = self._planner.prompt(shown, passage.pair, context, attempt.remind)
            request = Request(
                messages,
                passage.pair,
                max_tokens,
                attempt.beam or self._settings.beam,
                attempt.temperature,
                self._settings.seed,
                known_tokens_only,
                forced or masked.hide(attempt.prefix),
                attempt.best,
            )
            try:
                reply = await self._engine.generate(request)
                break
            except Overflow:
                if (lighter := context.lighter()) is None:
                    raise
                context = lighter
        self._count(reply, passage, thread if context is thread.context else None)
        previous, candidates = context.pairs[-1][:2] if context.pairs else None, []
        seen = (
            context.background,
            request.messages[0]["content"] if self._engine.card.form else "",
        )
        for each in (reply, *reply.others):
            text = rearm(each.text) if self._chat else each.text.removeprefix(forced).lstrip()
            if shown != masked.text and text[-1:].isalnum():
                text += full_stop(passage.pair.target)
            restored = masked.restore(text)
            if restored is not None or self._chat:  # a chat model may have written the original
                candidates.append(
                    Candidate(passage, restored or text, each.cut_off, previous, each.score, *seen)
                )
        if not candidates:
            raise Declined(checks.PROTECTED_TEXT_CHANGED)
        return candidates

    def _count(self, reply: Reply, passage: Passage, thread: Thread | None) -> None:
        self.usage.requests += 1
        self.usage.prompt_tokens += reply.prompt_tokens
        self.usage.cached_tokens += reply.cached_tokens or 0
        self.usage.output_tokens += reply.output_tokens
        if reply.output_tokens:
            source_tokens = self._engine.vocabulary.count(passage.text)
            self._admission.observe_reply(source_tokens, reply.output_tokens)
        if thread:
            if thread.sent and reply.cached_tokens is not None:
                self._admission.observe_cache(thread.sent, reply.cached_tokens)
            thread.sent = reply.prompt_tokens
