"""The page on which a browser gives the token, and gets a cookie for it."""

from typing import Annotated
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from stream_app.console.asking import language_of
from stream_app.console.desk import desk_of
from stream_app.console.render import render
from stream_app.console.ui import Ui
from stream_app.monitoring.access import SIGN_IN
from stream_app.monitoring.passes import Passes


class SignIn:
    def __init__(self, passes: Passes) -> None:
        self._passes, self.router = passes, APIRouter(include_in_schema=False)
        self.router.get(SIGN_IN)(self._show)
        self.router.post(SIGN_IN)(self._submit)
        self.router.post("/sign-out")(self._leave)

    def challenge(self, request: Request) -> Response:
        """Answer in place of a page. A token in the address is taken, and leaves it at once."""
        query = request.query_params
        kept = urlencode([pair for pair in query.multi_items() if pair[0] != "token"])
        page = quote(request.scope["path"]) + "?" * bool(kept) + kept
        if "token" in query:
            return self._entered(request, page, self._passes.is_token(query["token"]))
        return self._form(request, page if request.method == "GET" else "/", 401)

    def _show(self, request: Request) -> Response:
        return self._form(request, "/", 200)

    def _submit(
        self,
        request: Request,
        token: Annotated[str, Form()] = "",
        page: Annotated[str, Form()] = "",
    ) -> Response:
        if self._passes.is_token(token):
            return self._entered(request, page, True)
        return self._form(request, page, 401, wrong=True)

    def _leave(self, request: Request) -> Response:
        self._passes.withdraw(request, response := RedirectResponse(SIGN_IN, 303))
        return response

    def _entered(self, request: Request, page: str, admitted: bool) -> Response:
        """Only ever lead to a path of this server. The response quotes all else that is odd."""
        response = RedirectResponse("/" + page.lstrip("/"), 303)
        if admitted:
            self._passes.give(request, response)
        return response

    def _form(self, request: Request, page: str, status: int, wrong: bool = False) -> Response:
        ui = Ui(language_of(request), desk_of(request).settings.calendar(), path=SIGN_IN)
        inside = self._passes.admit(request) and not wrong
        html = render("sign_in.html", ui, page=page, wrong=wrong, inside=inside)
        return HTMLResponse(html, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)
