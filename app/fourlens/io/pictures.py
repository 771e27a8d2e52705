"""Pictures, decoded as a person sees them: upright, 8-bit, sRGB and on white."""

import io
import math
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile
from PIL.TiffImagePlugin import TiffImageFile

from fourlens.errors import TooLarge, UnreadableFile
from fourlens.io import tiff
from fourlens.io.bit_depth import eight_bit
from fourlens.io.picture_formats import open_image
from fourlens.io.sources import HeldPicture, Source
from fourlens.numeric.arrays import Pixels
from fourlens.runtime.admission import need_memory
from fourlens.settings import settings

Mode: TypeAlias = Literal["RGB", "L"]

LONGEST_SIDE = 65_500
"""The most that a JPEG can have, which some answers are."""

_BYTES_A_PIXEL = 16  # the decoded picture, and the masks and copies that are made from it
_DECODER_ERRORS = (
    OSError,
    ValueError,
    SyntaxError,
    EOFError,
    RuntimeError,
    TypeError,
    LookupError,
    struct.error,
)
_UPRIGHT = 1  # the first of EXIF's orientations
_ORIENTATIONS = range(1, 9)
_SIDEWAYS = range(5, 9)


@dataclass(frozen=True)
class Picture:
    pixels: Pixels
    """`(height, width, 3)`, or `(height, width)` if grey; perhaps reduced."""
    size: tuple[int, int]
    """The width and height of the whole picture."""

    @property
    def scale(self) -> tuple[float, float]:
        """What turns x and y in `pixels` into x and y in the whole picture."""
        return self.size[0] / self.pixels.shape[1], self.size[1] / self.pixels.shape[0]


def read_picture(source: Source, mode: Mode = "RGB", enough: int | None = None) -> Picture:
    """A picture's first frame. It may come reduced, to a long side of no less than `enough`."""
    with opened(source) as image:
        if isinstance(image, TiffImageFile):
            with decoding(source.name):
                image.seek(next(tiff.page_frames(image)))
        return decoded(image, source.name, mode, enough)


def read_size(source: Source) -> tuple[int, int]:
    """A picture's width and height as it is stored, from its header alone."""
    with opened(source) as image:
        check_size(source.name, *image.size)
        return image.size


@contextmanager
def opened(source: Source) -> Iterator[Image.Image]:
    if isinstance(source, HeldPicture):
        yield source.image.copy()  # decoding turns a picture upright in place
        return
    with source.open() as stream:
        if not stream.read(1):
            raise UnreadableFile(f"{source.name} is empty. Save or copy it again.", "file")
        with decoding(source.name):
            image = open_image(stream, source.name)
        with image:
            yield image


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turns whatever a decoder raises into an error that names the file."""
    try:
        yield
    except UnidentifiedImageError as error:
        kinds = "JPEG, PNG, WebP, HEIC, AVIF, TIFF, GIF, BMP, PGM or JPEG 2000"
        raise UnreadableFile(f"{name} is not a picture. Save it as {kinds}.", "file") from error
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        # The decoders of WebP and GIF apply Pillow's own limit, however they are called.
        message = (
            f"{name} has too many pixels for its format. Reduce it, or save it as PNG or JPEG."
        )
        raise TooLarge(message, "file") from error
    except _DECODER_ERRORS as error:
        message = f"{name} is damaged or cut short ({error}). Save or copy it again."
        raise UnreadableFile(message, "file") from error


def check_size(name: str, width: int, height: int) -> None:
    check_area(name, width, height)
    if max(width, height) > LONGEST_SIDE:
        raise TooLarge(
            f"{name} is {width} × {height} pixels, and a side may be {LONGEST_SIDE} at most. Reduce "
            "it, or cut it up.",
            "file",
        )


def check_area(name: str, width: int, height: int) -> None:
    if width * height > settings().max_megapixels * 1e6:
        raise TooLarge(
            f"{name} is {width} × {height} pixels, past the limit of "
            f"{settings().max_megapixels:g} megapixels. Reduce it, or raise FOURLENS_MAX_MEGAPIXELS.",
            "file",
        )


def decoded(image: Image.Image, name: str, mode: Mode, enough: int | None) -> Picture:
    """The current frame of an open picture."""
    check_size(name, *image.size)
    with decoding(name):
        width, height = image.size
        if enough and isinstance(image, JpegImageFile):  # a HEIC's draft is only its thumbnail
            share = min(enough / max(width, height), 1)
            image.draft(mode, (math.ceil(width * share), math.ceil(height * share)))
        need_memory(_BYTES_A_PIXEL * image.width * image.height)
        image.load()  # TIFF and HEIC turn themselves upright here, and drop their tag
        if is_on_its_side(image):
            width, height = height, width
        if orientation(image) != _UPRIGHT:
            ImageOps.exif_transpose(image, in_place=True)
        profile = image.info.get("icc_profile")
        image = _on_white(eight_bit(image))
        if enough and max(image.size) >= 2 * enough:
            image = image.reduce(max(image.size) // enough)
        if profile and image.mode != "L" and (transform := _to_srgb(profile, image.mode)):
            image = transform.apply(image)
        if image.mode != mode:
            image = image.convert(mode)
        return Picture(np.asarray(image), (width, height))


def is_on_its_side(image: Image.Image) -> bool:
    """Whether the picture is stored with its width and height exchanged."""
    return orientation(image) in _SIDEWAYS


def orientation(image: Image.Image) -> int:
    """The EXIF orientation, from 1 to 8."""
    with suppress(*_DECODER_ERRORS):  # viewers show a picture whose metadata is broken
        tag = image.getexif().get(ExifTags.Base.Orientation, _UPRIGHT)
        if tag in _ORIENTATIONS:
            return int(tag)
    return _UPRIGHT


def _on_white(image: Image.Image) -> Image.Image:
    """An opaque picture in mode L, RGB or CMYK."""
    if image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(white, image.convert("RGBA")).convert("RGB")
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if image.mode == "1" else "RGB")


@lru_cache(maxsize=8)
def _to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None where the colours are sRGB already, or the profile is one that viewers ignore too."""
    try:
        colours = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (colours.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(colours, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):
        return None
