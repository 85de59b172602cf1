"""Terms, negative surges, sensitive foci, forecasts and silence."""

import random
import re
import time
from urllib.parse import quote

import pytest
from msgspec.structs import replace

from producers.lines import Mode
from stream_app.alerts.announcer import Announcer
from stream_app.alerts.periodic import WindowRules
from stream_app.alerts.ticks import Ticker
from stream_app.pipeline.windows import HOUR, Job
from stream_app.store.alerts import Alerts
from stream_app.store.database import Store
from stream_app.store.findings import Findings
from stream_app.store.trends import ForecastRow
from tests.support.desk import Desk
from tests.support.town import FIRE, chatter, in_order, post, stamp, story

SUBJECTS = re.findall("..", "外卖快递房东物业老板客服食堂公交宽带银行室友中介健身理发驾校网课")
GRIPES = "太恶心了", "真让人愤怒", "气死我了", "烂透了", "垃圾到极点", "简直无耻", "太差劲了"
MINUTE = 60_000


def test_a_watched_term_fires_at_its_first_post_even_in_an_empty_store(watch):
    posts = [post("a", 0, "青禾牌奶粉喝出了虫子"), post("b", 30, "又是青禾，第二回了")]
    [alert] = watch(posts, terms=[{"query": "青禾", "severity": "critical"}]).export("alerts")
    assert (alert["rule"], alert["subject"], alert["severity"]) == ("term", "青禾", "critical")
    assert alert["fired_at"] == posts[0]["created_at"]


@pytest.mark.parametrize(
    ("before", "written"),
    [(3, "颱風"), (3, "#台风#"), (40, "台风")],
    ids=["traditional", "in a hashtag", "far into a long post"],
)
def test_a_terms_alert_shows_the_words_that_matched(watch, before, written):
    text = "今天排了很久的队，路上堵得一塌糊涂，店员态度也一般。" * before + f"听说{written}"
    [alert] = watch([post("a", 0, text)], terms=[{"query": "青禾 OR 台风"}]).export("alerts")
    [cited] = alert["evidence"]
    assert written in cited["text"]
    assert cited["text"] in text
    assert alert["title"].startswith("台风: ")
    assert quote("台风") in alert["link"]


def test_a_term_waits_for_its_authors_within_one_hour(watch):
    times = {"a": 0, "b": 70, "c": 140, "d": 151, "e": 161}
    posts = [post(name, minute, f"青禾的{SUBJECTS[minute % 16]}") for name, minute in times.items()]
    [alert] = watch(posts, terms=[{"query": "青禾", "authors": 3}]).export("alerts")
    assert alert["fired_at"] == posts[-1]["created_at"]


def test_a_term_fires_anew_after_a_calm(watch):
    posts = [post("a", 0, "青禾牌奶粉喝出了虫子"), post("b", 600, "青禾今天发了声明")]
    alerts = watch(posts, terms=[{"query": "青禾"}]).export("alerts")
    assert [alert["status"] for alert in alerts] == ["resolved", "firing"]


def test_anger_with_no_common_subject_is_a_negative_surge(watch):
    rng = random.Random(0)
    texts = [f"{subject}{gripe}" for subject in SUBJECTS for gripe in GRIPES]
    angry = [post(f"x{n}", 500 + n / 2, text) for n, text in enumerate(rng.sample(texts, 60))]
    [alert] = watch(chatter(560), angry, off=["burst"]).export("alerts")
    assert (alert["rule"], alert["severity"]) == ("negative-surge", "warning")
    assert "against a usual" in alert["history"][0]["reason"]


def test_the_demos_slow_grievance_raises_its_sensitive_foci(demo_batch):
    with Store("a.db") as store:
        alerts = Desk(store).take(demo_batch).work().export("alerts")
    foci = [alert for alert in alerts if alert["rule"] == "sensitive-focus"]
    assert foci
    assert all(c["post_id"].startswith("outage") for alert in foci for c in alert["evidence"])
    assert not [a for a in alerts if any("advert" in c["post_id"] for c in a["evidence"])]


def test_a_forecast_alert_fires_firms_up_and_resolves(watch):
    desk = watch(chatter(240)).work()
    for hours, (low, value) in enumerate(
        [(0.1, 0.3), (0.5, 0.7), (0.5, 0.8), (0.7, 0.8), (0, 0.2)]
    ):
        end = stamp(240) + hours * HOUR
        job = Job(1, "forecast", end - 4 * HOUR, end, 0, False)
        blank = dict.fromkeys(ForecastRow._fields, 0)
        own = {"step": "window", "series": "negative_share", "start": end}
        row = ForecastRow(**blank | own | {"value": value, "low": low, "high": 0.9})
        with desk.store.write() as connection:
            found, alerts = Findings(connection, 1), Alerts(connection, 1)
            for notice in WindowRules("all", job, found, alerts, desk.settings).forecasts([row]):
                Announcer(connection, desk.settings, "all", 1).announce(notice, Mode.REPLAY)
    [alert] = desk.export("alerts")
    assert [(update["status"], update["severity"]) for update in alert["history"]] == [
        ("firing", "info"),
        ("escalated", "warning"),
        ("resolved", "warning"),
    ]
    assert "70% (80% interval 50% to 90%)" in alert["history"][0]["reason"]


@pytest.fixture
def feed(enrich):
    """Give a desk, a function that feeds it, and one that ticks some minutes from now."""
    with Store("a.db") as store:
        desk = Desk(store)
        ticker = Ticker(store, desk.settings)

        def take(posts, mode=Mode.LIVE):
            [batch] = enrich(posts)
            desk.take(replace(batch, entries=tuple(replace(e, mode=mode) for e in batch.entries)))

        def after(minutes):
            ticker.tick(round(time.time() * 1000) + minutes * MINUTE)
            return [(alert["rule"], alert["status"]) for alert in desk.export("alerts")]

        yield take, after


def busy():
    return [p | {"id": f"{p['id']}-{n}"} for p in chatter(120, every=1) for n in range(4)]


def test_a_busy_live_feed_that_stops_is_reported_once(feed):
    take, after = feed
    take(busy())
    assert after(29) == []
    assert after(31) == after(300) == [("silence", "firing")]


def test_a_silence_ends_with_the_next_post(feed, monkeypatch):
    take, after = feed
    take(busy())
    after(31)
    later = time.time() + 3600
    monkeypatch.setattr(time, "time", lambda: later)
    take(chatter(2, start=180))
    assert after(0) == [("silence", "resolved")]


def test_a_replay_that_ends_is_no_silence(feed):
    take, after = feed
    take(busy(), Mode.REPLAY)
    assert after(300) == []


def test_in_a_thin_feed_the_wall_clock_resolves_a_story_and_finds_no_silence(feed):
    take, after = feed
    take(in_order(chatter(300, every=20), story(FIRE, 300, 8)))
    assert after(60) == [("burst", "firing")]
    assert after(190) == [("burst", "resolved")]
