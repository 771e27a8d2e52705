"""The thread pool that work is shared out on, and the way to a cluster."""

import contextvars
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar, cast

from fourlens.runtime import deadline, progress
from fourlens.runtime.context import within
from fourlens.settings import settings

T = TypeVar("T")
R = TypeVar("R")

_ITEMS_A_CORE = 2  # one running and one ready, so that no thread waits

_serial = ContextVar("serial", default=False)
_cluster: ContextVar[Callable[..., Any] | None] = ContextVar("cluster", default=None)


@cache
def cores() -> int:
    """This process's share of the cores that the machine or container really has."""
    import loky

    available = settings().cores or int(loky.cpu_count())
    return max(available // settings().workers, 1)


def parallel_map(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on this process's threads, in order, with few results waiting in memory."""

    def call(item: T) -> R:
        deadline.check()
        with serially():
            return function(item)

    if cores() == 1 or _serial.get():
        return map(call, items)
    context = contextvars.copy_context()
    ahead = _ITEMS_A_CORE * cores()
    return bounded_map(_pool(), lambda item: context.copy().run(call, item), items, ahead)


def spread(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `parallel_map`, but on other machines where a cluster is in use. All must be picklable."""
    mapper = _cluster.get() or parallel_map
    return cast(Iterator[R], mapper(function, items))


def on_cluster() -> bool:
    return _cluster.get() is not None


def spreading(mapper: Callable[..., Any]) -> AbstractContextManager[None]:
    return within(_cluster, mapper)


@contextmanager
def serially() -> Iterator[None]:
    """For one item of work that is already shared out: it neither splits further nor shows progress."""
    with within(_serial, True), within(_cluster, None), progress.watched_by(None):
        yield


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
    return ThreadPoolExecutor(cores(), "fourlens")
