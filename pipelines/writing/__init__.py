"""The run folder: saving work as it arrives, resuming from it, and exporting it."""
