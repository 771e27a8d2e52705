"""Room that the server holds back, so that things can still be deleted once the disk is full.

Deleting takes room: SQLite first copies what it changes to its journal.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fourlens.store import database, home

NAME = "reserve"
_BEYOND_THE_JOURNAL = 32 * 2**20  # for a gallery's model, if an erasure fits it again
_MOST_OF_THE_DISK = 1 / 8
_STEP = 2**18  # a nearly full disk gives what it has in pieces of this size


def keep() -> None:
    """Bring it to its size, as far as there is room, unless it is in use."""
    path, wanted = home.folder() / NAME, _wanted()
    if wanted - _STEP < _size(path) < 2 * wanted:
        return
    with suppress(OSError), _locked(fcntl.LOCK_EX | fcntl.LOCK_NB), path.open("ab", 0) as file:
        file.truncate(min(_size(path), wanted))
        while (size := _size(path)) < wanted:
            if hasattr(os, "posix_fallocate"):
                os.posix_fallocate(file.fileno(), size, _STEP)
            else:
                file.write(bytes(_STEP))


@contextmanager
def released() -> Iterator[None]:
    """For a change that frees room, or that the service cannot do without. It may decorate a function."""
    path = home.root() / NAME
    if not path.exists() or shutil.disk_usage(path).free >= _wanted():
        yield
        return
    try:
        with _locked(fcntl.LOCK_SH):
            os.truncate(path, 0)
            yield
    finally:
        keep()


def _wanted() -> int:
    """A journal holds each page of the database at most once."""
    enough = _size(home.root() / database.NAME) + _BEYOND_THE_JOURNAL
    return min(enough, int(_MOST_OF_THE_DISK * shutil.disk_usage(home.root()).total))


def _size(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_size
    return 0


@contextmanager
def _locked(how: int) -> Iterator[None]:
    with (home.root() / NAME).open("ab") as file:
        fcntl.flock(file, how)
        yield
