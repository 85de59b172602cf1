"""The token, and the cookie that a browser holds in its place."""

import hmac
import time

from fastapi import Request, Response
from pydantic import SecretStr

_LIFE_SECONDS = 30 * 86_400


class Passes:
    """A cookie is its end, signed with the token. So a new token signs every browser out."""

    def __init__(self, token: SecretStr) -> None:
        self._token = token.get_secret_value().encode()

    def is_token(self, given: str, encoding: str = "utf-8") -> bool:
        return hmac.compare_digest(given.strip().encode(encoding, "replace"), self._token)

    def admit(self, request: Request) -> bool:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self.is_token(given, "latin-1")
        cookie = request.cookies.get(_cookie(request), "")
        end = cookie.partition(".")[0]
        signed = hmac.compare_digest(cookie.encode(), self._signed(end).encode())
        return signed and time.time() < int(end)

    def give(self, request: Request, response: Response) -> None:
        """Lax lets the link in an alert open the console; the guard refuses all else from afar."""
        value = self._signed(str(round(time.time()) + _LIFE_SECONDS))
        schemes = (
            request.scope["scheme"],
            *map(request.headers.get, ("x-forwarded-proto", "origin")),
        )
        secure = any(scheme and scheme.startswith("https") for scheme in schemes)
        response.set_cookie(_cookie(request), value, _LIFE_SECONDS, secure=secure, httponly=True)

    def withdraw(self, request: Request, response: Response) -> None:
        response.delete_cookie(_cookie(request), httponly=True)

    def _signed(self, end: str) -> str:
        return f"{end}.{hmac.digest(self._token, f'pass {end}'.encode(), 'sha256').hex()}"


def _cookie(request: Request) -> str:
    """A browser shares a host's cookies among its ports, where other consoles may be."""
    _, port = request.scope.get("server") or ("", "")
    return f"windvane_pass_{port}"
