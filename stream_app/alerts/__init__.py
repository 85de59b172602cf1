"""Alert rules, and the life of each alert."""
