import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from threading import Event

import httpx
import pytest
from fastapi import HTTPException

from stream_app.intake.gate import Gate
from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.server import serving
from stream_app.runtime.embedded import EmbeddedRun
from stream_app.settings import Settings
from stream_app.store.database import Store
from tests.support.commands import KEY, tally
from tests.support.sites import Bucket

SETTINGS = {"http": {"address": "127.0.0.1:0"}, "author_key": KEY}
POST = {"id": "1", "text": "车库进水了", "created_at": "2025-08-20 14:20"}


@contextmanager
def client_of(sink):
    with (
        serving(Settings(**SETTINGS), Pulse(), None, sink) as url,
        httpx.Client(trust_env=False, timeout=60) as client,
    ):
        yield lambda query="", **request: client.post(f"{url}/api/posts{query}", **request)


@pytest.fixture(scope="module")
def bucket():
    with client_of(sink := Bucket()) as sink.send:
        yield sink


def test_the_answer_comes_after_the_commit_and_counts_only_its_own_posts():
    settings, ending = Settings(**SETTINGS, watches=[{"name": "w", "query": "车库"}]), Event()
    with Store("a.db") as store, ThreadPoolExecutor(5) as pool, ExitStack() as stack:
        run = EmbeddedRun(store, settings)
        send = stack.enter_context(client_of(run.inlet))
        running = pool.submit(list, run.run(iter(ending.wait, True)))
        stack.callback(ending.set)
        answer = send(json=[POST, POST, POST | {"text": "晴"}, {"text": "车库"}, 7])
        assert tally("a.db") == 1
        counts = {"read": 5, "stored": 1, "repeats": 1, "unmatched": 1, "rejected": 2}
        assert answer.json().items() >= counts.items()
        causes = [(reject["index"], reject["cause"]) for reject in answer.json()["rejects"]]
        assert causes == [(3, "no_time"), (4, "bad_json")]
        assert send(json={"text": "车库"}).status_code == 422

        sizes = [1, 70, 2, 3]
        bodies = [[POST | {"id": f"{size}-{n}"} for n in range(size)] for size in sizes]
        assert [*pool.map(lambda body: send(json=body).json()["stored"], bodies)] == sizes

        run.inlet.stopping = True
        running.result(60)
        late = send(json=POST)
        assert (late.status_code, late.headers["retry-after"]) == (503, "5")


LINE = json.dumps(POST)


@pytest.mark.parametrize(
    "request_",
    [
        {"json": [POST, POST]},
        {"json": {"posts": [POST, POST]}},
        {"content": f"\ufeff{LINE}\r\n\r\n{LINE}"},
        {
            "content": gzip.compress(f"[{LINE},{LINE}]".encode()),
            "headers": {"content-encoding": "gzip"},
        },
    ],
    ids=["array", "wrapped", "lines", "gzip"],
)
def test_each_shape_of_body_gives_the_same_live_posts(bucket, request_):
    assert bucket.send(**request_).status_code == 200
    assert bucket.take() == [POST | {"mode": "LIVE", "place": f"POST:{n}"} for n in (0, 1)]


def test_history_is_marked(bucket):
    bucket.send("?history=true", json=POST)
    assert [post["mode"] for post in bucket.take()] == ["REPLAY"]


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (lambda: b"", {}, 400),
        (lambda: f"[\n{LINE}\n,{LINE[:-5]}", {}, 400),
        (lambda: "[" * 100_000, {}, 400),
        (lambda: LINE.replace("2025", "车").encode("gbk"), {}, 400),
        (lambda: gzip.compress(LINE.encode())[:-9], {"content-encoding": "gzip"}, 400),
        (lambda: LINE, {"content-encoding": "br"}, 415),
        (lambda: LINE, {"origin": "https://elsewhere.example"}, 403),
        (lambda: json.dumps([{}] * 10_001), {}, 413),
        (lambda: '{"extra": [' + "{}," * 500_000 + "{}]}", {}, 413),
        (lambda: iter([b" " * 2**20] * 9), {}, 413),
        (lambda: gzip.compress(b" " * 2**24, 1), {"content-encoding": "gzip"}, 413),
    ],
)
def test_a_body_that_cannot_be_used_delivers_nothing(bucket, body, headers, status):
    assert bucket.send(content=body(), headers=headers).status_code == status
    assert not bucket.take()


def test_a_process_with_no_sink_says_where_to_send_posts():
    with client_of(None) as send:
        answer = send(json=POST)
    assert answer.status_code == 409
    assert "windvane run --serve" in answer.json()["detail"]


def test_the_gate_limits_the_rate_and_the_requests_under_way():
    now = [0.0]
    gate = Gate(lambda: now[0])

    def admitted(tries, stack=None):
        for count in range(tries):
            try:
                with ExitStack() as own:
                    (stack or own).enter_context(gate.admitted())
            except HTTPException:
                return count
        return tries

    assert admitted(2000) == 1000
    now[0] += 1
    assert admitted(2000) == 100
    now[0] += 1
    with ExitStack() as stack:
        assert admitted(80, stack) == 64
    assert admitted(1) == 1
