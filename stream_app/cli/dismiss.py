"""`windvane dismiss`."""


def dismiss() -> None:
    """Take items off the list of what needs a look."""
