import json
from datetime import UTC

from producers.lines import Record
from producers.pacing import paced


def test_posts_come_at_their_own_pace_and_a_long_gap_is_cut_short():
    seconds, now = [-9_000_000, 0, 30, None, 10, 90], [0.0]
    posts = [
        {"text": "雨", "created_at": None if s is None else 1_755_000_000 + s} for s in seconds
    ]
    records = [Record("test", json.dumps(post).encode()) for post in posts]
    played = paced(records, 30, UTC, lambda: now[-1], lambda pause: now.append(now[-1] + pause))
    assert [now[-1] for _ in played] == [0, 10, 11, 11, 11, 13]
