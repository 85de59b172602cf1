"""The live stream. All its listeners share one poll of the store, and nothing is queued for any.

An event's id is the watch's `Marks` as the listener then knows them. They come from the store
alone, so a listener can resume on another process, or after a restart.
"""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Hashable, Sequence
from contextlib import suppress
from threading import Event

from anyio.to_thread import run_sync
from fastapi.sse import KEEPALIVE_COMMENT, format_sse_event
from msgspec import json

from stream_app.console.sharing import Memo
from stream_app.errors import ServiceError
from stream_app.exports.alerts import ALERTS, alert_values
from stream_app.exports.records import POSTS, labelled_post_values
from stream_app.exports.request import Request, Values
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.marks import Marks, Standing, standing
from stream_app.store.outbox import Transaction
from stream_app.store.queries import Queries
from stream_app.store.search import Search

MOST_LISTENERS = 200
POLL_SECONDS = 0.5
CHANGE_SECONDS = 1.0
"""Between two `change` events."""

_PING_SECONDS = 15.0
_RETRY_MILLISECONDS = 2000
_POSTS_AT_ONCE = 200


class Live:
    """It is used on the server's event loop only. `closing` ends every listener's stream."""

    def __init__(self, store: Store, settings: Settings, closing: Event) -> None:
        self._store, self._settings, self._closing = store, settings, closing
        self._polled: dict[str, tuple[int, Standing | None]] = {}
        self._polling = defaultdict[str, asyncio.Lock](asyncio.Lock)
        self._reading, self._shared = asyncio.Lock(), Memo(16)
        self.listeners = 0

    async def events(
        self, watch: str, known: Marks | None, kinds: Collection[str], language: str, follow: bool
    ) -> AsyncIterator[bytes]:
        """Give what has happened since `known` and, with `follow`, what happens from now on."""
        self.listeners += 1
        try:
            yield format_sse_event(retry=_RETRY_MILLISECONDS)
            told: Marks | None = None
            alerts, told_at, spoke_at = set[tuple[str, int]](), 0.0, time.monotonic()
            now = await self._standing(watch, fresh=True)
            while now and not self._closing.is_set():
                if known is None:
                    known = now.marks
                if told is None:  # it may have come from another store
                    known = known._replace(posts=min(known.posts, now.marks.posts))
                    alerts = {*now.alerts} if known.alerts == now.marks.alerts else alerts
                if told is None or (
                    now.marks != told and time.monotonic() >= told_at + CHANGE_SECONDS
                ):
                    async for event in self._news(watch, now, known, alerts, kinds, language):
                        yield event
                    known, told, alerts = now.marks, now.marks, {*now.alerts}
                    told_at = spoke_at = time.monotonic()
                elif time.monotonic() >= spoke_at + _PING_SECONDS:
                    yield KEEPALIVE_COMMENT
                    spoke_at = time.monotonic()
                if not follow:
                    return
                # All wake at one moment, and so seldom take the interpreter from ingest.
                await asyncio.sleep(POLL_SECONDS - time.monotonic() % POLL_SECONDS)
                now = await self._standing(watch)
        except ServiceError:
            return  # the listener comes back with its last id
        finally:
            self.listeners -= 1

    async def _news(
        self,
        watch: str,
        now: Standing,
        known: Marks,
        alerts: Collection[tuple[str, int]],
        kinds: Collection[str],
        language: str,
    ) -> AsyncIterator[bytes]:
        # Alerts go first, since they cannot wait for a backlog of posts.
        for alert in now.alerts if "alert" in kinds else ():
            if alert not in alerts:
                data = await self._read(self._alert, watch, now.watch, alert, language)
                yield _event("alert", data, known)
        last = now.marks.posts
        for after in range(known.posts, last, _POSTS_AT_ONCE) if "post" in kinds else ():
            if self._closing.is_set():
                return
            span = after, min(after + _POSTS_AT_ONCE, last)
            posts = await self._read(self._posts, watch, now.watch, span, now.marks.corrections)
            yield b"".join(_event("post", data, known._replace(posts=n)) for n, data in posts)
        changed = [
            name for name, a, b in zip(Marks._fields, known, now.marks, strict=True) if a != b
        ]
        calendar = self._settings.calendar()
        watermark = calendar.local(now.watermark).isoformat() if now.watermark else None
        change = {"watch": watch, "sequence": last, "watermark": watermark, "changed": changed}
        yield _event("change", json.encode(change).decode(), now.marks)

    async def _standing(self, watch: str, fresh: bool = False) -> Standing | None:
        """Give None while the store does not answer."""
        async with self._polling[watch]:
            turn = round(time.monotonic() / POLL_SECONDS)
            if fresh or self._polled[watch][0] != turn:
                found = await run_sync(self._poll, watch, abandon_on_cancel=True)
                self._polled[watch] = round(time.monotonic() / POLL_SECONDS), found
            return self._polled[watch][1]

    def _poll(self, watch: str) -> Standing | None:
        with suppress(ServiceError), self._store.read() as connection:
            return standing(connection, watch)
        return None

    async def _read[T](self, reader: Callable[..., T], *arguments: Hashable) -> T:
        """Read once what listeners that keep step all need."""

        def read() -> T:
            with self._store.read() as connection:
                return reader(connection, *arguments)

        async with self._reading:
            return await run_sync(self._shared.get, arguments, read, abandon_on_cancel=True)

    def _posts(
        self, connection: Transaction, name: str, watch: int, span: tuple[int, int], _: int
    ) -> list[tuple[int, str]]:
        request = Request(Queries(connection), name, self._settings.calendar())
        return [
            (
                post.sequence,
                _record(
                    POSTS.columns,
                    labelled_post_values(request, name, post),
                ),
            )
            for post in Search(connection, watch).arrived(*span)
        ]

    def _alert(
        self, connection: Transaction, name: str, watch: int, alert: tuple[str, int], language: str
    ) -> str:
        queries, settings = Queries(connection), self._settings
        request = Request(queries, name, settings.calendar(), language, link=settings.alerts.link)
        stored = queries.alerts(watch).get(alert[0])
        return _record(ALERTS.columns, alert_values(request, name, watch, stored)) if stored else ""


def marks_in(event_id: str) -> Marks:
    return Marks(*map(int, event_id.split(".")))


def _event(name: str, data: str, known: Marks) -> bytes:
    return format_sse_event(event=name, data_str=data, id=".".join(map(str, known)))


def _record(columns: Sequence[str], values: Values) -> str:
    return json.encode(dict(zip(columns, values, strict=True))).decode()
