"""Sentinel-2's SAFE layout."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from xml.etree import ElementTree

from fourlens.io.sources import Source
from fourlens.landcover.scenes.band_names import SENTINEL
from fourlens.landcover.scenes.offers import Offer

_OF_THE_AIR = {"B01", "B09", "B10"}
_INSIDE = re.compile(r"GRANULE|IMG_DATA|R[126]0m", re.IGNORECASE)
_BASELINE = re.compile(r"MSIL\w\w_\d{8}T\d{6}_N(0\d{3})_", re.IGNORECASE)
_STEPS, _OFFSET, _OFFSET_FROM_BASELINE = 10_000, -1000, 400  # as ESA's specification has them


@dataclass(frozen=True)
class _Calibration:
    steps: float = 1
    offsets: dict[str, float] = field(default_factory=dict)
    fill: float = 0


def find_root(folder: PurePosixPath) -> PurePosixPath | None:
    """The download that a folder is part of, as far as its name tells."""
    for depth, part in enumerate(folder.parts):
        if part.upper().endswith(".SAFE"):
            return PurePosixPath(*folder.parts[: depth + 1])
        if _INSIDE.fullmatch(part):
            return PurePosixPath(*folder.parts[:depth])
    return None


def list_offers(metadata: Source | None, title: str, sources: Sequence[Source]) -> Iterator[Offer]:
    """Each band at its finest. Without `metadata`, the download's `title` may tell the offset."""
    known = _read_metadata(metadata) if metadata else _read_title(title)
    for name in SENTINEL:
        pattern = re.compile(rf"(?!MSK_)(.*_)?{name}(_\d+m)?\.(jp2|tiff?)", re.IGNORECASE)
        if files := [source for source in sources if pattern.fullmatch(source.path.name)]:
            finest = min(files, key=lambda source: (source.path.name, source.name))
            offset = known.offsets.get(name, 0) / known.steps
            yield Offer(name, finest, 1 / known.steps, offset, known.fill, name not in _OF_THE_AIR)


def _read_metadata(metadata: Source) -> _Calibration:
    steps, fill, offsets = None, 0.0, {}
    for element in ElementTree.fromstring(metadata.read()).iter():
        if re.fullmatch(r"((L2A_)?BOA_)?QUANTIFICATION_VALUE", element.tag):
            steps = float(element.text or "")
        elif element.tag in ("BOA_ADD_OFFSET", "RADIO_ADD_OFFSET"):
            offsets[list(SENTINEL)[int(element.attrib["band_id"])]] = float(element.text or "")
        elif element.findtext("SPECIAL_VALUE_TEXT") == "NODATA":
            fill = float(element.findtext("SPECIAL_VALUE_INDEX", ""))
    if not steps:
        raise LookupError("no quantification value")
    return _Calibration(steps, offsets, fill)


def _read_title(title: str) -> _Calibration:
    """The numbers stay as they are stored unless the title has the processing baseline."""
    if not (baseline := _BASELINE.search(title)):
        return _Calibration()
    offset = _OFFSET if int(baseline[1]) >= _OFFSET_FROM_BASELINE else 0
    return _Calibration(_STEPS, dict.fromkeys(SENTINEL, offset))
