"""HEIC for Pillow, from libheif in a decoder's process."""

from typing import Any

from PIL import Image, ImageFile

from fourlens.io import libheif
from fourlens.runtime import decoders
from fourlens.runtime.decoders import Allowance

# Several times what a detailed photo takes.
_SECONDS_A_PIXEL, _BYTES_A_PIXEL = 2e-7, 16


class HeicFile(ImageFile.ImageFile):
    """Its `filename` is only what messages call it."""

    format = "HEIF"

    def _open(self) -> None:
        assert self.fp
        self._content: bytes | None = self.fp.read()
        allowance = Allowance.for_file(self._content)
        header = decoders.run(str(self.filename), allowance, libheif.read_header, self._content)
        self._size, self._mode = header.size, header.mode
        self.transformations = header.transformations
        self.info.update(header.info.items())

    def load(self) -> Any:
        if self._content is not None:
            pixels = self.width * self.height
            allowance = Allowance(pixels * _SECONDS_A_PIXEL, pixels * _BYTES_A_PIXEL)
            rows, self._size, stride = decoders.run(
                str(self.filename), allowance, libheif.decode, self._content
            )
            self._content, self.im = None, Image.new(self.mode, self.size, None).im
            self.frombytes(memoryview(rows), "raw", (self.mode, stride))
        return Image.Image.load(self)
