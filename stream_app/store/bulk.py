"""Insert and look up many rows, alike on both databases."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, Literal

from sqlalchemy import (
    BigInteger,
    BindParameter,
    ColumnElement,
    Connection,
    Row,
    Select,
    Table,
    bindparam,
    func,
)

Conflict = Literal["keep", "replace", "add"]
StoredRow = Row[*tuple[Any, ...]]

VALUES: BindParameter[Any] = bindparam("values", expanding=True)
_VALUES_A_QUERY = 2000


def parameter(name: str) -> BindParameter[Any]:
    return bindparam(name)


def summed(column: ColumnElement[int]) -> ColumnElement[int]:
    """No rows sum to 0, and PostgreSQL gives no decimal."""
    return func.coalesce(func.sum(column), 0).cast(BigInteger)


def matching(
    connection: Connection,
    query: Select[*tuple[Any, ...]],
    values: Sequence[object],
    others: Mapping[str, object] | None = None,
) -> Iterator[StoredRow]:
    """Run a query on `VALUES`, which may be more than a database allows."""
    for start in range(0, len(values), _VALUES_A_QUERY):
        part = {"values": values[start : start + _VALUES_A_QUERY]}
        yield from connection.execute(query, {**(others or {}), **part}).all()


def upsert(
    connection: Connection,
    table: Table,
    rows: Sequence[tuple[Any, ...]],
    on_conflict: Conflict = "keep",
    columns: tuple[str, ...] = (),
) -> int:
    """Insert tuples of `columns`, by default the table's own, and count the rows written.

    They go straight to the driver, which is several times as fast as binding each value by name.
    """
    if not rows:
        return 0
    marker = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    statement = _statement(table, on_conflict, columns, marker)
    return connection.exec_driver_sql(statement, rows).rowcount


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
