"""Opens pictures with Pillow's decoders, and leaves Pillow's settings to the host program.

`Image.open` applies a limit on pixels that is one global for the whole process. Ours is
`pictures.check_size`, so the decoders are called directly.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import IO

import pillow_heif
from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    GifImagePlugin,
    Image,
    ImageFile,
    Jpeg2KImagePlugin,
    JpegImagePlugin,
    PngImagePlugin,
    PpmImagePlugin,
    TiffImagePlugin,
    UnidentifiedImageError,
    WebPImagePlugin,
)

from fourlens.io.heic import HeicFile

_SIGNATURE_BYTES = 16


class _Tiff(TiffImagePlugin.TiffImageFile):
    def load_prepare(self) -> None:
        if self._im is None:  # Pillow applies its limit again if it has to make the room itself
            self.im = Image.new(self.mode, self._tile_size, None).im
        super().load_prepare()


# Pillow would also open formats that run other programs, such as EPS.
_DECODERS: list[tuple[Callable[..., ImageFile.ImageFile], Callable[[bytes], bool | str] | None]] = [
    Image.OPEN[JpegImagePlugin.JpegImageFile.format],
    Image.OPEN[PngImagePlugin.PngImageFile.format],
    Image.OPEN[WebPImagePlugin.WebPImageFile.format],
    Image.OPEN[AvifImagePlugin.AvifImageFile.format],
    (HeicFile, pillow_heif.is_supported),
    (_Tiff, Image.OPEN[_Tiff.format][1]),
    Image.OPEN[GifImagePlugin.GifImageFile.format],
    Image.OPEN[BmpImagePlugin.BmpImageFile.format],
    Image.OPEN[PpmImagePlugin.PpmImageFile.format],
    Image.OPEN[Jpeg2KImagePlugin.Jpeg2KImageFile.format],
]


def open_image(stream: IO[bytes], name: str) -> Image.Image:
    """The picture, of which only the header has been decoded."""
    stream.seek(0)
    signature = stream.read(_SIGNATURE_BYTES)
    for decoder, accepts in _DECODERS:
        if accepts and accepts(signature) is True:  # text would say that the codec is missing
            stream.seek(0)
            with suppress(SyntaxError):  # how a decoder says that the file is not its own
                # Pillow's own decoders would take a name for a path to map.
                return decoder(stream, name if decoder is HeicFile else "")
    raise UnidentifiedImageError
