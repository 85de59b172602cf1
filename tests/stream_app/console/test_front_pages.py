"""Now, events and alerts, against counts made from the exported posts."""

import re
from collections import Counter
from datetime import datetime, timedelta
from html import unescape

import pytest
from msgspec.structs import replace
from sqlalchemy import event as sql_event

from stream_app.store.database import Store
from tests.support.api import client_of
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, at, chatter, in_order, post, story

NEWS = "【岚川市场火灾致{}人死亡】据岚川消防通报，岚川市场突发火灾已造成{}人死亡，{}"
PLEA = "实名举报望澜工地拖欠工资半年，工人讨薪被打伤住院，报警也没人管，求助有关部门"
PASTED = "#岚川市场突发火灾#岚川市场起火，请大家绕行北门，给消防车让出通道，不要围观"


@pytest.fixture(scope="module")
def batch(enrich):
    endings = "原因正在调查。", "现场仍在搜救。", "明火已被扑灭。", "周边道路封闭。"
    tolls = [
        post(f"news-{dead}-{n}", start + n, NEWS.format(dead, dead, ending), reposts=dead * n)
        for dead, start in ((3, 255), (2, 285))
        for n, ending in enumerate(endings)
    ]
    pasted = [post(f"pasted-{n}", 239 + n, PASTED, region="广东") for n in range(4)]
    plea = post("plea", 101, PLEA, likes=50_000)
    fire, concert = story(FIRE, 240, 40, region="浙江"), story(CONCERT, 30, 12, 15, "concert")
    [enriched] = enrich(in_order(chatter(320), fire, concert, tolls, pasted, [plea]))
    return enriched


@pytest.fixture(scope="module")
def desk(batch, tmp_path_factory):
    with Store(str(tmp_path_factory.mktemp("front") / "a.db"), durable=False) as store:
        yield Desk(store).take(batch).work()


@pytest.fixture(scope="module")
def client(desk):
    return client_of(desk)


@pytest.fixture(scope="module")
def fire(client):
    return next(e["id"] for e in client.get("/api/events").json()["items"] if "市场" in e["title"])


def counted(posts):
    feelings = Counter(post["sentiment"] for post in posts)
    names = "negative", "neutral", "positive"
    counts = {"posts": len(posts), "copies": sum(post["copy"] for post in posts)}
    return counts | {name: feelings[name] for name in names}


def between(posts, start, end):
    low, high = map(datetime.fromisoformat, (start, end))
    return [post for post in posts if low <= datetime.fromisoformat(post["created_at"]) < high]


def test_both_databases_count_what_was_stored_back_from_the_datas_time(batch, new_database):
    with Store(new_database(), durable=False) as store:
        desk = Desk(store).take(batch)
        client, posts = client_of(desk), desk.export("posts")
        now = client.get("/api/now?period=4h").json()
        event = client.get(f"/api/events/{now['events'][0]['id']}").json()
        assert client.get("/api/alerts").json()["items"] == now["alerts"] != []

    assert (now["start"], now["end"]) == (at(120).isoformat(), at(360).isoformat())
    recent = between(posts, now["start"], now["end"])
    assert now["counts"] == counted(recent)
    assert now["before"] == counted([post for post in posts if post not in recent])
    assert now["trend"]["step"] == event["timeline"]["step"] == "minutes"
    for bucket in now["trend"]["buckets"]:
        own = between(posts, bucket.pop("start"), bucket.pop("end"))
        assert bucket == counted(own)
    sizes = Counter(post["event_id"] for post in recent)
    assert [row["counts"]["posts"] for row in now["events"]] == sorted(sizes.values())[::-1][:10]
    assert all(sum(row["trend"]) == sizes[row["id"]] for row in now["events"])
    assert now["feed"][0]["id"] == posts[-1]["id"]

    own = [post for post in posts if post["event_id"] == event["id"]]
    assert event["counts"] == counted(own)
    for bucket in event["timeline"]["buckets"]:
        inside = between(own, bucket.pop("start"), bucket.pop("end"))
        assert bucket == counted(inside)
    assert {r["name"]: r["posts"] for r in event["regions"]} == Counter(p["region"] for p in own)
    assert event["voices"]["own"]["posts"] == sum(post["voice"] == "own" for post in own)


