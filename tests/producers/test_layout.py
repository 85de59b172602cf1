"""Which column is which. The headings are the crawlers' own, and the rows are synthetic."""

import json

import pytest

from producers.errors import InputError
from producers.hints import Hints
from producers.layout import Layout
from producers.post import decode_record, parse_post
from tests.support.files import BEIJING, as_csv, as_lines, read, save

TEXT, TIME, EPOCH = "小区停水了", "2024-05-01 09:30:00", 1714527000
COMMENT = {"comment_id": "9", "create_time": EPOCH, "content": TEXT, "user_id": "7"}
SHAPES = {
    "weibo-search": (
        {
            "id": "9",
            "bid": "x",
            "user_id": "7",
            "用户昵称": "风",
            "微博正文": TEXT,
            "发布位置": "外滩",
        }
        | {
            "点赞数": "1.2万",
            "发布时间": TIME[:16],
            "发布工具": "iPhone",
            "retweet_id": "",
            "ip": "广西",
        },
        {"author": "7", "likes": 12_000, "region": "广西", "parent_id": None},
    ),
    "weiboSpider": (
        {"微博id": "9", "微博正文": TEXT, "发布位置": "无", "发布时间": TIME, "转发数": "10万+"},
        {"region": None, "reposts": 100_000},
    ),
    "weibo-crawler": (
        {"id": "9\t", "正文": TEXT, "日期": TIME[:10], "完整日期": TIME, "源微博id": "3\t"}
        | {"源微博正文": "原文", "源微博日期": "2020-01-01", "位置": "北京·故宫"},
        {"parent_id": "3", "region": "北京"},
    ),
    "the Weibo API": (
        {"id": 9, "text": '<a href="/x">小区</a>停水了', "source": "荣耀V30", "attitudes_count": 2}
        | {"created_at": "Wed May 01 09:30:00 +0800 2024", "user.id": 7},
        {"author": "7", "likes": 2},
    ),
    "Weibo comments": (
        COMMENT
        | {"create_time": EPOCH + 28_800, "create_date_time": f"{TIME}+08:00", "note_id": "3"}
        | {"parent_comment_id": "9", "ip_location": "评论机器人"},
        {"parent_id": "3", "region": None},
    ),
    "Douyin": (
        {"aweme_id": "9", "title": TEXT, "desc": TEXT, "create_time": EPOCH, "liked_count": "None"},
        {"source": "douyin", "likes": None},
    ),
    "Douyin comments": (COMMENT | {"aweme_id": "3"}, {"source": "douyin", "parent_id": "3"}),
    "Xiaohongshu": (
        {"note_id": "9", "title": "小区", "desc": "停水了", "video_url": "v", "time": EPOCH * 1000}
        | {"last_update_time": EPOCH * 1000 + 9_000_000, "ip_location": "泰国"},
        {"source": "xiaohongshu", "text": "小区\n停水了", "url": None, "region": "泰国"},
    ),
    "Xiaohongshu comments": (
        COMMENT | {"note_id": "3", "pictures": "", "like_count": "5"},
        {"source": "xiaohongshu", "parent_id": "3", "likes": 5},
    ),
    "Bilibili": (
        {"video_id": "9", "title": TEXT, "desc": "-", "create_time": EPOCH, "video_danmaku": "1"}
        | {"video_comment": "4", "video_url": "v"},
        {"source": "bilibili", "comments": 4, "url": "v"},
    ),
    "Bilibili comments": (
        COMMENT | {"parent_comment_id": "0", "video_id": "3", "sign": "签名"},
        {"source": "bilibili", "parent_id": "3"},
    ),
    "by hand": (
        {
            "ID": '="9"',
            "平台": "抖音",
            "内容": TEXT,
            "日期": "2024/5/1",
            "时间": "9:30",
            "评论": "4",
        },
        {"source": "douyin", "comments": 4},
    ),
    "in English": (
        {"Post ID": 9.0, "Message": TEXT, "Published At": "May 1, 2024 9:30 AM", "Source": "Forum"},
        {"source": "forum"},
    ),
}


