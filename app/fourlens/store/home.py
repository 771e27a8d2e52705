"""The home folder, and writes to it that survive a crash."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from fourlens.errors import StorageFailed
from fourlens.runtime.context import within
from fourlens.runtime.scratch import atomic_write
from fourlens.settings import settings

_STALE_SECONDS = 3600  # longer than any use of `tmp` that takes no lock
_elsewhere: ContextVar[Path | None] = ContextVar("home", default=None)


def root() -> Path:
    return _elsewhere.get() or settings().home


def at(other: Path) -> AbstractContextManager[None]:
    """Use another folder as the home inside this block."""
    return within(_elsewhere, other)


def folder(*parts: str) -> Path:
    """A folder in the home, made if need be. The home is private to its owner."""
    try:
        root().mkdir(0o700, parents=True, exist_ok=True)
        if root().stat().st_mode & 0o077 and root().stat().st_uid == os.getuid():
            root().chmod(0o700)
        path = root().joinpath(*parts)
        path.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StorageFailed(
            f"{root()} cannot be written ({error.strerror}). Let user {os.getuid()} write to it, "
            "or set FOURLENS_HOME to another folder."
        ) from error
    return path


@contextmanager
def locked(*parts: str) -> Iterator[None]:
    """Wait for a folder's lock. The system lets go of it when its holder dies."""
    with _holding(folder(*parts), fcntl.LOCK_EX):
        yield


def write_text(path: Path, text: str) -> None:
    """The file is the old one or the new, and the new is on the disk once this returns."""
    with atomic_write(path) as draft:
        draft.write_text(text, "utf-8")
        flush(draft)
    flush(path.parent)


@contextmanager
def temporary() -> Iterator[Path]:
    """An empty folder on the home's disk, which `sweep` spares however long it is in use."""
    with (
        tempfile.TemporaryDirectory(dir=folder("tmp")) as name,
        _holding(Path(name), fcntl.LOCK_EX),
    ):
        yield Path(name)


@contextmanager
def _holding(path: Path, how: int) -> Iterator[None]:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)


def flush(path: Path) -> None:
    """Wait until a file, or a folder's list of files, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def is_nearly_full() -> bool:
    return shutil.disk_usage(folder()).free < settings().min_free_mb * 2**20


def check_room() -> None:
    """Uploads stop short of a full disk, so that there is room left to delete and to finish."""
    if is_nearly_full():
        raise StorageFailed(
            f"The server has under {settings().min_free_mb} MB of disk left. Delete some "
            "jobs, scenes or models."
        )


def sweep() -> None:
    """Remove what a crash left half written."""
    for entry in folder("tmp").iterdir():
        with suppress(OSError):  # it is in use, or it has just gone
            if entry.is_dir() and entry.stat().st_mtime < time.time() - _STALE_SECONDS:
                with _holding(entry, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(entry, ignore_errors=True)
