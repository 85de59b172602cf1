"""`run`, `demo` and `export`, as a user types them."""

import csv
import json
import stat
import subprocess
import sys
from collections import Counter
from pathlib import Path

from tests.support.commands import WINDVANE, exported, tally, wait_until, windvane, write_lines

POST = {
    "id": "1",
    "text": "車庫進水了，气死我了！",
    "created_at": "2025-08-20 14:20",
    "region": "发布于 浙江",
}


def test_the_demo_finds_its_incident_and_its_complaint():
    output = windvane("demo", "--lang", "zh")
    assert "合成" in output.stderr
    assert "车库" in output.stdout
    posts = exported("posts", "--db", "windvane-demo.db")
    events = {event["id"]: event for event in exported("events", "--db", "windvane-demo.db")}
    leading = {}
    for story in ("garage", "outage"):
        found = Counter(post["event_id"] for post in posts if post["id"].startswith(story))
        leading[story], count = found.most_common(1)[0]
        assert count > 0.5 * max(found.total(), events[leading[story]]["posts"])
    assert events[leading["outage"]]["negative_share"] > 0.7
    assert sum(post["copy"] for post in posts if post["id"].startswith("advert")) == 41


def test_bad_lines_become_rejects_and_a_second_run_stores_nothing():
    lines = [
        "{oops",
        POST | {"text": ""},
        POST | {"created_at": "2020-11-0"},
        POST | {"text": "长" * 30_000},
    ]
    write_lines(
        "posts.jsonl", [POST, *lines, POST, POST | {"id": "2", "text": "hello there, world"}]
    )
    first, second = (
        windvane("run", name).stdout for name in ("posts.jsonl", Path("posts.jsonl").resolve())
    )
    assert "Read 7: 2 stored, 1 repeat, 0 matched no watch, 4 rejected." in first
    assert "Read 7: 0 stored, 3 repeats, 0 matched no watch, 4 rejected." in second
    assert sorted((reject["place"], reject["cause"]) for reject in exported("rejects")) == [
        ("posts.jsonl:2", "bad_json"),
        ("posts.jsonl:3", "no_text"),
        ("posts.jsonl:4", "bad_time"),
        ("posts.jsonl:5", "oversized"),
    ]
    post, foreign = sorted(exported("posts"), key=lambda post: post["id"])
    assert (post["text"], post["region"], post["sentiment"]) == (POST["text"], "浙江", "negative")
    assert post["created_at"] == "2025-08-20T14:20:00+08:00"
    assert -1 <= post["sentiment_score"] < 0
    assert (foreign["sentiment"], foreign["sentiment_score"]) == ("unscored", None)


def test_a_post_on_an_open_pipe_is_stored_without_waiting_for_more():
    with subprocess.Popen([WINDVANE, "run", "-"], stdin=subprocess.PIPE, text=True) as process:
        print(json.dumps(POST), file=process.stdin, flush=True)
        wait_until(lambda: tally("windvane.db") == 1, process)
    assert process.returncode == 0


def test_watches_share_posts_and_the_counts_still_add_up():
    toml = 'watches = [{name = "车库", query = "车库"}, {name = "water", query = "进水 OR 停水"}]'
    Path("windvane.toml").write_text(toml, encoding="utf-8")
    write_lines(
        "a.jsonl", [POST, POST | {"id": "2", "text": "停水了"}, POST | {"id": "3", "text": "晴"}]
    )
    assert "Read 3: 2 stored, 0 repeats, 1 matched no watch" in windvane("run", "a.jsonl").stdout
    assert Counter(post["watch"] for post in exported("posts")) == {"车库": 1, "water": 2}
    assert [event["id"] for event in exported("events", "--watch", "车库")] == ["车库-1"]


def test_text_stays_text_in_the_terminal_and_in_a_spreadsheet():
    text = "=1+1 [bold]车库[/red]\x1b[2J进水"
    assert "\x1b" not in windvane("run", write_lines("a.jsonl", [POST | {"text": text}])).stdout
    windvane("export", "posts", "-o", "posts.csv")
    with open("posts.csv", encoding="utf-8-sig", newline="") as file:
        assert [row["text"] for row in csv.DictReader(file)] == ["'" + text]


def test_the_key_file_is_private_and_neither_it_nor_the_store_is_replaced():
    windvane("run", write_lines("a.jsonl", [POST]))
    assert stat.S_IMODE(Path("windvane.db.key").stat().st_mode) == 0o600
    assert "part of the store" in windvane("export", "posts", "-o", "windvane.db", status=2).stderr
    Path("windvane.db.key").unlink()
    assert "key file" in windvane("run", "a.jsonl", status=1).stderr


def test_an_expected_failure_is_one_line_and_leaves_no_file():
    for command in (
        ["run", "missing.jsonl"],
        ["export", "posts"],
        ["run", "-", "--config", "no.toml"],
    ):
        assert len(windvane(*command, status=1, stdin="").stderr.splitlines()) == 1
    assert not list(Path().iterdir())


def test_a_run_needs_neither_torch_nor_a_kafka_client():
    code = (
        "import sys; sys.modules.update(torch=None, transformers=None, faust=None, kafka=None);"
        "from stream_app.cli.main import main; main()"
    )
    command = [sys.executable, "-c", code, "run", write_lines("a.jsonl", [POST])]
    assert "1 stored" in subprocess.run(command, capture_output=True, text=True).stdout
