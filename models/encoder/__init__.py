"""One BERT pass with two heads: a similarity vector and sentence-level sentiment."""
