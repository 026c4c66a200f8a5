"""What flows through docmt: documents, their Arrow form, settings and language codes."""
