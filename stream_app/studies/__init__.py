"""One-off analyses of a file or a store."""
