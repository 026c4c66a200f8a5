"""Translating a corpus, files or documents in memory; and saying what that would do."""