@pytest.mark.parametrize("saved", [as_csv, as_lines])
@pytest.mark.parametrize("shape", SHAPES)
def test_each_crawlers_columns_are_known(shape, saved):
    row, own = SHAPES[shape]
    found = read(save("posts", saved([row])))
    expected = {"id": "9", "text": TEXT, "source": "weibo"} | own
    assert {field: found.column(field)[0] for field in expected} == expected
    assert found.times() == [TIME]


def test_the_mapping_is_told_as_the_option_would_state_it():
    row = {"_id": "9", "content": TEXT, "created_at": TIME, "source": "iPad", "user": {"_id": "7"}}
    assert read(save("a.jsonl", as_lines([row]))).told == [
        'text=content, created_at=created_at, id=_id, source="weibo", author=user._id'
    ]


def test_objects_may_differ_in_their_keys():
    post, comment = SHAPES["Douyin"][0], SHAPES["Douyin comments"][0] | {"comment_id": "8"}
    found = read(save("a.jsonl", as_lines([post, comment])))
    assert (found.column("id"), found.column("parent_id")) == (["9", "8"], [None, "3"])


@pytest.mark.parametrize(
    ("content", "option", "hints", "time"),
    [
        (
            "正文,内容,时间\n甲,乙,2024-05-01",
            "--map",
            {"columns": {"text": "正文"}},
            "2024-05-01 00:00",
        ),
        ("话,时间\n甲,2024-05-01", "--map text=", {"columns": {"text": "话"}}, "2024-05-01 00:00"),
        (
            "甲,2024-05-01",
            "--map",
            {"columns": {"text": "#1", "created_at": "#2"}},
            "2024-05-01 00:00",
        ),
        ("正文,时间\n甲,01月02日 23:38", "--year", {"year": 2020}, "2020-01-02 23:38"),
        (
            "正文,时间\n甲,12-31 23:38",
            "--crawled-at",
            {"crawled_at": "2021-01-02"},
            "2020-12-31 23:38",
        ),
        ("正文,时间\n甲,5分钟前", "--crawled-at", {"crawled_at": TIME}, "2024-05-01 09:25"),
        ("正文,时间\n甲,01/02/2024", "--date-order", {"date_order": "dmy"}, "2024-02-01 00:00"),
        ("正文,时间\n甲,22-9-12 8:00", "--date-order", {"date_order": "ymd"}, "2022-09-12 08:00"),
    ],
    ids=range(8),
)
def test_what_is_ambiguous_stops_and_names_the_option_that_settles_it(content, option, hints, time):
    with pytest.raises(InputError, match=option):
        read(save("a.csv", content))
    found = read("a.csv", **hints)
    assert (found.column("text"), found.times()) == (["甲"], [f"{time}:00"])


def test_a_mapping_can_join_reach_into_and_leave_out_columns():
    row = {"a": "甲", "b": {"c": ["乙"]}, "time": TIME, "id": "9"}
    name, columns = save("a.jsonl", as_lines([row])), {"text": "a+b.c.0", "id": ""}
    [post] = read(name, columns=columns, source="小红书").posts
    assert (post.text, post.source, len(post.id)) == ("甲\n乙", "xiaohongshu", 24)
    with pytest.raises(InputError, match="no column 'd'; it has a, b, time, id"):
        read(name, columns={"text": "d"})


def test_one_date_anywhere_in_the_file_settles_the_order():
    rows = "正文,时间\n" + "甲,01/02/2024\n" * 1100
    assert read(save("a.csv", rows + "乙,01/13/2024")).times()[0] == "2024-01-02 00:00:00"
    with pytest.raises(InputError, match="--date-order"):
        read(save("a.csv", rows + "乙,01/13/2024\n丙,13/01/2024"))


def test_relative_times_count_from_each_rows_own_crawl():
    rows = [{"content": TEXT, "time": "21秒前", "crawl_time": EPOCH + n} for n in (21, 81)]
    assert read(save("a.jsonl", as_lines(rows))).times() == [TIME, "2024-05-01 09:31:00"]


def test_among_good_lines_of_the_contract_an_ambiguous_time_is_only_a_reject():
    good, bad = ({"text": TEXT, "created_at": time} for time in (TIME, "刚刚"))
    assert read(save("a.jsonl", as_lines([good, bad]))).rejects == [("a.jsonl:2", "bad_time")]
    with pytest.raises(InputError, match="--crawled-at"):
        read(save("a.jsonl", as_lines([bad])))


