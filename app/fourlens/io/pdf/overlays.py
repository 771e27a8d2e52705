"""Lays a page of one PDF over each page of another, whose own content stays as it is."""

import io
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

import numpy as np
import pikepdf

from fourlens.errors import UnreadableFile
from fourlens.io.pdf import files
from fourlens.numeric.arrays import Floats
from fourlens.runtime import decoders

# Several times what a page of words takes.
_SECONDS_A_PAGE, _BYTES_A_PAGE = 0.02, 2**20


@dataclass(frozen=True)
class Overlay:
    layer: bytes | None
    """A PDF of one page."""
    corners: Floats
    """`(4, 2)`: where the layer's corners go, clockwise from its top left, as shares of the shown page."""
    rotation: int
    """Degrees clockwise to turn the page by afterwards."""


def lay_over(name: str, pdf: bytes, overlays: Sequence[Overlay], password: str | None) -> bytes:
    """An encrypted file keeps its passwords and permissions."""
    seconds, size = decoders.Allowance.for_file(pdf)
    allowance = decoders.Allowance(
        seconds + _SECONDS_A_PAGE * len(overlays), size + _BYTES_A_PAGE * len(overlays)
    )
    return decoders.run(name, allowance, _lay_over, name, pdf, overlays, password)


def _lay_over(file: str, pdf: bytes, overlays: Sequence[Overlay], password: str | None) -> bytes:
    try:
        with ExitStack() as opened:  # a layer is read only when the whole is saved
            document = opened.enter_context(files.open_pdf(pdf, password))
            for number, (page, overlay) in enumerate(zip(document.pages, overlays, strict=True)):
                if overlay.layer:
                    layer = opened.enter_context(pikepdf.open(io.BytesIO(overlay.layer))).pages[0]
                    form = document.copy_foreign(layer.as_form_xobject())
                    name = page.add_resource(
                        form, pikepdf.Name.XObject, pikepdf.Name(f"/Words{number}")
                    )
                    page.contents_add(b"q\n", prepend=True)  # so that its own transformations end
                    placing = _place(layer, page, overlay.corners).encode()
                    page.contents_add(b"\nQ q %b cm %b Do Q\n" % (placing, name.unparse()))
                if overlay.rotation:
                    page.rotate(overlay.rotation, relative=True)
            return files.save_pdf(document, document.is_encrypted)
    except files.ERRORS as error:
        message = f"{file} is too damaged to be made searchable. Print it to a new PDF."
        raise UnreadableFile(message, "file") from error


def _place(layer: pikepdf.Page, page: pikepdf.Page, corners: Floats) -> pikepdf.Matrix:
    """The affine map that comes nearest to the corners. PDF has no perspective."""
    top_left, top_right, _, bottom_left = np.roll(_corners(page), _turns(page), axis=0)
    targets = top_left + corners @ np.array([top_right - top_left, bottom_left - top_left])
    sources = np.column_stack([_corners(layer), np.ones(4)])
    return pikepdf.Matrix(*np.linalg.lstsq(sources, targets)[0].ravel().round(6).tolist())


def _corners(page: pikepdf.Page) -> Floats:
    """Of what is shown, clockwise from the top left, before the page's own rotation."""
    box = pikepdf.Rectangle(page.cropbox) & pikepdf.Rectangle(page.mediabox)
    return np.array(
        [[box.llx, box.ury], [box.urx, box.ury], [box.urx, box.lly], [box.llx, box.lly]]
    )


def _turns(page: pikepdf.Page) -> int:
    return int(page.obj.get("/Rotate", 0)) // 90
