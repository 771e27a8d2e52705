"""A page as every model takes it: upright, and with its words."""

from dataclasses import dataclass

from fourlens.documents.scans.orientation import OrientedPage, orient, turn
from fourlens.documents.scans.pages import ScannedPage
from fourlens.documents.text.garbling import is_garbled
from fourlens.documents.text.reader import PageText, Reader
from fourlens.io.pdf.text_layer import TextLayer
from fourlens.numeric.inference import Network

_STRAY_WORDS = 2  # that OCR makes of a logo or a rule


@dataclass(frozen=True)
class ReadPage:
    oriented: OrientedPage
    text: PageText | None
    """None where no words were asked for, or none could be read."""


def read_page(page: ScannedPage, network: Network | None, reader: Reader | None) -> ReadPage:
    """The text says which way up the page is, where it can. Else the network does."""
    text = PageText.of(page.text_layer) if page.text_layer and not page.blank else None
    if text and text.turns is not None and reader and not reader.plain:
        return ReadPage(turn(page.pixels, text.turns, network), text)
    oriented = orient(page.pixels, network)
    if reader and page.ocr_pixels is not None and not page.blank:
        text = reader.recognise(page.ocr_pixels, oriented.turns, oriented.otherwise)
        if page.doubted_layer and not reader.plain and _says_as_much(page.doubted_layer, text):
            text = PageText.of(page.doubted_layer)
        if text.turns not in (None, oriented.turns):
            oriented = turn(page.pixels, text.turns or 0, network)
    return ReadPage(oriented, text)


def _says_as_much(own: TextLayer, read: PageText) -> bool:
    """A divider's two words are all that it has, and laying OCR over them would give them twice."""
    words = len(own.body.split())
    return words > 0 and len(read.body.split()) <= words + _STRAY_WORDS and not is_garbled(own.body)
