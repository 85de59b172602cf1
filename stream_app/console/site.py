"""Put the console into an application: its routes, its files and its error pages."""

from importlib import import_module
from pkgutil import iter_modules

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from stream_app.console import views
from stream_app.console.asking import language_of
from stream_app.console.assets import assets
from stream_app.console.desk import Desk, desk_of
from stream_app.console.problems import Problem
from stream_app.console.render import render
from stream_app.console.ui import Ui
from stream_app.errors import PassingError, ServiceError
from stream_app.settings import Settings
from stream_app.store.database import Store

_HEADINGS = {404: "shell.not_found", 500: "shell.broken", 503: "shell.busy"}


def add_console(app: FastAPI, settings: Settings, store: Store) -> None:
    app.state.desk = Desk(store, settings)
    for module in iter_modules(views.__path__, f"{views.__name__}."):
        if router := getattr(import_module(module.name), "router", None):
            app.include_router(router)
    app.get("/static/{name}", include_in_schema=False)(_asset)
    app.get("/api/openapi.json", include_in_schema=False)(_description)
    for kind in (ServiceError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, _refusal)


async def _asset(name: str) -> Response:
    if name not in assets():
        raise HTTPException(404)
    text, media_type = assets()[name]
    return Response(text, 200, {"Cache-Control": "max-age=31536000, immutable"}, media_type)


def _description(request: Request) -> Response:
    return JSONResponse(request.app.openapi())


def _refusal(request: Request, error: Exception) -> Response:
    """Say in one sentence what is wrong: as a page to a reader, and as JSON to a program."""
    ui = Ui(language_of(request), desk_of(request).settings.calendar())
    status, text, headers = 400, str(error), None
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
        error = Problem(422, "shell.bad_value", name=name, cause=fault["msg"])
    if isinstance(error, Problem):
        status, text = error.status, error.sentence(ui.language)
    elif isinstance(error, HTTPException):
        status, headers = error.status_code, error.headers
        text = ui.t("shell.no_page") if status == 404 else error.detail
    elif isinstance(error, PassingError):
        status, headers = 503, {"Retry-After": "5"}
    elif not isinstance(error, ServiceError):  # the server logs it afterwards
        status, text = 500, ui.t("shell.broken_text")
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": text}, status, headers)
    heading = ui.t(_HEADINGS.get(status, "shell.refused"))
    return HTMLResponse(render("message.html", ui, heading=heading, text=text), status, headers)
