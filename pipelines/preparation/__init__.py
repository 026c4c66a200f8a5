"""`docmt prepare`: from documents to a folder of training examples."""
