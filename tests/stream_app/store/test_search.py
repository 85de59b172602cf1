"""Whatever the index covers, a search gives what reading every post would."""

import time
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs
from sqlalchemy import func, select

from models.text import grams
from stream_app.pipeline.watches import Matcher
from stream_app.pipeline.windows import Period
from stream_app.query.parser import parse
from stream_app.runtime.retention import Retention
from stream_app.runtime.upkeep import Upkeep
from stream_app.store import search
from stream_app.store.database import Store
from stream_app.store.queries import Queries
from stream_app.store.schema import search_segments, search_shards
from stream_app.store.search import PostFilter, Search
from stream_app.store.search_index import SearchIndex
from tests.support.desk import Desk
from tests.support.town import FIRE, chatter, in_order, post, stamp, story

ODD = {
    "old": "颱風來了，ＭａｃＢｏｏｋ進水",
    "mac": "买了Mac电脑 😀",
    "machine": "machine 坏了",
    "apart": "台 风",
}
POSTS = [
    *in_order(
        chatter(200),
        story(FIRE, 60, 25, region="广东", source="forum"),
        [post(name, 5 + 40 * n, text, likes=n) for n, (name, text) in enumerate(ODD.items())],
    ),
    post("late", -30, "台风迟到的消息", reposts=7, lat=22.5, lon=114.1),
    *(post(f"tie-{n}", 100, f"同一时刻的第{n}条", comments=n % 3) for n in range(12)),
]
SEGMENT = 32


@pytest.fixture(autouse=True)
def _small_segments(monkeypatch):
    monkeypatch.setattr(grams, "SEGMENT", SEGMENT)


@pytest.fixture(scope="module")
def batch(enrich):
    [batch] = enrich(POSTS)
    return batch


def paged(found, wanted, limit):
    rows, after = [], None
    while True:
        page = found.page(wanted, limit, after)
        rows += page.rows
        if not (after := page.next):
            return rows


def ids(store, words):
    with store.read() as connection:
        return {row.id for row in Search(connection, 1).all(PostFilter(parse(words)))}


def score(row):
    return (row.positive or 0) - (row.negative or 0)


def cases(rows):
    """Give filters, each with a test that is written without SQL or the index."""
    fire = next(row.root for row in rows if row.id == "story-60-3")
    yield PostFilter(), lambda row: True
    for words in (
        "市",
        "市场",
        "岚川市场 -起火",
        "苹果 OR 台风",
        "苹果 NEAR/3 (雨伞|钢琴)",
        "-的",
        "鲸",
    ):
        matcher = Matcher({"q": words})
        yield PostFilter(parse(words)), lambda row, matcher=matcher: matcher.matches(row.text)
    middle = Period(stamp(70), stamp(100))
    yield PostFilter(period=middle), lambda row: middle.start <= row.created_at < middle.end
    yield (
        PostFilter(parse("火"), middle, event=fire),
        lambda row: row.root == fire and middle.start <= row.created_at < middle.end,
    )
    yield PostFilter(event=fire, copies=False), lambda row: row.root == fire and not row.copy
    yield PostFilter(regions=("广东", "上海")), lambda row: row.region == "广东"
    yield PostFilter(regions=("",), sources=("forum",)), lambda row: False
    yield PostFilter(not_regions=("广东",)), lambda row: row.region is None
    yield PostFilter(sentiments=("negative",)), lambda row: row.sentiment == "negative"
    yield PostFilter(voices=("own",)), lambda row: row.voice == "own"
    yield PostFilter(ids=("late", "mac")), lambda row: row.id in ("late", "mac")
    yield PostFilter(numbers=(1,)), lambda row: row.id == POSTS[0]["id"]


RANKS = {
    "shared": lambda row: (row.likes or 0) + (row.reposts or 0) + (row.comments or 0),
    "negative": lambda row: -score(row),
    "positive": score,
}


