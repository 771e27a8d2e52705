"""PDF pages, through PDFium."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import numpy as np

from fourlens.errors import PasswordNeeded, UnreadableFile
from fourlens.io.pdf.text_layer import TextLayer, read_text_layer
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels

_LOCK = threading.RLock()  # PDFium is not thread-safe, even across documents
_PAGES_BETWEEN_OPENS = 50  # PDFium keeps all that it has parsed until the document is closed
_HEADER_WITHIN = 1024  # viewers allow this many bytes of anything before the header
_UNDER_A_PIXEL = 0.01  # PDFium rounds sizes up


def is_pdf(source: Source) -> bool:
    """A zip that stores a PDF uncompressed has its header too."""
    start = source.read(_HEADER_WITHIN)
    return b"%PDF-" in start and not start.startswith(b"PK\3\4")


@contextmanager
def opened(source: Source, password: str | None) -> Iterator["Pdf"]:
    with closing(Pdf(source, password)) as document:
        yield document


class Pdf:
    def __init__(self, source: Source, password: str | None) -> None:
        self._name, self._password = source.name, password
        self.content = source.content if source.member is None else source.read()
        self._pages_read = 0
        self._last_page: dict[int, Any] = {}
        with _LOCK:
            self._document = self._open()
            self._count = len(self._document)

    def __len__(self) -> int:
        return self._count

    def close(self) -> None:
        with _LOCK:
            self._document.close()

    def grey(self, index: int, side: int) -> Pixels:
        with self._page(index) as page:
            scale = (side - _UNDER_A_PIXEL) / max(page.get_size())
            with closing(page.render(scale, grayscale=True)) as bitmap:
                return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)

    def text(self, index: int) -> TextLayer:
        with self._page(index) as page:
            return read_text_layer(page)

    def long_side(self, index: int) -> None:
        return None

    @contextmanager
    def _page(self, index: int) -> Iterator[Any]:
        import pypdfium2

        with _LOCK:
            try:
                yield self._load(index)
            except (pypdfium2.PdfiumError, ValueError, ZeroDivisionError) as error:
                message = f"Page {index + 1} of {self._name} is damaged. Scan or export it again."
                raise UnreadableFile(message, "file") from error

    def _load(self, index: int) -> Any:
        """The last page stays open: parsing it takes about as long as drawing it."""
        if index not in self._last_page:
            if self._last_page:
                self._last_page.popitem()[1].close()
            self._pages_read += 1
            if self._pages_read % _PAGES_BETWEEN_OPENS == 0:
                self._document.close()
                self._document = self._open()
            self._last_page[index] = self._document[index]
        return self._last_page[index]

    def _open(self) -> Any:
        import pypdfium2

        try:
            document = pypdfium2.PdfDocument(self.content, self._password)
        except pypdfium2.PdfiumError as error:
            if error.err_code != pypdfium2.raw.FPDF_ERR_PASSWORD:
                message = f"{self._name} is a damaged PDF. Export or download it again."
                raise UnreadableFile(message, "file") from error
            if self._password:  # a batch's password must not shut out files that need none
                return self._open_unlocked(error)
            message = f"{self._name} is locked. Give its `password`."
            raise PasswordNeeded(message, "password") from error
        document.init_forms()  # so that filled-in fields are drawn
        return document

    def _open_unlocked(self, refusal: Exception) -> Any:
        self._password = None
        try:
            return self._open()
        except PasswordNeeded:
            message = f"That `password` does not open {self._name}. Check it and try again."
            raise PasswordNeeded(message, "password") from refusal
