"""What was read on a file's pages, kept so that no output has to read it again."""

from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, ConfigDict

from fourlens.documents.scans.pages import ScannedPage
from fourlens.documents.text.reader import PageText
from fourlens.numeric.arrays import Floats


class PageWords(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    text: str | None = ""
    """None for a scan that only Tesseract could have read."""
    rotation: int = 0
    layer: bytes | None = None
    """As in `PageText`."""
    corners: list[tuple[float, float]] | None = None
    """As in `ScannedPage`."""

    @classmethod
    def of(cls, text: PageText, corners: Floats | None = None) -> Self:
        return cls(
            text="\n".join(text.body.splitlines()).strip(),
            rotation=90 * (text.turns or 0),
            layer=text.layer,
            corners=None if corners is None else corners.tolist(),
        )

    @classmethod
    def of_scan(cls, page: ScannedPage, text: PageText | None) -> Self:
        return cls.of(text, page.corners) if text else cls(text="" if page.blank else None)


def join_text(pages: Sequence[PageWords]) -> str:
    """A form feed ends each page, as in the output of pdftotext."""
    return "".join(f"{page.text or ''}\n\f" for page in pages)
