"""`docmt prepare` and `docmt train`: from documents to examples, and from those to a model."""
