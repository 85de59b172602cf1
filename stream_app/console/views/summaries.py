"""Every past summary."""

from fastapi import APIRouter

from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Limit, Offset, Paged, paged
from stream_app.console.summaries import Kind, SummaryView, summary_views

router = APIRouter(tags=["topics"])


@view(router, "/summaries", "summaries.html", period="all")
def summaries(
    scope: Scope, kind: Kind = "window", cursor: Offset = 0, limit: Limit = 6
) -> Paged[SummaryView]:
    """The summaries of windows or of days, the latest first."""
    return paged(summary_views(scope, kind, scope.period, limit + 1, cursor), cursor, limit)
