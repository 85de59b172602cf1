"""The HTTP application: metrics and health checks and, with a store, the console and its API."""

from collections.abc import Sequence
from importlib.metadata import version
from threading import Event

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import JSONResponse, Response
from prometheus_client import CollectorRegistry, ProcessCollector, disable_created_metrics
from prometheus_client.exposition import choose_encoder

from stream_app.monitoring.access import Guard
from stream_app.monitoring.collectors import ProgressCollector, StoreCollector
from stream_app.monitoring.health import Health
from stream_app.monitoring.passes import Passes
from stream_app.monitoring.pulse import Pulse
from stream_app.settings import Settings
from stream_app.store.database import Store

_ABOUT = "If `http.token` is set, send it as `Authorization: Bearer TOKEN`."


def build_app(
    settings: Settings, pulse: Pulse, store: Store | None, routers: Sequence[APIRouter] = ()
) -> FastAPI:
    """Set `app.state.closing` before the server stops, and the live streams end by themselves."""
    app = FastAPI(
        title="Windvane", description=_ABOUT, version=version("windvane"), openapi_url=None
    )
    app.state.closing = Event()
    passes, challenge = Passes(settings.http.token) if settings.http.token else None, None
    for router in (_monitoring(settings, pulse, store), *routers):
        app.include_router(router)
    if store:
        from stream_app.console.live import Live
        from stream_app.console.sign_in import SignIn
        from stream_app.console.site import add_console

        add_console(app, settings, store)
        app.state.live = Live(store, settings, app.state.closing)
        if passes:
            sign_in = SignIn(passes)
            app.include_router(sign_in.router)
            challenge = sign_in.challenge
    app.add_middleware(Guard, passes=passes, sign_in=challenge)
    return app


def _monitoring(settings: Settings, pulse: Pulse, store: Store | None) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    health = Health(pulse, store, settings.http.stall_seconds)
    disable_created_metrics()  # type: ignore[no-untyped-call]
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(pulse.registry)
    registry.register(ProgressCollector(pulse, settings.http.stall_seconds))
    if store:
        registry.register(StoreCollector(store, settings, health))

    @router.get("/metrics")
    def metrics(request: Request) -> Response:
        encode, media_type = choose_encoder(request.headers.get("accept", ""))
        return Response(encode(registry), media_type=media_type)

    @router.get("/healthz")
    def progress() -> Response:
        return _verdict([*health.stalled()] + ["store"] * (not health.store_answers()))

    @router.get("/livez")
    async def life() -> Response:  # off the thread pool, which slow requests may fill
        return _verdict([*health.hung()])

    return router


def _verdict(stalled: list[str]) -> Response:
    return JSONResponse({"healthy": not stalled, "stalled": stalled}, 503 if stalled else 200)
