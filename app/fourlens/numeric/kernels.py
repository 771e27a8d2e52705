"""Compiled kernels.

They are serial and release the GIL; parallelism comes from `runtime.threads`. numba's own
`parallel=True` is not safe in a forked server.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba, once for each machine."""
    import numba

    from fourlens.numeric.kernel_cache import KernelCache

    # Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    flags = {"reassoc", "contract", "nsz", "arcp"}
    compiled = numba.njit(nogil=True, fastmath=flags, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder for a cache can be written
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)
