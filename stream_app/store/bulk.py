"""Insert many rows, alike on both databases."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

from sqlalchemy import Connection, Table

Conflict = Literal["keep", "replace", "add"]


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[tuple[Any, ...]],
    on_conflict: Conflict = "keep",
    columns: tuple[str, ...] = (),
) -> None:
    """Insert tuples of `columns`, by default the table's own.

    They go straight to the driver, which is several times as fast as binding each value by name.
    """
    if rows:
        marker = "?" if connection.dialect.paramstyle == "qmark" else "%s"
        connection.exec_driver_sql(_statement(table, on_conflict, columns, marker), rows)


@cache
def _statement(table: Table, on_conflict: Conflict, columns: tuple[str, ...], marker: str) -> str:
    names = [f'"{name}"' for name in columns or table.columns.keys()]
    keys = [f'"{column.name}"' for column in table.primary_key]
    insert = f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join([marker] * len(names))})"
    if on_conflict == "keep":
        return f"{insert} ON CONFLICT DO NOTHING"
    change = "{0} = excluded.{0}" + (f" + {table}.{{0}}" if on_conflict == "add" else "")
    changes = ", ".join(change.format(name) for name in names if name not in keys)
    return f"{insert} ON CONFLICT ({', '.join(keys)}) DO UPDATE SET {changes}"
