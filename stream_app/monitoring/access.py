"""Who may ask. Every path is closed unless it is named here, so a new page is safe by default."""

from collections.abc import Callable

from fastapi import Request
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from starlette.datastructures import MutableHeaders
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stream_app.monitoring.options import is_loopback
from stream_app.monitoring.passes import Passes

SIGN_IN = "/sign-in"
MAX_BODY_BYTES = 65_536
MAX_URL_BYTES = 16_384

_HEALTH = ("/healthz", "/livez")
_STATIC = "/static/"  # the style sheet and script, which the sign-in page needs
_INTAKE = "/api/posts"  # it has a limit of its own
_READING = ("GET", "HEAD")
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    """ASGI middleware. It adds each of the safety headers that a route has not set itself."""

    def __init__(
        self, app: ASGIApp, passes: Passes | None, sign_in: Callable[[Request], Response] | None
    ) -> None:
        """With no `passes` there is no token. `sign_in` answers a browser that has not given it."""
        self._app, self._passes, self._sign_in = app, passes, sign_in
        self._limited = RequestBodyLimitMiddleware(app, MAX_BODY_BYTES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["type"] != "http":
            return await send({"type": "websocket.close"})

        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._app if scope["path"] == _INTAKE else self._limited
        return await (self._refusal(Request(scope)) or app)(scope, receive, send_safely)

    def _refusal(self, request: Request) -> Response | None:
        path, query = request.scope["path"], request.scope["query_string"]
        if path in _HEALTH:
            return None
        # A web page can point its own name at 127.0.0.1, and so read what listens there.
        if not self._passes and not is_loopback(_host(request)):
            return _no(request, 403, "Ask at 127.0.0.1 or localhost, or set `http.token`.")
        if _is_foreign(request):
            return _no(request, 403, "Another site's page may not ask; open the console itself.")
        if len(path) + len(query) > MAX_URL_BYTES:
            return _no(request, 414, f"An address may have {MAX_URL_BYTES:,} bytes; shorten it.")
        if "\0" in path or b"%00" in query:
            return _no(request, 400, "The address holds a NUL character; take it out.")
        if self._passes and path != SIGN_IN and not path.startswith(_STATIC):
            wants_page = request.method in _READING and not path.startswith("/api/")
            if wants_page and self._sign_in and "token" in request.query_params:
                return self._sign_in(request)
            if not self._passes.admit(request):
                if self._sign_in and "text/html" in request.headers.get("accept", ""):
                    return self._sign_in(request)
                return _no(request, 401, "Send `http.token` as a bearer token.")
        length = request.headers.get("content-length", "")
        if path != _INTAKE and length.isdecimal() and float(length) > MAX_BODY_BYTES:
            return _no(request, 413, f"A request may have {MAX_BODY_BYTES:,} bytes; shorten it.")
        return None


def _no(request: Request, status: int, sentence: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else None
    if request.scope["path"].startswith("/api/"):
        return JSONResponse({"detail": sentence}, status, headers)
    return PlainTextResponse(f"{sentence}\n", status, headers)


def _is_foreign(request: Request) -> bool:
    """Say whether another site's page made the request, other than by a link that was followed.

    The browser's own verdict goes first, since a proxy may have rewritten Host.
    """
    headers = request.headers
    site, origin = headers.get("sec-fetch-site"), headers.get("origin")
    if site == "same-origin":
        return False
    if origin is not None:
        return origin.lower().partition("://")[2] != headers.get("host", "?").lower()
    is_link = request.method in _READING and headers.get("sec-fetch-dest") == "document"
    return site in ("cross-site", "same-site") and not is_link


def _host(request: Request) -> str:
    host = request.headers.get("host", "")
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
