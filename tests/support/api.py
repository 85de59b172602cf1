"""The HTTP application over a store, called in the test's own process."""

from fastapi.testclient import TestClient

from stream_app.monitoring.app import build_app
from stream_app.monitoring.pulse import Pulse


def client_of(desk, host="127.0.0.1"):
    return TestClient(build_app(desk.settings, Pulse(), desk.store), f"http://{host}")


def events_in(text):
    """Read server-sent events, as dictionaries of their fields."""
    blocks = (block.split("\n") for block in text.split("\n\n") if block.startswith("event: "))
    return [dict(line.split(": ", 1) for line in lines) for lines in blocks]
