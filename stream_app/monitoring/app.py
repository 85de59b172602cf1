"""The HTTP application: metrics and health checks."""

from collections.abc import Awaitable, Callable

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse, Response
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder

from stream_app.monitoring.access import refusal
from stream_app.monitoring.collectors import ProgressCollector, StoreCollector
from stream_app.monitoring.health import Health
from stream_app.monitoring.pulse import Pulse
from stream_app.settings import Settings
from stream_app.store.database import Store


def build_app(settings: Settings, pulse: Pulse, store: Store | None) -> FastAPI:
    app, health = FastAPI(openapi_url=None), Health(pulse, store, settings.http.stall_seconds)
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(pulse.registry)
    registry.register(ProgressCollector(pulse, settings.http.stall_seconds))
    if store:
        registry.register(StoreCollector(store, settings, health))

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        return refusal(request, settings.http.token) or await answer(request)

    @app.get("/metrics")
    def metrics(request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(registry), media_type=media_type)

    @app.get("/healthz")
    def progress() -> Response:
        return _verdict([*health.stalled()] + ["store"] * (not health.store_answers()))

    @app.get("/livez")
    async def life() -> Response:  # off the thread pool, which slow requests may fill
        return _verdict([*health.hung()])

    return app


def _verdict(stalled: list[str]) -> Response:
    return JSONResponse({"healthy": not stalled, "stalled": stalled}, 503 if stalled else 200)
