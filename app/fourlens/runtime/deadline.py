"""When work must stop before it is done. Outside a request, it never must.

A thread cannot be stopped from outside, so long loops and waits call `check`.
"""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

from fourlens.errors import Busy, FourlensError, TooLong
from fourlens.runtime.context import within

T = TypeVar("T")

POLL_SECONDS = 0.05
"""How often a wait for another process looks up."""

_MOST_QUEUED = 1 / 4  # of its time; a request that lost more might fit on a quiet server


class Abandoned(FourlensError):
    """Nobody reads this answer. The log shows its status, which is the one that nginx uses."""

    kind, status = "abandoned", 499


@dataclass
class _Watch:
    has_hung_up: Callable[[], bool]
    seconds: float
    started: float
    is_lifted: bool = False
    queued_seconds: float = 0
    queued_until: float = -math.inf


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)
_restarted = -math.inf


def watching(
    has_hung_up: Callable[[], bool], seconds: float = math.inf
) -> AbstractContextManager[None]:
    return within(_watch, _Watch(has_hung_up, seconds, time.monotonic()))


def is_watched() -> bool:
    return _watch.get() is not None


def check() -> None:
    if (watch := _watch.get()) is None or watch.is_lifted:
        return
    if time.monotonic() > max(watch.started, _restarted) + watch.seconds:
        if watch.queued_seconds > _MOST_QUEUED * watch.seconds:
            raise Busy("This request's time ran out while it waited for others. Try again shortly.")
        raise TooLong.of("This work")
    if watch.has_hung_up():
        raise Abandoned("The client hung up.")


def checked(items: Iterable[T]) -> Iterator[T]:
    for item in items:
        check()
        yield item


@contextmanager
def queueing() -> Iterator[None]:
    """For a wait behind other requests, which is no sign that this one is too long."""
    started = time.monotonic()
    yield
    if watch := _watch.get():
        now = time.monotonic()
        # Several of its threads may wait at once, which counts once.
        watch.queued_seconds += now - max(started, watch.queued_until)
        watch.queued_until = now


def suspended() -> AbstractContextManager[None]:
    """For a change, which is finished once it is begun."""
    return within(_watch, None)


def lift() -> None:
    """The last check, before a change is made: nobody may be told afterwards that it was refused."""
    check()
    if watch := _watch.get():
        watch.is_lifted = True


def restart_all() -> None:
    """After a wait that was no request's own doing, and that will not come again."""
    global _restarted
    _restarted = time.monotonic()
