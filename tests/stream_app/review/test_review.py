"""Needs a look, over a synthetic fortnight of a quiet watch."""

import csv
import time
from datetime import datetime, timedelta

import pytest

from stream_app.errors import ServiceError
from stream_app.review.listing import ReviewList, dismiss
from stream_app.runtime.retention import Retention
from stream_app.store.database import Store
from tests.support.commands import contents, exported, windvane
from tests.support.desk import Desk

TABLES = ("review_items", "review_posts", "gripes")
SETTINGS = {"window_hours": 24}
COMPLAINT = "恳请住建局严查汐和苑物业，乱收费还威胁业主，我们多次投诉无果"
MOULD = {
    1: "三食堂的米饭是发霉的，恶心死了",
    4: "今天在三食堂又吃到发霉的米饭，真的服了",
    8: "三食堂米饭发霉不是一次两次了吧，气死",
    11: "室友说三食堂的米饭还是发霉的，再也不去了",
}
POPULAR = "门卫大叔给流浪猫搭了一个小房子，太可爱了"
SMALL_TALK = [
    "图书馆的晚霞真好看",
    "早起跑了五公里",
    "社团排练很顺利",
    "新买的书到了",
    "今晚去看球赛",
]


def post(day, text, author, minute=0, **fields):
    at = datetime.fromisoformat("2025-03-03T09:00+08:00") + timedelta(days=day, minutes=minute)
    return {
        "id": f"{day}-{minute}",
        "text": text,
        "author": author,
        "created_at": at.isoformat(),
    } | fields


def chatter(days):
    return [
        post(day, f"{text}，第{day}天", f"talker{at}", 100 + at, likes=at)
        for day in range(days)
        for at, text in enumerate(SMALL_TALK)
    ]


def in_order(posts):
    return sorted(posts, key=lambda each: each["created_at"])


@pytest.fixture(scope="module")
def fortnight(enrich):
    posts = [post(day, text, f"diner{day}") for day, text in MOULD.items()]
    posts += [
        post(2, COMPLAINT, "owner"),
        post(6, POPULAR, "passer", likes=30_000, reposts=500),
        post(9, "关注+转发，抽3位送出蓝牙耳机，周五开奖！", "shop", likes=90_000),
        post(10, "论文写不完了，好烦好累", "writer"),
    ]
    return enrich(in_order(posts + chatter(14)))[0]


@pytest.fixture
def desk(fortnight):
    with Store("windvane.db", durable=False) as store:
        yield Desk(store, **SETTINGS).take(fortnight).work()


def listed(enrich, posts, **settings):
    with Store(f"{time.monotonic_ns()}.db", durable=False) as store:
        desk = Desk(store, **SETTINGS, **settings)
        return desk.take(enrich(in_order(posts))[0]).work().export("review")


def test_the_list_holds_the_complaint_the_popular_post_and_the_grievance(desk):
    complaint, reach, grievance = desk.export("review")
    assert (complaint["kind"], complaint["text"]) == ("complaint", COMPLAINT)
    assert (reach["text"], reach["reason"]) == (POPULAR, "30,500 likes, reposts and comments")
    assert [each["text"] for each in grievance["evidence"]] == list(MOULD.values())
    assert (grievance["kind"], grievance["posts"], grievance["days"]) == ("grievance", 4, 4)
    assert grievance["listed_at"].startswith("2025-03-12")  # once the third day has ended
    assert {"发霉", "米饭"} <= set(grievance["keywords"])


def test_a_summary_shows_an_item_as_it_stood_then(desk):
    shown = {s["window_start"][5:10]: s["review"] for s in desk.export() if s["review"]}
    assert [*shown] == ["03-05", "03-09", "03-11"]
    assert [item["posts"] for item in shown["03-11"]] == [3]


