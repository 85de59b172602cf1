"""The one way that this package compiles Python to native code."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while it runs."""
    jit = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    return cast(Function, jit(function))


def inlined(function: Function) -> Function:
    """Compile a kernel's small part into its callers.

    It may allocate nothing, and so spares them the atomic reference counts of its arrays.
    """
    jit = numba.njit(forceinline=True, _nrt=False, fastmath=True, error_model="numpy")
    return cast(Function, jit(function))
