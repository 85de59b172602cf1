from hypothesis import given
from hypothesis import strategies as st

from stream_app.pipeline.clock import Clock

HOUR = 3_600_000


def watermarks(*hours, lanes=None):
    clock, lanes = Clock(), lanes or [0] * len(hours)
    posts = enumerate(zip(hours, lanes, strict=True))
    return [clock.advance(hour * HOUR, lane, at) // HOUR for at, (hour, lane) in posts]


def test_far_off_times_among_ordinary_posts_move_nothing():
    assert max(watermarks(9000, 10, 10, 10, 9000, 10, 9000, 11, 9000, 11)) == 11
    assert max(watermarks(500, 500, 500, 9000, 100, 9000, 100, 9000)) == 500


def test_a_sparse_stream_still_moves_on():
    assert watermarks(10, 20, 30, 40, 50)[-1] == 30


def test_the_slowest_lane_holds_the_watermark_until_it_falls_silent():
    found = watermarks(*[10] * 6, *[50] * 6000, lanes=[0, 1] * 3 + [0] * 6000)
    assert (found[1000], found[-1]) == (10, 50)


@given(st.lists(st.tuples(st.integers(2, 500), st.integers(0, 2)), min_size=1))
def test_the_watermark_never_goes_back_or_past_the_posts(posts):
    hours, lanes = zip(*posts, strict=True)
    found = watermarks(*hours, lanes=lanes)
    assert found == sorted(found)
    assert found[-1] <= max(hours)
