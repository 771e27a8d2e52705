"""Pictures as the pages of a PDF, with their pixels as they are."""

from collections.abc import Sequence

import img2pdf

_POINTS_AN_INCH = 72
_A4_LONG_SIDE, _A3_LONG_SIDE = 842, 1225  # in points; the second with some room
_SCREEN_DPI = 96  # what cameras and programs write when they do not know


def wrap(pictures: Sequence[bytes]) -> bytes:
    """Each is a JPEG, whose data is copied, or a PNG or TIFF of one frame."""
    pdf: bytes = img2pdf.convert(
        list(pictures),
        layout_fun=_lay_out,
        rotation=img2pdf.Rotation.ifvalid,
        nodate=True,
        first_frame_only=True,
    )
    return pdf


def _lay_out(width: int, height: int, dpi: tuple[float, float]) -> tuple[float, ...]:
    """The page's size and the picture's. Where the resolution cannot be meant, it is office paper's."""
    size = [
        _POINTS_AN_INCH * pixels / dots for pixels, dots in zip((width, height), dpi, strict=True)
    ]
    if max(dpi) <= _SCREEN_DPI or max(size) > _A3_LONG_SIDE:
        size = [side * _A4_LONG_SIDE / max(size) for side in size]
    return (*size, *size)
