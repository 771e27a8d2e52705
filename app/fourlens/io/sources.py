"""A user's file, wherever it is: on disk, in an upload, inside a zip or in a Python value."""

import io
import lzma
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias, cast

import numpy as np
from PIL import Image
from pydantic_core import core_schema

from fourlens.errors import UnreadableFile
from fourlens.io import held_pictures
from fourlens.io.names import readable
from fourlens.io.zips import Zip
from fourlens.numeric.arrays import Unchecked
from fourlens.runtime.scratch import Scratch

_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


@dataclass(frozen=True)
class Source:
    name: str
    """What the user calls the file, with `/` after each of its folders. Never used as a path."""
    content: Path | bytes
    member: int | None = None
    """The file's number in `content`, where that is a zip."""
    archive: Zip | None = field(default=None, compare=False, repr=False, kw_only=True)
    """That zip, as all of its members share it."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", readable(self.name))

    @classmethod
    def of(cls, file: "FileLike", number: int = 1) -> "Source":
        """What has no name of its own is named after its `number` among the files of a call."""
        if isinstance(file, Source):
            return file
        if isinstance(file, str | os.PathLike):
            return cls(Path(file).name, Path(file))
        if isinstance(file, bytes | bytearray | memoryview):
            return cls(f"file {number}", bytes(file))
        if isinstance(file, np.ndarray):
            return _of_array(file, f"array {number}")
        if isinstance(file, Image.Image):
            return _of_image(file, f"image {number}")
        raise UnreadableFile(
            f"A value of the type {type(file).__name__} is not a file. Give a path, a file's "
            "bytes, a NumPy array or a PIL image.",
            "file",
        )

    @cached_property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @property
    def is_folder(self) -> bool:
        return isinstance(self.content, Path) and self.content.is_dir()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            stream = self._open_stream()
        except (OSError, zipfile.BadZipFile, RuntimeError, ValueError, OverflowError) as error:
            cause = getattr(error, "strerror", None) or "its zip is damaged or has a password"
            raise UnreadableFile(f"{self.name} cannot be opened: {cause}.") from error
        try:
            with stream:
                yield stream
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError) as error:
            if isinstance(error, OSError) and (error.errno or self.member is None):
                raise  # it is the disk's, and not what bzip2 says of damage
            raise UnreadableFile(f"{self.name} is damaged. Make the zip again.") from error

    def _open_stream(self) -> IO[bytes]:
        if self.member is not None:
            return self._zip.open(self.member)
        return (
            io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content.open("rb")
        )

    def read(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def copy_to(self, target: Path) -> None:
        with self.open() as stream, target.open("wb") as copy:
            shutil.copyfileobj(stream, copy)

    def on_disk(self, scratch: Scratch) -> Path:
        """The file's own path, or that of a copy, for libraries that read only from paths."""
        if isinstance(self.content, Path) and self.member is None:
            self.read(0)  # a missing file is reported as it is everywhere else
            return self.content.resolve()
        path = scratch.new_path()
        self.copy_to(path)
        return path

    @property
    def stamp(self) -> tuple[int, int]:
        """A size and a time that change when the content does."""
        if isinstance(self.content, bytes) and self.member is not None:
            entry = self._zip.members[self.member]
            return entry.file_size, entry.CRC
        if isinstance(self.content, bytes):
            return len(self.content), zlib.crc32(self.content)
        status = self.content.stat()
        return status.st_size, status.st_mtime_ns

    @property
    def _zip(self) -> Zip:
        return self.archive or Zip(self.content)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        names = core_schema.plain_serializer_function_ser_schema(lambda source: source.name)
        return core_schema.no_info_plain_validator_function(cls.of, serialization=names)

    @classmethod
    def __get_pydantic_json_schema__(cls, *_: Any) -> dict[str, str]:
        return {"type": "string", "format": "binary"}


class HeldPicture(Source):
    """A picture in memory, which stands for a PNG file. Only what needs that file's bytes makes them."""

    image: Image.Image

    def __init__(self, name: str, image: Image.Image) -> None:
        vars(self).update(name=name, image=image)

    @cached_property
    def content(self) -> bytes:
        return held_pictures.encode(self.image, "PNG")

    @property
    def is_folder(self) -> bool:
        return False

    def read(self, size: int = -1) -> bytes:
        """A look at the start gets the signature alone, which is enough to tell the format."""
        return self.content if size < 0 else _PNG_SIGNATURE[:size]


FileLike: TypeAlias = (
    Source | str | os.PathLike[str] | bytes | bytearray | memoryview | Unchecked | Image.Image
)
FilesLike: TypeAlias = FileLike | Iterable[FileLike]


def as_sources(files: FilesLike) -> list[Source]:
    is_one = isinstance(files, str | bytes | bytearray | memoryview | np.ndarray)
    if is_one or not isinstance(files, Iterable):
        return [Source.of(cast(FileLike, files))]
    return [Source.of(cast(FileLike, file), number) for number, file in enumerate(files, 1)]


def _of_array(array: Unchecked, name: str) -> Source:
    pixels = held_pictures.checked_pixels(array, name)
    if pixels.ndim == 3 and pixels.dtype == np.uint16:  # Pillow has no mode for deep colour
        from fourlens.io.encoding import encode_png

        return Source(f"{name}.png", encode_png(pixels))
    return _of_image(Image.fromarray(pixels), name)


def _of_image(image: Image.Image, name: str) -> Source:
    copy = held_pictures.snapshot(image, name)
    if copy.mode in held_pictures.TIFF_MODES:
        return Source(f"{name}.tif", held_pictures.encode(copy, "TIFF"))
    return HeldPicture(f"{name}.png", copy)
