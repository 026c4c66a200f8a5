"""Runs a document's plan. Every turn starts the moment the translations that it shows exist."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence

from docmt.actors.translator.admission import Admission
from docmt.actors.translator.attempts import Thread
from docmt.actors.translator.plan import Conversation
from docmt.actors.translator.planner import Planner
from docmt.actors.translator.script import Script
from docmt.actors.translator.turns import Turns
from docmt.schemas.document import Document, Outcome

_MOST_OPEN = 8192  # conversations of one document that exist as tasks at a time


class Scheduler:
    """One document on its way through the engine."""

    def __init__(
        self,
        document: Document,
        planner: Planner,
        turns: Turns,
        admission: Admission,
        rank: int,
        on_segment: Callable[[int], None],
    ) -> None:
        self._script = Script(document, planner)
        self._planner, self._turns, self._admission, self._rank = planner, turns, admission, rank
        self._aligned = planner.settings.aligned or document.laid_out
        self._on_segment = on_segment
        self._awaited: dict[int, asyncio.Event] = {}

    async def run(self) -> None:
        script = self._script
        for index in script.copy_wordless():
            self._on_segment(index)
        open_slots = asyncio.Semaphore(_MOST_OPEN)
        async with asyncio.TaskGroup() as tasks:
            for conversation in script.conversations:
                if not all(script.segments[index].done for index in conversation.segments):
                    await open_slots.acquire()
                    task = tasks.create_task(self._converse(conversation))
                    task.add_done_callback(lambda _: open_slots.release())

    async def _converse(self, conversation: Conversation) -> None:
        script = self._script
        for index in () if script.shows_references else conversation.context:
            if not (script.segments[index].done or script.segments[index].status):
                await self._awaited.setdefault(index, asyncio.Event()).wait()
        need = self._planner.need(conversation, script.passages, script.segments)
        turns, context = deque(conversation.turns), None
        while turns:
            async with self._admission.room_for(need, self._rank):
                if script.shows_references and len(turns) > 1:
                    await self._all_at_once(conversation)
                    return
                thread = Thread(context or script.opening(conversation))
                while turns:
                    await self._take(turn := turns.popleft(), thread, conversation)
                    context = thread.context = script.after(thread.context, turn)
                    if self._admission.overbooked:
                        break  # better that one conversation loses its prefix than all of them

    async def _all_at_once(self, conversation: Conversation) -> None:
        context = self._script.opening(conversation)
        async with asyncio.TaskGroup() as tasks:
            for turn in conversation.turns:
                tasks.create_task(self._take(turn, Thread(context), conversation))
                context = self._script.after(context, turn)

    async def _take(self, turn: Sequence[int], thread: Thread, conversation: Conversation) -> None:
        script = self._script
        for stretch in list(script.missing(turn)):
            passages = [script.passages[index] for index in stretch]
            thread.context = script.at(thread.context, stretch)
            outcomes = await self._turns.translate(passages, thread, self._aligned)
            covered = 0
            for index, outcome in zip(stretch, outcomes, strict=True):
                covered = outcome.covers or max(0, covered - 1)
                if covered or not script.segments[index].done:
                    self._settle(index, outcome, conversation.context)

    def _settle(self, index: int, outcome: Outcome, context: Sequence[int]) -> None:
        segment = self._script.segments[index]
        if outcome.translation:  # the model never sees the white space around a segment
            before, _, after = segment.source.partition(segment.source.strip())
            outcome.translation = before + outcome.translation + after
        self._script.settle(index, outcome, context)
        if awaited := self._awaited.pop(index, None):
            awaited.set()
        self._on_segment(index)
