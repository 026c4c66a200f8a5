"""From files to a backlog of documents that are ready to translate."""
