"""The demo feed tells its story in order, and looks enough like a real feed."""

import re
from collections import Counter
from datetime import datetime, timedelta

import pytest

from producers.demo.scenario import scenario


@pytest.fixture(scope="module", params=[0, 1])
def posts(request):
    return scenario(request.param)


def at(day, hour, minute=0):
    return datetime.fromisoformat(f"2025-08-{18 + day}T{hour:02d}:{minute:02d}+08:00")


def time_of(post):
    return datetime.fromisoformat(post["created_at"])


def saying(posts, pattern):
    return [post for post in posts if re.search(pattern, post["text"])]


def test_the_seed_decides_the_posts():
    assert scenario(7) == scenario(7)
    assert scenario(7) != scenario(8)


def test_posts_run_in_time_order_over_three_days(posts):
    times = [time_of(post) for post in posts]
    assert times == sorted(times)
    assert at(1, 0) <= times[0] < times[-1] < at(4, 0)
    assert 3300 <= len({post["id"] for post in posts}) == len(posts) <= 3700


def test_texts_differ_even_without_hashtags_and_emoticons(posts):
    bodies = {re.sub(r"#.+?#|\[.+?\]|\W", "", post["text"]) for post in posts}
    assert len(bodies) >= 0.85 * len(posts)


def test_the_incident_goes_from_nothing_to_dozens_of_authors_in_minutes(posts):
    reports = saying(posts, "汐和苑")
    start = time_of(reports[0])
    early = {post["author"] for post in reports if time_of(post) < start + timedelta(minutes=10)}
    assert at(2, 14, 20) <= start < at(2, 14, 25)
    assert len(early) >= 24


def test_the_complaint_starts_small_and_grows(posts):
    by_eight_hours = Counter(
        (time_of(post) - at(2, 16)) // timedelta(hours=8) for post in saying(posts, "芦汀")
    )
    evening, night, day, last_evening = (by_eight_hours[index] for index in range(4))
    assert 0 < evening + night < 20
    assert 2 * (evening + night) < day < last_evening / 2


@pytest.mark.parametrize(
    ("news", "happens"),
    [
        ("台风红色预警", at(1, 14)),
        ("登陆了|已于.*登陆|墨鸢登陆", at(2, 1, 40)),
        ("遇难", at(2, 18, 30)),
        ("2人遇难|2人死亡|更正", at(2, 22, 10)),
        ("绝杀", at(3, 21, 25)),
    ],
    ids=["red warning", "landfall", "first toll", "revised toll", "winning goal"],
)
def test_nothing_is_told_before_it_happens(posts, news, happens):
    assert time_of(saying(posts, news)[0]) >= happens


def test_many_accounts_paste_one_advert_within_seconds(posts):
    copies = saying(posts, "第二箱半价")
    assert len({post["text"] for post in copies}) == 1
    assert len({post["author"] for post in copies}) >= 40
    assert time_of(copies[-1]) - time_of(copies[0]) <= timedelta(seconds=5)


def test_a_repost_follows_its_parent(posts):
    position = {post["id"]: index for index, post in enumerate(posts)}
    reposts = [post for post in posts if "parent_id" in post]
    assert reposts
    assert all(position[post["parent_id"]] < position[post["id"]] for post in reposts)


def test_only_posts_from_the_coast_are_geotagged(posts):
    tagged = [post for post in posts if "lat" in post]
    assert {post["region"] for post in tagged} == {"浙江", "福建"}
    assert all(27 < post["lat"] < 29 and 120 < post["lon"] < 121.6 for post in tagged)