def test_an_event_folds_copies_and_follows_its_figure(client, fire):
    event = client.get(f"/api/events/{fire}").json()

    first = event["posts"]["earliest"][0]
    assert (first["id"], first["copies"]) == ("pasted-0", 3)
    assert event["posts"]["most_shared"][0]["id"] == "news-3-3"
    texts = [post["text"] for group in event["posts"].values() for post in group]
    assert len(texts) == len(set(texts)) == 9
    [toll] = event["story"]["figures"]
    assert [claim["count"] for claim in (*toll["earlier"], toll["latest"])] == [3, 2]
    assert "3 dead → 2 dead" in client.get(f"/events/{fire}").text
    assert [alert["rule"] for alert in event["alerts"]] == ["burst"]
    assert event["alert"] == event["alerts"][0]["severity"]


def test_a_figure_leads_to_the_posts_that_state_it(client, fire):
    [link] = re.findall(r'href="([^"]*figure=[^"]*)"', client.get(f"/events/{fire}").text)
    stating = client.get(f"/api{unescape(link)}").json()["items"]
    assert [post["id"] for post in stating] == [f"news-2-{n}" for n in range(4)]
    assert client.get("/api/posts?figure=dead::2").status_code == 400


@pytest.mark.parametrize("path", ["/", "/?period=4h", "/events", "/events/{}"])
def test_each_count_leads_to_just_that_many_posts(client, fire, path):
    page = client.get(path.format(fire)).text
    links = re.findall(r'<a href="(/posts\?[^"]+)"[^>]*>([\d,]+)</a>', page)
    links += re.findall(r'<a href="(/posts\?[^"]+)"[^>]*>(\d+) posts?</a>', page)
    links += re.findall(r'<a href="(/posts\?[^"]+)"[^>]*><title>[^<]*\n(\d+) posts?,', page)
    links = {href: count for href, count in links if not re.search("sentiment=|id=", href)}
    assert len(links) >= 3
    for href, count in [*links.items()][:20]:
        found = client.get(f"/api{unescape(href)}&limit=200").json()
        assert len(found["items"]) == min(int(count), 200), href


def test_a_period_of_odd_minutes_is_widened_to_the_hours_that_are_counted(client):
    now = client.get("/api/now?start=2025-03-01T09:20&end=2025-03-01T02:10Z").json()
    assert (now["start"], now["end"]) == (at(60).isoformat(), at(180).isoformat())


def test_pages_of_events_join_up_in_each_order(client):
    for order, rank in ("posts", "posts"), ("negative", "negative"):
        whole = client.get(f"/api/events?order={order}&limit=6").json()["items"]
        first = client.get(f"/api/events?order={order}&limit=1").json()
        rest = client.get(f"/api/events?order={order}&limit=5&cursor={first['next'] or 1}").json()
        assert first["items"] + rest["items"] == whole
        ranks = [row["counts"][rank] for row in whole]
        assert ranks == sorted(ranks, reverse=True)
    newest = client.get("/api/events?order=newest").json()["items"]
    assert min(row["counts"]["posts"] for row in newest) >= 3


def test_an_alert_is_acknowledged_muted_and_taken_back(client):
    [alert] = [
        a for a in client.get("/api/alerts?state=open").json()["items"] if "岚川" in a["title"]
    ]
    path = f"/alerts/{alert['id']}"
    assert alert not in client.get("/api/alerts?state=resolved").json()["items"]

    seen = client.post(f"/api{path}/acknowledge", json={}).json()
    muted = client.post(f"/api{path}/mute", json={"hours": 2}).json()
    times = (datetime.fromisoformat(t) for t in (muted["muted_until"], seen["acknowledged_at"]))
    assert timedelta(hours=2) <= next(times) - next(times) < timedelta(hours=2, minutes=5)
    assert client.post(f"/api{path}/mute", json={"hour": 2}).status_code == 422
    assert client.post(f"/api{path}/mute", json={"hours": 0}).status_code == 422

    for action, referer, page in (
        ("mute", "http://127.0.0.1/alerts?state=open", "/alerts?state=open"),
        ("acknowledge", "http://127.0.0.1//example.org/", "/example.org/"),
    ):
        options = {"headers": {"referer": referer}, "follow_redirects": False}
        answer = client.post(f"{path}/{action}", data={"undo": "true"}, **options)
        assert (answer.status_code, answer.headers["location"]) == (303, page)
    after = client.get(f"/api{path}").json()
    assert (after["acknowledged_at"], after["muted_until"]) == (None, None)


