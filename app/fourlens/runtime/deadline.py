"""When work must stop before it is done. Outside a request, it never must.

A thread cannot be stopped from outside, so long loops and waits call `check`.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass

from fourlens.errors import FourlensError
from fourlens.runtime.context import within

POLL_SECONDS = 0.05
"""How often a wait for another process looks up."""


class Abandoned(FourlensError):
    """Nobody reads this answer. The log shows its status, which is the one that nginx uses."""

    kind, status = "abandoned", 499


@dataclass
class _Watch:
    has_hung_up: Callable[[], bool]


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


def watching(has_hung_up: Callable[[], bool]) -> AbstractContextManager[None]:
    return within(_watch, _Watch(has_hung_up))


def is_watched() -> bool:
    return _watch.get() is not None


def check() -> None:
    if (watch := _watch.get()) is None:
        return
    if watch.has_hung_up():
        raise Abandoned("The client hung up.")


def suspended() -> AbstractContextManager[None]:
    """For a change, which is finished once it is begun."""
    return within(_watch, None)
