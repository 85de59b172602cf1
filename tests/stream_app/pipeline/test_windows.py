from datetime import datetime
from itertools import pairwise
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stream_app.pipeline.windows import DAY, HOUR, Calendar, Windows

CALENDAR = Calendar(ZoneInfo("Asia/Shanghai"), 4)
MIDNIGHT = round(datetime.fromisoformat("2025-08-20T00:00+08:00").timestamp() * 1000)


def hours(jobs, kind="window"):
    return [(job.start - MIDNIGHT) // HOUR for job in jobs if job.kind == kind]


@pytest.mark.parametrize("zone", ["Europe/London", "Asia/Kolkata", "America/Santiago"])
@given(
    st.sampled_from(["2025-03-29", "2025-10-25", "2025-09-06", "2025-04-05"]),
    st.sampled_from([1, 4, 24]),
)
def test_windows_tile_time_across_changes_of_the_clock(zone, day, length):
    calendar = Calendar(ZoneInfo(zone), length)
    start = round(datetime.fromisoformat(f"{day}T00:00Z").timestamp() * 1000)
    times = range(start, start + 3 * DAY, HOUR // 2)
    assert all(w.start <= time < w.end for time in times for w in [calendar.window(time)])
    assert all(a.end == b.start for a, b in pairwise(sorted(set(map(calendar.window, times)))))


def test_a_gap_has_its_empty_windows_and_a_day_follows_its_last_window():
    windows = Windows(pending={MIDNIGHT + 13 * HOUR, MIDNIGHT + 29 * HOUR})
    jobs = windows.close(CALENDAR, MIDNIGHT + 29 * HOUR, 7)
    assert hours(jobs) == [12, 16, 20, 24]
    assert [job.kind for job in jobs[7:11]] == ["window", "forecast", "day", "topics"]
    assert hours(windows.draft(CALENDAR, 7)) == [28]
    assert windows.draft(CALENDAR, 7) == []


def test_a_leap_of_years_closes_only_what_has_posts():
    windows = Windows(closed=MIDNIGHT, pending={MIDNIGHT + HOUR})
    jobs = windows.close(CALENDAR, MIDNIGHT + 900 * DAY, 7)
    assert (hours(jobs), hours(jobs, "day")) == ([0], [0])
