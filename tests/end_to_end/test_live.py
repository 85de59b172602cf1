"""Live inputs under `run` and `produce`, and the demo as a person at a terminal gets it."""

import json
import re
import signal
import socket
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from datetime import UTC, datetime
from threading import Timer, main_thread

import httpx
import pytest
from kafka import KafkaConsumer, TopicPartition

from producers.broker import Broker
from producers.demo import scenario, showing
from producers.errors import InputError
from producers.publisher import mode_of
from stream_app.cli.kafka import produce
from stream_app.cli.live import Origins
from stream_app.cli.run import demo, run
from stream_app.runtime.worker import Worker
from stream_app.settings import Settings
from tests.support.commands import KEY, contents, tally, write_lines
from tests.support.fleet import mock_cluster
from tests.support.monitoring import ANY_PORT
from tests.support.sites import rss, site
from tests.support.webhook_servers import Endpoint


def post(text):
    return {"id": text, "text": text, "created_at": datetime.now(UTC).isoformat()}


def append(text):
    with open("a.jsonl", "a") as file:
        print(json.dumps(post(text)), file=file)


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@pytest.fixture
def drive(monkeypatch, capsys):
    """Run a command here, while a script posts to it from a thread and then sends SIGTERM."""
    monkeypatch.setenv("WINDVANE_HTTP__ADDRESS", ANY_PORT)
    before, said = signal.signal(signal.SIGTERM, lambda *_: None), []
    for module in ("run", "kafka"):
        monkeypatch.setattr(f"stream_app.cli.{module}.say", said.append)

    def send(text):
        url = re.search(r"POST (\S+/api/posts)", said[-1])[1]
        return httpx.post(url, json=post(text), trust_env=False, timeout=60).json()

    def steer(script):
        try:
            until(lambda: said and "Ctrl-C" in said[-1])
            script(send)
        finally:
            signal.pthread_kill(main_thread().ident, signal.SIGTERM)

    def drive(command, script, **options):
        with ThreadPoolExecutor(1) as pool:
            steering = pool.submit(steer, script)
            command(**options)
            steering.result()
        return capsys.readouterr().out + said[-1]

    yield drive
    signal.signal(signal.SIGTERM, before)


def test_a_run_pages_for_live_posts_only_and_ends_cleanly_on_sigterm(drive, monkeypatch):
    terms = [{"query": word} for word in ("停电", "停水", "停课", "停运")]
    old = {"guid": "1", "title": "学校停课了", "pubDate": "2025-08-20 14:20"}
    write_lines("a.jsonl", [post("小区停电了")])

    def script(send):
        until(lambda: tally("windvane.db") == 2)
        append("小区停水了")
        until(hook.events)
        assert send("地铁停运了")["stored"] == 1

    with Endpoint("webhook") as hook, site(rss(old)) as feed:
        monkeypatch.setenv("WINDVANE_ALERTS", json.dumps({"terms": terms}))
        monkeypatch.setenv("WINDVANE_CHANNELS", json.dumps([hook.channel()]))
        assert "Read 4: 4 stored" in drive(run, script, inputs=["a.jsonl", feed.url], follow=True)
    sent = json.dumps(hook.events(), ensure_ascii=False)
    assert [term["query"] in sent for term in terms] == [False, True, False, True]


def test_produce_answers_only_once_the_broker_has_the_post_and_resumes(drive):
    write_lines("a.jsonl", [post("旧")])

    def script(send):
        until(lambda: "offset" in str(contents("windvane-cursors.db", ["facts"])))
        print("down", file=mock.stdin)
        time.sleep(0.5)
        answer = pool.submit(send, "新")
        done, _ = wait([answer], 1)
        print("up", file=mock.stdin)
        assert not done
        assert answer.result(60) == {"read": 1, "published": 1, "rejected": 0, "rejects": []}

    with mock_cluster("windvane.posts:1") as (mock, broker), ThreadPoolExecutor(1) as pool:
        options = {"inputs": ["a.jsonl"], "follow": True, "broker": broker}
        assert "Published 2 records" in drive(produce, script, serve=True, **options)
        append("后")
        produce(stay=False, **options)
        client = Broker(broker=broker).client_options() | {"consumer_timeout_ms": 20_000}
        with closing(KafkaConsumer(**client, auto_offset_reset="earliest")) as consumer:
            consumer.assign([TopicPartition("windvane.posts", 0)])
            messages = [next(consumer) for _ in range(3)]
    found = [(json.loads(m.value)["id"], mode_of(dict(m.headers)).name) for m in messages]
    assert found == [("旧", "REPLAY"), ("新", "LIVE"), ("后", "LIVE")]


