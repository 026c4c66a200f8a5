"""Python's cycle collector, tuned for the processes that are docmt's own."""

import gc


def collect_garbage_rarely() -> None:
    """Documents are many small objects; scanning them would take longer than making them."""
    gc.set_threshold(100_000, 20, 20)
