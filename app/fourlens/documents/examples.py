"""The labelled pages that a model learns from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from fourlens.documents.model import load_starter_network
from fourlens.documents.reading import read_page
from fourlens.documents.scans.pages import ScannedPage, map_labelled_pages
from fourlens.documents.text.reader import Reader
from fourlens.errors import TooLarge, UnusableExamples
from fourlens.io.encoding import decode_grey, encode_png
from fourlens.io.sources import Source
from fourlens.numeric.resizing import resize
from fourlens.runtime.progress import track
from fourlens.runtime.threads import parallel_map
from fourlens.store.examples import Example

_MOST_PAGES = 15_000  # an LS-SVM inverts a matrix with a row and a column for each


def read_examples(
    files: Mapping[str, Sequence[Source]], password: str | None, reader: Reader | None
) -> tuple[list[Example], list[str]]:
    """The pages of each type's files, and why any were skipped."""

    def make_example(label: str, source: Source, page: ScannedPage) -> Example:
        text = _read_text(page, reader) if reader else None
        return Example(label, source.name, encode_png(page.pixels), text)

    examples, skipped = map_labelled_pages(make_example, files, password, reader)
    if empty := set(files) - {example.label for example in examples}:
        label = min(empty)
        cause = next((why for why in skipped if files[label][0].name in why), "")
        raise UnusableExamples(f"The type {label!r} has no readable page. {cause}", "file")
    return examples, skipped


def fill_in_text(examples: Sequence[Example], reader: Reader) -> list[Example]:
    """Examples that were kept without their text get it from the kept picture, if OCR is there."""

    def fill_in(example: Example) -> Example:
        if example.text is not None or not reader.language:
            return example
        pixels = decode_grey(example.picture)
        enlarged = resize(pixels, reader.choose_side(max(pixels.shape)))
        return replace(
            example, text=_read_text(ScannedPage(1, pixels, ocr_pixels=enlarged), reader)
        )

    return list(track(parallel_map(fill_in, examples), "Text", len(examples)))


def _read_text(page: ScannedPage, reader: Reader) -> str | None:
    """None for a scan that could not be read, so that a later training tries again."""
    if page.blank:
        return ""
    text = read_page(
        page, load_starter_network() if page.ocr_pixels is not None else None, reader
    ).text
    return text.body if text else None


def check_enough(examples: Sequence[Example], described: Collection[str] = ()) -> None:
    if len({*described, *(example.label for example in examples)}) < 2:
        raise UnusableExamples(
            "A model needs at least two types. Make a folder for each, or describe them.", "file"
        )
    if len(examples) > _MOST_PAGES:
        raise TooLarge(
            f"{len(examples)} pages are past the limit of {_MOST_PAGES}. Use fewer.", "file"
        )
