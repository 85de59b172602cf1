"""The formats of files: each gives tables of rows, and knows nothing of posts."""
