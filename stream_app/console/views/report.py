"""The report: a page that stands alone, a download, or JSON."""

from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from stream_app.console import reports
from stream_app.console.desk import desk_of
from stream_app.console.report_markdown import report_markdown
from stream_app.console.report_page import policy, report_page
from stream_app.console.routing import view
from stream_app.console.scope import Asking, Scope
from stream_app.console.ui import Ui

router = APIRouter(tags=["report"])

_Event = Annotated[str, Query(max_length=100, description="Report on this event.")]


@view(router, "/report", None, period="all", hourly=True)
def report(scope: Scope, event: _Event = "") -> reports.Report:
    """Give what the report on a period or an event holds.

    The default period is the event's whole life, or else the last seven days.
    """
    return reports.report(scope, event)


@router.get("/report", include_in_schema=False)
def page(
    request: Request, asked: Asking, event: _Event = "", download: Literal["", "html", "md"] = ""
) -> Response:
    """A download has no links to the console, which its readers may not reach."""
    with desk_of(request).reading(replace(asked, hourly=True), "all") as scope:
        made = reports.report(scope, event)
        # Links from "." lead into the console, but the page gets none of its forms.
        ui = Ui.of(reports.narrowed(scope, made), None if download else ".")
        toolbar = (
            None if download else Ui.of(scope, "", "/report", request.query_params.multi_items())
        )
        text = report_markdown(ui, made) if download == "md" else report_page(ui, made, toolbar)
    headers = {"Content-Security-Policy": f"{policy()}; frame-ancestors 'none'"}
    if download:
        name = f"windvane-{made.start:%Y%m%d-%H%M}.{download}"
        headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return Response(text, 200, headers, "text/markdown" if download == "md" else "text/html")
