"""Open a store, bring its tables up to date, and hand out transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

from sqlalchemy import URL, Connection, create_engine, event, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from stream_app.errors import NoStoreError, PassingError, ServiceError

REVISION = "0008"
"""The newest migration. Knowing it spares each command the import of Alembic."""

_MIGRATION_LOCK = 0x77696E64
_SQLITE_PASSING = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}
_LOCK_TIMEOUT, _STANDBY = "55P03", "25006"
_CONNECTION = {
    "application_name": "windvane",
    # Without these, a server that vanishes without closing its sockets is awaited for hours.
    "connect_timeout": "10",
    "keepalives_idle": "20",
    "keepalives_interval": "5",
    "tcp_user_timeout": "60000",
}
# The server's own idle time-out misses a client that freezes in the middle of a pipeline.
_EVICT = text("""
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND usename = current_user
      AND application_name = current_setting('application_name')
      AND backend_xid IS NOT NULL AND wait_event_type = 'Client'
      AND state_change < now() - make_interval(secs => :seconds)
""")


class Store:
    """A SQLite file, or PostgreSQL by URL."""

    def __init__(
        self, location: str, create: bool = True, durable: bool = True, patience: float = 30
    ) -> None:
        """A file that is not `durable` may not survive a power cut.

        On PostgreSQL, a process that holds a lock and says nothing for `patience` seconds is taken
        for dead by the next one that needs the lock.
        """
        url, self._patience = _url(location), patience
        self.file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.key_file = Path(f"{self.file}.key") if self.file else None
        self.name = store_name(location)
        if self.file and not create and not self.file.is_file():
            raise NoStoreError(f"There is no store at {self.name}; name one with --db.")
        if self.file:
            self.file.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._engine = create_engine(url, hide_parameters=True, pool_pre_ping=not self.file)
        except ModuleNotFoundError:
            raise ServiceError('PostgreSQL needs its driver: pip install ".[postgres]".') from None
        if self.file:
            event.listen(self._engine, "connect", partial(_configure_sqlite, durable))
        try:
            self._migrate(create)
        except BaseException:
            self._engine.dispose()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    def owns(self, path: Path) -> bool:
        """Say whether a path is one of the store's own files."""
        own = [Path(f"{self.file}{suffix}").resolve() for suffix in ("", "-wal", "-shm", ".key")]
        return self.file is not None and path.resolve() in own

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """Give a transaction that commits on leaving. Raises PassingError if a retry may work."""
        with self._explained(), self._engine.begin() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.exec_driver_sql(f"SET LOCAL lock_timeout = {self._patience * 1000:.0f}")
            yield connection

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Give one unchanging view of the store, which never holds a writer up."""
        with self._explained(), self._engine.connect() as connection:
            if self.file:
                connection.exec_driver_sql("BEGIN")
            else:
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection

    def _migrate(self, create: bool) -> None:
        with self.read() as connection:
            tables, revision = inspect(connection).get_table_names(), None
            if "windvane_version" in tables:
                revision = connection.scalar(text("SELECT version_num FROM windvane_version"))
        if revision == REVISION:
            if create:  # a restored backup has lost the mode
                self._log_ahead()
            return
        if revision is None and (not create or (self.file and tables)):
            kind = ServiceError if self.file and tables else NoStoreError
            raise kind(f"{self.name} is not a Windvane store; name another with --db.")
        if revision is not None and revision > REVISION:
            raise ServiceError(f"{self.name} was written by a newer release; upgrade Windvane.")

        from stream_app.store.upgrade import upgrade

        self._log_ahead()
        with self.write() as connection:
            if not self.file:  # two workers may start at once
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            upgrade(connection)

    def _log_ahead(self) -> None:
        if self.file:
            with self._explained(), self._engine.connect() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).partition("\n")[0]
            if self.file:
                passing = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF in _SQLITE_PASSING
            else:
                state = getattr(error.orig, "sqlstate", None)
                passing = isinstance(error, OperationalError | InterfaceError) or state == _STANDBY
                if state == _LOCK_TIMEOUT:
                    self._evict_frozen_writers()
            kind = PassingError if passing else ServiceError
            raise kind(f"The store {self.name} cannot be used ({cause}); check `db`.") from error

    def _evict_frozen_writers(self) -> None:
        with suppress(DBAPIError), self._engine.connect() as connection:
            connection.execute(_EVICT, {"seconds": self._patience})


def store_name(location: str) -> str:
    """Give a path, or a URL without its password and options."""
    url = _url(location)
    return str(url.database if url.get_backend_name() == "sqlite" else url.set(query={}))


def _url(location: str) -> URL:
    if "://" not in location:
        return URL.create("sqlite", database=str(Path(location).expanduser().absolute()))
    try:
        url = make_url(location)
    except ArgumentError, ValueError:
        raise ServiceError("`db` is no valid URL; write postgresql://user@host/name.") from None
    if "@" in (url.host or ""):  # the rest of the password, which messages would show as the host
        raise ServiceError("`db` has an @ in its password; write it as %40.")
    if url.get_backend_name() == "sqlite" and url.database:
        return _url(url.database)
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ServiceError("`db` must be a file's path, or a URL that starts with postgresql://.")
    return url.set(drivername="postgresql+psycopg", query={**_CONNECTION, **url.query})


def _configure_sqlite(durable: bool, connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # the Store begins each transaction itself
    connection.executescript(
        "PRAGMA busy_timeout = 30000; PRAGMA cache_size = -32000; PRAGMA wal_autocheckpoint = 8000;"
        # Dropped text must leave the file, and the tail of a log that once grew long.
        "PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 32000000;"
        # A commit must survive a power cut, because Kafka is told that it happened.
        f"PRAGMA synchronous = {'FULL' if durable else 'OFF'};"
    )
