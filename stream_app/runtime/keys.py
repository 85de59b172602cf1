"""Find the author key for a process."""

from stream_app.errors import ServiceError
from stream_app.pipeline.pseudonyms import AuthorKey
from stream_app.settings import Settings
from stream_app.store.database import Store
from stream_app.store.ledger import Ledger


def author_key(settings: Settings, store: Store | None) -> AuthorKey:
    """Give the configured key, or else the one kept beside a SQLite store, checked against it."""
    if store is None:
        return _configured(settings)
    with store.write() as connection:  # the lock also keeps two new runs from making two keys
        ledger = Ledger(connection)
        if store.key_file and not settings.author_key:
            key = AuthorKey.from_file(store.key_file, create=ledger.key_fingerprint() is None)
        else:
            key = _configured(settings)
        ledger.check_key(key.fingerprint)
    return key


def _configured(settings: Settings) -> AuthorKey:
    if settings.author_key is None:
        raise ServiceError(
            "Authors need a secret key; set WINDVANE_AUTHOR_KEY to the same 16 or more random "
            "characters for every process."
        )
    return AuthorKey(settings.author_key.get_secret_value())
