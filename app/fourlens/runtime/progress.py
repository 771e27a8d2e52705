"""Progress of long loops. Silent unless the caller is watching."""

from collections.abc import Iterable, Sized
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Protocol, TypeVar

from fourlens.runtime import deadline
from fourlens.runtime.context import within

T = TypeVar("T")

REFRESH_SECONDS = 0.5
"""How often progress is shown anew. Work that is shorter than this shows none."""


class Watcher(Protocol):
    def __call__(
        self, items: Iterable[T], what: str, total: int | None, done: int
    ) -> Iterable[T]: ...


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
watcher = _watcher.get


def watched_by(new: Watcher | None) -> AbstractContextManager[None]:
    return within(_watcher, new)


def track(items: Iterable[T], what: str, total: int | None = None, done: int = 0) -> Iterable[T]:
    """`items`, counted as they pass, until a deadline does. `done` of the `total` were finished earlier."""
    if total is None and isinstance(items, Sized):
        total = len(items)
    if deadline.is_watched():
        items = deadline.checked(items)
    watching = watcher()
    return watching(items, what, total, done) if watching else items


def bars(items: Iterable[T], what: str, total: int | None, done: int) -> Iterable[T]:
    """A watcher that draws bars on standard error."""
    from tqdm import tqdm

    return tqdm(
        items,
        what,
        total,
        initial=done,
        leave=False,
        delay=REFRESH_SECONDS,
        mininterval=REFRESH_SECONDS,
    )
