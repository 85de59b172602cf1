"""Window jobs: topic refits and summaries, which run beside ingest."""
