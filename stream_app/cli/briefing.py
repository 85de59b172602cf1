"""`windvane report`."""


def report() -> None:
    """Write a briefing."""
