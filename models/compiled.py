"""The one way that this package compiles Python to native code."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, cast


def compiled[Function: Callable[..., object]](function: Function) -> Function:
    """Compile on first use, keep the result on disk, and release the GIL while it runs."""
    return cast(Function, _Kernel(function, cache=True, nogil=True))


def inlined[Function: Callable[..., object]](function: Function) -> Function:
    """Compile a kernel's small part into its callers.

    It may allocate nothing, and so spares them the atomic reference counts of its arrays.
    """
    return cast(Function, _Kernel(function, forceinline=True, _nrt=False))


class _Kernel:
    """Puts off Numba's import until a call: commands that only read a store make none."""

    def __init__(self, function: Callable[..., object], **options: bool) -> None:
        update_wrapper(self, function)
        self._function, self._options = function, options

    def __call__(self, *arguments: object, **named: object) -> object:
        return self._jitted(*arguments, **named)

    @property
    def _numba_type_(self) -> Any:
        """What Numba asks of a global that another kernel calls."""
        return self._jitted._numba_type_

    @cached_property
    def _jitted(self) -> Any:
        import numba

        jit = numba.njit(fastmath=True, error_model="numpy", **self._options)
        return vars(self).setdefault("_jitted", jit(self._function))  # two threads get the same
