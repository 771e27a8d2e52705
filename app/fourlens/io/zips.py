"""A zip's members, read in place."""

import io
import os
import zipfile
from functools import cached_property, lru_cache
from pathlib import Path
from typing import IO, Any


class Zip:
    """Its members share it, since reading its index again for each would be quadratic.

    It holds no file open, so any number can be in use at once.
    """

    def __init__(self, content: Path | bytes) -> None:
        self._content = content.absolute() if isinstance(content, Path) else content

    @cached_property
    def _archive(self) -> zipfile.ZipFile:
        content = self._content
        return zipfile.ZipFile(
            io.BytesIO(content) if isinstance(content, bytes) else _Unheld(content)
        )

    @property
    def members(self) -> list[zipfile.ZipInfo]:
        return self._archive.infolist()

    def open(self, number: int) -> IO[bytes]:
        return self._archive.open(self.members[number])

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets a few members at a time, and keeps the index between them."""
        changed = self._content.stat().st_mtime_ns if isinstance(self._content, Path) else None
        return _received, (self._content, changed)


@lru_cache(maxsize=2)
def _received(content: Path | bytes, _changed: int | None) -> Zip:
    return Zip(content)


class _Unheld(io.RawIOBase):
    """A file that is open only during each read."""

    def __init__(self, path: Path) -> None:
        self._path, self._size, self._position = path, path.stat().st_size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        start = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        if start + offset < 0:
            raise OSError("a position before the start")
        self._position = start + offset
        return self._position

    def read(self, size: int = -1) -> bytes:
        left = max(self._size - self._position, 0)
        descriptor = os.open(self._path, os.O_RDONLY)
        try:
            content = os.pread(descriptor, left if size < 0 else min(size, left), self._position)
        finally:
            os.close(descriptor)
        self._position += len(content)
        return content
