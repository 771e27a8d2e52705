"""Temporary files and folders."""

import fcntl
import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from fourlens.errors import StorageFailed
from fourlens.runtime import deadline

IN_MEMORY = Path("/dev/shm")
_DRAFT_PREFIX = ".fourlens-"
_ENOUGH_FOR_A_REQUEST = 64 * 2**20  # copies of an upload that fitted in memory, and its results
_NEXT_TO_NOTHING = 2**16


@contextmanager
def atomic_write(target: Path) -> Iterator[Path]:
    """A path to write to. It becomes `target` if the block succeeds, and else `target` stays."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=_DRAFT_PREFIX, dir=target.parent) as folder:
        yield Path(folder, target.name)
        Path(folder, target.name).replace(target)


def is_draft(path: Path, root: Path) -> bool:
    """Whether `atomic_write` has not finished this file. The names in `root` itself do not count."""
    return any(part.startswith(_DRAFT_PREFIX) for part in path.relative_to(root).parts)


class Scratch:
    """A folder that lasts as long as something refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=f"fourlens-{os.getpid()}-", dir=_choose_place()))
        self._numbers = itertools.count()
        with ExitStack() as cleanup:
            cleanup.callback(shutil.rmtree, self.path, ignore_errors=True)
            # Locked before it has its name, so that `sweep` never finds it free.
            draft = self.path / ".owner"
            fcntl.flock(cleanup.enter_context(draft.open("xb")), fcntl.LOCK_EX)
            draft.rename(_mark(self.path))
            self.close = weakref.finalize(self, cleanup.pop_all().close)

    def __getstate__(self) -> dict[str, Path]:
        """A copy in another process knows the folder, and does not own it."""
        return {"path": self.path}

    def new_path(self, suffix: str = "") -> Path:
        return self.path / f"{next(self._numbers)}{suffix}"

    def check_room(self) -> None:
        """After a program that may not have noticed a full disk."""
        if _free_bytes(self.path) < _NEXT_TO_NOTHING:
            raise StorageFailed("The temporary folder is full. Free some space and try again.")


def _choose_place() -> Path:
    """A request's work is small enough for memory, so a full disk need not stop predictions."""
    usual = _usual_place()
    if not deadline.is_watched() or (free := _free_bytes(usual)) >= _ENOUGH_FOR_A_REQUEST:
        return usual
    return IN_MEMORY if _free_bytes(IN_MEMORY) > free else usual


def _usual_place() -> Path:
    try:
        return Path(tempfile.gettempdir())
    except FileNotFoundError:  # it could write to none of the places that it knows
        return Path(os.environ.get("TMPDIR", "/tmp"))


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free if os.access(folder, os.W_OK) else 0


def sweep() -> None:
    """Remove the scratch folders of processes that were killed.

    A lock ends with its process. A process's number would not do: another container has its own.
    """
    for folder in (*_usual_place().glob("fourlens-*"), *IN_MEMORY.glob("fourlens-*")):
        with suppress(OSError):  # it has no mark, its owner lives, or it has just gone
            if folder.lstat().st_uid == os.getuid():
                with _mark(folder).open("r+b") as mark:
                    fcntl.flock(mark, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder, ignore_errors=True)


def _mark(folder: Path) -> Path:
    """The file that shows a folder to be scratch. It no longer does if someone renames the folder."""
    return folder / f".scratch-of-{folder.name}"
