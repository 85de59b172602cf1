"""Who may ask. Every path is closed unless it is named here, so a new page is safe by default."""

from hmac import compare_digest

from fastapi import Request
from fastapi.responses import PlainTextResponse, Response
from pydantic import SecretStr

from stream_app.monitoring.options import is_loopback

_OPEN = ("/healthz", "/livez")


def refusal(request: Request, token: SecretStr | None) -> Response | None:
    if request.scope["path"] in _OPEN:
        return None
    if token is None:
        # A web page can point its own name at 127.0.0.1, and so read what listens there.
        if is_loopback(_host(request)):
            return None
        return PlainTextResponse("Ask at 127.0.0.1 or localhost, or set `http.token`.\n", 403)
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    expected = token.get_secret_value().encode()
    if scheme.lower() == "bearer" and compare_digest(given.strip().encode("latin-1"), expected):
        return None
    challenge = {"WWW-Authenticate": "Bearer"}
    return PlainTextResponse("Send `http.token` as a bearer token.\n", 401, challenge)


def _host(request: Request) -> str:
    host = request.headers.get("host", "")
    return host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
