"""The pages of a scan: each page of a PDF or TIFF, or a picture as one page."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

import cv2
import numpy as np
from PIL import Image, TiffImagePlugin

from fourlens.arrays import Pixels
from fourlens.errors import TooLarge
from fourlens.imaging import pdf, pictures
from fourlens.settings import settings
from fourlens.sources import Source


class Pages(Protocol):
    """An open file. Pages count from 0, and are decoded only when asked for."""

    def __len__(self) -> int: ...

    def grey(self, index: int, side: int) -> Pixels:
        """The page with square pixels and a long side of `side`."""

    def text(self, index: int) -> str:
        """The text that the file itself holds for the page, if any."""


@contextmanager
def open_pages(source: Source, password: str | None = None) -> Iterator[Pages]:
    with pdf.opened(source, password) if pdf.is_pdf(source) else _frames(source) as pages:
        if len(pages) > settings().max_pages:
            raise TooLarge(
                f"{source.name} has {len(pages)} pages, past the limit of {settings().max_pages}. "
                "Split it, or raise FOURLENS_MAX_PAGES.",
                "file",
            )
        yield pages


def extract(source: Source, indices: range, password: str | None) -> bytes:
    """A file of the same kind with only these pages, their content unchanged."""
    if pdf.is_pdf(source):
        with pdf.opened(source, password) as document:
            return document.extract(indices)
    file = io.BytesIO()
    with pictures.opened(source) as image, TiffImagePlugin.AppendingTiffWriter(file) as tiff:
        for index in indices:
            with pictures.decoding(source.name):
                image.seek(index)
                packing = "group4" if image.mode == "1" else "tiff_adobe_deflate"
                image.copy().save(tiff, "TIFF", compression=packing, dpi=image.info.get("dpi"))
            tiff.newFrame()
    return file.getvalue()


@contextmanager
def _frames(source: Source) -> Iterator[Pages]:
    with pictures.opened(source) as image:
        yield _Frames(image, source.name)


class _Frames:
    def __init__(self, image: Image.Image, name: str) -> None:
        self._image, self._name = image, name
        # Other formats' frames are animations or a camera's previews, not pages.
        with pictures.decoding(name):
            self._count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1

    def __len__(self) -> int:
        return self._count

    def grey(self, index: int, side: int) -> Pixels:
        name = self._name if self._count == 1 else f"Page {index + 1} of {self._name}"
        with pictures.decoding(name):
            if self._count > 1:
                self._image.seek(index)
            stretch = self._pixel_height()
        page = pictures.decoded(self._image, name, "L", side)
        shape = np.array([page.size[0], page.size[1] * stretch])
        width, height = np.maximum((shape * side / shape.max()).round(), 1).astype(int)
        if page.pixels.shape == (height, width):
            return page.pixels
        filtering = cv2.INTER_AREA if width < page.pixels.shape[1] else cv2.INTER_LINEAR
        return np.asarray(cv2.resize(page.pixels, (width, height), interpolation=filtering))

    def text(self, index: int) -> str:
        return ""

    def _pixel_height(self) -> float:
        """In pixel widths: a fax's pixels are twice as high as they are wide."""
        across, down = (float(dots) for dots in self._image.info.get("dpi", (1, 1)))
        if not (across > 0 and down > 0 and 1 / 4.5 < across / down < 4.5):
            return 1
        return down / across if pictures.orientation(self._image) >= 5 else across / down
