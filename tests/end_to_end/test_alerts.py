"""Alerts from the command line to loopback servers."""

import json
import os
import pty
import subprocess
import tomllib
from contextlib import ExitStack
from pathlib import Path

import pytest
import tomli_w

from tests.end_to_end.test_kafka import worker
from tests.support.commands import (
    WINDVANE,
    contents,
    exported,
    tally,
    wait_until,
    windvane,
    write_lines,
)
from tests.support.town import CONCERT, FIRE, chatter, in_order, story
from tests.support.webhook_servers import CHATS, KINDS, MARKUP, SECRET, TOKEN, Endpoint

POSTS = in_order(chatter(330), story(CONCERT, 200, 8), story(FIRE, 300, 16))
LATER = {"least_authors": 9, "critical_authors": 13}


def configure(name="windvane.toml", **settings):
    Path(name).write_text(tomli_w.dumps(settings), encoding="utf-8")


def steps(hook):
    return [(event["data"]["status"], event["data"]["severity"]) for event in hook.events()]


@pytest.fixture
def hook():
    with Endpoint("webhook") as endpoint:
        configure(channels=[endpoint.channel()])
        yield endpoint


def test_every_channel_gets_the_alert_and_its_markup_is_inert():
    bait = '<!channel> <at user_id="all">所有人</at> @all [点我](http://example.com) *急*'
    posts = in_order(chatter(330), story((FIRE[0], f"市场起火{bait}"), 300, 6))
    with ExitStack() as stack:
        endpoints = {kind: stack.enter_context(Endpoint(kind)) for kind in KINDS}
        configure(channels=[endpoint.channel() for endpoint in endpoints.values()])
        windvane("run", write_lines("posts.jsonl", posts), "--notify")
    assert not [breach for endpoint in endpoints.values() for breach in endpoint.breaches]
    assert endpoints["webhook"].events()[0]["data"].items() < exported("alerts")[0].items()
    assert endpoints["alertmanager"].accepted
    for kind in CHATS:
        [text] = endpoints[kind].texts()
        assert "市场起火" in text
        assert "channel" in text
        assert not MARKUP.search(text)


def test_a_replay_sends_nothing_then_or_later(hook):
    done = windvane("run", write_lines("posts.jsonl", POSTS))
    assert "all-burst-" in done.stdout
    assert "--notify" in done.stderr
    windvane("run", write_lines("more.jsonl", chatter(10, start=330)), "--notify")
    assert len(exported("alerts")) == 2
    assert hook.requests == []


def test_a_file_on_standard_input_is_a_replay_and_needs_no_credentials():
    configure(channels=[{"name": "desk", "kind": "slack", "url_env": "A_VARIABLE_THAT_IS_UNSET"}])
    with Path(write_lines("posts.jsonl", chatter(10))).open("rb") as file:
        done = subprocess.run([WINDVANE, "run", "-"], stdin=file, capture_output=True, check=True)
    assert b"This was a replay" in done.stderr


def test_each_channel_gets_its_own_watches_summaries_in_its_own_language():
    watches = [{"name": "all"}, {"name": "fruit", "query": "苹果"}]
    with Endpoint("webhook") as hook, Endpoint("feishu") as robot:
        channels = [
            hook.channel(summaries=["window"], watches=["fruit"]),
            robot.channel(summaries=["window"], watches=["all"], lang="zh"),
        ]
        configure(watches=watches, channels=channels)
        windvane("run", write_lines("posts.jsonl", chatter(330)), "--notify")
    assert [(e["type"], e["watch"]) for e in hook.events()] == [("summary.window", "fruit")]
    [text] = robot.texts()
    assert text.startswith("Windvane · 简报 · all · 3月1日 12:00")


def test_a_worker_sends_only_what_was_produced_with_notify(broker, hook):
    windvane("produce", write_lines("posts.jsonl", POSTS))
    flood = "#朔岭山洪冲毁村道#", "朔岭突发山洪", "朔岭村里洪水很大"
    later = in_order(chatter(40, start=330), story(flood, 350, 8, name="flood"))
    with worker() as process:
        wait_until(lambda: tally("kafka.db") == len(POSTS), process)
        assert contents("kafka.db", ["outbox"]) == {"outbox": []}
        windvane("produce", write_lines("later.jsonl", later), "--notify")
        wait_until(hook.events, process)
    assert [event["data"]["title"] for event in hook.events()] == ["朔岭山洪冲毁村道"]