def test_a_worker_that_starts_in_an_outage_waits_for_the_broker(monkeypatch, caplog):
    started = []

    async def start(worker):
        started.append(caplog.text)

    monkeypatch.setattr("producers.topics.WAIT_MS", 1000)
    monkeypatch.setattr(Worker, "_run", start)
    with mock_cluster("windvane.posts:1", "windvane.enriched:1") as (mock, broker):
        print("down", file=mock.stdin)
        time.sleep(0.3)
        Timer(2, print, ["up"], {"file": mock.stdin}).start()
        Worker(Settings(kafka={"broker": broker}, author_key=KEY), ["enrich"]).run()
    assert "does not answer" in started[0]


def test_the_live_demo_plays_anew_each_time_though_its_port_is_busy(monkeypatch, capsys):
    records = scenario.records()
    opening, visits = showing.opening(records), []
    crisis = next(n for n, record in enumerate(records) if b'"garage-' in record.raw)
    times = [json.loads(records[n].raw)["created_at"] for n in (opening, crisis)]
    start, end = map(datetime.fromisoformat, times)
    assert 10 < (end - start).total_seconds() / showing.SPEED < 45

    def visit(url, _):
        visits.append((httpx.get(f"{url}/healthz", trust_env=False).status_code, tally("d.db")))

    def say(message):
        if "The console stays" in message:
            signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(scenario, "records", lambda: records[opening - 5 : opening + 3])
    monkeypatch.setattr("stream_app.cli.run.at_a_terminal", lambda: True)
    monkeypatch.setattr("stream_app.cli.run.say", say)
    monkeypatch.setattr("stream_app.cli.browser.open_console", visit)
    with socket.create_server(("127.0.0.1", 0)) as busy:
        monkeypatch.setenv("WINDVANE_HTTP__ADDRESS", f"127.0.0.1:{busy.getsockname()[1]}")
        for _ in range(2):
            demo(db="d.db", speed=1e6)
            assert "Read 8: 8 stored" in capsys.readouterr().out
    assert visits == [(200, 5)] * 2


@pytest.mark.parametrize(
    ("inputs", "follow", "serve", "terminal", "feeds", "stays"),
    [
        (["."], False, True, False, 0, False),
        (["."], False, True, True, 0, True),
        (["."], False, None, True, 0, False),
        (["."], True, None, False, 1, True),
        (["http://127.0.0.1/a", "http://127.0.0.1/b"], False, None, False, 2, True),
        ([], False, None, False, 1, True),
    ],
)
def test_what_is_polled_and_whether_a_run_stays(
    monkeypatch, inputs, follow, serve, terminal, feeds, stays
):
    monkeypatch.setattr("stream_app.cli.live.at_a_terminal", lambda: terminal)
    settings = Settings(feeds=[{"name": "f", "url_env": "UNSET"}])
    origins = Origins.of(inputs, follow, 60, settings)
    assert (len(origins.feeds), origins.stays(None, serve, bool(serve))) == (feeds, stays)


@pytest.mark.parametrize(
    ("inputs", "cause"),
    [
        ([], "nothing to read"),
        (["missing.csv"], "does not exist"),
        (["ftp://user:hunter2@127.0.0.1/"], "whole http"),
        (["-", "."], "pipe"),
    ],
)
def test_inputs_that_cannot_be_followed_are_named(inputs, cause):
    with pytest.raises(InputError, match=cause) as failure:
        Origins.of(inputs, True, 60, Settings()).stays(None, None, False)
    assert "hunter2" not in str(failure.value)
