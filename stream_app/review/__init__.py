"""The list of what needs a look, though it never bursts."""
