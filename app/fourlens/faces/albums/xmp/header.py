"""What a sidecar needs of its photo: its stored size, how it is turned, and its own XMP."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from PIL import ExifTags, Image
from PIL.TiffImagePlugin import TiffImageFile

from fourlens.errors import UnreadableFile
from fourlens.faces.albums.xmp.rdf import BLANK, Element, find_descriptions, parse, remove_field
from fourlens.io import pictures, tiff
from fourlens.io.heic import HeicFile
from fourlens.io.sources import Source

DECIMALS = 6  # under a pixel of any photo
# Immich lets any of these in a sidecar overrule the date and time zone that the camera recorded.
_DATES = ("xmp:CreateDate", "exif:DateTimeOriginal", "exif:GPSTimeStamp")
# The steps from a stored picture to the upright one, as HEIF names them: `irot` turns it by degrees
# anticlockwise, and `imir` flips it top to bottom (0) or left to right (1).
_Steps: TypeAlias = tuple[tuple[str, int], ...]
_EXIF_STEPS: dict[int, _Steps] = {
    1: (),
    2: (("imir", 1),),
    3: (("irot", 180),),
    4: (("imir", 0),),
    5: (("irot", 270), ("imir", 1)),
    6: (("irot", 270),),
    7: (("irot", 270), ("imir", 0)),
    8: (("irot", 90),),
}


class Area(NamedTuple):
    """A centre and a size, as shares of the picture as it is stored, before any turn."""

    x: float
    y: float
    w: float
    h: float

    def holds_centre_of(self, other: "Area") -> bool:
        return abs(other.x - self.x) <= self.w / 2 and abs(other.y - self.y) <= self.h / 2

    def overlaps(self, other: "Area") -> bool:
        """Enough to be one face. The boxes of two heads side by side often share an edge."""
        return self.holds_centre_of(other) or other.holds_centre_of(self)


@dataclass(frozen=True)
class Header:
    stored_size: tuple[int, int]
    steps: _Steps
    xmp: bytes
    has_exif_date: bool

    def area(self, box: tuple[int, int, int, int]) -> Area | None:
        """Of the part of an upright box that is within the picture."""
        width, height = _turned_size(self.stored_size, self.steps)
        left, right = max(box[0] / width, 0), min((box[0] + box[2]) / width, 1)
        top, bottom = max(box[1] / height, 0), min((box[1] + box[3]) / height, 1)
        x, y, w, h = (left + right) / 2, (top + bottom) / 2, right - left, bottom - top
        if w <= 0 or h <= 0:
            return None
        for kind, value in reversed(self.steps):
            if kind == "imir":
                x, y = (1 - x, y) if value else (x, 1 - y)
            else:
                for _ in range(value // 90):
                    x, y, w, h = 1 - y, x, h, w
        return Area(*(round(float(share), DECIMALS) for share in (x, y, w, h)))

    def copy_of_xmp(self) -> Element:
        """The photo's own XMP, without what would overrule its EXIF from a sidecar."""
        try:
            packet = parse(self.xmp, "The photo's XMP")
        except UnreadableFile:  # there is none, or none that a sidecar could hide
            return parse(BLANK, "A blank sidecar")
        dates = _DATES if self.has_exif_date else ()
        for description in find_descriptions(packet):
            for name in ("tiff:Orientation", *dates):
                remove_field(description, name)
        return packet


def read_header(photo: Source) -> Header:
    with pictures.opened(photo) as image, pictures.decoding(photo.name):
        pictures.check_size(photo.name, *image.size)  # a PNG is decoded to find its last tags
        size = image.size
        if isinstance(image, TiffImageFile):
            image.seek(next(tiff.page_frames(image)))
            size = image.tag_v2[ExifTags.Base.ImageWidth], image.tag_v2[ExifTags.Base.ImageLength]
        steps = _EXIF_STEPS[pictures.orientation(image)]
        if isinstance(image, HeicFile):
            # Its container turns it, whatever its EXIF says.
            steps = tuple(
                change for change in image.transformations if change[0] in ("irot", "imir")
            )
            size = _turned_size(size, steps)
        xmp = image.info.get("xmp")
        xmp = xmp.rstrip(b"\0") if isinstance(xmp, bytes) else b""
        return Header(size, steps, xmp, _has_exif_date(image))


def _has_exif_date(image: Image.Image) -> bool:
    with suppress(UnreadableFile), pictures.decoding("EXIF"):  # broken EXIF does not spoil a photo
        return ExifTags.Base.DateTimeOriginal in image.getexif().get_ifd(ExifTags.IFD.Exif)
    return False


def _turned_size(size: tuple[int, int], steps: _Steps) -> tuple[int, int]:
    degrees = sum(value for kind, value in steps if kind == "irot")
    return (size[1], size[0]) if degrees % 180 else size
