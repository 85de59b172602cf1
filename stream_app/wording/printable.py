"""Users' text on a line of ours."""

import re

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Keep a user's text from steering the terminal, or from starting a line of its own."""
    return _CONTROL.sub(" ", text)
