"""Tell SQLite, which keeps no statistics here, what PostgreSQL finds out for itself."""

from typing import Any

from sqlalchemy import ColumnElement
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement


class _Likely(FunctionElement[bool]):
    inherit_cache = True


def of_watch(column: ColumnElement[int], watch: object) -> ColumnElement[bool]:
    """Give `column == watch`. SQLite would take that for ten rows, and so walk a whole watch."""
    return _Likely(column == watch)


@compiles(_Likely)
def _plain(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


@compiles(_Likely, "sqlite")
def _hinted(element: _Likely, compiler: SQLCompiler, **options: Any) -> str:
    return f"likely({_plain(element, compiler, **options)})"
