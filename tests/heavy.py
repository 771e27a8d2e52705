"""Small PDFs that cost much to draw."""

import io
import zlib

import pikepdf

from fourlens.io.sources import Source

PLAIN = b"100 100 200 300 re f"
SLOW = b"0 0 m 600 790 l 0 790 l 600 0 l B*\n" * 100_000
GREEDY = b"0 0 1 1 re f\n" * 2_000_000


def pdf(*contents, picture_side=None):
    """A page for each of the `contents`, which can draw a picture inside a form as `/Form`."""
    document = pikepdf.new()
    for content in contents:
        page = document.add_blank_page()
        page.Contents = document.make_stream(
            zlib.compress(content), Filter=pikepdf.Name.FlateDecode
        )
        if picture_side:
            picture = document.make_stream(
                bytes(picture_side**2 // 8),
                Subtype=pikepdf.Name.Image,
                Width=picture_side,
                Height=picture_side,
                BitsPerComponent=1,
                ColorSpace=pikepdf.Name.DeviceGray,
            )
            form = document.make_stream(
                b"99 0 0 99 0 0 cm /Picture Do",
                Subtype=pikepdf.Name.Form,
                BBox=[0, 0, 99, 99],
                Resources={"/XObject": {"/Picture": picture}},
            )
            page.Resources = pikepdf.Dictionary(XObject={"/Form": form})
    document.save(file := io.BytesIO())
    return Source("heavy.pdf", file.getvalue())
