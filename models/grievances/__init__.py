"""Posts that tell of a wrong: how serious one is, and which of them recur."""
