"""Where a page's words come from: the file's own text where that is sound, and else OCR."""

from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np

from fourlens.documents.text import garbling, ocr
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.numeric.arrays import Pixels

Origin: TypeAlias = Literal["file", "ocr"]

_ENOUGH_WORDS = 5  # with fewer, the page's words are likely in a picture, or drawn as outlines
_LEGIBLE = 0.4  # the share of letters that Tesseract is sure of; upside down, it is under 0.2
_CLEARLY_MORE, _LEAST_SURE_LETTERS = 2, 20  # for a second reading to overrule the first


@dataclass(frozen=True)
class PageText:
    origin: Origin
    body: str
    header: str
    footer: str
    turns: int | None
    """Quarter turns clockwise that make it upright, if that is known."""
    fonts: frozenset[str] = frozenset()
    layer: bytes | None = None
    """What OCR read, as a PDF page of invisible text."""

    @classmethod
    def of(cls, layer: TextLayer) -> Self:
        body = layer.body.encode(errors="replace").decode()  # a PDF can hold half of a UTF-16 pair
        return cls("file", body, layer.header, layer.footer, layer.turns, layer.fonts)


@dataclass(frozen=True)
class Reader:
    language: str | None
    """Tesseract's, or None where it is not installed."""
    plain: bool = False
    """It takes any text layer of a few words, reads scans at one size, and never turns a page.
    Models of format 1 learned from such readings."""

    @classmethod
    def available(cls, language: str, plain: bool = False) -> Self:
        if not ocr.is_installed():
            return cls(None, plain)
        if language != ocr.USUAL_LANGUAGE:
            ocr.check_language(language)
        return cls(language, plain)

    def trusts(self, layer: TextLayer) -> bool:
        """Whether it is the page's text."""
        words = len(layer.body.split(maxsplit=_ENOUGH_WORDS))
        one_will_do = not self.language or (layer.invisible and not self.plain)
        if words < (1 if one_will_do else _ENOUGH_WORDS):
            return False
        is_stamp = layer.stamp_on_picture and not layer.invisible
        return self.plain or not (is_stamp or garbling.is_garbled(layer.body))

    def choose_side(self, scanned: int | None) -> int:
        """The long side to read a page at. `scanned` is its own, where it is a picture."""
        if self.plain:
            return ocr.SMALLEST_SIDE
        return min(max(scanned or ocr.LARGEST_SIDE, ocr.SMALLEST_SIDE), ocr.LARGEST_SIDE)

    def recognise(self, scan: Pixels, turns: int, otherwise: int | None) -> PageText:
        """The scan is read after `turns`, and if that is illegible, after the turns `otherwise`."""
        assert self.language, "no scan is drawn for a reader without one"
        best = ocr.recognise(np.rot90(scan, -turns), self.language, not self.plain)
        if (
            otherwise is not None
            and not self.plain
            and best.sure_letters <= _LEGIBLE * best.letters
        ):
            second = ocr.recognise(np.rot90(scan, -otherwise), self.language)
            if second.sure_letters > max(_CLEARLY_MORE * best.sure_letters, _LEAST_SURE_LETTERS):
                best, turns = second, otherwise
        return PageText("ocr", best.body, best.header, best.footer, turns, layer=best.layer)
