"""Temporary files and folders."""

import itertools
import os
import shutil
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fourlens.sources import Source


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A path to write to. It becomes `target` if the block succeeds, and else `target` stays."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".fourlens-", dir=target.parent) as folder:
        yield Path(folder, target.name)
        Path(folder, target.name).replace(target)


class Scratch:
    """A folder that lasts as long as something refers to it."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=f"fourlens-{os.getpid()}-"))
        self._numbers = itertools.count()
        self.close = weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def __getstate__(self) -> dict[str, Path]:
        """A copy in another process knows the folder, and does not own it."""
        return {"path": self.path}

    def new_path(self, suffix: str = "") -> Path:
        return self.path / f"{next(self._numbers)}{suffix}"

    def on_disk(self, source: Source) -> Path:
        """The file's own path, or that of a copy, for libraries that read only from paths."""
        if isinstance(source.content, Path) and source.member is None:
            source.read(0)  # a missing file is reported as it is everywhere else
            return source.content.resolve()
        path = self.new_path()
        source.copy_to(path)
        return path


def sweep() -> None:
    """Remove the scratch folders of processes that were killed."""
    for folder in Path(tempfile.gettempdir()).glob("fourlens-*-*"):
        with suppress(ValueError, PermissionError, OverflowError):
            try:
                os.kill(int(folder.name.split("-")[1]), 0)
            except ProcessLookupError:
                shutil.rmtree(folder, ignore_errors=True)
