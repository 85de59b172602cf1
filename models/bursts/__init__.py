"""Tell a burst from chance, and a follow-up from a new story."""
