"""A file's pages: decoded, examined as sheets, and worked on in parallel."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import numpy as np

from fourlens.documents.scans import flattening, photographs, sheets
from fourlens.documents.text import ocr
from fourlens.documents.text.reader import Reader
from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io.pages import Pages, open_pages
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.resizing import downscale
from fourlens.runtime.admission import need_time
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map

T = TypeVar("T")

PageError: TypeAlias = UnreadableFile | TooLarge

# Rough costs of a page, by which a long file is made a job.
_SECONDS, _SECONDS_WITH_TEXT, _SECONDS_WITH_OCR = 0.04, 0.08, 1.0
_TELLING_SCANS = 3  # a picture on the cover says nothing of how many pages need OCR
_PHOTO_SIDE = 3000  # so that a page which fills two thirds of it is still sharp enough to read


@dataclass(frozen=True)
class ScannedPage:
    number: int
    """From 1."""
    pixels: Pixels
    text_layer: TextLayer | None = None
    """The file's own text, where that is sound."""
    ocr_pixels: Pixels | None = None
    """For Tesseract, where it is not."""
    doubted_layer: TextLayer | None = None
    """The file's own text, where OCR is to check it."""
    corners: Floats | None = None
    """Where the page lay in its photo, as in `flattening`, if it was cut out of one."""
    blank: bool = False
    shows_through: bool = False
    may_be_back: bool = False
    """These are as in `sheets.SheetSide`."""
    photograph: bool = False
    """It shows no paper."""


@dataclass(frozen=True)
class TypedPage:
    """A later page of a born-digital file, which was not drawn."""

    number: int
    text_layer: TextLayer


_Decoded: TypeAlias = ScannedPage | TypedPage | PageError


def examine_page(page: ScannedPage, neighbours: Sequence[Pixels] = ()) -> ScannedPage:
    """The page on white paper, with what its sheet shows. `neighbours` are the scans beside it."""
    side = sheets.examine(page.pixels, neighbours)
    return replace(
        page,
        pixels=side.pixels,
        blank=side.blank,
        shows_through=side.shows_through,
        may_be_back=side.may_be_back,
        photograph=not (side.blank or page.text_layer) and photographs.is_photograph(page.pixels),
    )


def map_pages(
    work: Callable[[ScannedPage], T],
    source: Source,
    password: str | None,
    reader: Reader | None,
    work_on_words: Callable[[TypedPage], T] | None = None,
) -> Iterator[T | PageError]:
    """`work` on each page in order, on all cores. A bad page among others yields its error.

    `work_on_words` takes the pages that need no drawing, which costs several times their reading.
    """

    def examine_and_work(item: tuple[_Decoded, list[Pixels]]) -> T | PageError:
        page, neighbours = item
        if isinstance(page, TypedPage):
            assert work_on_words
            return work_on_words(page)
        if not isinstance(page, ScannedPage):
            return page
        try:
            return work(examine_page(page, neighbours))
        except UnreadableFile as error:
            raise UnreadableFile(
                f"Page {page.number} of {source.name}: {error}", error.field
            ) from error

    with open_pages(source, password) as pages:
        _need_time(pages, source, _SECONDS_WITH_TEXT if reader else _SECONDS)
        if len(pages) == 1:
            yield examine_and_work(
                (_decode(pages, 0, reader, _find_sound_text(pages, 0, reader)), [])
            )
        else:
            items = _add_neighbours(_decode_all(pages, source, reader, draw_all=not work_on_words))
            yield from track(parallel_map(examine_and_work, items), "Pages", len(pages))


def map_labelled_pages(
    work: Callable[[str, Source, ScannedPage], T],
    files: Mapping[str, Sequence[Source]],
    password: str | None,
    reader: Reader | None,
) -> tuple[list[T], list[str]]:
    """`work` on the pages of every label's files, and why any file or page was not read.

    A blank page after a file's first is a back or a separator, and so no example of the label.
    """

    def work_on_file(item: tuple[str, Source]) -> list[T | PageError | None]:
        label, source = item

        def work_on_page(page: ScannedPage) -> T | None:
            return None if page.blank and page.number > 1 else work(label, source, page)

        try:
            return list(map_pages(work_on_page, source, password, reader))
        except (UnreadableFile, TooLarge) as error:
            return [error]

    items = [(label, source) for label, sources in files.items() for source in sources]
    done: list[T] = []
    skipped = []
    for results in track(parallel_map(work_on_file, items), "Reading", len(items)):
        for result in results:
            if isinstance(result, PageError):
                skipped.append(str(result))
            elif result is not None:
                done.append(result)
    return done, skipped


def render_upright(pages: Pages, number: int, rotation: int, long_side: int) -> Pixels:
    """Page `number`, from 1, turned clockwise by `rotation` degrees."""
    return np.rot90(pages.grey(number - 1, long_side), -rotation // 90)


def _need_time(pages: Pages, source: Source, seconds_each: float) -> None:
    need_time(len(pages) * seconds_each, f"The {len(pages)} pages of {source.name}")


def _find_sound_text(pages: Pages, index: int, reader: Reader | None) -> TextLayer | None:
    return layer if reader and reader.trusts(layer := pages.text(index)) else None


def _decode(
    pages: Pages, index: int, reader: Reader | None, layer: TextLayer | None
) -> ScannedPage:
    page = ScannedPage(index + 1, pages.grey(index, sheets.LONG_SIDE), layer)
    if layer:
        return page
    ocr_side = reader.choose_side(pages.long_side(index)) if reader and reader.language else None
    if (corners := _find_photographed_page(pages, index, page.pixels)) is None:
        if not ocr_side:
            return page
        return replace(
            page, ocr_pixels=pages.grey(index, ocr_side), doubted_layer=pages.text(index)
        )
    flat = flattening.flatten(pages.grey(index, _PHOTO_SIDE), corners, ocr_side or ocr.LARGEST_SIDE)
    pixels = downscale(flat, sheets.LONG_SIDE)
    return replace(page, pixels=pixels, ocr_pixels=flat if ocr_side else None, corners=corners)


def _find_photographed_page(pages: Pages, index: int, pixels: Pixels) -> Floats | None:
    if not flattening.may_show_desk(pixels):
        return None
    is_picture = pages.long_side(index) or pages.text(index).stamp_on_picture
    return flattening.find_corners(pixels) if is_picture else None


def _decode_all(
    pages: Pages, source: Source, reader: Reader | None, draw_all: bool
) -> Iterator[_Decoded]:
    scans, is_born_digital = 0, False
    for index in range(len(pages)):
        try:
            layer = _find_sound_text(pages, index, reader)
            if layer and not layer.invisible:
                if is_born_digital and not draw_all:
                    yield TypedPage(index + 1, layer)
                    continue
                is_born_digital = True
            page = _decode(pages, index, reader, layer)
        except (UnreadableFile, TooLarge) as error:
            yield error
            continue
        if page.ocr_pixels is not None:
            scans += 1
            if scans >= _TELLING_SCANS:
                _need_time(pages, source, _SECONDS_WITH_OCR * scans / (index + 1))
        yield page


def _add_neighbours(pages: Iterator[_Decoded]) -> Iterator[tuple[_Decoded, list[Pixels]]]:
    """Each page, with the scans of those before and after it."""
    before, page = None, next(pages, None)
    while page is not None:
        after = next(pages, None)
        yield page, [other.pixels for other in (before, after) if isinstance(other, ScannedPage)]
        before, page = page, after
