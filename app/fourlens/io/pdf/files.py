"""Opens and saves a PDF with pikepdf, to change it."""

import io
from contextlib import suppress
from pathlib import Path

import pikepdf

ERRORS = (pikepdf.PikepdfError, RuntimeError, ValueError, TypeError)


def open_pdf(content: Path | bytes, password: str | None) -> pikepdf.Pdf:
    """As PDFium does it: older files have Latin-1 passwords, and some in a batch need none."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    for spelling in ("", password or ""):
        with suppress(pikepdf.PasswordError):
            return pikepdf.open(file, password=spelling.encode(errors="replace"))
    return pikepdf.open(file, password=(password or "").encode("latin-1", "replace"))


def save_pdf(document: pikepdf.Pdf, encrypted: bool, version: str = "") -> bytes:
    file = io.BytesIO()
    document.save(
        file,
        min_version=version,
        encryption=encrypted,
        deterministic_id=not encrypted,
        object_stream_mode=pikepdf.ObjectStreamMode.disable,
    )
    return file.getvalue()
