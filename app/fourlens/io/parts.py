"""Some pages of a PDF or TIFF as a file of their own."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Protocol
from weakref import finalize

from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io.pages import open_frames
from fourlens.io.pdf import reader
from fourlens.io.sources import Source
from fourlens.runtime import decoders


def extract(source: Source, indices: range, password: str | None) -> bytes:
    """A file of the same kind with these pages, unchanged, and nothing of the others."""
    with _LAST_STACK.opened(source, password) as stack:
        return stack.extract(indices)


def same_content(one: bytes, other: bytes, password: str | None) -> bool:
    """Whether two files are the same. An encrypted PDF has other bytes each time that it is saved."""
    if one == other:
        return True
    if not all(reader.is_pdf(Source("", content)) for content in (one, other)):
        return False
    from fourlens.io.pdf import splitting

    allowance = decoders.Allowance.for_file(one + other)
    with suppress(TooLarge, UnreadableFile):  # then it is not the file that was just made
        return decoders.run("A PDF", allowance, splitting.same_when_decrypted, one, other, password)
    return False


class _Stack(Protocol):
    def extract(self, indices: range) -> bytes: ...


class _PdfStack:
    def __init__(self, source: Source, password: str | None) -> None:
        from fourlens.io.pdf.splitting import Stack

        content = reader.content_of(source)
        opener = partial(Stack, source.name, content, password)
        file = decoders.HostedFile(opener, decoders.Allowance.for_file(content))
        self._extract, self.close = partial(file.call, source.name, Stack.extract), file.close

    def extract(self, indices: range) -> bytes:
        return self._extract(indices)


class _LastStack:
    """Keeps one file open while its source lives: opening it for each part would be quadratic."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._version: object = None
        self._held: list[_Stack] = []
        self._close: Callable[[], object] = lambda: None

    @contextmanager
    def opened(self, source: Source, password: str | None) -> Iterator[_Stack]:
        source.read(0)  # a missing file is reported as it is everywhere else
        stamp = None if isinstance(source.content, bytes) else source.stamp  # bytes cannot change
        version = id(source), password, stamp
        with self._lock:
            if not self._held or self._version != version:
                self._close()
                files = ExitStack()
                # A copy, since the open file must not be what keeps the source alive.
                self._held = [files.enter_context(_open_stack(replace(source), password))]
                files.callback(self._held.clear)
                self._version, self._close = version, finalize(source, files.close)
            yield self._held[0]


_LAST_STACK = _LastStack()


def _open_stack(source: Source, password: str | None) -> AbstractContextManager[_Stack]:
    if reader.is_pdf(source):
        return closing(_PdfStack(source, password))
    # Each seek back in a zip's member unpacks it again from its start.
    return open_frames(source if source.member is None else Source(source.name, source.read()))
