"""The live stream's route."""

from typing import Annotated, Literal

from fastapi import APIRouter, Header, Query, Request, Response
from fastapi.sse import EventSourceResponse

from stream_app.console.desk import desk_of
from stream_app.console.live import MOST_LISTENERS, Live, marks_in
from stream_app.console.problems import Problem
from stream_app.console.routing import REFUSALS
from stream_app.console.scope import Asking

router = APIRouter(tags=["stream"])

_ALL = ["alert", "post"]
_LastId = Annotated[
    str | None,
    Header(pattern=r"^([0-9]{1,18}(\.[0-9]{1,18}){4})?$", description="The last event's `id`."),
]
_Only = Annotated[
    Literal["change", "alert", "post"] | None,
    Query(description="Leave out the other kinds, except `change`."),
]
_Follow = Annotated[bool, Query(description="False ends the stream once it has caught up.")]


@router.get(
    "/api/stream",
    summary="Follow a watch as server-sent events.",
    response_class=Response,
    responses=REFUSALS | {200: {"content": {"text/event-stream": {}}}},
)
def stream(
    request: Request,
    asked: Asking,
    last_event_id: _LastId = None,
    only: _Only = None,
    follow: _Follow = True,
) -> Response:
    """`post` and `alert` events have their exports' fields. `change` then says what is new."""
    with desk_of(request).reading(asked) as scope:
        watch = scope.watch
    live: Live = request.app.state.live
    if live.listeners >= MOST_LISTENERS:
        raise Problem(503, "access.crowded", n=MOST_LISTENERS)
    known, kinds = marks_in(last_event_id) if last_event_id else None, [only] if only else _ALL
    headers = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}
    return EventSourceResponse(
        live.events(watch, known, kinds, asked.language, follow), 200, headers
    )
