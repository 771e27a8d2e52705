"""How much work the server takes on at once. Outside a request, nothing is limited.

Readers say what they are about to decode as soon as they have seen a file's header.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from fourlens.errors import Busy, TooLong
from fourlens.runtime import deadline
from fourlens.runtime.context import within
from fourlens.settings import settings

_PATIENCE_SECONDS = 20  # well inside the minute that proxies wait
# Shares of the budget: work this small never waits, and large work ignores others this small.
_SMALL_WORK = 1 / 50
_LITTLE_IN_USE = 1 / 5


@dataclass
class _Claim:
    budget: "Budget"
    size: int = 0


_claim: ContextVar[_Claim | None] = ContextVar("claim", default=None)
_estimating = ContextVar("estimating", default=True)


class Budget:
    """Bytes of working memory, shared by the requests of one web worker."""

    def __init__(self, size: int, most_requests: int) -> None:
        self._size = size
        self._used = 0
        self._changed = threading.Condition()
        self._places = threading.Semaphore(most_requests)

    @contextmanager
    def request(self) -> Iterator[None]:
        if not self._places.acquire(blocking=False):
            raise Busy("The server has too many requests at once. Try again shortly.")
        claim = _Claim(self)
        try:
            with within(_claim, claim):
                yield
        finally:
            with self._changed:
                self._used -= claim.size
                self._changed.notify_all()
            self._places.release()

    def grow(self, claim: _Claim, size: int) -> None:
        """Work that is larger than the whole budget runs once nothing else that is large does."""

        def fits() -> bool:
            others = self._used - claim.size
            if size <= _SMALL_WORK * self._size or others <= _LITTLE_IN_USE * self._size:
                return True
            return others + size <= self._size

        with self._changed:
            if size <= claim.size:
                return
            if not fits():
                self._wait_until(fits)
            self._used += size - claim.size
            claim.size = size

    def _wait_until(self, fits: Callable[[], bool]) -> None:
        with deadline.queueing():
            if not self._changed.wait_for(fits, _PATIENCE_SECONDS):
                raise Busy(
                    "The server's memory is taken by other large pictures. Try again shortly."
                )


def need_memory(size: int) -> None:
    """Wait until the request may use this many bytes in all."""
    if claim := _claim.get():
        claim.budget.grow(claim, size)


def without_estimates() -> AbstractContextManager[None]:
    """For work that opens a large input, and then uses only a bounded part of it."""
    return within(_estimating, False)


def need_time(seconds: float, what: str) -> None:
    """Refuse work that would hold a request for about this long on one core. `deadline` stops the rest."""
    if _claim.get() and _estimating.get() and seconds > settings().max_request_seconds:
        raise TooLong.of(what)
