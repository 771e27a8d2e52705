"""The pages of a scan: each page of a PDF or TIFF, or a picture as one page."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Protocol

import cv2
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from fourlens.errors import TooLarge
from fourlens.io import pictures, tiff
from fourlens.io.pdf import reader
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.settings import settings

_MOST_PIXEL_STRETCH = 4.5  # a fax's is at most about 4; more is a wrong tag
_LEAST_DPI, _MOST_DPI = 72, 10_000  # and so is a resolution outside these
_UNMIRRORED = (1, 3, 6, 8)  # of EXIF's orientations


class Pages(Protocol):
    """An open file. Pages count from 0, and are decoded only when asked for."""

    def __len__(self) -> int: ...

    def grey(self, index: int, side: int) -> Pixels:
        """The page with square pixels and a long side of `side`."""

    def text(self, index: int) -> TextLayer:
        """The text that the file itself holds for the page, if any."""

    def long_side(self, index: int) -> int | None:
        """In pixels, where the page is a picture."""


@contextmanager
def open_pages(source: Source, password: str | None = None) -> Iterator[Pages]:
    opened = reader.opened(source, password) if reader.is_pdf(source) else open_frames(source)
    with opened as pages:
        if len(pages) > settings().max_pages:
            raise TooLarge(
                f"{source.name} has {len(pages)} pages, past the limit of {settings().max_pages}. "
                "Split it, or raise FOURLENS_MAX_PAGES.",
                "file",
            )
        yield pages


def as_pdf(source: Source) -> bytes:
    """A PDF as it is, and else one of the file's pages, with their pixels unchanged."""
    if reader.is_pdf(source):
        return source.read()
    from fourlens.io.pdf.pictures import wrap

    with open_frames(source) as frames, pictures.decoding(source.name):
        return wrap([source.read()] if frames.is_plain_jpeg() else frames.save_each())


@contextmanager
def open_frames(source: Source) -> Iterator["_Frames"]:
    with pictures.opened(source) as image:
        yield _Frames(image, source.name)


class _Frames:
    def __init__(self, image: Image.Image, name: str) -> None:
        self._image, self._name = image, name
        # Other formats' frames are animations or a camera's previews, not pages.
        with pictures.decoding(name):
            if isinstance(image, TiffImageFile):
                self._frames = list(tiff.page_frames(image))
            else:
                self._frames = [image.tell()]

    def __len__(self) -> int:
        return len(self._frames)

    def grey(self, index: int, side: int) -> Pixels:
        name = self._name if len(self) == 1 else f"Page {index + 1} of {self._name}"
        with pictures.decoding(name):
            self._image.seek(self._frames[index])
            stretch = self._pixel_height()
        page = pictures.decoded(self._image, name, "L", side)
        shape = np.array([page.size[0], page.size[1] * stretch])
        width, height = np.maximum((shape * side / shape.max()).round(), 1).astype(int)
        if page.pixels.shape == (height, width):
            return page.pixels
        filtering = cv2.INTER_AREA if width < page.pixels.shape[1] else cv2.INTER_LINEAR
        return np.asarray(
            cv2.resize(page.pixels, (width, height), interpolation=filtering), np.uint8
        )

    def text(self, index: int) -> TextLayer:
        return TextLayer()

    def long_side(self, index: int) -> int:
        with pictures.decoding(self._name):
            self._image.seek(self._frames[index])
        return max(self._image.size)

    def extract(self, indices: range) -> bytes:
        with pictures.decoding(self._name):
            return tiff.joined(self._copy(index) for index in indices)

    def is_plain_jpeg(self) -> bool:
        """A PDF can turn a picture, but not mirror it. Unequal resolutions are often a wrong tag."""
        image = self._image
        is_square = len(set(image.info.get("dpi", ()))) <= 1
        return (
            isinstance(image, JpegImageFile)
            and is_square
            and pictures.orientation(image) in _UNMIRRORED
        )

    def save_each(self) -> list[bytes]:
        """Each page as a lossless file of its own, as it is seen."""
        files = []
        for frame in self._frames:
            self._image.seek(frame)
            across = float(self._image.info.get("dpi", (0,))[0])
            across = across if _LEAST_DPI < across < _MOST_DPI else _LEAST_DPI
            dpi, mode = (across, across / self._pixel_height()), self._image.mode
            pixels = pictures.decoded(
                self._image, self._name, "L" if mode in ("1", "L") else "RGB", None
            ).pixels
            file = io.BytesIO()
            if mode == "1":
                Image.fromarray(pixels > 0).save(file, "TIFF", dpi=dpi, compression="group4")
            else:
                Image.fromarray(pixels).save(file, "PNG", dpi=dpi)
            files.append(file.getvalue())
        return files

    def _copy(self, index: int) -> tuple[Image.Image, dict[str, Any]]:
        self._image.seek(self._frames[index])
        pictures.check_size(self._name, *self._image.size)
        assert isinstance(self._image, TiffImageFile)  # no other picture has several pages
        return tiff.copy_of_frame(self._image, pictures.is_on_its_side(self._image))

    def _pixel_height(self) -> float:
        """In pixel widths: a fax's pixels are twice as high as they are wide."""
        image = self._image
        dots = tiff.resolution(image) if isinstance(image, TiffImageFile) else image.info.get("dpi")
        across, down = map(float, dots or (1, 1))
        if not (
            across > 0
            and down > 0
            and 1 / _MOST_PIXEL_STRETCH < across / down < _MOST_PIXEL_STRETCH
        ):
            return 1
        return down / across if pictures.is_on_its_side(self._image) else across / down
