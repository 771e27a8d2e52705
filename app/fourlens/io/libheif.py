"""What libheif does with a user's file. It runs in a decoder's process, and so imports little."""

import io
from pickle import PickleBuffer
from typing import Any, NamedTuple

import pillow_heif

_KEPT_INFO = ("exif", "xmp", "icc_profile")


class Header(NamedTuple):
    size: tuple[int, int]
    mode: str
    info: dict[str, Any]
    transformations: tuple[tuple[Any, ...], ...]
    """How its container crops, turns and mirrors it."""


def read_header(content: bytes) -> Header:
    with pillow_heif.HeifImageFile(io.BytesIO(content), "") as image:
        info = {key: image.info[key] for key in _KEPT_INFO if image.info.get(key)}
        # pillow-heif tells this only in private.
        changes = image._heif_file[image.tell()]._c_image.transformations
        return Header(image.size, image.mode, info, tuple(changes))


def decode(content: bytes) -> tuple[PickleBuffer, tuple[int, int], int]:
    """The main picture's rows, its size, which may not be the header's, and the bytes in a row."""
    file = pillow_heif.open_heif(io.BytesIO(content), convert_hdr_to_8bit=True, remove_stride=False)
    picture = file[file.primary_index]
    return PickleBuffer(picture.data), picture.size, picture.stride
