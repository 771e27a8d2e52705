"""The bands and quality layers that a scene's files offer."""

from dataclasses import dataclass, field, replace

from fourlens.io.sources import Source
from fourlens.landcover.scenes import rasters
from fourlens.landcover.scenes.rasters import Band
from fourlens.runtime.scratch import Scratch


@dataclass(frozen=True)
class Offer:
    """A band that is unpacked only if it is chosen."""

    name: str | None
    content: Band | Source
    scale: float = 1
    offset: float = 0
    fill: float = 0
    by_default: bool = True

    def open(self, scratch: Scratch) -> Band:
        if isinstance(self.content, Band):
            return self.content
        band = rasters.read_bands(self.content, scratch)[0]
        return replace(band, name=self.name, scale=self.scale, offset=self.offset, nodata=self.fill)


@dataclass(frozen=True)
class QualityLayer:
    name: str
    kind: str
    content: Band | Source

    def open(self, scratch: Scratch) -> Band:
        if isinstance(self.content, Band):
            return self.content
        return rasters.read_bands(self.content, scratch, as_codes=True)[0]


@dataclass(frozen=True)
class Contents:
    """Those of one tile."""

    name: str
    offers: list[Offer] = field(default_factory=list)
    """The bands, in order."""
    layers: list[QualityLayer] = field(default_factory=list)
    declares_fill: bool = False
    notes: list[str] = field(default_factory=list)