@pytest.mark.parametrize("saved", [as_csv, as_lines])
@pytest.mark.parametrize(
    "rounded", ["4.81E+15", "4,81E+15", "4810000000000000", 4812920796483380, 7.4123456789012e18]
)
def test_a_rounded_id_merges_no_posts(rounded, saved):
    written = [("转发微博", "1"), ("转发微博", "2"), ("停水了", "1"), ("停水了", "1")]
    rows = [{"id": rounded, "text": t, "created_at": TIME, "author": a} for t, a in written]
    identities = read(save("posts", saved(rows))).column("identity")
    assert [identities.index(identity) for identity in identities] == [0, 1, 2, 2]


def test_a_true_id_that_ends_in_zero_is_trusted():
    rows = [{"id": 4812920796483380 + n, "正文": TEXT, "时间": TIME} for n in range(12)]
    assert set(read(save("a.csv", as_csv(rows))).column("content_key")) == {""}


@pytest.mark.parametrize("rounded", ["3.50E+15", "3501756485200070"])
def test_a_rounded_weibo_id_is_restored_from_its_short_form(rounded):
    rows = [{"id": rounded, "bid": "z0JH2lOMb", "正文": TEXT, "时间": TIME}] * 3
    posts = read(save("a.csv", as_csv(rows))).posts
    assert (posts[0].id, posts[0].content_key) == ("3501756485200075", "")


@pytest.mark.parametrize("column", ["微博id", "id"])
def test_comments_that_carry_only_their_posts_id_stay_apart(column):
    rows = [{column: "3", "内容": f"第{n}条", "时间": TIME} for n in range(4)]
    assert len(set(read(save("a.csv", as_csv(rows))).column("identity"))) == 4


def test_dates_that_were_given_a_clock_of_midnight_are_still_dates():
    rows = [{"text": TEXT, "created_at": "2024-05-01 00:00:00"}] * 8
    assert set(read(save("a.jsonl", as_lines(rows))).column("precision")) == {"day"}
    rows = [{"text": TEXT, "created_at": f"2024-05-01 00:0{n}"} for n in range(8)]
    assert set(read(save("a.jsonl", as_lines(rows))).column("precision")) == {"minute"}


def test_a_rejected_row_names_no_author():
    row = {"内容": TEXT, "时间": "昨夜", "作者": "小风"}
    record = Layout.of("feed", [row], Hints(), BEIJING).record("feed:1", row)
    assert "小风" not in json.dumps(decode_record(record.raw), ensure_ascii=False)
    with pytest.raises(ValueError, match="'昨夜' is no valid time"):
        parse_post(decode_record(record.raw), BEIJING)


@pytest.mark.parametrize(
    ("name", "posts", "first"),
    [
        ("weibo_search_17col.csv", 30, "2022-10-01 23:59:00"),
        ("weibo_search_21col_ip.csv", 30, "2024-05-10 12:05:00"),
        ("weibo_search_excel_resaved_gbk.csv", 30, "2022-09-12 17:00:00"),
        ("weiboSpider.csv", 30, "2020-02-04 23:50:00"),
        ("nghuyong_search.jsonl", 30, "2022-01-03 06:58:38"),
        ("mediacrawler_weibo_contents.jsonl", 24, "2024-03-18 20:55:03"),
        ("mediacrawler_weibo_comments.csv", 21, "2025-12-07 12:49:05"),
        ("mediacrawler_xhs_contents.json", 30, "2024-09-02 20:48:14"),
        ("weibo_ajax_export.xlsx", 30, "2023-10-02 18:00:00"),
        ("datafountain_gbk_noyear.csv", 30, "2020-01-01 23:38:00"),
    ],
)
def test_real_exports_give_their_known_counts_and_times(data, name, posts, first):
    if not (path := data.parent / "exports" / name).exists():
        pytest.skip("the real exports are absent")
    found = read(path, year=2020 if "noyear" in name else None)
    assert (len(set(found.column("identity"))), found.times()[0]) == (posts, first)
