"""Wording, times, links and what viewers share."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from string import Formatter
from typing import get_args
from zoneinfo import ZoneInfo

import pytest

from stream_app.alerts.record import Citation
from stream_app.console import sharing, words
from stream_app.console.sharing import Memo, Rationed
from stream_app.console.ui import Ui, web_link
from stream_app.delivery.channel import Rule, Severity
from stream_app.delivery.message import Status
from stream_app.pipeline.windows import Calendar
from stream_app.reading.records import DevelopmentKind
from stream_app.store.outbox import State

BERLIN = ZoneInfo("Europe/Berlin")


def fields(text):
    return {re.split(r"[.\[]", name)[0] for _, name, *_ in Formatter().parse(text) if name}


def test_both_languages_say_everything_with_the_same_values():
    for file in words.FOLDER.glob("*.toml"):
        for key, (english, chinese) in words.wording(file.stem).items():
            assert fields(english) == fields(chinese), (file.stem, key)


def test_every_key_that_a_template_names_is_worded():
    for file in words.FOLDER.with_name("templates").iterdir():
        for area, key in re.findall(r"""\bt\(["'](\w+)\.([\w-]+)["'] ?[,)i]""", file.read_text()):
            assert key in words.wording(area), file.name


def test_every_kind_that_a_page_may_meet_is_worded():
    names = Rule, Severity, State, Status, Citation.__annotations__["role"]
    assert {name for kind in names for name in get_args(kind)} <= {*words.wording("alerts")}
    facts = {f"kind_{kind}" for kind in get_args(DevelopmentKind) if kind != "angle"}
    assert facts <= {*words.wording("events")}


@pytest.mark.parametrize(
    ("start", "end", "english", "chinese"),
    [
        ("01T20:00", "02T00:00", "1 Mar 2025 20:00–24:00", "2025年3月1日 20:00–24:00"),
        ("01T00:00", "02T00:00", "1 Mar 2025", "2025年3月1日"),
        ("01T00:00", "04T00:00", "1 Mar 2025 – 3 Mar 2025", "2025年3月1日 – 2025年3月3日"),
    ],
)
def test_a_span_names_its_last_day_and_not_the_next(start, end, english, chinese):
    span = [datetime.fromisoformat(f"2025-03-{t}").replace(tzinfo=BERLIN) for t in (start, end)]
    assert [Ui(lang, Calendar(BERLIN, 4)).span(*span) for lang in ("en", "zh")] == [
        english,
        chinese,
    ]


def test_a_link_tells_apart_the_hour_that_comes_twice():
    first = datetime(2025, 10, 26, 2, tzinfo=BERLIN)
    link = Ui("en", Calendar(BERLIN, 4)).posts(start=first, end=first.replace(fold=1), q="a&b")
    assert link == "/posts?start=2025-10-26T02:00&end=2025-10-26T02:00%2B01:00&q=a%26b"


def test_a_link_to_this_page_keeps_repeats_and_starts_again():
    pairs = [("region", "a"), ("region", "b"), ("cursor", "50"), ("start", "2025-01-01")]
    ui = Ui("en", Calendar(BERLIN, 4), path="/posts", pairs=pairs)
    assert ui.here(period="7d") == "/posts?region=a&region=b&period=7d"


def test_only_the_web_is_linked():
    urls = "javascript:alert(1)", " http://a", "//a", "data:text/html,", None, "HTTPS://a/b"
    assert [*filter(web_link, urls)] == ["HTTPS://a/b"]


def test_a_memo_forgets_what_was_used_longest_ago():
    memo, made = Memo(2), []
    for key in "abacab":
        memo.get(key, lambda key=key: made.append(key))
    assert made == [*"abcb"]


def test_a_new_version_takes_the_place_of_the_old():
    memo = Memo(2)
    memo.get("other", lambda: "kept")
    assert [memo.get("key", lambda v=version: v, version) for version in range(3)] == [0, 1, 2]
    assert memo.get("other", lambda: "made again") == "kept"


def test_one_reader_gets_fresh_answers_and_a_crowd_gets_a_fiftieth_of_a_core(monkeypatch):
    clock = {"wall": 1.0, "processor": 0.0}
    monkeypatch.setattr(sharing.time, "thread_time", lambda: clock["processor"])
    answers = Rationed(4, lambda: clock["wall"])

    def compute():
        clock["processor"] += 0.04
        return clock["wall"]

    def ask(every, seconds):
        for _ in range(round(seconds / every)):
            clock["wall"] += every
            made_at, age = answers.get("/", compute)
            assert (age or 0) == clock["wall"] - made_at
            yield age or 0

    assert max(ask(3, 600)) == 0
    clock["processor"] = 0
    assert max(ask(3 / 20, 600)) < 2.5
    assert clock["processor"] == pytest.approx(600 / 50, rel=0.1)
    answers.clear()
    assert next(ask(0.01, 1)) == 0


@pytest.mark.parametrize(("load", "spent"), [(0, 4 * 200 * 0.04), (0.9, 600 / 50)])
def test_open_pages_divide_one_share_only_while_the_process_is_busy(monkeypatch, load, spent):
    clock = {"wall": 1.0, "processor": 0.0}
    monkeypatch.setattr(sharing.time, "thread_time", lambda: clock["processor"])
    monkeypatch.setattr(sharing.time, "process_time", lambda: load * clock["wall"])
    answers = Rationed(4, lambda: clock["wall"])

    def compute():
        clock["processor"] += 0.04
        return b"page"

    for page in [*"abcd"] * 200:
        clock["wall"] += 3 / 4
        answers.get(page, compute)
    assert clock["processor"] == pytest.approx(spent, rel=0.1)


def test_readers_who_wait_together_share_an_answer():
    answers, made = Rationed(4), []

    def compute():
        made.append(1)
        time.sleep(0.2)
        return b"page"

    with ThreadPoolExecutor(20) as pool:
        found = [*pool.map(lambda _: answers.get("/", compute)[0], range(20))]
    assert found == [b"page"] * 20
    assert len(made) < 10
