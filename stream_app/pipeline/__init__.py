"""The two stages, enrich and track, and the records that pass between them."""