def test_drafts_restarts_and_dismissals_change_no_item(desk, fortnight, new_database):
    with Store(location := new_database(), durable=False) as store:
        dismissed = None
        for start in range(0, len(fortnight.entries), 13):
            live = Desk(store, **SETTINGS).take(fortnight, start, start + 13).work()
            if not dismissed and (items := live.export("review")):
                assert items[0]["provisional"]
                with store.write() as connection:
                    dismiss(connection, dismissed := items[0]["id"])
        assert [item["kind"] for item in live.export("review")] == ["reach", "grievance"]
        with store.read() as connection:
            items = ReviewList(connection, "all", 1, live.settings.calendar())
            assert [item.id for item in items.dismissed()] == [dismissed]
            assert [item.kind for item in items.open(1)] == ["grievance"]
            with pytest.raises(ServiceError, match="no item `all-r999`"):
                items.posts("all-r999")
    assert contents(location, TABLES) == contents("windvane.db", TABLES)


def test_an_item_stays_until_it_is_dismissed_and_can_be_put_back(desk):
    first, *others = [item["id"] for item in desk.export("review")]
    assert "no item `nonsense`" in windvane("dismiss", others[0], "nonsense", status=1).stderr
    windvane("dismiss", first)
    assert [item["id"] for item in exported("review")] == others
    windvane("dismiss", first, "--undo")
    windvane("export", "review", "-o", "list.csv", "--lang", "zh")
    with open("list.csv", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows] == [first, *others]
    assert rows[1]["reason"] == "点赞、转发和评论共 30,500 次"


def test_a_late_complaint_is_listed_once(desk, enrich):
    late = "我实名举报：工地拖欠我们半年工资，多次反映没人管，请求劳动监察部门介入"
    desk.take(enrich([post(5, late, "builder")])[0]).work()
    desk.take(enrich([post(5, "操场的草绿了", "runner", 1)])[0]).work()
    texts = [item["text"] for item in desk.export("review") if item["kind"] == "complaint"]
    assert texts == [COMPLAINT, late]


def test_retention_leaves_an_item_its_counts_and_no_text(desk):
    settings = desk.settings.model_copy(update={"retention_days": 7})
    retention = Retention(desk.store, settings, lambda: time.time() + 9 * 86_400)
    while retention.step():
        pass
    complaint, reach, grievance = desk.export("review")
    assert (complaint["text"], complaint["evidence"], reach["reach"]) == (None, [], 30_500)
    assert grievance["posts"] == 4
    assert "乱收费" not in str(contents("windvane.db", [*TABLES, "summaries"]))


def test_one_writer_or_one_day_makes_no_grievance(enrich):
    one_writer = [post(day, text, "diner") for day, text in enumerate(MOULD.values())]
    one_day = [post(0, text, f"diner{at}", at) for at, text in enumerate(MOULD.values())]
    assert listed(enrich, one_writer) == listed(enrich, one_day) == []


def test_a_plot_is_no_complaint(enrich):
    assert listed(enrich, [post(0, f"这部电影的剧情：{COMPLAINT}", "viewer")]) == []


def test_a_complaint_inside_a_burst_is_left_to_the_summaries(enrich):
    crowd = [
        post(0, f"#汐和苑物业乱收费# 汐和苑物业乱收费，{at}栋业主也收到账单了", f"owner{at}", at)
        for at in range(1, 16)
    ]
    assert listed(enrich, [*crowd, post(0, f"#汐和苑物业乱收费# {COMPLAINT}", "owner", 20)]) == []


def test_a_complaint_in_the_tail_of_a_large_story_is_left_out_too(enrich):
    crowd = [
        post(
            0,
            f"#汐和苑物业乱收费# 汐和苑物业乱收费，{at}栋业主也收到账单了",
            f"owner{at}",
            800 + at,
        )
        for at in range(35)
    ]
    complaint = post(1, f"#汐和苑物业乱收费# {COMPLAINT}", "owner", -500)
    assert listed(enrich, [*crowd, complaint]) == []
    assert len(listed(enrich, [*crowd[:20], complaint])) == 1


def test_the_gravest_complaints_take_a_days_places_and_users_add_wrongs(enrich):
    texts = ["快递丢了，商家不退款，我要投诉", COMPLAINT, "宿舍门禁乱扣分，太过分了，我要投诉"]
    posts = [post(0, text, f"writer{at}", at) for at, text in enumerate(texts)]

    def complaints(**review):
        return [item["text"] for item in listed(enrich, posts, review=review)]

    assert complaints(complaints=1) == [COMPLAINT]
    assert complaints(complaints=5) == texts[:2]
    assert complaints(complaints=5, wrongs=["乱扣分"]) == texts
