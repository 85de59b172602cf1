"""One function answers both a page and its API route, so the two cannot disagree."""

from collections.abc import Callable
from dataclasses import replace
from inspect import Parameter, Signature, getdoc, signature
from math import ceil
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from stream_app.console.asking import LANGUAGE_COOKIE, Asked, Asking, Preset
from stream_app.console.desk import desk_of
from stream_app.console.render import render
from stream_app.console.shapes import View
from stream_app.console.ui import Ui

_YEAR = 365 * 86_400


class Refusal(View):
    detail: str
    """One sentence that names the cause."""


REFUSALS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Refusal, "description": "The request is wrong, or names nothing stored."},
    503: {"model": Refusal, "description": "The store is busy or out of reach. Ask again."},
}


def view[F: Callable[..., Any]](
    router: APIRouter,
    path: str,
    template: str | None,
    period: Preset = "24h",
    api: str | None = None,
    hourly: bool = False,
) -> Callable[[F], F]:
    """Serve a function of a `Scope` at `path` as a page, and at `/api` + `path` as JSON.

    An `hourly` view counts from roll-ups, so its period is widened to whole hours.
    """

    def register(function: F) -> F:
        def answer(page: str | None, request: Request, asked: Asked, **values: Any) -> Response:
            desk = desk_of(request)

            def compute() -> bytes:
                with desk.reading(replace(asked, hourly=hourly), period) as scope:
                    found = function(scope, **values)
                    if page is None:
                        return str(found.model_dump_json()).encode()
                    ui = Ui.of(scope, "", request.scope["path"], request.query_params.multi_items())
                    return render(page, ui, view=found).encode()

            key = request.scope["path"], request.scope["query_string"], asked.language
            body, age = desk.answers.get(key, compute)
            headers = {"Cache-Control": "no-cache"} | ({"Age": str(ceil(age))} if age else {})
            response = Response(body, 200, headers, "text/html" if page else "application/json")
            if page and "lang" in request.query_params:
                response.set_cookie(LANGUAGE_COOKIE, asked.language, _YEAR, httponly=True)
            return response

        as_json = _endpoint(function, lambda **values: answer(None, **values))
        router.get(api or f"/api{path}", **_described(function))(as_json)
        if template:
            as_page = _endpoint(function, lambda **values: answer(template, **values))
            router.get(path, include_in_schema=False)(as_page)
        return function

    return register


def action[F: Callable[..., Any]](router: APIRouter, path: str) -> Callable[[F], F]:
    """Take a function's `body` at `path` as a form, and at `/api` + `path` as JSON.

    The function runs in a transaction that may write. A form's reader is sent back to its page.
    """

    def register(function: F) -> F:
        def from_json(request: Request, asked: Asked, **values: Any) -> Any:
            with desk_of(request).writing(asked) as scope:
                return function(scope, **values)

        def from_form(request: Request, **values: Any) -> Response:
            from_json(request, **values)
            return RedirectResponse(_page_before(request), 303)

        router.post(f"/api{path}", **_described(function))(_endpoint(function, from_json))
        router.post(path, include_in_schema=False)(_endpoint(function, from_form, form=True))
        return function

    return register


def _endpoint(
    function: Callable[..., Any], call: Callable[..., Any], form: bool = False
) -> Callable[..., Any]:
    """Give `call` the function's own parameters, from which FastAPI learns what to parse."""
    _, *own = signature(function, eval_str=True).parameters.values()
    parameters = [
        Parameter("request", Parameter.KEYWORD_ONLY, annotation=Request),
        Parameter("asked", Parameter.KEYWORD_ONLY, annotation=Asking),
    ]
    for parameter in own:
        kind: Any = parameter.annotation
        if form and parameter.name == "body":
            kind = Annotated[kind, Form()]
        parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY, annotation=kind))
    call.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    return call


def _described(function: Callable[..., Any]) -> dict[str, Any]:
    summary, _, description = (getdoc(function) or "").partition("\n\n")
    return {
        "name": function.__name__,
        "summary": summary,
        "description": description,
        "response_model": signature(function, eval_str=True).return_annotation,
        "responses": REFUSALS,
    }


def _page_before(request: Request) -> str:
    """Give the page that a form was on, as a path, so that it can never lead to another site."""
    try:
        page = urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return "/"
    return "/" + page.path.lstrip("/\\") + (f"?{page.query}" if page.query else "")
