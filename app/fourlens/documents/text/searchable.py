"""A searchable PDF: the file's own pages, turned upright, with what Tesseract read laid over them."""

from collections.abc import Sequence

import numpy as np

from fourlens.documents.text.words import PageWords
from fourlens.io.pages import as_pdf
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats

_SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], float)


def make_searchable(source: Source, pages: Sequence[PageWords], password: str | None) -> bytes:
    """A PDF that is upright and has all its text comes back as it is, so its signatures stay valid."""
    from fourlens.io.pdf.overlays import Overlay, lay_over

    pdf = as_pdf(source)
    if not any(page.layer or page.rotation for page in pages):
        return pdf
    return lay_over(
        source.name, pdf, [Overlay(p.layer, _find_corners(p), p.rotation) for p in pages], password
    )


def _find_corners(page: PageWords) -> Floats:
    """Where the upright text's corners lie on the page as it was scanned."""
    return np.roll(_SQUARE if page.corners is None else page.corners, page.rotation // 90, axis=0)
