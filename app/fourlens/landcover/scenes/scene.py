"""A scene: bands on one grid, read window by window on any thread."""

import itertools
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from affine import Affine
from numpy.typing import ArrayLike
from rasterio.enums import Resampling
from rasterio.features import geometry_mask
from rasterio.windows import Window

from fourlens.errors import InvalidOption
from fourlens.landcover.algorithms.bayes_rule import BAND_TYPES
from fourlens.landcover.scenes import formats, quality
from fourlens.landcover.scenes.grid import Grid, box_around, split_window
from fourlens.landcover.scenes.packed_mask import PackedMask
from fourlens.landcover.scenes.rasters import Band, Raster
from fourlens.landcover.scenes.resampling import resample
from fourlens.numeric.arrays import Floats, Integers, Mask, Numbers
from fourlens.runtime.scratch import Scratch
from fourlens.runtime.threads import on_cluster, parallel_map, spread

T = TypeVar("T")

_WINDOW_VALUES = 2**22  # a few megabytes for each thread
_LARGE_TILE, _SMALL_TILE = 1024, 256  # pixels; of JPEG 2000 and of GeoTIFF, so none is cut
_LARGE_TILE_FROM = 2**18  # pixels in a window; with fewer, its bands are too many for one
_ALL = slice(None)


@dataclass(frozen=True)
class Tile:
    window: Window
    numbers: Numbers
    """`(bands, rows, columns)`, as stored: before scale and offset, with nodata numbers."""
    hidden: Mask | None
    """Cloud, shadow, fill and what the files' own masks leave out."""


