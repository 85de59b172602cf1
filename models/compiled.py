"""The one way that this package compiles Python to native code."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while it runs."""
    jit = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    return cast(Function, jit(function))
