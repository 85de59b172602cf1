"""The service: pipeline, store, the two runtimes and the command line."""
