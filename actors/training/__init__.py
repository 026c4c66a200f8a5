"""From documents to examples, and from examples to a model."""
