"""Going through a file's pages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from fourlens.admission import need_time
from fourlens.arrays import Pixels
from fourlens.compute import parallel_map
from fourlens.documents import sheets, text
from fourlens.errors import TooLarge, UnreadableFile
from fourlens.imaging.pages import open_pages
from fourlens.progress import track
from fourlens.sources import Source

T = TypeVar("T")

_TEXT_SIDE = 1600  # Tesseract needs larger letters than the network does


@dataclass(frozen=True)
class Page:
    number: int
    """From 1."""
    pixels: Pixels
    own_text: str = ""
    large: Pixels | None = None
    """For Tesseract, where the file has no text."""

    def words(self, turns: int) -> str:
        """`turns` are the quarter turns clockwise that make the page upright."""
        return (
            self.own_text if self.large is None else text.recognised(np.rot90(self.large, -turns))
        )


def each_page(
    source: Source, password: str | None, with_text: bool, work: Callable[[Page], T]
) -> Iterator[T | UnreadableFile | TooLarge]:
    """`work` on each page in order, on all cores. A bad page among others yields its error."""
    with open_pages(source, password) as pages:
        need_time(
            len(pages) * (0.2 if with_text else 0.04), f"The {len(pages)} pages of {source.name}"
        )

        def decoded(index: int) -> Page | UnreadableFile | TooLarge:
            try:
                pixels = sheets.whitened(pages.grey(index, sheets.SIDE))
                own = pages.text(index) if with_text else ""
                large = (
                    pages.grey(index, _TEXT_SIDE) if with_text and not text.is_enough(own) else None
                )
                return Page(index + 1, pixels, own, large)
            except (UnreadableFile, TooLarge) as error:
                if len(pages) == 1:
                    raise
                return error

        def worked(page: Page | UnreadableFile | TooLarge) -> T | UnreadableFile | TooLarge:
            return work(page) if isinstance(page, Page) else page

        if len(pages) == 1:
            yield worked(decoded(0))
        else:
            yield from track(
                parallel_map(worked, map(decoded, range(len(pages)))), "Pages", len(pages)
            )


def labelled_pages(
    files: dict[str, list[Source]],
    password: str | None,
    with_text: bool,
    work: Callable[[str, Source, Page], T],
    skipped: list[str],
) -> list[T]:
    """`work` on every page of every label's files. Why a file or page was not read goes in `skipped`."""

    def whole_file(item: tuple[str, Source]) -> list[T | UnreadableFile | TooLarge]:
        try:
            return list(each_page(item[1], password, with_text, lambda page: work(*item, page)))
        except (UnreadableFile, TooLarge) as error:
            return [error]

    items = [(label, source) for label, sources in files.items() for source in sources]
    done: list[T] = []
    for results in track(parallel_map(whole_file, items), "Reading", len(items)):
        for result in results:
            if isinstance(result, UnreadableFile | TooLarge):
                skipped.append(str(result))
            else:
                done.append(result)
    return done
