"""The driver's loop: saves and shows a pool's work until it ends, in whatever way."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from queue import Empty

import pyarrow as pa

from docmt.pipelines.pools.interface import Flow
from docmt.pipelines.pools.mailbox import Mail
from docmt.pipelines.progress import Progress
from docmt.pipelines.reading.backlog import Work
from docmt.pipelines.writing.recorder import Recorder
from docmt.schemas import arrow
from docmt.schemas.document import Document
from docmt.schemas.run import Draft

_TICK = 0.5  # seconds between looks at the mailbox


def follow(flow: Flow, work: Work, recorder: Recorder, post_edits: bool) -> Mail:
    """Returns the last mail, which has the totals."""
    with closing(Progress(work.segments, post_edits)) as progress:
        try:
            while True:
                mail, ended = _receive(flow, recorder.add_documents, recorder.add_drafts)
                if ended:
                    return mail
                if mail.began or mail.retrieved:
                    progress.follow(mail.usage, mail.retrieved)
                recorder.save_if_due()
        except BaseException as stop:
            with suppress(Exception):  # the pool may be what failed
                flow.hurry()
                _receive(flow, recorder.add_documents, recorder.add_drafts, seconds=0)
            with suppress(Exception):  # and so may the disk
                recorder.save()
                if recorder.run.lasting:
                    stop.add_note("Finished work is saved; the same command goes on from there.")
            raise


def receive_all(flow: Flow, add_documents: Callable[[list[Document]], None]) -> Iterator[Mail]:
    """For work that keeps no drafts: hands on the documents, and gives each tick's mail."""
    ended = False
    while not ended:
        mail, ended = _receive(flow, lambda block: add_documents(arrow.from_table(block)))
        yield mail


def _receive(
    flow: Flow,
    add_documents: Callable[[pa.Table], None],
    add_drafts: Callable[[list[Draft]], None] = lambda drafts: None,
    seconds: float = _TICK,
) -> tuple[Mail, bool]:
    """Hands on what arrives within the seconds, and says whether the flow has ended."""
    deadline, finished = time.monotonic() + seconds, []
    ended, error = False, None
    with suppress(Empty):
        while not ended and time.monotonic() < deadline + _TICK:
            block = flow.blocks.get(timeout=max(0, deadline - time.monotonic()))
            if block is None or isinstance(block, Exception):
                ended, error = True, block
            else:
                add_documents(block)
                finished += block["key"].to_pylist()
    mail = flow.collect(finished)
    add_drafts(mail.drafts)
    if error := mail.error or error:  # the replica's own account is clearer than Ray's
        raise error
    return mail, ended
