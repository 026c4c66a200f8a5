"""The translator pool: strategies plan, the scheduler runs the plan, an engine decodes."""
