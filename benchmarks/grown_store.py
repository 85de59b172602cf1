"""Grow a small store in SQL, by giving it a past of shifted copies of itself."""

import sqlite3

from sqlalchemy import func, insert, select, text

from stream_app.pipeline.windows import DAY
from stream_app.reading.dossier import A_POST
from stream_app.store.schema import metadata, posts, watches

# Each table that grows with the posts: its columns of times, of sequence numbers, and of keys.
_GROWING = {
    "posts": ("created_at", "", "key"),
    "memberships": ("", "sequence event", "post"),
    "events": ("first_seen last_seen", "id root ended merged_into", ""),
    "event_hours": ("hour", "event", ""),
    "region_hours": ("hour", "", ""),
    "subject_hours": ("hour first last", "", ""),
    "labels": ("", "topic dmmot_topic focus", "post"),
    "topics": ("fitted", "id focus merged_into", ""),
    "summaries": ("start end", "", ""),
    "forecasts": ("made_at start end", "", ""),
    "alerts": ("fired_at resolved_at", "", ""),
    "developments": ("at", "event found first", ""),
    "echoes": ("at", "sequence", ""),
    "claims": ("at", "event sequence", ""),
    "review_items": ("listed_at", "id", ""),
    "review_posts": ("added_at", "item", "post"),
    "gripes": ("", "", "post"),
}
_OTHERS = {
    "posts.text_key": "moved(key, :shift)",
    "events.ended": "coalesce(ended, :size) + :offset",
    "subject_hours.subject": """CASE WHEN kind IN ('event', 'ktf-btm', 'dmmot', 'focus')
        THEN CAST(CAST(subject AS BIGINT) + :offset AS TEXT) ELSE subject END""",
    "developments.id": f"id + :offset * {A_POST}",
    "echoes.development": f"development + :offset * {A_POST}",
    "alerts.id": "id || '-' || :offset",
    "alerts.resolved_at": "coalesce(resolved_at, fired_at) - :shift",
}
_MOVED = """
    CREATE FUNCTION moved(key bytea, shift bigint) RETURNS bytea LANGUAGE sql IMMUTABLE RETURN
    substr(int8send(('x' || encode(substr(key, 1, 6), 'hex'))::bit(48)::bigint - shift), 3)
    || substr(key, 7)
"""


def copy_store(source, target):
    """Either may be on either database."""
    with source.read() as reading, target.write() as writing:
        for table in metadata.sorted_tables:
            for rows in reading.execute(select(table)).mappings().partitions(2000):
                writing.execute(insert(table), rows)
        _analyse(writing)


def grow(store, wanted):
    """Add whole copies of a store of one watch, until it has `wanted` posts."""
    with store.write() as connection:
        size = connection.scalar(select(watches.c.sequence))
        times = posts.c.created_at
        first, last = connection.execute(select(func.min(times), func.max(times))).one()
        step, copies = ((last - first) // DAY + 35) * DAY, -(-wanted // size)
        driver = connection.connection.driver_connection
        if isinstance(driver, sqlite3.Connection):
            driver.create_function("moved", 2, _moved, deterministic=True)
        else:
            connection.execute(text(_MOVED))
        for name in _GROWING:
            connection.execute(text(f"CREATE TEMPORARY TABLE first_{name} AS SELECT * FROM {name}"))
        for copy in range(1, copies):
            values = {"shift": (copies - copy) * step, "offset": copy * size, "size": size}
            for name in _GROWING:
                connection.execute(text(_copying(name)), values)
        connection.execute(watches.update().values(sequence=copies * size, stored=copies * size))
        _analyse(connection)


def _copying(name):
    rules = '"{}" - :shift', '"{}" + :offset', 'moved("{}", :shift)'
    changed = {
        column: rule.format(column)
        for rule, columns in zip(rules, _GROWING[name], strict=True)
        for column in columns.split()
    }
    columns = metadata.tables[name].c.keys()
    values = (_OTHERS.get(f"{name}.{c}") or changed.get(c, f'"{c}"') for c in columns)
    names = ", ".join(f'"{column}"' for column in columns)
    return f"INSERT INTO {name} ({names}) SELECT {', '.join(values)} FROM first_{name}"


def _moved(key, shift):
    return (int.from_bytes(key[:6]) - shift).to_bytes(6) + key[6:]


def _analyse(connection):
    """PostgreSQL would do so by itself in a minute. Nothing does on SQLite."""
    if connection.dialect.name == "postgresql":
        connection.execute(text("ANALYZE"))
