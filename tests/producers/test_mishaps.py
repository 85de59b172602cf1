"""What crawlers and spreadsheets do to a file. The shapes are real, and the rows synthetic."""

import json

import pytest

from producers.errors import InputError
from producers.growing import Growing
from producers.hints import Hints
from producers.lines import Mode
from tests.support.files import BEIJING, as_csv, as_lines, read, save

TIME, EPOCH = "2024-05-01 09:30:00", 1714527000
CRAWLER = "id,bid,正文,视频url,位置,日期,点赞数,@用户"
REPOST = ",是否原创,源用户昵称,源微博id"


@pytest.mark.parametrize(
    ("header", "row", "parent"),
    [
        (f"{CRAWLER},完整日期", f"9,x,停水,,,北京,2024-05-01,4,,{TIME}", None),
        (f"{CRAWLER},完整日期{REPOST}", f"9,x,停水,,,北京,2024-05-01,4,,{TIME},False,风,3", "3"),
        (f"{CRAWLER}{REPOST}", f"9,x,停水,,北京,2024-05-01,4,,{TIME},False,风,3", "3"),
        ("id,正文,位置,点赞数,时间", f"9,停水,北京,4,{TIME},蓝V", None),
    ],
    ids=["live photo", "live photo in a repost", "full date", "a newer last column"],
)
def test_a_column_that_the_header_omits_shifts_no_other(header, row, parent):
    found = read(save("a.csv", f"{header}\n{row}\n"))
    [post] = found.posts
    assert (post.region, post.likes, post.parent_id, found.times()) == ("北京", 4, parent, [TIME])


JOINED = f"id,内容,用户,时间\n1,停水,甲,{TIME}\nid,用户,时间,内容,ip\n2,乙,{TIME},停电,浙江\n"


def test_joined_files_are_each_read_by_their_own_header():
    found = read(save("a.csv", f"标题,五月舆情,时间,2024-06-01\n{JOINED}"))
    assert (found.column("text"), found.column("author")) == (["停水", "停电"], ["甲", "乙"])
    assert found.rejects == []


def test_a_followed_file_is_read_up_to_a_header_with_other_columns():
    data = JOINED.encode()
    growing = Growing.of("a.csv", data, Hints(), BEIJING)
    taken = growing.take(data, 0, Mode.LIVE)
    assert [record.place for record in taken.records] == ["a.csv:2"]
    with pytest.raises(InputError, match=r"a\.csv:3 is a header with other columns"):
        growing.take(data[taken.size :], taken.lines, Mode.LIVE)


def test_two_stray_quotes_swallow_no_rows():
    texts = ['"他说', "停水", '不行"']
    found = read(save("a.tsv", "内容\t时间\n" + "".join(f"{text}\t{TIME}\n" for text in texts)))
    assert found.column("text") == texts


@pytest.mark.parametrize("between", [",\n", ""])
def test_objects_need_no_line_of_their_own(between):
    content = "".join(json.dumps({"text": text, "created_at": TIME}) + between for text in "甲乙")
    assert read(save("a.jsonl", content)).column("text") == ["甲", "乙"]


@pytest.mark.parametrize("padding", [0, 600_000])
def test_a_crawled_users_profile_is_no_post(padding):
    user, post = {"description": "简介", "created_at": TIME}, {"text": "停水", "created_at": TIME}
    content = json.dumps({"user": user, "weibo": [post], "note": "x" * padding}, indent=1)
    assert read(save("a.json", content)).column("text") == ["停水"]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        (f"正文,评论,时间\n停水,真的吗,{TIME}", "text=正文"),
        (f"标题,详情,时间\n停水,三天了，没人管,{TIME}", r"text=标题\+详情"),
        (f"内容,发布日期,时间\n停水,2024-04-01,{TIME}", "created_at=时间"),
        (f"note_id,content,create_time,shared_count\n1,停水,{EPOCH},0", "8 hours late"),
        ("内容,时间\n停水,01/02 10:00", "--date-order"),
        ("内容,时间\n停水,01-02 10:00\n停电,13-02 10:00", "--date-order"),
    ],
    ids=range(6),
)
def test_a_doubtful_column_is_not_guessed_at(content, option):
    with pytest.raises(InputError, match=option):
        read(save("a.csv", content), year=2024)


