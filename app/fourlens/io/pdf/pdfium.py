"""What PDFium does with a user's file. It runs in a decoder's process, and so imports little."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from ctypes import c_uint
from itertools import repeat
from pathlib import Path
from pickle import PickleBuffer
from typing import Any

from fourlens.errors import PasswordNeeded, TooLarge, UnreadableFile
from fourlens.io.pdf.text_layer import TextLayer, read_text_layer

_PAGES_BETWEEN_OPENS = 50  # PDFium keeps all that it has parsed until the document is closed
_UNDER_A_PIXEL = 0.01  # PDFium rounds sizes up


class Document:
    def __init__(self, name: str, content: Path | bytes, password: str | None) -> None:
        self._name, self._content, self._password = name, content, password
        self._pages_read = 0
        self._last_page: dict[int, Any] = {}
        self._document = self._open()

    def count_pages(self) -> int:
        return len(self._document)

    def close(self) -> None:
        self._document.close()

    def draw(self, index: int, side: int, most_megapixels: float) -> tuple[PickleBuffer, int]:
        """The page's grey pixels, and its width."""
        from pypdfium2 import raw

        with self._page(index) as page:
            count = raw.FPDFPage_CountObjects(page)
            for width, height in _picture_sizes(raw.FPDFPage_GetObject, page.raw, count):
                if width * height > most_megapixels * 1e6:
                    raise TooLarge(
                        f"Page {index + 1} of {self._name} holds a picture of {width} × {height} "
                        f"pixels, past the limit of {most_megapixels:g} megapixels. Reduce it, or "
                        "raise FOURLENS_MAX_MEGAPIXELS.",
                        "file",
                    )
            scale = (side - _UNDER_A_PIXEL) / max(page.get_size())
            with closing(page.render(scale, grayscale=True)) as bitmap:
                return PickleBuffer(bytearray(bitmap.buffer)), bitmap.width

    def read_text(self, index: int) -> TextLayer:
        with self._page(index) as page:
            return read_text_layer(page)

    @contextmanager
    def _page(self, index: int) -> Iterator[Any]:
        import pypdfium2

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
            document = pypdfium2.PdfDocument(self._content, self._password)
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


def _picture_sizes(
    get_object: Callable[[Any, int], Any], holder: Any, count: int
) -> Iterator[tuple[int, int]]:
    """Of a page or a form, with the forms in it. pypdfium2's own walk takes several times as long."""
    from pypdfium2 import raw

    for item in map(get_object, repeat(holder), range(count)):
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            width, height = c_uint(), c_uint()
            raw.FPDFImageObj_GetImagePixelSize(item, width, height)
            yield width.value, height.value
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _picture_sizes(
                raw.FPDFFormObj_GetObject, item, raw.FPDFFormObj_CountObjects(item)
            )
