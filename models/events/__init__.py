"""Single-pass clustering of posts into events, and their descriptions."""
