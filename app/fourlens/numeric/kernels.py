"""Compiled kernels.

They are serial and release the GIL; parallelism comes from `runtime.threads`. numba's own
`parallel=True` is not safe in a forked server.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, once for each machine."""
    return cast(Function, _Kernel(function))


class _Kernel:
    """numba takes as long to import as NumPy and OpenCV together, so it waits for the first call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._function = function

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.compiled(*arguments, **named)

    @cached_property
    def compiled(self) -> Any:
        import numba

        from fourlens.numeric.kernel_cache import KernelCache

        # Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
        flags = {"reassoc", "contract", "nsz", "arcp"}
        compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(self._function)
        with suppress(RuntimeError):  # no folder for a cache can be written
            compiled._cache = KernelCache(self._function)
        return compiled

    @property
    def _numba_type_(self) -> Any:
        """By this name, numba lets one kernel call another."""
        return self.compiled._numba_type_
