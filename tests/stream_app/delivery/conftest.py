"""A desk with a store, loopback channels, and a clock that the test moves."""

import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta

import pytest

from stream_app.delivery.courier import Courier, Pace
from stream_app.delivery.message import Message, Quote
from stream_app.delivery.routing import enqueue
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.outbox import alert_deliveries, cancel, channel_states
from tests.support.webhook_servers import Endpoint


class Desk:
    def __init__(self, stack, location):
        self._stack, self.location = stack, location
        self.store = stack.enter_context(Store(location))
        self.now, self.channels = time.time(), []
        self.pace = Pace(clock=lambda: self.now)

    @property
    def settings(self):
        return Settings(watches=[{"name": "all"}, {"name": "泰国"}], channels=self.channels)

    def open(self, kind, clock=None, **settings):
        endpoint = self._stack.enter_context(Endpoint(kind, clock or self.pace.clock))
        self.channels.append(endpoint.channel(**settings))
        return endpoint

    def news(self, alert="a1", status="firing", severity="warning", age=0, **changes):
        at = datetime.fromtimestamp(self.now - age, UTC)
        fields = {
            "id": f"{alert}:{status}:{severity}",
            "kind": "alert",
            "status": status,
            "watch": "all",
            "rule": "burst",
            "severity": severity,
            "alert_id": alert,
            "at": at,
            "started_at": at - timedelta(minutes=6),
            "title": f"曼谷商场（{alert}）",
            "body": {"en": "5 authors in 6 minutes", "zh": "6 分钟内 5 位作者"},
            "quotes": (Quote("听到枪声了", at, "https://weibo.example/1"),),
            "link": f"https://desk.example/alerts/{alert}",
            "data": {"id": alert},
        }
        return Message(**fields | changes)

    def summary(self, name, rule="window", **changes):
        return self.news(name, severity="info", kind="summary", rule=rule, alert_id=None, **changes)

    def raise_(self, *messages):
        settings = self.settings
        with self.store.write() as connection:
            enqueue(connection, settings.channels, messages, settings.timezone)

    def mute(self, alert):
        with self.store.write() as connection:
            cancel(connection, alert)

    def couriers(self):
        settings = self.settings
        return [Courier(self.store, c, settings.timezone, self.pace) for c in settings.channels]

    def work(self, seconds=0, tick=1):
        """Send what can go now, and then at each tick of so many seconds."""
        couriers, end = self.couriers(), self.now + seconds
        while True:
            for courier in couriers:
                while courier.step():
                    pass
            if self.now >= end:
                return
            self.now += tick

    def move_to(self, hour):
        """Go forward to that hour in Shanghai."""
        self.now += (hour * 3600 - 8 * 3600 - self.now) % 86_400 + 1

    def state(self, channel):
        with self.store.read() as connection:
            return channel_states(connection)[channel]

    def deliveries(self, alert):
        with self.store.read() as connection:
            return alert_deliveries(connection, alert)


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        yield Desk(stack, str(tmp_path / "desk.db"))


@pytest.fixture
def any_desk(new_database):
    """A desk on each database in turn."""
    with ExitStack() as stack:
        yield Desk(stack, new_database())
