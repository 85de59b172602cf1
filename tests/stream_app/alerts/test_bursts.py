"""What is a burst, how grave it is, and that one story has one alert."""

import random
from datetime import datetime
from itertools import pairwise
from urllib.parse import unquote

import pytest

from stream_app.store.database import Store
from tests.support.commands import contents
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, at, chatter, post, story

ADVERT = "正宗乳胶枕头限时特价，天然材质透气护颈，全国包邮到家，今天下单再送枕套一对"


def steps(alert):
    return [(update["status"], update["severity"]) for update in alert["history"]]


def minutes(time, start):
    return (datetime.fromisoformat(time) - at(start)).total_seconds() / 60


def test_a_fire_is_told_early_turns_critical_and_resolves(watch):
    fire = story(FIRE, 300, 16)
    [alert] = watch(chatter(720), fire).export("alerts")
    assert steps(alert)[:2] == [("firing", "warning"), ("escalated", "critical")]
    assert steps(alert)[-1] == ("resolved", "critical")
    assert minutes(alert["fired_at"], 300) <= 6
    assert 180 <= minutes(alert["resolved_at"], 300) <= 180 + 16
    assert alert["title"] == "岚川市场突发火灾"
    assert " authors in " in alert["history"][0]["reason"]
    assert alert["evidence"][0]["post_id"] == fire[0]["id"]
    texts = {p["id"]: p["text"] for p in fire}
    assert all(cited["text"] in texts[cited["post_id"]] for cited in alert["evidence"])
    assert alert["link"].startswith("https://")


def test_a_concert_of_any_size_stays_info_and_escalates_only_by_clear_steps(watch):
    [alert] = watch(chatter(420), story(CONCERT, 300, 300, every=0.2)).export("alerts")
    assert {severity for _, severity in steps(alert)} == {"info"}
    counts = [update["authors"] for update in alert["history"]]
    assert len(counts) > 1
    assert all(later >= 4 * earlier for earlier, later in pairwise(counts))


def test_a_drill_is_no_emergency(watch):
    drill = "#岚川市场消防演练#", "演练模拟市场起火", "市场火灾演练开始"
    [alert] = watch(chatter(400), story(drill, 300, 20)).export("alerts")
    assert alert["severity"] == "info"


def test_the_users_own_words_make_a_story_grave(watch):
    [alert] = watch(chatter(400), story(CONCERT, 300, 20), grave_words=["林澈"]).export("alerts")
    assert alert["severity"] == "critical"


@pytest.mark.parametrize(
    "posts",
    [
        story(FIRE, 300, 30, author="one account"),
        [post(f"ad-{n}", 300, f"{ADVERT} x{n}Qa") for n in range(47)],
        [post(f"ad-{n}", 300 + n / 9, f"{'快看好物推荐'[: n % 7]}{ADVERT}") for n in range(47)],
        story(FIRE, 1, 30),
        [p | {"created_at": "2025-03-01"} for p in story(FIRE, 300, 30)],
    ],
    ids=["one author", "a pasted advert", "near-copies", "a cold start", "dates with no time"],
)
def test_these_are_no_bursts(watch, posts):
    assert watch(chatter(400), posts).export("alerts") == []


def test_many_people_writing_the_same_few_grave_words_are_many_voices(watch):
    quake = [post(f"quake-{n}", 300 + n / 10, "地震了！") for n in range(15)]
    [alert] = watch(chatter(400), quake).export("alerts")
    assert alert["severity"] == "critical"


def test_posts_without_authors_still_count(watch):
    [alert] = watch(chatter(400), story(FIRE, 300, 16, author=None)).export("alerts")
    assert alert["severity"] == "critical"


def test_a_post_from_the_far_future_blinds_nothing(enrich):
    stray = post("stray", 60 * 24 * 300, "今天的晚霞特别好看，拍了好多照片")
    [batch] = enrich([*chatter(300), stray, *story(FIRE, 300, 16)])
    with Store("a.db") as store:
        assert [a["severity"] for a in Desk(store).take(batch).export("alerts")] == ["critical"]


