"""The text that a PDF's page holds, and how it lies."""

import ctypes
import math
from collections import Counter
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

MARGIN = 0.12
"""The share of a page's height that holds its header, and its footer."""

_SAMPLED_LETTERS = 24  # enough to tell which way most run, and the main fonts
_CLEAR_MAJORITY = 0.7
_LONGEST_FONT_NAME = 128
_STAMP_WORDS = 40  # a fax's header, a Bates number or a scanning app's credit has fewer
_FULL_PAGE = 0.7  # of the page's area


@dataclass(frozen=True)
class TextLayer:
    body: str = ""
    """All of it."""
    header: str = ""
    footer: str = ""
    turns: int | None = None
    """Quarter turns clockwise that make it upright, if most of it runs one way."""
    fonts: frozenset[str] = frozenset()
    invisible: bool = False
    """As when a scanner's OCR has laid it over a picture."""
    stamp_on_picture: bool = False
    """A picture fills the page, and these few words are likely not those that it shows."""


def read_text_layer(page: Any) -> TextLayer:
    """`page` is pypdfium2's."""
    layer = _read(page)
    if not layer.turns:
        return layer
    # PDFium orders the lines as the page is shown, so on a turned one they can come last to first.
    shown = page.get_rotation()
    page.set_rotation((shown + 90 * layer.turns) % 360)
    try:
        return replace(_read(page), turns=layer.turns)
    finally:
        page.set_rotation(shown)


def _read(page: Any) -> TextLayer:
    with closing(page.get_textpage()) as text:
        body, count = str(text.get_text_bounded()), text.count_chars()
        sampled = [n for n in range(0, count, count // _SAMPLED_LETTERS + 1) if _is_drawn(text, n)]
        slant = _find_slant(text, sampled)
        header, footer = (text.get_text_bounded(*box) for box in _margins(page, slant or 0))
        return TextLayer(
            body,
            header,
            footer,
            turns=None if slant is None else -(slant + page.get_rotation() // 90) % 4,
            fonts=frozenset(_font_name(text, number) for number in sampled),
            invisible=bool(sampled) and _is_invisible(text, sampled[len(sampled) // 2]),
            stamp_on_picture=len(body.split()) < _STAMP_WORDS and _has_full_picture(page),
        )


def _is_drawn(text: Any, number: int) -> bool:
    """PDFium makes up spaces and line ends, which have no angle or font."""
    from pypdfium2 import raw

    return not raw.FPDFText_IsGenerated(text, number)


def _is_invisible(text: Any, number: int) -> bool:
    from pypdfium2 import raw

    mode = raw.FPDFTextObj_GetTextRenderMode(raw.FPDFText_GetTextObject(text, number))
    return bool(mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _find_slant(text: Any, letters: list[int]) -> int | None:
    """The quarter turns clockwise that most letters lie in, before the page's own rotation."""
    from pypdfium2 import raw

    slants = Counter(round(raw.FPDFText_GetCharAngle(text, n) / (math.pi / 2)) % 4 for n in letters)
    return next((s for s, count in slants.items() if count >= _CLEAR_MAJORITY * len(letters)), None)


def _margins(page: Any, slant: int) -> list[tuple[float, float, float, float]]:
    """The boxes at the head and the foot of the text."""
    left, bottom, right, top = page.get_bbox()
    across, down = MARGIN * (right - left), MARGIN * (top - bottom)
    clockwise = [
        (left, top - down, right, top),
        (right - across, bottom, right, top),
        (left, bottom, right, bottom + down),
        (left, bottom, left + across, top),
    ]
    return [clockwise[slant], clockwise[(slant + 2) % 4]]


def _font_name(text: Any, number: int) -> str:
    from pypdfium2 import raw

    name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
    raw.FPDFText_GetFontInfo(text, number, name, _LONGEST_FONT_NAME, None)
    return name.value.decode(errors="replace")


def _has_full_picture(page: Any) -> bool:
    from pypdfium2 import raw

    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    covered = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(covered >= _FULL_PAGE * math.prod(page.get_size()))
