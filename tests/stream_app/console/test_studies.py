"""Topics, summaries, maps, comparisons and reports, against the posts that they lead to."""

import json
import re
from collections import Counter
from html import unescape
from itertools import combinations, islice
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace
from sqlalchemy import event as sql_event
from typer.testing import CliRunner

from producers.regions import PROVINCES
from stream_app.cli.main import app
from stream_app.console.map_figures import TILES
from stream_app.console.report_markdown import literal
from stream_app.errors import ServiceError
from stream_app.store.database import Store
from tests.support.api import client_of
from tests.support.desk import Desk
from tests.support.town import CONCERT, FIRE, chatter, in_order, post, story

MARKUP = "<script>x</script><img src=x>![a](http://a.example/i) | **c**"
FANS = "门票 舞台 歌单 抢票 应援 专辑 灯光 合唱 前排 偶像"
PAGES = "/topics", "/summaries", "/map", "/compare", "/compare?by=region", "/report"


@pytest.fixture(scope="module")
def batch(enrich):
    fire = story(FIRE, 250, 45, 2, region="浙江", lat=30.25, lon=120.15)
    concert = [
        post(f"concert-{n}", 10 + 7 * n, CONCERT[0] + "，".join(words), region="广东")
        | {"lat": 23.13, "lon": 113.26}
        for n, words in enumerate(islice(combinations(FANS.split(), 4), 0, 210, 7))
    ]
    text = f"{FIRE[0]}{'，'.join(FIRE[1:])}，朋友刚发来消息，楼下围了好多人\n# {MARKUP}"
    hostile = post("hostile", 301, text, region="<b>星", likes=99)
    appeal = post("appeal", 300, "希望警方彻查，给大家一个交代", lat=48.86, lon=2.35)
    [enriched] = enrich(in_order(chatter(400, every=8), fire, concert, [hostile, appeal]))
    return enriched


@pytest.fixture(scope="module")
def location(tmp_path_factory):
    return str(tmp_path_factory.mktemp("studies") / "a.db")


@pytest.fixture(scope="module")
def desk(batch, location):
    with Store(location, durable=False) as store:
        yield Desk(store).take(batch).work()


@pytest.fixture(scope="module")
def client(desk):
    return client_of(desk)


def api(client, path, **values):
    return client.get(f"/api{path}", params=values or None).raise_for_status().json()


def behind(client, link):
    return len(api(client, f"{unescape(link).lstrip('.')}&limit=200")["items"])


def test_topics_and_foci_count_the_posts_that_carry_their_labels(desk, client):
    posts, view = desk.export("posts"), api(client, "/topics")
    sizes = Counter(post["focus_id"] for post in posts)
    assert len(view["foci"]) > 1
    for focus in view["foci"]:
        assert sum(focus["series"]) == focus["counts"]["posts"] == sizes[focus["id"]]
        assert api(client, f"/topics/{focus['id']}")["counts"] == focus["counts"]
    fire = next(e for e in api(client, "/events")["items"] if "市场" in e["title"])
    assert [focus["title"] for focus in view["foci"]].count(fire["title"]) == 1
    sensitive = {focus["id"]: sum(focus["series"]) for focus in view["sensitive"]}
    assert (len(sensitive), sensitive["appealing-to-authorities"] > 0) == (4, True)


def test_a_curve_peaks_where_its_topic_does_and_its_cloud_has_its_words(client):
    topic = next(t for t in api(client, "/topics")["topics"]["items"] if "岚川" in t["title"])
    expected = {int(at): n for fit in topic["fits"] for at, n in fit["expected"].items()}
    assert max(expected, key=expected.get) == topic["series"].index(max(topic["series"])) == 4
    words = {word["word"] for word in api(client, f"/topics/{topic['id']}")["cloud"]["words"]}
    assert "火灾" in words
    assert "演唱会" not in words
    assert client.get(f"/topics/{topic['id']}").status_code == 200


