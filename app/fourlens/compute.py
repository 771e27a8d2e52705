"""Compiled kernels, and the threads that run them.

Kernels are serial and release the GIL; parallelism comes from `parallel_map`. numba's own
`parallel=True` is not safe in a forked server.
"""

import contextvars
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import Any, TypeVar, cast

from fourlens.settings import settings

T = TypeVar("T")
R = TypeVar("R")
Function = TypeVar("Function", bound=Callable[..., Any])

_thread = threading.local()


def kernel(function: Function) -> Function:
    """Compile with numba, once for each machine."""
    import numba

    # Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    flags = {"reassoc", "contract", "nsz", "arcp"}
    compiler = numba.njit(cache=True, nogil=True, fastmath=flags, error_model="numpy")
    return cast(Function, compiler(function))


@cache
def cores() -> int:
    """This process's share of the cores that the machine or container really has."""
    import loky

    return max((settings().cores or int(loky.cpu_count())) // settings().workers, 1)


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on this process's threads, in order, with few results waiting in memory."""
    if cores() == 1 or getattr(_thread, "in_pool", False):
        return map(function, items)
    context = contextvars.copy_context()
    return bounded_map(_pool(), lambda item: context.copy().run(function, item), items, cores() + 1)


def bounded_map(
    executor: Executor, function: Callable[[T], R], items: Iterable[T], ahead: int
) -> Iterator[R]:
    """Like `Executor.map`, but with at most `ahead` items submitted and not yet taken."""
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) >= ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        # The caller may be about to close what the running calls are reading.
        wait([future for future in pending if not future.cancel()])


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(cores(), "fourlens", setattr, (_thread, "in_pool", True))
