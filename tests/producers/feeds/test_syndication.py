from zoneinfo import ZoneInfo

import pytest

from producers.feeds.markup import html_text
from producers.feeds.syndication import json_feed_entry, read_xml
from producers.post import parse_post
from tests.support.sites import rss

ZONE = ZoneInfo("Asia/Shanghai")


def read(document, encoding="utf-8"):
    [entry] = read_xml(document.encode(encoding), None, ZONE)
    return parse_post(entry, ZONE)


def test_a_weibo_item_as_rsshub_writes_it_has_its_text_once_and_no_name():
    post = read(
        rss(
            {
                "title": "某人: #江湾暴雨# 车库进水了[泪] 谁来管管 [图片][图片]",
                "description": '<a href="https://weibo.com/1">某人</a>:&ensp;<a href="x"><span>'
                '#江湾暴雨#</span></a> 车库进水了<span><img alt=[泪] src="a.png" />'
                '</span><br>谁来管管<img src="b.jpg"><video>视频无法显示</video>',
                "link": "https://m.weibo.cn/status/AbC",
                "author": "某人",
                "pubDate": "Wed, 20 Aug 2025 06:20:00 GMT",
            }
        )
    )
    assert post.text == "#江湾暴雨# 车库进水了[泪]\n谁来管管"
    assert (post.source, post.author, post.id) == ("weibo", "某人", "https://m.weibo.cn/status/AbC")


def test_an_atom_entry_in_gbk_keeps_its_headline_and_its_fullest_text():
    post = read(
        '<?xml version="1.0" encoding="gbk"?><feed xmlns="http://www.w3.org/2005/Atom"><entry>'
        '<id>tag:1</id><title>江湾停水通知</title><link href="https://www.news.example/1"/>'
        "<updated>2025-08-20T14:20:00+08:00</updated><summary>水管爆裂</summary>"
        '<content type="xhtml">'
        '<div xmlns="http://www.w3.org/1999/xhtml"><p>水管爆裂。</p><p>明早恢复。</p></div>'
        "</content></entry></feed>",
        "gbk",
    )
    assert (post.text, post.source) == ("江湾停水通知\n水管爆裂。\n明早恢复。", "news.example")


@pytest.mark.parametrize(
    "written",
    [
        *(f"Wed, 20 Aug 2025 {clock}" for clock in ("14:20:00 +0800", "14:20:00 CST", "14:20:00")),
        *("Wed, 20 Aug 2025 06:20:00 -0000", "2025-08-20 14:20:00", "2025-08-20T06:20:00Z"),
    ],
)
def test_a_time_with_no_offset_is_local(written):
    post = read(rss({"title": "停水", "pubDate": written}))
    assert post.created_at.astimezone(ZONE).isoformat() == "2025-08-20T14:20:00+08:00"


def test_plain_text_keeps_its_brackets():
    text = "<停水通知> 水压<3公斤, a<b & c"
    assert read(rss({"description": text, "pubDate": "2025-08-20"})).text == text


def test_a_json_feed_item_is_a_post():
    item = {"id": 1, "content_html": "<p>停水</p>", "date_published": "2025-08-20T06:20:00Z"}
    post = parse_post(json_feed_entry(item | {"authors": [{"name": "某人"}]}), ZONE)
    assert (post.id, post.text, post.author) == ("1", "停水", "某人")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<script>alert(1)</script><style>p{}</style>好<!-- 注 -->", "好"),
        ("&lt;b&gt;好&nbsp;&#x1F600;<img alt='😭'><img alt='一张照片'>", "<b>好 😀😭"),
        ("<div>" * 5000 + "好", "好"),
        ("<meta charset=gbk><p>好</body></html>的", "好\n的"),
        ("", ""),
    ],
    ids=range(5),
)
def test_html_becomes_what_a_reader_sees(markup, text):
    assert html_text(markup) == text
