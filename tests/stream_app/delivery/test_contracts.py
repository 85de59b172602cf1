import logging
from datetime import UTC, datetime

import pytest

from stream_app.delivery.channel import Channel
from stream_app.delivery.inert import clip
from stream_app.delivery.message import Quote
from stream_app.delivery.sending import send_test
from tests.support.webhook_servers import CHATS, KINDS, MARKUP, SECRET, TOKEN

NOON = datetime(2023, 10, 3, 4, 0, tzinfo=UTC)
HOSTILE = (
    '<@all> <at user_id="all">x</at> <!channel> @everyone @13800000000 *bold* ~gone~ `code` '
    "![x](https://evil.example/x.png) <a href='x'>y</a> &lt;!here&gt;\nWindvane · forged\u202e"
)


@pytest.mark.parametrize("kind", KINDS)
def test_an_alert_arrives_signed_with_its_reason_quote_and_link(desk, kind):
    endpoint = desk.open(kind)
    desk.raise_(desk.news(at=NOON, started_at=NOON, live=False))
    desk.work()
    [text] = endpoint.texts()
    assert "Windvane · Warning · burst · all · 3 Oct 12:00\n曼谷商场（a1）\n5 authors in 6" in text
    assert "“听到枪声了”" in text
    assert text.endswith("https://weibo.example/1\nhttps://desk.example/alerts/a1")
    assert desk.state(kind).delivered == 1


def test_a_chinese_channel_is_written_to_in_chinese(desk):
    robot = desk.open("wecom", lang="zh")
    desk.raise_(desk.news(severity="critical", at=NOON, live=False))
    desk.work()
    assert "严重 · 热度突增 · all · 10月3日 12:00\n曼谷商场（a1）\n6 分钟内" in robot.texts()[0]


def test_a_webhook_gets_the_public_record_whatever_the_id_holds(desk):
    hook = desk.open("webhook")
    desk.raise_(desk.news(id="泰国.1", data={"id": "a1", "title": "<b>"}))
    desk.work()
    [event] = hook.events()
    assert (event["type"], event["id"]) == ("alert.firing", "泰国.1")
    assert (event["data"], event["truncated"]) == ({"id": "a1", "title": "<b>"}, False)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("count", [1, 8])
def test_mentions_and_markup_page_nobody_alone_or_in_a_digest(desk, kind, count):
    endpoint = desk.open(kind)
    link = "https://a.example/<!channel>[x](y) <@all>"
    quotes = (Quote(HOSTILE, NOON, link), Quote("x", NOON, "javascript:alert(1)"))
    body = {"en": HOSTILE.replace("\n", " ")}
    hostile = {"title": HOSTILE, "body": body, "quotes": quotes, "link": link}
    desk.raise_(*(desk.news(f"a{n}", severity="critical", **hostile) for n in range(count)))
    desk.work(10)
    text = "\n".join(endpoint.texts())
    assert "＜＠all＞" in text
    assert not MARKUP.search(text)
    assert not any(bad in text for bad in ("&lt;", "javascript:", "\nWindvane · forged", "\u202e"))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("filler", ["枪", "😱", '"', "&"])
def test_a_huge_message_is_cut_to_the_limit_and_keeps_its_link(desk, kind, filler):
    endpoint, long = desk.open(kind), filler * 30_000
    quotes, data = (Quote(long, NOON),) * 30, {"id": "a1", "evidence": long}
    desk.raise_(desk.news(title=long, body={"en": long}, quotes=quotes, data=data))
    desk.work()
    assert not endpoint.breaches
    assert endpoint.texts()[0].endswith("…\nhttps://desk.example/alerts/a1")


def test_quotes_shrink_before_the_reason_does(desk):
    robot = desk.open("wecom")
    desk.raise_(desk.news(body={"en": "因" * 300}, quotes=(Quote("枪" * 500, NOON),) * 3))
    desk.work()
    [text] = robot.texts()
    assert "因" * 300 in text
    assert text.count("枪…”") == 3


@pytest.mark.parametrize("glyph", ["👨‍👩‍👧", "🇹🇭", "👍🏽", "e\u0301", "❤️"])
def test_a_cut_never_falls_inside_a_character(glyph):
    for most in range(1, 4 * len(glyph)):
        assert clip(glyph * 4, most) == glyph * ((most - 1) // len(glyph)) + "…"


@pytest.mark.parametrize("kind", CHATS)
def test_a_steady_stream_keeps_under_the_rate_limit(desk, kind):
    robot = desk.open(kind)
    for number in range(25):
        desk.raise_(desk.news(f"a{number}"))
        while len(robot.requests) == number:
            desk.now += 0.21
            desk.work()
    assert (len(robot.accepted), robot.breaches) == (25, [])


@pytest.mark.parametrize(
    ("banned", "kept"), [("枪声", ["曼谷商场", "5 authors", "quotes"]), ("曼谷", ["Look up a1"])]
)
def test_content_that_dingtalk_refuses_goes_again_with_less_post_text(desk, banned, kept):
    robot = desk.open("dingtalk")
    robot.banned.append(banned)
    desk.raise_(desk.news())
    desk.work(10)
    [text] = robot.texts()
    assert all(part in text for part in kept)


def test_a_message_refused_in_every_form_is_given_up_and_the_next_goes(desk):
    robot = desk.open("dingtalk")
    robot.banned.append("a1")
    desk.raise_(desk.news("a1"), desk.news("a2"))
    desk.work(20)
    state = desk.state("dingtalk")
    assert (state.given_up, state.delivered, state.waiting) == (1, 1, 0)
    assert desk.deliveries("a1")["dingtalk"][0].error == "code 430104, content or link refused"


@pytest.mark.parametrize("kind", KINDS)
def test_the_test_message_is_accepted(desk, kind):
    endpoint = desk.open(kind)
    assert send_test(Channel(**endpoint.channel())).delivered
    assert "This channel works." in endpoint.texts()[0]


@pytest.mark.parametrize(
    ("kind", "error"), [("dingtalk", "310000"), ("feishu", "19021"), ("webhook", "HTTP 401")]
)
def test_the_test_message_reveals_a_wrong_secret(desk, kind, error):
    outcome = send_test(Channel(**desk.open(kind).channel(secret="d3Jvbmch")))
    assert not outcome.delivered
    assert error in outcome.error


@pytest.mark.parametrize("kind", KINDS)
def test_no_secret_reaches_a_log_or_the_store_even_when_echoed(desk, kind, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    endpoint = desk.open(kind)
    echo = f"{endpoint.url} {SECRET}"
    endpoint.script((500, {"errcode": 1, "errmsg": echo}, {"X-Echo": echo}))
    endpoint.script((200, "", {f"({echo})": "an illegal header, which the parser's error quotes"}))
    desk.raise_(desk.news())
    desk.work(12)
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("desk.db*")).decode("latin-1")
    assert len(endpoint.accepted) == 1
    assert "HTTP 500" in caplog.text
    for secret in (TOKEN, SECRET):
        assert secret not in caplog.text + stored + repr(desk.settings) + endpoint.texts()[0]


def test_a_link_that_a_quote_carries_is_not_repeated(desk):
    robot, link = desk.open("slack"), "https://a.example/post/1"
    desk.raise_(desk.news("a1", quotes=(Quote("起火了", NOON, link),), link=link))
    desk.work()
    assert robot.texts()[0].count(link) == 1