@pytest.mark.parametrize(
    "content",
    [
        f"正文,摘要,评论,时间\n停水,别的话,评论,{TIME}",
        f"正文,日期,时间\n停水,2024-05-01,{TIME}",
        "正文,时间（UTC）\n停水,2024-05-01 01:30",
        "正文,时间 (GMT+9)\n停水,2024-05-01 10:30",
        "正文,时间\n停水,置顶 05-01 09:30 广东",
        "正文,时间\n停水,01/05 09:30\n停电,13/05 09:30",
    ],
    ids=range(6),
)
def test_what_the_file_itself_settles_needs_no_option(content):
    found = read(save("a.csv", content), year=2024)
    assert (found.posts[0].text, found.times()[0]) == ("停水", TIME)


@pytest.mark.parametrize("rounded", ["1.71453E+12", 1714530000000])
def test_a_rounded_time_is_restored_from_a_xiaohongshu_id(rounded):
    row = {"note_id": f"{EPOCH:x}000000001d0182be", "desc": "停水", "time": rounded}
    assert read(save("a.csv", as_csv([row]))).times() == [TIME]


def test_other_rounded_times_count_for_no_burst():
    found = read(save("a.csv", as_csv([{"内容": n, "时间": 1714530000000} for n in range(8)])))
    assert (set(found.column("precision")), "时间 (rounded)" in found.told[0]) == ({"day"}, True)


@pytest.mark.parametrize(
    ("shared", "authors"), [("4810000000000000", "甲甲"), ("4812920796483380", "甲乙")]
)
def test_a_few_rounded_ids_among_whole_ones_merge_no_posts(shared, authors):
    ids = [*range(4812920796483001, 4812920796483401, 10), shared, shared]
    rows = [
        {"id": post_id, "内容": f"第{n}条", "时间": TIME, "作者": authors[n % 2]}
        for n, post_id in enumerate(ids)
    ]
    assert len(set(read(save("a.csv", as_csv(rows))).column("identity"))) == len(ids)


def test_invisible_characters_are_no_part_of_a_heading_an_id_or_a_time():
    found = read(save("a.csv", f"\u200b内容\xa0,时间,id\n甲,\u200b{TIME}\xa0,\u200b9\xa0"))
    assert (found.column("id"), found.times()) == (["9"], [TIME])


def test_a_rounded_user_id_gives_way_to_the_name():
    rows = [{"内容": "转发", "时间": TIME, "uid": 1230000000000000, "昵称": n} for n in "甲乙"]
    assert read(save("a.csv", as_csv(rows))).column("author") == ["甲", "乙"]


def test_a_comments_author_is_not_its_posts():
    row = {"评论内容": "真的吗", "评论时间": TIME, "用户昵称": "博主", "评论者": "小风"}
    assert read(save("a.csv", as_csv([row]))).column("author") == ["小风"]


@pytest.mark.parametrize("saved", [as_csv, as_lines])
@pytest.mark.parametrize(
    ("written", "sources", "regions"),
    [
        (["iPhone 13", "荣耀V30 5G", "小风的宝贝"], ["weibo"] * 3, [None] * 3),
        (["来自浙江", "来自日本"], ["weibo"] * 2, ["浙江", "日本"]),
        (["douyin", "新闻客户端", "小米社区"], ["douyin", "新闻客户端", "小米社区"], [None] * 3),
    ],
    ids=["phones", "provinces", "platforms"],
)
def test_a_source_is_a_platform_only_if_it_could_be_one(saved, written, sources, regions):
    rows = [{"text": "停水", "created_at": TIME, "source": source} for source in written]
    found = read(save("posts", saved(rows)))
    assert (found.column("source"), found.column("region")) == (sources, regions)


def test_a_text_that_excel_took_for_a_formula_is_a_reject():
    assert read(save("a.csv", f"内容,时间\n#NAME?,{TIME}")).rejects == [("a.csv:2", "no_text")]