def test_an_item_that_needs_a_look_leads_to_its_post_and_can_be_dismissed(client):
    def listed(state):
        return [item["id"] for item in client.get(f"/api/review?state={state}").json()["items"]]

    items = client.get("/api/now").json()["review"]["items"]
    [item] = [item["id"] for item in items if item["quotes"][0]["post_id"] == "plea"]
    assert PLEA in re.sub("</?mark[^>]*>", "", client.get(f"/review/{item}").text)

    assert f'id="item-{item}"' in client.get("/?start=2025-03-01T12:00").text
    assert item in listed("open&start=2025-03-01T09:00&end=2025-03-01T10:00")
    assert item not in listed("open&start=2025-03-01T12:00")
    assert f'id="item-{item}"' not in client.post(f"/review/{item}/dismiss", data={"undo": 0}).text
    assert (item in listed("open"), listed("dismissed")) == (False, [item])
    client.post(f"/api/review/{item}/dismiss", json={"undo": True})
    assert (item in listed("open"), listed("dismissed")) == (True, [])


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/review/all-r0", 404, "no item"),
        ("/events/all-99999", 404, "no event `all-99999`"),
        ("/events/all-" + "9" * 30, 404, "no event"),
        ("/alerts/all-burst-0", 404, "no alert"),
        ("/events?watch=other", 404, "choose one of all"),
        ("/events?start=2025-03-02&end=2025-03-01", 400, "must start before"),
        ("/events?start=0001-01-01T00:00", 400, "1971"),
        ("/events?limit=0", 422, "`limit` is wrong"),
        ("/events?start=2025-03-02&end=2025-03-01&lang=zh", 400, "必须早于"),
    ],
)
def test_a_bad_request_gets_one_sentence_as_a_page_and_as_json(client, path, status, words):
    page, api = client.get(path), client.get(f"/api{path}")
    assert page.status_code == api.status_code == status
    assert words in api.json()["detail"]
    assert words in page.text


def test_a_century_is_drawn_in_few_columns(client):
    trend = client.get("/api/now?start=1975-01-01&end=2070-01-01").json()["trend"]
    assert len(trend["buckets"]) <= 201
    assert sum(bucket["posts"] > 0 for bucket in trend["buckets"]) == 1


def test_an_id_names_its_watch(batch):
    with Store("two.db", durable=False) as store:
        desk = Desk(store, watches=[{"name": "a"}, {"name": "a-区"}])
        desk.take(replace(batch, watch="a"), 0, 10).take(replace(batch, watch="a-区"), 10, 40)
        client = client_of(desk)
        assert client.get("/api/now").json()["counts"]["posts"] == 10
        [event] = client.get("/api/events?watch=a-区&limit=1").json()["items"]
        assert client.get(f"/api/events/{event['id']}").json()["counts"] == event["counts"]
        assert "/posts?watch=a-%E5%8C%BA&amp;" in client.get(f"/events/{event['id']}").text


def test_no_front_page_scans_a_table_or_a_whole_watch(desk, client, fire):
    alert = client.get("/api/alerts").json()["items"][0]["id"]
    client.app.state.desk.forget()
    with desk.store.read() as connection:
        statements, engine = {}, connection.engine

        def note(_connection, _cursor, statement, values, *_):
            statements[statement] = values

        sql_event.listen(engine, "before_cursor_execute", note)
        for path in "/", "/events", "/alerts", f"/alerts/{alert}", f"/events/{fire}?period=24h":
            assert client.get(path).status_code == 200
        for path in "/?period=4h", f"/events/{fire}", f"/posts?event={fire}&figure=dead::2":
            assert client.get(path).status_code == 200
        sql_event.remove(engine, "before_cursor_execute", note)
        plans = [
            (step.detail, statement)
            for statement, values in statements.items()
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values)
        ]
    growing = "posts|memberships|events|event_hours|region_hours|alerts|summaries|outbox|claims"
    growing += "|developments|echoes|review_items|review_posts"
    whole = re.compile(rf"SCAN ({growing})|SEARCH ({growing}).*\(watch=\?\)")
    # These read a few rows from one end of an index.
    at_an_end = re.compile(r"max\(region_hours|ORDER BY (memberships.post|review_items.listed_at)")

    def is_short(step, statement):
        return ("INDEX" in step or "region_hours" in step) and at_an_end.search(statement)

    assert len(plans) > 30
    assert [plan for plan in plans if whole.match(plan[0]) and not is_short(*plan)] == []
