"""Watching the processes that a test has started."""

import time
from contextlib import suppress

import psutil


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)
    return result


def family(process):
    return psutil.Process(process.pid).children(recursive=True)


def title(process):
    """Ray and vLLM name their processes. One that has ended has no name."""
    with suppress(psutil.NoSuchProcess, IndexError):
        return process.cmdline()[0]
    return ""


def wait_until_ended(processes, seconds):
    def running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    with suppress(AssertionError):
        wait_for(lambda: not any(map(running, processes)), seconds)
    assert [process.cmdline()[:3] for process in processes if running(process)] == []
