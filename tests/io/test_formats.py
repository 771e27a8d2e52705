import io
import struct
import subprocess
import sys

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from PIL.TiffImagePlugin import AppendingTiffWriter, IFDRational

import made
from fourlens.errors import TooLarge
from fourlens.io.pages import open_pages
from fourlens.io.parts import extract
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source

PHOTO = made.portrait()[0]


def tiff_of(*frames):
    """From each frame's grey, side and tags."""
    with AppendingTiffWriter(file := io.BytesIO()) as writer:
        for grey, side, tags in frames:
            Image.new("L", (side, side), grey).save(writer, "TIFF", tiffinfo=tags)
            writer.newFrame()
    return Source("scan.tif", file.getvalue())


def greys_of(source):
    with open_pages(source) as pages:
        return [int(pages.grey(index, 20).mean()) for index in range(len(pages))]


def short_tag(number, value):
    return struct.pack("<HHII", number, 3, 1, value)


def test_heic_is_read_by_a_patched_libheif():
    assert tuple(map(int, pillow_heif.libheif_version().split("."))) >= (1, 23, 2)
    pillow_heif.from_pillow(Image.fromarray(PHOTO)).save(file := io.BytesIO(), quality=90)
    pixels = read_picture(Source("a.heic", file.getvalue())).pixels
    assert np.abs(pixels.astype(int) - PHOTO).mean() < 3


def test_the_hosts_pillow_is_left_as_it_was():
    script = (
        "from PIL import Image; Image.init();"
        "state = lambda: (Image.MAX_IMAGE_PIXELS, dict(Image.OPEN), dict(Image.EXTENSION));"
        "before = state(); import fourlens.io.pages, fourlens.io.pdf.splitting;"
        "print(state() == before)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "bmp", "gif", "avif", "jp2", "ppm"])
def test_our_limit_holds_whatever_the_hosts_is(suffix, monkeypatch, configure):
    source = made.saved(PHOTO, f"a.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert read_picture(source).size == (200, 240)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", None)
    configure(max_megapixels=0.01)
    with pytest.raises(TooLarge, match="200 × 240 pixels"):
        read_picture(source)


def test_a_decoders_own_limit_is_a_message(monkeypatch):
    source = made.saved(PHOTO, "a.webp")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(TooLarge, match=r"a\.webp has too many pixels"):
        read_picture(source)


@pytest.mark.parametrize("dots", [IFDRational(0, 0), IFDRational(300, 0), IFDRational(0, 1)])
@pytest.mark.parametrize("unit", [1, 2, 3])
def test_a_tiff_of_unknown_resolution_is_read_and_split(dots, unit):
    source = tiff_of(*((grey, 30, {282: dots, 283: dots, 296: unit}) for grey in (10, 20, 30)))
    assert greys_of(source) == [10, 20, 30]
    assert greys_of(Source("part", extract(source, range(1, 3), None))) == [20, 30]


def test_each_page_of_a_part_keeps_its_own_resolution():
    source = tiff_of(
        (10, 30, {282: 204, 283: 98}), (20, 30, {}), (30, 30, {282: 204, 283: 98, 274: 6})
    )
    content = extract(source, range(3), None)
    with open_pages(Source("part", content)) as pages:
        assert [pages.grey(n, 100).shape for n in range(3)] == [(100, 48), (100, 100), (48, 100)]
    assert extract(source, range(3), None) == content


@pytest.mark.parametrize("tags", [{254: 1}, {254: 3}, {254: 4}, {255: 2}])
def test_thumbnails_and_masks_are_not_pages(tags):
    extra = 200, 8, tags
    source = tiff_of(extra, (10, 30, {254: 2}), extra, (20, 30, {}), extra)
    assert greys_of(source) == [10, 20]
    assert read_picture(source).size == (30, 30)
    assert greys_of(Source("part", extract(source, range(1, 2), None))) == [20]
    assert greys_of(tiff_of(extra)) == [200]


def test_a_mask_that_pillow_cannot_decode_is_passed_over():
    content = tiff_of((10, 30, {}), (200, 30, {254: 4})).content
    before, _, after = content.rpartition(short_tag(262, 1))
    assert greys_of(Source("a.tif", before + short_tag(262, 4) + after)) == [10]


@pytest.mark.parametrize("suffix", ["png", "tif", "pgm", "jp2"])
@pytest.mark.parametrize("share", [0.02, 0.05, 0.1, 0.2, 0.5, 1])
def test_a_deep_grey_is_as_dark_as_it_is_stored(suffix, share):
    flat = np.full((40, 40), round(share * 65535), np.uint16)
    assert abs(read_picture(made.saved(flat, f"a.{suffix}"), "L").pixels.max() - share * 255) < 1
    shades = np.linspace(0, share * 255, 1600).reshape(40, 40).astype(np.uint16)
    assert (read_picture(made.saved(shades * 257, f"a.{suffix}"), "L").pixels == shades).all()


@pytest.mark.parametrize(
    ("values", "tags", "greys"),
    [
        (np.array([0, 819, 4095], "u2"), {}, [0, 51, 255]),
        (np.array([0, 3277, 13107], "u2"), {281: 16383}, [0, 51, 204]),
        (np.array([0, 6554, 13107], "u2"), {281: 13107}, [0, 26, 51]),
        (np.array([0, 1, 1], "u2"), {}, [0, 1, 1]),
        (np.array([0, 51, 255], "i4"), {}, [0, 51, 255]),
        (np.array([0, 6554, 13107], "i4"), {}, [0, 26, 51]),
        (np.array([0, 0.1, 0.2], "f4"), {}, [0, 26, 51]),
    ],
)
def test_the_range_of_deep_greys(values, tags, greys):
    source = made.saved(values[None], "a.tif", tiffinfo=tags)
    assert read_picture(source, "L").pixels[0].tolist() == greys
