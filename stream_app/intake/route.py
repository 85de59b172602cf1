"""The route itself."""

import asyncio
from concurrent.futures import Future
from threading import BoundedSemaphore, Thread
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from starlette.requests import ClientDisconnect

from producers.feeds.bodies import BodyError, read_body
from producers.feeds.sink import Receipt, Sink, UnconfirmedError
from producers.lines import Mode
from stream_app.intake.body import split
from stream_app.intake.contract import REQUEST, RESPONSES, Confirmation
from stream_app.intake.gate import MOST_WAITING, Gate

_BODY_SECONDS, _CONFIRM_SECONDS = 30, 120
_NO_SINK = (
    "This process takes no posts; send them to `windvane run --serve` or "
    "`windvane produce --serve`."
)


def intake_router(sink: Sink | None) -> APIRouter:
    router, gate, couriers = APIRouter(), Gate(), _Couriers()

    @router.post(
        "/api/posts",
        summary="Send posts",
        response_model_exclude_none=True,
        responses=RESPONSES,
        openapi_extra=REQUEST,
    )
    async def send_posts(
        request: Request,
        response: Response,
        history: Annotated[bool, Query(description="Store them, but page nobody.")] = False,
    ) -> Confirmation:
        """Answers once the posts are durable. Sending a post again is safe."""
        if sink is None:
            raise HTTPException(409, _NO_SINK)
        with gate.admitted():
            body, mode = await _body(request), Mode.REPLAY if history else Mode.LIVE
            answer = Confirmation.of(await couriers.deliver(sink, body, mode))
        response.status_code = 422 if answer.rejected == answer.read > 0 else 200
        return answer

    return router


async def _body(request: Request) -> bytes:
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            return await read_body(request.stream(), request.headers)
    except BodyError as error:
        raise HTTPException(error.status, f"The body {error}.") from None
    except TimeoutError, ClientDisconnect:
        raise HTTPException(408, f"The body did not come in {_BODY_SECONDS} seconds.") from None


class _Couriers:
    """Threads of their own, so that an outage neither starves the console nor holds up an exit."""

    def __init__(self) -> None:
        self._free = BoundedSemaphore(MOST_WAITING)

    async def deliver(self, sink: Sink, body: bytes, mode: Mode) -> Receipt:
        future: Future[Receipt] = Future()

        def carry() -> None:
            try:
                future.set_result(sink.deliver(split(body, mode)))
            except Exception as error:  # noqa: BLE001 - the request raises it
                future.set_exception(error)
            finally:
                self._free.release()

        try:
            if not self._free.acquire(blocking=False):  # held by requests that have given up
                raise UnconfirmedError("earlier posts are still waiting")
            future.set_running_or_notify_cancel()
            Thread(target=carry, name="intake", daemon=True).start()
            return await asyncio.wait_for(asyncio.wrap_future(future), _CONFIRM_SECONDS)
        except (UnconfirmedError, TimeoutError) as error:
            cause = str(error) or f"{_CONFIRM_SECONDS} seconds have passed"
            raise HTTPException(
                503,
                f"The posts are not confirmed, as {cause}; send them again, which is safe.",
                {"Retry-After": "5"},
            ) from None
