"""The console's hold on a store, and what its viewers share."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import BoundedSemaphore

from fastapi import Request

from stream_app.console.asking import Asked, Preset
from stream_app.console.problems import Problem
from stream_app.console.scope import Scope, period_of
from stream_app.console.sharing import Memo, Rationed
from stream_app.pipeline.windows import wall_time
from stream_app.settings import Settings
from stream_app.store.corrections import Corrections
from stream_app.store.database import Store
from stream_app.store.gauges import Gauges, WatchPlace
from stream_app.store.outbox import Transaction
from stream_app.store.queries import Queries

_READERS = 4  # ingest draws on the same pool of connections


class Desk:
    def __init__(self, store: Store, settings: Settings) -> None:
        self.store, self.settings = store, settings
        self.answers: Rationed[bytes] = Rationed(64)
        self._memo, self._readers = Memo(1024), BoundedSemaphore(_READERS)

    @contextmanager
    def reading(self, asked: Asked, default: Preset = "24h") -> Iterator[Scope]:
        with self._readers, self.store.read() as connection:
            yield self._scope(connection, asked, default)

    @contextmanager
    def writing(self, asked: Asked) -> Iterator[Scope]:
        with self._readers, self.store.write() as connection:
            yield self._scope(connection, asked, "24h")
        self.answers.clear()

    def forget(self) -> None:
        self.answers.clear()
        self._memo.clear()

    def _scope(self, connection: Transaction, asked: Asked, default: Preset) -> Scope:
        stored = {place.name: place for place in Gauges(connection).watches()}
        named = self.settings.watch_names()
        names = [name for name in named if name in stored]
        names = (names + [name for name in stored if name not in names]) or named
        owners = (name for name in names if asked.subject.startswith(f"{name}-"))
        name = asked.watch or max(owners, key=len, default=names[0])
        if name not in (*names, *named):
            raise Problem(404, "shell.no_watch", name=name, names=", ".join(names))
        place = stored.get(name, WatchPlace(name, 0, 0, 0))
        now, preset = place.now or wall_time(), asked.period or default

        def first() -> int:
            span = Queries(connection).span(place.id)
            return span.start if span else now

        return Scope(
            connection=connection,
            settings=self.settings,
            calendar=self.settings.calendar(),
            language=asked.language,
            watches=tuple(names),
            watch=name,
            watch_id=place.id,
            sequence=place.posts,
            now=now,
            period=period_of(asked, preset, now, self.settings, first),
            preset=None if asked.start or asked.end else preset,
            chosen=bool(asked.period or asked.start or asked.end),
            shared=self._memo,
            # The hour, so that no title long outlives text that retention has dropped.
            edition=(Corrections(connection).applied(), time.time() // 3600),
        )


def desk_of(request: Request) -> Desk:
    desk: Desk = request.app.state.desk
    return desk
