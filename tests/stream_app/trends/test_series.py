"""Series from synthetic hourly sums."""

from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_app.pipeline.windows import HOUR, Calendar
from stream_app.trends.outlook import outlook
from stream_app.trends.series import Timeline

ZONE = ZoneInfo("Asia/Shanghai")
CALENDAR = Calendar(ZONE, 4)
START = round(datetime(2024, 3, 1, tzinfo=ZONE).timestamp() * 1000)


def rows(posts, start=START):
    return [(start + at * HOUR, n, 0, n, 0, 0, 0, 0, 0) for at, n in enumerate(posts) if n]


def test_a_silence_in_a_busy_feed_is_missing_and_a_subject_s_own_silence_is_zero():
    timeline = Timeline.of(rows([20] * 30 + [0] * 6 + [20] * 12), CALENDAR, "window")
    assert timeline.coverage.tolist() == [1] * 7 + [0.5, 0, 1, 1, 1]
    np.testing.assert_equal(timeline.whole["posts"][6:10], [80, 40, np.nan, 80])
    subject = rows([0] * 24 + [2] + [0] * 15 + [3])
    np.testing.assert_equal(timeline.series(subject)["posts"][5:], [0, 2, 0, np.nan, 0, 3, 0])
    life = {at: sums[0] for at, sums in timeline.life(subject)}
    np.testing.assert_equal(life, {6: 2, 7: 0, 8: np.nan, 9: 0, 10: 3})


def test_a_quiet_feed_s_nights_are_zero_and_its_lost_week_is_missing():
    day = [0] * 8 + [1, 0] * 8
    timeline = Timeline.of(rows(day * 5 + [0] * 24 * 7 + day * 5), CALENDAR, "window")
    windows = timeline.whole["posts"]
    assert windows[4:10].tolist() == [0, 0, 2, 2, 2, 2]
    assert np.isnan(windows[28:70]).all()
    assert np.isnan(timeline.whole.negative_share[4])


@pytest.mark.parametrize("zone", ["Asia/Kolkata", "Europe/Berlin"])
@given(st.lists(st.integers(0, 30), min_size=1, max_size=100).filter(any))
def test_days_hold_the_posts_of_their_local_dates_through_a_change_of_clock(zone, posts):
    zone = ZoneInfo(zone)
    hours = rows(posts, round(datetime(2024, 3, 30, 20, tzinfo=zone).timestamp() * 1000))
    expected = Counter()
    for time, count, *_ in hours:
        expected[datetime.fromtimestamp(time / 1000, zone).date()] += count
    calendar = Calendar(zone, 4)
    timeline = Timeline.of(hours, calendar, "day")
    days = zip(timeline.periods, timeline.whole["posts"], strict=True)
    assert {calendar.local(day.start).date(): n for day, n in days if n > 0} == expected


def test_a_gap_does_not_drag_a_forecast_down():
    posts = np.random.default_rng(0).poisson(50, 24 * 8)
    posts[-19:-4] = 0
    timeline = Timeline.of(rows(posts.tolist()), CALENDAR, "window")
    found = outlook(timeline, timeline.whole, CALENDAR, "window")
    assert found["volume"].values == pytest.approx([200] * 6, rel=0.1)


def test_no_posts_give_no_periods_and_no_forecast():
    timeline = Timeline.of([], CALENDAR, "day")
    assert outlook(timeline, timeline.series([]), CALENDAR, "day") == {}
