"""The four voices."""

from enum import StrEnum


class Voice(StrEnum):
    OWN = "own"
    NEWS = "news"
    PROMOTION = "promotion"
    COPY = "copy"


def voice_in_stream(form: Voice, seen_before: bool) -> Voice:
    """Give a post's voice from its form, and whether an earlier post had its fingerprint.

    An advert stays an advert however often it is pasted.
    """
    return Voice.COPY if seen_before and form is not Voice.PROMOTION else form
