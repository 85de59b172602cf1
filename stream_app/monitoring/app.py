"""The HTTP application: metrics and health checks."""

from fastapi import FastAPI

from stream_app.monitoring.pulse import Pulse
from stream_app.settings import Settings
from stream_app.store.database import Store


def build_app(settings: Settings, pulse: Pulse, store: Store | None) -> FastAPI:
    return FastAPI(openapi_url=None)