def test_a_follow_up_under_a_new_hashtag_joins_the_alert(watch):
    follow_up = "#消防通报商户安置和赔偿方案#", "火灾受损商户今起登记", "岚川火灾商户领到补助"
    later = story(follow_up, 420, 12, name="later")
    desk = watch(chatter(480), story(FIRE, 300, 16), later)
    [alert] = desk.export("alerts")
    events = {p["id"]: p["event_id"] for p in desk.export("posts")}
    assert events[later[0]["id"]] != alert["event_id"]
    assert events[later[0]["id"]] in alert["event_ids"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            ("#成都一仓库突发火灾#", "成都仓库起火", "成都火灾浓烟很大"),
            ("#哈尔滨居民楼着火#", "哈尔滨居民楼发生火灾", "哈尔滨小区火灾"),
        ),
        (CONCERT, ("#体育馆看台坍塌#", "林澈巡演的看台塌了", "林澈演唱会场地坍塌有人被困")),
    ],
    ids=["another place", "danger to life after mild news"],
)
def test_another_crisis_is_never_swallowed(watch, first, second):
    alerts = watch(chatter(480), story(first, 300, 16), story(second, 400, 16)).export("alerts")
    assert len(alerts) == 2
    assert alerts[1]["severity"] == "critical"
    assert minutes(alerts[1]["fired_at"], 400) <= 8


def test_a_story_that_flares_up_again_keeps_its_id(watch):
    [alert] = watch(chatter(900), story(FIRE, 200, 8), story(FIRE, 800, 25)).export("alerts")
    statuses = [status for status, _ in steps(alert)]
    assert statuses[:3] == ["firing", "resolved", "firing"]
    assert alert["resolved_at"] is None


def test_a_subject_that_keeps_coming_back_is_a_new_alert_after_a_week(watch):
    starts = [200 + 2200 * turn for turn in range(6)]  # the last is 7.6 days after the first
    flares = [story(FIRE, start, 25) for start in starts]
    first, second = watch(chatter(starts[-1] + 60, every=20), *flares).export("alerts")
    assert [status for status, _ in steps(first)].count("firing") == 5
    assert 0 < minutes(second["fired_at"], starts[-1]) < 25


def test_a_rule_can_be_turned_off(watch):
    assert watch(chatter(400), story(FIRE, 300, 16), off=["burst"]).export("alerts") == []


def test_batch_sizes_restarts_and_the_database_change_nothing(new_database, demo_batch):
    rules, rng = {"terms": [{"query": "停电", "authors": 3}]}, random.Random(0)
    tables = ["alerts", "vigils", "choruses"]
    with Store("whole.db") as whole, Store(location := new_database()) as pieces:
        alerts = Desk(whole, alerts=rules).take(demo_batch).export("alerts")
        desk, start = Desk(pieces, alerts=rules), 0
        while start < len(demo_batch.entries):
            desk.take(demo_batch, start, start := start + rng.choice([1, 2, 17, 200]))
            if rng.random() < 0.1:
                desk.tracker.forget()
    assert {"burst", "term", "negative-surge"} <= {alert["rule"] for alert in alerts}
    assert contents(location, tables) == contents("whole.db", tables)


def test_a_typical_quote_says_something_of_the_story_without_its_hashtag(watch):
    fire = story(FIRE, 300, 4)
    asides = (
        "不敢去了，怎么会这样，真是没有想到啊",
        "我就在那边，刚才还好好的，一下子就这样了",
        "这是怎么回事呢，有没有人能出来说一下",
    )
    tagged = [post(f"tag-{n}", 304 + n, f"{FIRE[0]} {aside}") for n, aside in enumerate(asides)]
    [alert] = watch(chatter(330), fire, tagged, critical_authors=7).export("alerts")
    assert [cited["role"] for cited in alert["evidence"]] == ["earliest"] * 2 + ["typical"] * 2
    assert all("市场" in cited["text"] for cited in alert["evidence"])


def test_the_link_searches_for_the_words_of_the_title(watch):
    [alert] = watch(chatter(330), story(FIRE, 300, 6)).export("alerts")
    words = unquote(alert["link"].removeprefix("https://s.weibo.com/weibo?q=")).split()
    assert words
    assert all(word in "岚川市场突发火灾" for word in words)