def test_every_filter_and_order_pages_as_a_reading_of_all_posts_does(
    new_database, batch, monkeypatch
):
    monkeypatch.setattr(search, "MOST_EXAMINED", 90)
    with Store(new_database(), durable=False) as store:
        Upkeep(store, Desk(store).take(batch).settings).finish()
        with store.write() as connection:  # leave a gap in the middle, besides the tail
            for table in (search_segments, search_shards):
                connection.execute(table.delete().where(table.c.segment == 1))
        with store.read() as connection:
            assert [*SearchIndex(connection, 1).gaps()] == [(33, 64), (129, len(POSTS))]
            found, rows = Search(connection, 1), [*Queries(connection).posts(1)]
            sorts = ["newest", "oldest", *RANKS]
            for number, (wanted, holds) in enumerate(cases(rows)):
                expected = [row for row in rows if holds(row)]
                for sort in sorts if number < 2 else [sorts[number % 5]]:
                    rank = RANKS.get(sort, lambda _: 0)
                    expected.sort(key=lambda row: (rank(row), row.key), reverse=sort != "oldest")
                    got = paged(found, replace(wanted, sort=sort), 60 if expected[59:] else 7)
                    assert [row.id for row in got] == [row.id for row in expected], (wanted, sort)
                assert found.count(wanted) == (len(expected), True)
            assert found.count(PostFilter(parse("市场")), most=5) == (5, False)


@pytest.mark.parametrize("indexed", [False, True])
def test_width_case_and_traditional_forms_are_ignored(batch, indexed):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch)
        if indexed:
            Upkeep(store, desk.settings).finish()
        assert ids(store, "台风") == ids(store, "颱風") == {"old", "late"}
        assert ids(store, "颱 -砚台") == {"old", "late", "apart"}
        assert ids(store, "ＭＡＣ") == {"mac"}
        assert ids(store, "macbook") == {"old"}
        assert ids(store, "😀") == {"mac"}
        assert ids(store, '"台 风"') == {"apart"}


def test_a_word_that_no_indexed_post_has_reads_no_post(batch, monkeypatch):
    with Store("a.db", durable=False) as store:
        Upkeep(store, Desk(store).take(batch, end=4 * SEGMENT).settings).finish()
        read = []
        monkeypatch.setattr(search, "normal", lambda text: read.append(text) or text)
        assert ids(store, "鲸鱼") == set()
        assert ids(store, "电脑") == {"mac"}
        assert read == [ODD["mac"]]


def test_the_index_forgets_what_retention_drops(enrich, new_database):
    [batch] = enrich(in_order(chatter(5 * 1440, every=120), story(FIRE, 600, 20)))
    word = grams.grams_of("岚川")[0]

    def held():
        with store.read() as connection:
            segments = connection.scalar(select(func.count()).select_from(search_segments))
            return segments, len(SearchIndex(connection, 1).holders(word, range(9)))

    with Store(new_database(), durable=False) as store:
        desk = Desk(store, retention_days=7, window_hours=24).take(batch).work()
        (upkeep := Upkeep(store, desk.settings)).finish()
        assert held() == (2, 20)
        with store.read() as connection:
            begun_before = SearchIndex(connection, 1).build(0)
        retention = Retention(store, desk.settings, lambda: time.time() + 9 * 86_400)
        while retention.step():
            pass
        with store.write() as connection:
            assert not SearchIndex(connection, 1).save(begun_before)
        assert held()[1] == 0
        upkeep.finish()
        assert held() == (2, 0)
        assert ids(store, "岚川") == set()
        assert ids(store, "-岚川") == {row["id"] for row in desk.export("posts")} != set()


def test_a_watch_finds_only_its_own_posts(batch):
    with Store("a.db", durable=False) as store:
        desk = Desk(store).take(batch, end=40).take(structs.replace(batch, watch="other"))
        Upkeep(store, desk.settings).finish()
        assert ids(store, "台风") == {"old"}


TEXTS = st.lists(st.text("台风a1 ，😀", max_size=9), min_size=1, max_size=6)


@settings(max_examples=40)
@given(TEXTS, st.text("台风a1 ，😀", min_size=1, max_size=4))
def test_the_grams_miss_no_text_that_holds_a_word(texts, word):
    shards, holding = grams.index(texts, []), {at for at, text in enumerate(texts) if word in text}
    for gram in grams.grams_of(word) if holding else ():
        assert holding <= set(grams.holders(shards[grams.shard_of(gram)], gram))
