"""The clusterer's few parameters."""

from typing import NamedTuple


class Parameters(NamedTuple):
    """A post's score for an event is

        vector_weight × vector cosine + (1 − vector_weight) × TF-IDF cosine
        + hashtag_weight × shared hashtag + activity_weight × ln(0.1 + recent posts)

    Two events are scored alike, without the last term.
    """

    join_above: float = 0.2
    merge_above: float = 0.36
    vector_weight: float = 0.28
    hashtag_weight: float = 0.15
    activity_weight: float = 0.02
    activity_half_life: float = 1200.0
    """Seconds."""
    prior_posts: float = 2000.0
    """How many of the stream's own posts it takes to outweigh the shipped word counts and centre."""
    idle_hours: float = 6.0
    """A one-post event retires after this long, and gains as much again each time it doubles."""
