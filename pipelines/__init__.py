"""The dataflows, the file formats and the run folder."""
