"""The clusterer's few parameters, as `benchmarks/tune_events.py` sets them."""

from typing import NamedTuple


class Parameters(NamedTuple):
    """With v the vector cosine and w the TF-IDF cosine, a post's score for an event is

        ½ (vector_weight × v + (1 − vector_weight) × w) + ½ √(v × w)
        + hashtag_weight × shared hashtag
        − conflict_weight × hashtags on both sides that are not shared
        + activity_weight × ln(0.1 + recent posts) − smallness_weight / posts

    The root rewards agreement: words alone, or tone alone, make a weak match. Without a vector, or
    with a `vector_weight` of 0, v is taken to be w. Two events are scored on the first two lines.
    """

    join_above: float = 0.14
    merge_above: float = 0.4
    vector_weight: float = 0.3
    hashtag_weight: float = 0.15
    conflict_weight: float = 0.2
    activity_weight: float = 0.03
    smallness_weight: float = 0.15
    activity_half_life: float = 300.0
    """Seconds."""
    prior_posts: float = 300.0
    """How many of the stream's posts it takes to outweigh the shipped word counts and centre."""
    idle_hours: float = 6.0
    """A one-post event retires after this long, and gains as much again each time it doubles."""
