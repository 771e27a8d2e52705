"""Tiles that lie side by side, read as one scene."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from rasterio.windows import Window, intersect

from fourlens.errors import Mismatch
from fourlens.landcover.scenes import places
from fourlens.landcover.scenes.alignment import check_scene_size
from fourlens.landcover.scenes.grid import Grid, relative_to
from fourlens.landcover.scenes.rasters import Raster
from fourlens.landcover.scenes.resampling import find_nearest
from fourlens.landcover.scenes.scene import Reader, Scene
from fourlens.numeric.arrays import Floats, Integers, Mask, Numbers

_ROUNDING = 0.01  # pixels; coordinates are written with few digits
_LEAST_COVER = 0.02  # of the mosaic; fifty tiles along a diagonal river still have that


class NoMosaic(Mismatch):
    """The scenes do not lie side by side."""


@dataclass(frozen=True)
class Mosaic(Scene):
    """Where tiles overlap, the first that saw the ground gives it."""

    tiles: Sequence[Scene] = ()
    boxes: Sequence[Window] = ()
    """Where each tile lies."""
    on_lattice: Sequence[bool] = ()
    """Whether each tile's pixels are the mosaic's. The others are read by nearest pixel."""
    calibrates: bool = False
    """The tiles differ in scale or offset, so the mosaic's numbers are their calibrated values."""

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        kinds = {tile.dtype for tile in self.tiles}
        return kinds.pop() if len(kinds) == 1 and not self.calibrates else np.dtype("float32")

    @property
    def rasters(self) -> list[Raster]:
        return [*super().rasters, *(raster for tile in self.tiles for raster in tile.rasters)]

    def open_reader(self) -> Reader:
        return _MosaicReader(self)


def join_tiles(tiles: Sequence[Scene]) -> Mosaic:
    """On the grid of the first of the finest."""
    grids, first = [tile.grid for tile in tiles], tiles[0]
    _check_side_by_side(tiles)
    pixel_areas = places.measure_areas(places.find_boxes(grids, first.grid))
    pixel_areas /= [grid.width * grid.height for grid in grids]
    finest = int(np.argmax(pixel_areas < 2 * pixel_areas.min()))  # a turned tile's box is larger
    base = replace(grids[finest], control_points=())
    corners = _round_outwards(places.find_boxes(grids, base))
    low, high = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
    grid = base.part(Window(*low.tolist(), *(high - low).tolist()))
    name = f"the mosaic of {first.name} and {len(tiles) - 1} more"
    check_scene_size(name, grid)

    corners -= np.tile(low, 2)
    boxes = [Window(x, y, right - x, bottom - y) for x, y, right, bottom in corners.tolist()]
    on_lattice = [_is_on_lattice(own, grid, box) for own, box in zip(grids, boxes, strict=True)]
    calibrates = any(not np.array_equal(t.calibration[:2], first.calibration[:2]) for t in tiles)
    bands = [replace(band, nodata=None) for band in first.bands]
    if calibrates:
        bands = [replace(band, scale=1, offset=0) for band in bands]
    notes = [f"The files are {len(tiles)} tiles, and are mapped as one mosaic."]
    for tile, is_on_lattice in zip(tiles, on_lattice, strict=True):
        if not is_on_lattice:
            notes.append(f"{tile.name} was resampled by nearest pixel to the mosaic's grid.")
    return Mosaic(
        grid,
        bands,
        grid.whole,
        first.scratch,
        notes=list(dict.fromkeys([*notes, *(note for tile in tiles for note in tile.notes)])),
        name=name,
        tiles=tiles,
        boxes=boxes,
        on_lattice=on_lattice,
        calibrates=calibrates,
    )


def _check_side_by_side(tiles: Sequence[Scene]) -> None:
    fix = "Map them one at a time, or with a `model` as a batch, with a folder for `--out`."
    grids = [tile.grid for tile in tiles]
    for own, _ in places.group_by_place(grids):
        if len(own) > 1:
            one, other = (tiles[number].name for number in own[:2])
            raise NoMosaic(
                f"The files hold {len(tiles)} scenes, and {one} and {other} do not lie side by "
                f"side. {fix}",
                "file",
            )
    boxes = places.find_boxes(grids, grids[0])
    whole = np.r_[boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)]
    if not places.measure_areas(boxes).sum() >= _LEAST_COVER * places.measure_areas(whole):
        message = f"The files hold {len(tiles)} scenes that lie too far apart for one map. {fix}"
        raise NoMosaic(message, "file")


def _round_outwards(boxes: Floats) -> Integers:
    return np.hstack(
        [np.floor(boxes[:, :2] + _ROUNDING), np.ceil(boxes[:, 2:] - _ROUNDING)]
    ).astype(int)


def _is_on_lattice(own: Grid, grid: Grid, box: Window) -> bool:
    if (
        own.control_points
        or own.crs != grid.crs
        or (own.width, own.height) != (box.width, box.height)
    ):
        return False
    gaps = grid.to_pixels(own.corners) - grid.to_pixels(grid.part(box).corners)
    return bool(np.abs(gaps).max() < _ROUNDING)


class _MosaicReader(Reader):
    _scene: Mosaic

    def _read_bands(self, window: Window) -> tuple[Numbers, list[Mask]]:
        mosaic = self._scene
        numbers = np.zeros((len(mosaic.bands), window.height, window.width), mosaic.dtype)
        lacking = np.ones(numbers.shape[1:], bool)
        for tile, box, on_lattice in zip(
            mosaic.tiles, mosaic.boxes, mosaic.on_lattice, strict=True
        ):
            if not intersect(box, window):
                continue
            shared = box.intersection(window)
            rows, columns = relative_to(shared, window).toslices()
            target, is_open = numbers[:, rows, columns], lacking[rows, columns]
            if not is_open.any():
                continue
            if on_lattice:
                own, is_missing = self._read_tile(tile, relative_to(shared, box))
                np.copyto(target, own, where=is_open & ~is_missing)
                is_open &= is_missing
            elif nearest := find_nearest(tile.grid, mosaic.grid, shared):
                own, is_missing = self._read_tile(tile, nearest.box)
                is_new = is_open[nearest.inside] & ~is_missing[nearest.rows, nearest.columns]
                filled = tuple(axis[is_new] for axis in np.nonzero(nearest.inside))
                target[:, *filled] = own[:, nearest.rows[is_new], nearest.columns[is_new]]
                is_open[filled] = False
        return numbers, [lacking] if lacking.any() else []

    def _read_tile(self, tile: Scene, window: Window) -> tuple[Numbers, Mask]:
        """Its files are closed again, since a mosaic may have more than a process can hold open."""
        with closing(tile.open_reader()) as reader:
            part = reader.read(window)
        numbers = part.numbers
        if self._scene.calibrates:
            scale, offset = (row.astype(np.float32)[:, None, None] for row in tile.calibration[:2])
            with np.errstate(over="ignore"):  # of a nodata number
                numbers = numbers * scale + offset
        return numbers, tile.missing(part)