@pytest.mark.parametrize("page", ["/topics", "/map", "/summaries", "/compare?by=region"])
def test_a_number_leads_to_as_many_posts(client, page):
    html = client.get(page).text
    plain = re.findall(r'href="(/posts\?[^"]+)"[^>]*>(\d+)</a>', html)
    drawn = re.findall(r'href="(/posts\?[^"]+)"[^>]*><title>(?:[^<\n]*\n)?(\d+) posts?\b', html)
    links = [*dict.fromkeys(plain + drawn)]
    links = links[:: len(links) // 6 + 1]
    assert len(links) > 1
    assert [behind(client, link) for link, _ in links] == [int(count) for _, count in links]


def test_summaries_are_paged_from_the_latest(desk, client):
    first = api(client, "/summaries", limit=1)
    second = api(client, "/summaries", limit=1, cursor=first["next"])
    texts = [page["items"][0]["text"] for page in (second, first)]
    assert (texts, second["next"]) == ([row["text"] for row in desk.export()], None)


def test_every_province_has_a_tile_of_its_own():
    assert set(TILES) == PROVINCES
    assert len({tile[:2] for tile in TILES.values()}) == len(PROVINCES)


def test_the_density_map_frames_the_posts_and_follows_a_topic(client):
    density = api(client, "/map")["density"]
    spots = [(round(s["lat"], 2), round(s["lon"], 2), s["posts"]) for s in density["spots"]]
    assert spots == [(30.25, 120.15, 45), (23.13, 113.26, 30)]
    assert (density["posts"], density["outside"]) == (75, 1)
    concert = next(layer["id"] for layer in density["topics"] if "林澈" in layer["title"])
    own = api(client, "/map", topic=concert)["density"]
    assert (own["frame"], round(own["spots"][0]["lat"], 2)) == (density["frame"], 23.13)
    assert api(client, "/map", box="120,30,121,31")["density"]["posts"] == 45
    assert client.get("/api/map?box=121,30,120,31").status_code == 400


def test_the_users_lines_are_drawn_where_they_cross_the_frame(desk, client):
    west, south, east, north = api(client, "/map")["density"]["frame"]
    lines = [[[west, north], [east, south]], [[0, 0], [1, 1]]]
    Path("lines.json").write_text(json.dumps({"type": "MultiLineString", "coordinates": lines}))
    own = client_of(Desk(desk.store, console={"geojson": "lines.json"}))
    assert '<path d="M0 0 1500 1000" class="outline">' in own.get("/map").text
    Path("lines.json").unlink()
    page = own.get("/map")
    assert (page.status_code, "lines.json cannot be read" in page.text) == (200, True)


def test_a_comparison_cuts_the_period_or_sets_regions_against_each_other(client):
    cut = api(client, "/compare", at="2025-03-01T12:00")["comparison"]
    assert [side["posts"] for side in cut["sides"]] == [60, 67]
    assert any("岚川" in e["title"] and e["change"]["value"] > 0.4 for e in cut["events"])
    regions = api(client, "/compare", by="region", region="Zhejiang", against="广东")
    sides = [(side["name"], side["posts"]) for side in regions["comparison"]["sides"]]
    assert sides == [("广东", 30), ("浙江", 45)]
    assert "between" in api(client, "/compare", at="2020-01-01T00:00")["note"]


def test_a_period_too_large_to_compare_says_what_to_do(client, monkeypatch):
    monkeypatch.setattr("stream_app.console.views.compare.MOST_COMPARED", 100)
    assert "choose a shorter one" in client.get("/compare?by=region").text
    assert api(client, "/compare", start="2025-03-01T12:00")["comparison"]


def test_a_large_period_is_sampled_from_end_to_end(client, monkeypatch):
    monkeypatch.setattr("stream_app.console.themes._SAMPLE", 25)
    monkeypatch.setattr("stream_app.store.subjects._SPARE", 2)
    cloud = api(client, "/topics", period="30d")["cloud"]
    assert cloud["sample"] == 25
    assert {"林澈", "市场"} <= {word["word"] for word in cloud["words"]}


def test_two_watches_are_compared(batch):
    with Store("two.db", durable=False) as store:
        desk = Desk(store).take(batch, 0, 20).take(replace(batch, watch="more"), 0, 50)
        page = client_of(desk).get("/compare?by=watch&end=2025-03-02").raise_for_status().text
        links = re.findall(r'href="(/posts\?[^"]+)" class="value">(\d+)</a>', page)
        assert [behind(client_of(desk), link) for link, _ in links] == [20, 50]


def test_both_databases_answer_every_page_before_and_after_the_posts(batch, new_database):
    with Store(new_database(), durable=False) as store:
        client = client_of(desk := Desk(store))
        assert [client.get(page).status_code for page in PAGES] == [200] * len(PAGES)
        desk.take(batch).work()
        assert api(client, "/report")["counts"]["posts"] == len(batch.entries)
        assert [client.get(page).status_code for page in PAGES] == [200] * len(PAGES)


@pytest.mark.parametrize("page", [*PAGES, "/topics/keeping-attention", "/report?download=md"])
def test_a_period_with_no_posts_is_an_empty_page(client, page):
    early = client.get(f"{page}{'&' if '?' in page else '?'}end=2020-01-01")
    assert (early.status_code, "岚川" in early.text) == (200, False)


def test_the_queries_of_a_period_walk_no_whole_watch(desk, client):
    with desk.store.read() as connection:
        statements = {}

        def note(_connection, _cursor, statement, values, *_):
            statements[statement] = values

        focus = api(client, "/topics")["foci"][0]["id"]
        client.app.state.desk.forget()
        sql_event.listen(connection.engine, "before_cursor_execute", note)
        for page in (*PAGES, f"/topics/{focus}"):
            client.get(page).raise_for_status()
        sql_event.remove(connection.engine, "before_cursor_execute", note)
        plans = [
            (step.detail, statement)
            for statement, values in statements.items()
            for step in connection.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", values)
        ]
    growing = "posts|memberships|labels|topics|events|subject_hours|region_hours|summaries"
    whole = re.compile(rf"SCAN ({growing})|SEARCH ({growing}).*\(watch=\?( AND kind=\?)?\)")
    at_an_end = re.compile(r"max\(region_hours|^SELECT memberships.post \nFROM memberships \n")
    assert len(plans) > 30
    walks = [plan for plan in plans if whole.match(plan[0]) and not at_an_end.search(plan[1])]
    assert not walks, "\n\n".join(map("\n".join, walks))


def written(location, *arguments):
    done = CliRunner().invoke(app, ["report", "--db", location, *arguments], catch_exceptions=False)
    assert done.exit_code == 0, done.stderr
    return done.stdout


def test_a_report_stands_alone_and_its_posts_stay_text(desk, client, location):
    fire = next(e for e in api(client, "/events")["items"] if "市场" in e["title"])
    written(location, "--event", fire["id"], "-o", "event.html")
    written(location, "--from", "2025-03-01 12:00", "-o", "period.html", "--lang", "zh")
    event, period = (Path(f"{name}.html").read_text("utf-8") for name in ("event", "period"))
    assert f"<h1>{fire['title']}</h1>" in event
    assert "共 67 条帖子" in period
    for page in (event, period):
        assert "&lt;script&gt;" in page
        assert "<svg" in page
        assert not re.search(r"<script|<img|<form|<b>星|url\(|@import", page)
        assert {*re.findall(r'(?:href|src)="([^#"][^"]*)"', page)} == {"data:,"}
    assert client.get(f"/report?event={fire['id']}&download=html").text == event


def test_a_markdown_report_has_no_markup_from_posts(client, location):
    text = written(location, "--link", "https://desk.example/")
    html = MarkdownIt("commonmark").enable("table").render(text)
    assert MARKUP in unescape(html)
    assert not re.search("<script|<img|<strong|<b>", html)
    assert html.count("<h1>") == 1
    assert {*re.findall(r'href="(\w+://[^/]+)', html)} == {"https://desk.example"}
    assert "127 posts" in html


@pytest.mark.parametrize(
    "text", ["- a", "1) a", "+ `a`", "=== ~~a~~", "> &amp; \\", "_a_ $b$", "#"]
)
def test_a_line_of_text_renders_as_itself(text):
    html = MarkdownIt("commonmark").enable("strikethrough").render(literal(text))
    assert unescape(html) == f"<p>{text}</p>\n"


def test_a_report_on_no_event_names_it_and_writes_nothing(desk, location):
    with pytest.raises(ServiceError, match="no event `all-99999`"):
        written(location, "--event", "all-99999", "-o", "a.html")
    assert not Path("a.html").exists()
