"""The report: one HTML page that holds its data, its style and its script."""
