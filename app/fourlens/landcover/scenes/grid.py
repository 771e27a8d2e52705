"""Where a raster's pixels lie on the ground."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from affine import Affine
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.crs import CRS
from rasterio.windows import Window

from fourlens.arrays import Array

LON_LAT = CRS.from_epsg(4326)
_EQUAL_AREA = CRS.from_epsg(6933)
_AROUND = 34_735_060.89  # the width of that projection, in metres


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    transform: Affine
    crs: CRS | None

    @classmethod
    def of(cls, dataset: Any) -> Self:
        if dataset.transform.is_identity or dataset.transform.is_degenerate:
            return cls(dataset.width, dataset.height, Affine.identity(), None)
        return cls(dataset.width, dataset.height, dataset.transform, dataset.crs or None)

    @property
    def georeferenced(self) -> bool:
        return not self.transform.is_identity

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    @property
    def corners(self) -> Array:
        return self.to_map(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (self.width, self.height))

    def part(self, window: Window) -> "Grid":
        moved = self.transform @ Affine.translation(window.col_off, window.row_off)
        return Grid(window.width, window.height, moved, self.crs)

    def to_map(self, pixels: Array) -> Array:
        """`(n, 2)` columns and rows to map coordinates."""
        return np.column_stack(self.transform @ tuple(pixels.T))

    def to_pixels(self, points: Array, crs: CRS | None = None) -> Array:
        """`(n, 2)` coordinates in `crs`, or else in the grid's own, to columns and rows."""
        return np.column_stack(~self.transform @ tuple(reprojected(points, crs, self.crs).T))

    def holds(self, pixels: Array) -> Array:
        return np.asarray(((pixels >= 0) & (pixels < (self.width, self.height))).all(axis=1))

    def row_areas(self) -> Array | None:
        """The km² of a pixel in each row, or None without a coordinate system.

        A projection's nominal area is used where it is within 1% of the ground's, as in UTM,
        so that the figures agree with a GIS. In degrees or Web Mercator it is not.
        """
        if self.crs is None or not (self.crs.is_projected or self.crs.is_geographic):
            return None
        rows = np.linspace(0, self.height - 1, min(self.height, 256))
        origins = np.column_stack([np.full_like(rows, self.width // 2), rows])
        a, b, c = (
            reprojected(self.to_map(origins + step), self.crs, _EQUAL_AREA)
            for step in ((0, 0), (1, 0), (0, 1))
        )
        with np.errstate(invalid="ignore"):
            sides = np.stack([b - a, c - a], axis=1)
            sides[..., 0] -= _AROUND * np.round(
                sides[..., 0] / _AROUND
            )  # across the 180th meridian
            ground = np.abs(np.linalg.det(sides))
        if self.crs.is_projected:
            nominal = abs(self.transform.determinant) * self.crs.linear_units_factor[1] ** 2
            if not (np.abs(ground / nominal - 1) > 0.01).any():
                ground[:] = nominal
        return np.asarray(np.interp(range(self.height), rows, np.nan_to_num(ground)) / 1e6)


def reprojected(points: Array, source: CRS | None, target: CRS | None) -> Array:
    """Points that the target cannot represent come back as NaN."""
    if source is None or target is None or source == target or not len(points):
        return points
    try:
        moved = np.column_stack(warp.transform(source, target, *points.T))
    except CPLE_BaseError:
        if len(points) == 1:
            return np.full(points.shape, np.nan)
        return np.vstack([reprojected(half, source, target) for half in np.array_split(points, 2)])
    return np.where(np.isfinite(moved), moved, np.nan)


def extent(points: Array, crs: CRS | None = None) -> str:
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    code = crs.to_epsg() if crs else None
    system = f" (EPSG:{code})" if code else ""
    return f"x {left:.8g} to {right:.8g}, y {bottom:.8g} to {top:.8g}{system}"


def tiled(area: Window, width: int, height: int) -> Iterator[Window]:
    right, bottom = area.col_off + area.width, area.row_off + area.height
    for top in range(area.row_off, bottom, height):
        for left in range(area.col_off, right, width):
            yield Window(left, top, min(width, right - left), min(height, bottom - top))