def test_an_alert_in_flight_survives_kill_9_with_its_id(hook):
    hook.script("hang")
    posts = write_lines("posts.jsonl", in_order(chatter(330), story(FIRE, 300, 6)))
    with subprocess.Popen([WINDVANE, "run", posts, "--notify"]) as process:
        wait_until(lambda: hook.requests, process)
        process.kill()
    windvane("run", posts, "--notify")
    assert steps(hook) == [("firing", "warning")]
    assert len({request.headers["webhook-id"] for request in hook.requests}) == 1


@pytest.mark.parametrize(
    ("answer", "growth"), [((), 1), (("ack",), 0), (("mute", "--hours", "1"), 0)]
)
def test_an_answer_stops_mere_growth_but_not_a_turn_to_critical_or_the_end(hook, answer, growth):
    windvane("run", write_lines("a.jsonl", in_order(chatter(306), story(FIRE, 300, 6))), "--notify")
    [alert] = exported("alerts")
    if answer:
        windvane(*answer, alert["id"])
    rest = in_order(chatter(400, start=306), story(FIRE, 306, 220, every=0.3))
    windvane("run", write_lines("b.jsonl", rest), "--notify")
    critical = [("escalated", "critical")] * (1 + growth)
    assert steps(hook) == [("firing", "warning"), *critical, ("resolved", "critical")]
    assert "no alert `nothing`" in windvane("ack", "nothing", status=1).stderr


def test_a_backtest_shows_each_change_and_touches_nothing(hook):
    windvane("run", write_lines("posts.jsonl", POSTS))
    before = Path("windvane.db").read_bytes()

    def changes(**rules):
        configure("new.toml", alerts=rules, channels=[hook.channel()])
        lines = windvane("backtest", "--config", "new.toml", "--format", "jsonl").stdout
        return [(row["rule"], row["change"]) for row in map(json.loads, lines.splitlines())]

    assert changes() == [("burst", "same")] * 2
    assert changes(least_authors=9, terms=[{"query": "林澈"}]) == [
        ("term", "added"),
        ("burst", "lost"),
        ("burst", "later"),
    ]
    assert "1 lost" in windvane("backtest", "--config", "new.toml").stdout
    assert Path("windvane.db").read_bytes() == before
    assert hook.requests == []


def test_the_tables_keep_their_titles_whole_on_a_terminal_of_80_columns(monkeypatch):
    def shown(*arguments):
        screen, terminal = pty.openpty()
        subprocess.run([WINDVANE, *arguments], stdout=terminal, check=True)
        os.close(terminal)
        with open(screen, "rb", buffering=0) as file:
            return file.read(4096).decode(errors="ignore")

    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TERM", "xterm")
    configure(watches=[{"name": "the-northern-districts"}])
    report = shown("run", write_lines("posts.jsonl", POSTS))
    assert "林澈巡回演唱会官宣" in report.partition("2 alerts")[2]
    configure(watches=[{"name": "the-northern-districts"}], alerts=LATER)
    assert "岚川市场突发火灾" in shown("backtest")


def test_check_hides_secrets_and_tries_each_channel(monkeypatch):
    monkeypatch.setenv("WINDVANE_AUTHOR_KEY", "the key that makes the pseudonyms")
    with Endpoint("dingtalk") as good, Endpoint("feishu") as bad:
        configure(channels=[good.channel(), bad.channel(secret="wrong")])
        assert tomllib.loads(windvane("check").stdout)["alerts"]["least_authors"] == 4
        assert good.requests == []
        done = windvane("check", "--send-test", status=1)
    assert len(good.accepted) == 1
    assert "`feishu` failed" in done.stderr
    assert not [s for s in (SECRET, TOKEN, "pseudonyms") if s in done.stdout + done.stderr]
    assert not Path("windvane.db").exists()


def test_check_names_a_wrong_setting():
    configure(alerts={"least_author": 3})
    assert "least_author" in windvane("check", status=1).stderr
