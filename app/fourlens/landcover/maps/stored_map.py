"""A map that is read from a file, whether fourlens or another program made it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from rasterio.enums import ColorInterp
from rasterio.windows import Window

from fourlens.errors import InvalidOption, Mismatch
from fourlens.io.sources import Source
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.legend import MAX_CLASSES, REJECTED, Legend, format_colour
from fourlens.landcover.maps import geotiff
from fourlens.landcover.scenes import formats, rasters, sidecars
from fourlens.landcover.scenes.alignment import open_codes
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.scene import Reader, Scene
from fourlens.numeric.arrays import Pixels
from fourlens.runtime.admission import need_time
from fourlens.runtime.scratch import Scratch

_SECONDS_A_PIXEL = 1e-8  # on one core


@dataclass(frozen=True)
class StoredMap:
    scene: Scene
    legend: Legend
    rejected_code: int | None
    digest: str | None
    """Of the model that made it, if its pixels swayed one another."""

    @classmethod
    def open(cls, source: Source, grid: Grid | None = None, beside: Sequence[Source] = ()) -> Self:
        """On its own grid, or on another. In another program's map, a code is its own name."""
        scratch = Scratch()
        scene = open_codes(rasters.read_bands(source, scratch, True, beside), grid, "file", scratch)
        size = scene.grid.width, scene.grid.height
        need_time(size[0] * size[1] * _SECONDS_A_PIXEL, "Reading {} × {} pixels".format(*size))
        band = scene.bands[0]
        with formats.open_dataset(band.raster.path) as dataset:
            tags = dataset.tags(band.index)
            has_palette = dataset.colorinterp[band.index - 1] == ColorInterp.palette
            palette = dataset.colormap(band.index) if has_palette else {}
        codes = ((tag.removeprefix(geotiff.CLASS_TAG), name) for tag, name in tags.items())
        names = {int(code): name for code, name in codes if code.lstrip("-").isdecimal()}
        text = tags.get(geotiff.REJECTED_TAG, "")
        rejected = int(text) if names and text.isdecimal() else None
        # In a map of one class, what was rejected was seen, and is something else.
        if len(names) == 1 and rejected is not None:
            names[rejected], rejected = "other", None
        names = names or {code: str(code) for code in _find_codes(scene)}
        if not 0 < len(names) <= MAX_CLASSES:
            raise _not_a_map(scene)
        colours = [format_colour(palette[code][:3]) if code in palette else None for code in names]
        legend = Legend(list(names.values()), list(names), colours)
        return cls(scene, legend, rejected, tags.get(geotiff.MODEL_TAG))

    @classmethod
    def open_one(cls, files: Sequence[Source]) -> Self:
        """From a file and its sidecars."""
        maps = [file for file in files if not sidecars.is_sidecar(file)]
        if len(maps) != 1:
            raise InvalidOption(f"`file` takes one map, not {len(maps)}.", "file")
        return cls.open(maps[0], beside=files)

    @property
    def grid(self) -> Grid:
        return self.scene.grid

    @property
    def raster(self) -> rasters.Raster:
        return self.scene.bands[0].raster

    def read(self, reader: Reader, window: Window) -> Pixels:
        """Places in the legend, `REJECTED` or `UNOBSERVED`."""
        tile = reader.read(window)
        codes = tile.numbers[0]
        classes = np.full(codes.shape, UNOBSERVED, np.uint8)
        for index, code in enumerate(self.legend.codes):
            classes[codes == code] = index
        if self.rejected_code is not None:
            classes[codes == self.rejected_code] = REJECTED
        if tile.hidden is not None:
            classes[tile.hidden] = UNOBSERVED
        return classes

    def pieces(self, windows: Sequence[Window] | None = None) -> Iterator[tuple[Window, Pixels]]:
        windows = self.scene.windows() if windows is None else windows
        return zip(windows, self.scene.each(self.read, windows), strict=True)


def _find_codes(scene: Scene) -> list[int]:
    def look(reader: Reader, window: Window) -> list[float]:
        tile = reader.read(window)
        return list(np.unique(tile.numbers[0][~scene.missing(tile)]).tolist())

    present: set[float] = set()
    for found in scene.each(look, scene.windows()):
        present.update(found)
        if len(present) > MAX_CLASSES or any(code % 1 for code in present):
            raise _not_a_map(scene)
    return sorted(map(int, present))


def _not_a_map(scene: Scene) -> Mismatch:
    name = scene.bands[0].raster.name
    return Mismatch(f"{name} is not a map of class codes. Classify it first.", "file")
