"""A scan's words, as Tesseract reads them."""

import os
import shutil
import subprocess
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

import cv2

from fourlens.errors import NotInstalled, UnreadableFile
from fourlens.io.pdf.text_layer import MARGIN
from fourlens.numeric.arrays import Pixels
from fourlens.runtime import programs
from fourlens.runtime.scratch import Scratch

SMALLEST_SIDE, LARGEST_SIDE = 1600, 2200
"""Of a page to be read: office paper at about 150 and 200 dpi. More is slower, and no better."""
USUAL_LANGUAGE = "eng"

_INCHES = SMALLEST_SIDE / 150  # the long side of office paper
_TIMEOUT = 120  # seconds; a page takes about one
_SURE = 70  # Tesseract's confidence in a word, from 0 to 100
_SHORTEST_WORD = 3  # shorter ones are found in any smudge, and any way up
_OUTPUTS = ("txt", "tsv", "pdf")
_SETTINGS = ("textonly_pdf=1", *(f"tessedit_create_{output}=1" for output in _OUTPUTS))
_BANNER, _BANNER_GREY = (120, 24), 110  # a patch this large and dark may hold a line of white print


@dataclass(frozen=True)
class Recognition:
    body: str
    header: str
    footer: str
    layer: bytes
    """A PDF of one page, with the words in their places, and invisible."""
    letters: int
    sure_letters: int
    """Those in words that Tesseract is sure of."""


class _Word(NamedTuple):
    text: str
    line: tuple[str, ...]
    height_on_page: float
    """From 0 at the top to 1 at the bottom."""
    confidence: float


def is_installed() -> bool:
    return shutil.which("tesseract") is not None


def check_installed(field: str) -> None:
    """`field` is the option that cannot do without it."""
    if not is_installed():
        raise NotInstalled(
            "A scan's words are read by Tesseract, which is not installed. Install it "
            f"(`apt install tesseract-ocr`), or leave out `{field}`.",
            field,
        )


def check_language(language: str) -> None:
    """Tesseract itself would go on without a language that it lacks."""
    known = _run("--list-langs").splitlines()[1:]
    if missing := [code for code in language.split("+") if code not in known]:
        package = f"tesseract-ocr-{missing[0].replace('_', '-').lower()}"
        raise NotInstalled(
            f"Tesseract has no language {missing[0]!r}. Install it (`apt install {package}`), or "
            f"set `language` to those that it has: {', '.join(c for c in known if c != 'osd')}.",
            "language",
        )


def recognise(upright: Pixels, language: str, white_print: bool = True) -> Recognition:
    """Looking for `white_print` reads every doubtful line twice, so it is done only beside dark ground."""
    inverts = white_print and cv2.blur(upright, _BANNER).min() < _BANNER_GREY
    chosen = _SETTINGS if inverts else ("tessedit_do_invert=0", *_SETTINGS)
    settings = [word for setting in chosen for word in ("-c", setting)]
    dpi = round(max(upright.shape) / _INCHES)
    with closing(Scratch()) as scratch:
        stem = scratch.new_path()
        try:
            _run("-", str(stem), "-l", language, "--dpi", str(dpi), *settings, page=upright)
        finally:
            scratch.check_room()
        body, table, layer = (stem.with_suffix(f".{ending}").read_bytes() for ending in _OUTPUTS)
    words = _read_words(table.decode(errors="replace"), len(upright))
    long = [word for word in words if len(word.text) >= _SHORTEST_WORD]
    return Recognition(
        body=body.decode(errors="replace"),
        header=_join([word for word in words if word.height_on_page < MARGIN]),
        footer=_join([word for word in words if word.height_on_page > 1 - MARGIN]),
        layer=layer,
        letters=sum(len(word.text) for word in long),
        sure_letters=sum(len(word.text) for word in long if word.confidence >= _SURE),
    )


def _read_words(table: str, page_height: int) -> list[_Word]:
    words = []
    for row in table.split("\n")[1:-1]:
        _, _, *line, _, _, top, _, height, confidence, text = row.split("\t")
        if text.strip():
            middle = (int(top) + int(height) / 2) / page_height
            words.append(_Word(text, tuple(line), middle, float(confidence)))
    return words


def _join(words: list[_Word]) -> str:
    lines: dict[tuple[str, ...], list[str]] = {}
    for word in words:
        lines.setdefault(word.line, []).append(word.text)
    return "\n".join(map(" ".join, lines.values()))


def _run(*arguments: str, page: Pixels | None = None) -> str:
    try:
        printed = programs.run(
            ["tesseract", *arguments],
            b"" if page is None else cv2.imencode(".pgm", page)[1].tobytes(),
            {**os.environ, "OMP_THREAD_LIMIT": "1"},
            _TIMEOUT,
        )
    except subprocess.SubprocessError as error:
        raise UnreadableFile("Tesseract failed on it. Set `text` to false.", "text") from error
    return printed.decode(errors="replace")
