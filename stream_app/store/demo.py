"""Clear the store of an earlier demo, and never any other."""

from collections.abc import Set
from pathlib import Path
from typing import Literal

from sqlalchemy import select

from stream_app.errors import NoStoreError
from stream_app.store.database import Store
from stream_app.store.schema import posts


def clear_demo(location: str, own: Set[tuple[str, str]]) -> Literal["clear", "busy", "kept"]:
    """Delete a SQLite store that nothing has open, if each post's source and id are in `own`."""
    try:
        with Store(location, create=False) as store, store.read() as connection:
            query = select(posts.c.source, posts.c.id).limit(len(own) + 1)
            found = [(source, name) for source, name in connection.execute(query)]
    except NoStoreError:
        return "clear"
    if not found:
        return "clear"
    if store.file is None or len(found) > len(own) or set(found) - own:
        return "kept"
    if Path(f"{store.file}-wal").exists():  # the last process to close a store removes it
        return "busy"
    store.file.unlink()
    return "clear"