@dataclass(frozen=True)
class Scene:
    grid: Grid
    bands: Sequence[Band]
    extent: Window
    """The part to map."""
    scratch: Scratch
    """Holds the files that were unpacked or uploaded."""
    clouds: Sequence[tuple[Band, str]] = ()
    borders: Sequence[PackedMask] = ()
    """Fill that no nodata value declares."""
    fill_numbers: Sequence[np.number] = ()
    """A pixel that has one of these in every band is fill too."""
    area: Any = None
    """A shapely shape in pixels. Outside it, nothing is mapped."""
    resampling: Resampling = Resampling.bilinear
    notes: list[str] = field(default_factory=list)
    name: str = "the scene"

    @property
    def band_names(self) -> list[str]:
        return [band.name or str(number) for number, band in enumerate(self.bands, 1)]

    @property
    def calibration(self) -> tuple[Floats, Floats, Floats]:
        """Each band's scale, offset and nodata number."""
        rows = [(band.scale, band.offset, band.nodata) for band in self.bands]
        scale, offset, nodata = np.array(rows, float).T
        return scale, offset, nodata

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        """One that the kernel reads, and that holds every band."""
        common = np.result_type(
            *(band.dtype if self.is_aligned(band) else "float32" for band in self.bands)
        )
        return common if common in BAND_TYPES else np.dtype("float32")

    @property
    def is_striped(self) -> bool:
        return any(band.raster.striped for band in self.bands)

    @property
    def rasters(self) -> list[Raster]:
        """Every file that it reads."""
        return [band.raster for band in (*self.bands, *(band for band, _ in self.clouds))]

    def open_reader(self) -> "Reader":
        return Reader(self)

    def is_aligned(self, band: Band) -> bool:
        return band.raster.grid == self.grid or not band.raster.grid.georeferenced

    def windows(self) -> list[Window]:
        """They cover the extent, and suit the way that the files are laid out."""
        pixels = _WINDOW_VALUES // len(self.bands)
        if self.is_striped:
            rows = 2 ** max(int(math.log2(pixels / self.extent.width)), 0)
            return list(split_window(self.extent, self.extent.width, rows))
        side = _LARGE_TILE if pixels >= _LARGE_TILE_FROM else _SMALL_TILE
        return list(split_window(self.extent, side * max(pixels // side**2, 1), side))

    def each(self, work: Callable[["Reader", Window], T], windows: Iterable[Window]) -> Iterator[T]:
        """`work` on every window, on all cores and in order."""
        with closing(self.open_reader()) as reader:
            yield from parallel_map(lambda window: work(reader, window), windows)

    def each_anywhere(self, work: Callable[["Reader", Window], T]) -> Iterator[T]:
        """`work` on all of the extent, on a cluster if one is in use. It must be picklable."""
        if not on_cluster():
            return self.each(work, self.windows())
        if any(self.scratch.path in raster.path.parents for raster in self.rasters):
            message = (
                "A cluster's workers read the scene themselves. Give it as unpacked GeoTIFF "
                "or JPEG 2000 files."
            )
            raise InvalidOption(message, "file")
        return spread(partial(_work_alone, self, work), self.windows())

    def outside(self, window: Window) -> Mask | None:
        if self.area is None:
            return None
        placed = Affine.translation(window.col_off, window.row_off)
        return np.asarray(geometry_mask([self.area], (window.height, window.width), placed))

    def calibrate(self, numbers: ArrayLike) -> Floats:
        """The values of stored numbers, which have the bands last."""
        scale, offset, _ = self.calibration
        return np.asarray(np.asarray(numbers) * scale + offset)

    def missing(
        self, tile: Tile, rows: Integers | slice = _ALL, columns: Integers | slice = _ALL
    ) -> Mask:
        """Where the ground was not observed."""
        with np.errstate(over="ignore"):
            nodata = self.calibration[2].astype(np.float32)
        bands = zip(tile.numbers[:, rows, columns], nodata, strict=True)
        gaps = [~np.isfinite(band) | (band == number) for band, number in bands]
        if tile.hidden is not None:
            gaps.append(tile.hidden[rows, columns])
        return np.asarray(np.any(gaps, axis=0))

    def values(
        self, tile: Tile, rows: Integers | slice = _ALL, columns: Integers | slice = _ALL
    ) -> Floats:
        """Calibrated values with the bands last, and NaN wherever the ground was not observed."""
        numbers = np.moveaxis(tile.numbers[:, rows, columns], 0, -1).astype(np.float32, order="C")
        numbers[self.missing(tile, rows, columns)] = np.nan
        return self.calibrate(numbers)

    def at(self, pixels: Integers) -> Floats:
        """`(points, bands)` values at `(points, 2)` columns and rows."""

        def look(reader: Reader, window: Window, inside: Integers) -> Floats:
            return self.values(reader.read(window), inside[:, 1], inside[:, 0])

        return self.look_up(pixels, look)

    def look_up(
        self, pixels: Integers, look: Callable[["Reader", Window, Integers], Floats]
    ) -> Floats:
        """A row for each pixel. `look` gets a box around some, and their places in it."""
        groups = self.grid.by_block(pixels, _SMALL_TILE, _SMALL_TILE)
        members = {box_around(pixels[group]): group for group in groups}

        def work(reader: Reader, window: Window) -> Floats:
            return look(reader, window, pixels[members[window]] - (window.col_off, window.row_off))

        return np.vstack(list(self.each(work, members)))[np.argsort(np.concatenate(groups))]


class Reader:
    """Keeps each file open once for each thread, since GDAL's handles cannot be shared."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._open: dict[tuple[int, Path, Resampling], Any] = {}
        self._closing = ExitStack()

    def close(self) -> None:
        self._closing.close()

    def read(self, window: Window) -> Tile:
        scene = self._scene
        numbers, hidden = self._read_bands(window)
        hidden += [border.read(window) for border in scene.borders]
        hidden += _fill_masks(numbers, scene.fill_numbers)
        for band, kind in scene.clouds:
            with formats.reading(band.raster.name):
                flags = self._dataset(band, Resampling.nearest).read(band.index, window=window)
            hidden.append(quality.find_hidden(flags, kind))
        return Tile(window, numbers, np.any(hidden, axis=0) if hidden else None)

    def _read_bands(self, window: Window) -> tuple[Numbers, list[Mask]]:
        """The numbers, and what the files' own masks leave out."""
        scene = self._scene
        numbers = np.empty((len(scene.bands), window.height, window.width), scene.dtype)
        hidden, done = [], 0
        for raster, group in itertools.groupby(scene.bands, lambda band: band.raster):
            bands = list(group)
            with formats.reading(raster.name):
                dataset = self._dataset(bands[0], scene.resampling)
                out = numbers[done : done + len(bands)]
                dataset.read([band.index for band in bands], out, window=window)
                if raster.masked and self._scene.is_aligned(bands[0]):
                    hidden.append(dataset.read_masks(1, window=window) == 0)
                if raster.alpha:
                    hidden.append(~(dataset.read(raster.alpha, window=window) > 0))
            done += len(bands)
        return numbers, hidden

    def _dataset(self, band: Band, resampling: Resampling) -> Any:
        key, grid = (threading.get_ident(), band.raster.path, resampling), self._scene.grid
        if key not in self._open:
            dataset = formats.open_dataset(band.raster.path, not self._scene.is_aligned(band))
            self._closing.callback(dataset.close)
            if not self._scene.is_aligned(band):
                dataset = resample(dataset, band, grid, resampling)
                self._closing.callback(dataset.close)
            self._open[key] = dataset
        return self._open[key]


def _fill_masks(numbers: Numbers, fill_numbers: Sequence[np.number]) -> Iterator[Mask]:
    """The range of the first band clears an ordinary tile at almost no cost."""
    if not fill_numbers:
        return
    low, high = np.fmin.reduce(numbers[0], None), np.fmax.reduce(numbers[0], None)
    for number in fill_numbers:
        if low <= number <= high and (numbers[0] == number).any():
            yield (numbers == number).all(axis=0)


def _work_alone(scene: Scene, work: Callable[[Reader, Window], T], window: Window) -> T:
    with closing(scene.open_reader()) as reader:
        return work(reader, window)
