"""The pages of a scan: each page of a PDF or TIFF, or a picture as one page."""

import io
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, Protocol
from weakref import finalize

import cv2
import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io import pictures, tiff
from fourlens.io.pdf import reader
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Pixels
from fourlens.runtime import decoders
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
    opened = reader.opened(source, password) if reader.is_pdf(source) else _open_frames(source)
    with opened as pages:
        if len(pages) > settings().max_pages:
            raise TooLarge(
                f"{source.name} has {len(pages)} pages, past the limit of {settings().max_pages}. "
                "Split it, or raise FOURLENS_MAX_PAGES.",
                "file",
            )
        yield pages


def extract(source: Source, indices: range, password: str | None) -> bytes:
    """A file of the same kind with these pages, unchanged, and nothing of the others."""
    with _LAST_STACK.opened(source, password) as stack:
        return stack.extract(indices)


def as_pdf(source: Source) -> bytes:
    """A PDF as it is, and else one of the file's pages, with their pixels unchanged."""
    if reader.is_pdf(source):
        return source.read()
    from fourlens.io.pdf.pictures import wrap

    with _open_frames(source) as frames, pictures.decoding(source.name):
        return wrap([source.read()] if frames.is_plain_jpeg() else frames.save_each())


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
    return _open_frames(source if source.member is None else Source(source.name, source.read()))


@contextmanager
def _open_frames(source: Source) -> Iterator["_Frames"]:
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
