"""A raster read on another raster's grid."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from rasterio.enums import Resampling
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window

from fourlens.landcover.scenes.grid import Grid, box_around
from fourlens.landcover.scenes.rasters import Band
from fourlens.numeric.arrays import Floats, Integers, Mask

_LATTICE = 16  # pixels; between two exact places, a bent grid is as good as straight


def resample(dataset: Any, band: Band, grid: Grid, resampling: Resampling) -> Any:
    """It reads as a dataset of float32 does, with NaN where the raster has no value."""
    own = band.raster.grid
    if own.control_points or grid.control_points:
        return _Nearest(dataset, own, grid, band.nodata)
    return WarpedVRT(
        dataset,
        src_crs=own.crs or grid.crs or "EPSG:3857",
        src_transform=own.transform,
        crs=grid.crs or own.crs or "EPSG:3857",
        transform=grid.transform,
        width=grid.width,
        height=grid.height,
        resampling=resampling,
        src_nodata=band.nodata,
        nodata=np.nan,
        dtype="float32",
    )


@dataclass(frozen=True)
class _Nearest:
    """For bent grids, which GDAL's warped datasets cannot have."""

    dataset: Any
    own: Grid
    grid: Grid
    nodata: float | None

    def close(self) -> None:
        self.dataset.close()

    def read(
        self, indexes: int | list[int], out: Floats | None = None, *, window: Window
    ) -> Floats:
        if out is None:
            out = np.empty((*np.shape(indexes), window.height, window.width), np.float32)
        out[:] = np.nan
        if nearest := find_nearest(self.own, self.grid, window):
            numbers = self.dataset.read(indexes, window=nearest.box)
            found = numbers[..., nearest.rows, nearest.columns]
            out[..., nearest.inside] = np.where(found == self.nodata, np.nan, found)
        return out


class NearestPixels(NamedTuple):
    inside: Mask
    """Those of a window's pixels that lie on the raster."""
    box: Window
    """The part of the raster that they need, and below, the place of each in it."""
    rows: Integers
    columns: Integers


def find_nearest(own: Grid, grid: Grid, window: Window) -> NearestPixels | None:
    """The pixels of a raster's `own` grid under a window of another; None if there are none."""
    places = _find_places(own, grid, window)
    inside = own.holds(places.reshape(-1, 2)).reshape(places.shape[:2])
    if not inside.any():
        return None
    pixels = places[inside].astype(int)
    box = box_around(pixels)
    columns, rows = (pixels - (box.col_off, box.row_off)).T
    return NearestPixels(inside, box, rows, columns)


def _find_places(own: Grid, grid: Grid, window: Window) -> Floats:
    """`(rows, columns, 2)`: where the centres of a window's pixels lie in the raster."""
    from scipy.ndimage import map_coordinates

    steps = [np.arange(*span) / _LATTICE for span in window.toranges()]
    nodes = [np.arange(int(step[0]), int(step[-1]) + 2) for step in steps]
    rows, columns = np.meshgrid(*nodes, indexing="ij")
    centres = np.column_stack([columns.ravel(), rows.ravel()]) * _LATTICE + 0.5
    exact = own.to_pixels(grid.to_map(centres), grid.crs)
    between = np.meshgrid(*(step - int(step[0]) for step in steps), indexing="ij")
    return np.dstack(
        [map_coordinates(axis.reshape(rows.shape), between, order=1) for axis in exact.T]
    )
