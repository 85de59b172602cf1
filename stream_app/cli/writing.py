"""One transaction on an existing store, for the commands that record a user's answer."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from stream_app.cli.options import Config, Database

if TYPE_CHECKING:
    from stream_app.store.outbox import Transaction


@contextmanager
def writing(config: Config, db: Database) -> Iterator[Transaction]:
    from stream_app.settings import load_settings
    from stream_app.store.database import Store

    location = load_settings(config, db).db.get_secret_value()
    with Store(location, create=False) as store, store.write() as connection:
        yield connection
