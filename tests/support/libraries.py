"""What `forked` loads once. Nothing here may start a thread."""

import os
from importlib import import_module

_NAMES = """alembic.command emoji httpx msgspec numba onnxruntime psycopg pydantic_settings
    rich.console rich.table rjieba scipy.linalg scipy.optimize scipy.special sqlalchemy
    sqlalchemy.dialects.postgresql sqlalchemy.dialects.sqlite tokenizers typer"""

os.environ["OPENBLAS_NUM_THREADS"] = "1"
for name in _NAMES.split():
    import_module(name)
import_module("numba.core.registry").cpu_target.target_context.refresh()
