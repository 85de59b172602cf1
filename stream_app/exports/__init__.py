"""The public form of what is stored."""
