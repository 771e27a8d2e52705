"""PDF pages, from PDFium in a decoder's process."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from fourlens.io.pdf.pdfium import Document
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.runtime import deadline
from fourlens.runtime.decoders import Allowance, HostedFile
from fourlens.settings import settings

T = TypeVar("T")

_HEADER_WITHIN = 1024  # viewers allow this many bytes of anything before the header


def is_pdf(source: Source) -> bool:
    """A zip that stores a PDF uncompressed has its header too."""
    start = source.read(_HEADER_WITHIN)
    return b"%PDF-" in start and not start.startswith(b"PK\3\4")


def content_of(source: Source) -> Path | bytes:
    """In a form that another process can open."""
    if isinstance(source.content, Path) and source.member is None:
        source.read(0)  # a missing file is reported as it is everywhere else
        return source.content.resolve()
    return source.read()


@contextmanager
def opened(source: Source, password: str | None) -> Iterator["Pdf"]:
    content = content_of(source)
    opener = partial(Document, source.name, content, password)
    with closing(HostedFile(opener, Allowance.for_file(content))) as file:
        yield Pdf(source.name, file)


class Pdf:
    def __init__(self, name: str, file: HostedFile[Document]) -> None:
        self._name, self._file = name, file
        self._count = file.call(name, Document.count_pages)

    def __len__(self) -> int:
        return self._count

    def grey(self, index: int, side: int) -> Pixels:
        pixels, width = self._call(Document.draw, index, side, settings().max_megapixels)
        return np.frombuffer(memoryview(pixels), np.uint8).reshape(-1, width)

    def text(self, index: int) -> TextLayer:
        return self._call(Document.read_text, index)

    def long_side(self, index: int) -> None:
        return None

    def _call(self, function: Callable[..., T], index: int, *arguments: Any) -> T:
        deadline.check()
        return self._file.call(f"Page {index + 1} of {self._name}", function, index, *arguments)
