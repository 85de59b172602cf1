"""The tables of corrections and of the search index."""
