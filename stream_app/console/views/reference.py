"""The OpenAPI description, as a page."""

from collections import defaultdict
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from stream_app.console.asking import language_of
from stream_app.console.desk import desk_of
from stream_app.console.render import render
from stream_app.console.ui import Ui

router = APIRouter(include_in_schema=False)

_COMMON = ("watch", "period", "start", "end", "lang")

Schema = dict[str, Any]


@router.get("/api/docs")
def reference(request: Request) -> Response:
    described, groups, common = request.app.openapi(), defaultdict(list), dict[str, Schema]()
    for path, operations in described["paths"].items():
        for method, operation in operations.items():
            parameters = operation.get("parameters", ())
            common |= {p["name"]: p for p in parameters if p["name"] in _COMMON}
            own = [p for p in parameters if p["name"] not in _COMMON]
            call = operation | {"path": path, "method": method.upper(), "parameters": own}
            groups[operation.get("tags", path.split("/")[2:])[0]].append(call)
    ui = Ui(language_of(request), desk_of(request).settings.calendar(), path="/api/docs")
    schemas = described.get("components", {}).get("schemas", {})
    values = {
        "groups": dict(sorted(groups.items())),
        "common": common.values(),
        "schemas": schemas,
        "kind": _kind,
    }
    return HTMLResponse(render("reference.html", ui, **values))


def _kind(schema: Schema) -> list[tuple[str, str | None]]:
    """Write a type as pieces of text, each with the name of any schema that it links to."""
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return [(name, name)]
    if "anyOf" in schema:
        return [piece for one in schema["anyOf"] for piece in [(" | ", None), *_kind(one)]][1:]
    if "items" in schema:
        return [("[", None), *_kind(schema["items"]), ("]", None)]
    if "enum" in schema:
        return [(" | ".join(map(str, schema["enum"])), None)]
    return [(schema.get("format") or schema.get("type", "any"), None)]
