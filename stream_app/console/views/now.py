"""The front page."""

from fastapi import APIRouter

from stream_app.console.routing import view
from stream_app.console.scope import Scope
from stream_app.console.shapes import Counts
from stream_app.store.gauges import Gauges

router = APIRouter(tags=["now"])


@view(router, "/", "now.html", api="/api/now")
def now(scope: Scope) -> Counts:
    """The state of a watch."""
    start, end = scope.period
    return Counts.of(Gauges(scope.connection).sums(scope.watch_id, start - 1, end - 1))
