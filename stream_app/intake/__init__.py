"""`POST /api/posts`: posts that a program pushes, confirmed once they are durable."""
