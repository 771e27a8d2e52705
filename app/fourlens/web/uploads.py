"""From a multipart request to files and checked options."""

import io
from functools import cached_property
from pathlib import Path
from typing import IO, Any, TypeVar, cast

from flask import Request, request

from fourlens.core.fields import fields
from fourlens.core.options import Options
from fourlens.errors import InvalidOption
from fourlens.io.folders import check_depth
from fourlens.io.sources import Source
from fourlens.runtime.scratch import Scratch

Chosen = TypeVar("Chosen", bound=Options)

_KEPT_IN_MEMORY = 16 * 2**20  # in bytes: a photo never touches the disk, and a scene does


class _Spilled(io.FileIO):
    """Closed when the parser rewinds it, so that thousands of uploads need no more handles than one."""

    def write(self, content: Any) -> int:
        """As a disk fills, a write takes only a part, and just the next one fails."""
        written = 0
        while written < len(content):
            written += super().write(content[written:])
        return written

    def seek(self, *_: Any) -> int:
        self.close()
        return 0


class UploadRequest(Request):
    @cached_property
    def scratch(self) -> Scratch:
        return Scratch()

    def _get_file_stream(self, total_content_length: int | None, *_: Any, **__: Any) -> IO[bytes]:
        if total_content_length is not None and total_content_length <= _KEPT_IN_MEMORY:
            return io.BytesIO()
        return _Spilled(self.scratch.new_path(), "w")

    def close(self) -> None:
        super().close()
        if "scratch" in vars(self):
            self.scratch.close()


def sources(field: str) -> list[Source]:
    if request.form.get(field):
        raise InvalidOption(
            f"`{field}` must be an uploaded file. With curl, write -F {field}=@NAME.", field
        )
    found = []
    for upload in request.files.getlist(field):
        name = (upload.filename or field).replace("\\", "/")
        source = Source(check_depth(name, "The upload"), _content_of(upload.stream))
        if upload.filename or source.read(1):  # a browser sends an empty part for an empty picker
            found.append(source)
    return found


def _content_of(stream: IO[bytes]) -> Path | bytes:
    if isinstance(stream, _Spilled):
        return Path(stream.name)
    return cast(io.BytesIO, stream).getvalue()


def options(kind: type[Chosen], **fixed: Any) -> Chosen:
    """Files come only from uploads, so no text in a request is ever taken for a path."""
    known = fields(kind)
    values = {}
    for name in {*request.values, *request.files} - {"file", "output"}:
        given: list[Any] = [text for text in request.values.getlist(name) if text]
        if name in known and known[name].kind == "file":
            given = sources(name)
            if len(given) > 1 and not known[name].many:
                raise InvalidOption(f"`{name}` takes one file. Zip the parts of a shapefile.", name)
        elif name in request.files:
            raise InvalidOption(f"`{name}` does not take a file. Send the upload as `file`.", name)
        if given:
            values[name] = given if name in known and known[name].many else given[-1]
    return kind.parse(values | fixed)
