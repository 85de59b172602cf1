"""Who may ask, and what the health checks say."""

import json
import os
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from threading import Event

import httpx
import pytest

from stream_app.errors import PassingError, ServiceError
from stream_app.monitoring import health, pulse
from stream_app.monitoring.pulse import Pulse
from stream_app.monitoring.server import serving
from stream_app.settings import Settings, load_settings
from stream_app.store.database import Store
from tests.support.commands import WINDVANE, wait_until, windvane
from tests.support.monitoring import ANY_PORT, TOKEN, Page, listening, served


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(pulse, "time", fake := Clock())
    return fake


def verdicts(client):
    """Give what /healthz and /livez find stalled."""
    answers = [client.get(path) for path in ("/healthz", "/livez")]
    for answer in answers:
        assert answer.status_code == (503 if answer.json()["stalled"] else 200)
    return [answer.json()["stalled"] for answer in answers]


@pytest.mark.parametrize("http", [{}, {"address": ANY_PORT, "serve": False}])
def test_nothing_listens_unless_asked(http):
    with serving(Settings(http=http), Pulse(), None) as url:
        assert url is None


def test_an_address_beyond_this_host_needs_a_token():
    with pytest.raises(ServiceError, match="needs a token"), served(address="0.0.0.0:0"):
        pass


@pytest.mark.parametrize("http", [{"address": "8750"}, {"address": "a:70000"}, {"token": "s3cret"}])
def test_a_wrong_setting_is_named_without_its_value(http, monkeypatch):
    monkeypatch.setenv("WINDVANE_HTTP", json.dumps(http))
    with pytest.raises(ServiceError, match=f"`http.{min(http)}` is wrong") as error:
        load_settings()
    assert min(http.values()) not in str(error.value)


def test_the_token_guards_all_but_the_health_checks():
    with served(token=TOKEN) as client:
        for given in (b"", b"Bearer", b"Bearer wrong", "Bearer 口令".encode(), TOKEN.encode()):
            assert client.get("/metrics", headers={"Authorization": given}).status_code == 401
        assert client.get("/any-page").status_code == 401
        page = Page(client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"}))
        assert TOKEN not in page.text
        assert client.get("/healthz").json() == {"healthy": True, "stalled": []}


def test_without_a_token_only_this_hosts_own_names_are_answered():
    with served() as client:
        for host, status in {"localhost:1": 200, "[::1]:1": 200, "page.example": 403}.items():
            assert client.get("/metrics", headers={"Host": host}).status_code == status


def test_a_port_in_use_is_one_sentence(monkeypatch):
    with Store("a.db"), socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setenv("WINDVANE_HTTP__ADDRESS", f"127.0.0.1:{taken.getsockname()[1]}")
        [line] = windvane("serve", "--db", "a.db", status=1).stderr.splitlines()
    assert "is in use" in line


def test_an_idle_process_is_healthy_and_one_that_leaves_work_waiting_is_not(clock):
    with served(pulse=(own := Pulse()), stall_seconds=60) as client:
        own.behind("track", 0)
        clock.now += 3600
        assert verdicts(client) == [[], []]
        own.behind("track", 5)
        clock.now += 59
        assert verdicts(client) == [[], []]
        clock.now += 2
        assert verdicts(client) == [["track"], ["track"]]
        assert Page(client.get("/metrics")).by("stage", "stage_stall_seconds") == {"track": 61}
        with own.working("track", 1):
            pass
        assert verdicts(client) == [[], []]


def test_an_outage_or_a_long_job_is_unhealthy_but_asks_for_no_restart(clock):
    with served(pulse=(own := Pulse()), stall_seconds=60) as client, own.working("jobs", 1):
        for _ in range(10):
            with suppress(PassingError), own.working("track", 1):
                raise PassingError
            own.behind("enrich", None)
            clock.now += 30
        assert verdicts(client) == [["enrich", "jobs", "track"], []]
        own.behind("enrich", 1000)  # the broker is back, and the stage gets time to resume
        assert verdicts(client)[1] == []


@pytest.mark.parametrize("silent", [False, True])
def test_a_scrape_answers_while_the_store_does_not(silent, monkeypatch):
    monkeypatch.setattr(health, "_PING_SECONDS", 0.3)
    back, calls = Event(), []

    @contextmanager
    def broken():
        calls.append(1)
        back.wait(30 if silent else 0)
        raise PassingError("The store at a secret place cannot be used.")
        yield

    with Store("a.db") as store, served(store) as client:
        store.read = broken
        page = Page(client.get("/metrics"))
        assert (page.value("store_up"), page.find("store_inputs_total")) == (0, [])
        assert verdicts(client) == [["store"], []]
        assert len(calls) == 1 or not silent
        del store.read
        back.set()
        time.sleep(0.1)
        assert Page(client.get("/metrics")).value("store_inputs_total", outcome="stored") == 0


def test_an_embedded_run_serves_beside_its_work(demo_posts):
    command = WINDVANE, "run", "-", "--serve"
    options = {"stdin": subprocess.PIPE, "env": os.environ | {"WINDVANE_HTTP__ADDRESS": ANY_PORT}}
    with listening(*command, **options) as (process, address):
        process.stdin.write("".join(f"{json.dumps(p)}\n" for p in [*demo_posts[:9], {}]).encode())
        process.stdin.flush()

        def scrape():
            return Page(httpx.get(f"http://{address}/metrics", trust_env=False))

        counts = {"stored": 9, "repeats": 0, "unmatched": 0, "rejected": 1}
        wait_until(lambda: scrape().by("outcome", "inputs_total") == counts, process)
        page = scrape()
        assert page.value("stage_items_total", stage="enrich") == 10
        assert page.value("stage_items_total", stage="track") == 9
        assert 0 < page.value("ingest_delay_seconds_sum") < 180
