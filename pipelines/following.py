"""The driver's loop: saves and shows a pool's work until it ends, in whatever way."""

import time
from contextlib import closing, suppress
from queue import Empty

from docmt.pipelines.backlog import Work
from docmt.pipelines.mailbox import Mail
from docmt.pipelines.pool import Flow
from docmt.pipelines.progress import Progress
from docmt.pipelines.recorder import Recorder

_TICK = 0.5  # seconds between looks at the mailbox


def follow(flow: Flow, work: Work, recorder: Recorder) -> Mail:
    """Returns the last mail, which has the totals."""
    with closing(Progress(work.segments)) as progress:
        try:
            while True:
                mail, ended = _receive(flow, recorder, _TICK)
                if ended:
                    return mail
                if mail.began:
                    progress.show(mail.usage)
                recorder.save_if_due()
        except BaseException as stop:
            with suppress(Exception):  # the pool may be what failed
                flow.hurry()
                _receive(flow, recorder, 0)
            with suppress(Exception):  # and so may the disk
                recorder.save()
                if recorder.run.lasting:
                    stop.add_note("Finished work is saved; the same command goes on from there.")
            raise


def _receive(flow: Flow, recorder: Recorder, seconds: float) -> tuple[Mail, bool]:
    """Hands the recorder what arrives within the seconds, and says whether the flow has ended."""
    deadline, finished = time.monotonic() + seconds, []
    ended, error = False, None
    with suppress(Empty):
        while not ended and time.monotonic() < deadline + _TICK:
            block = flow.blocks.get(timeout=max(0, deadline - time.monotonic()))
            if block is None or isinstance(block, Exception):
                ended, error = True, block
            else:
                recorder.add_documents(block)
                finished += block["key"].to_pylist()
    mail = flow.collect(finished)
    recorder.add_drafts(mail.drafts)
    if error := mail.error or error:  # the replica's own account is clearer than Ray's
        raise error
    return mail, ended
