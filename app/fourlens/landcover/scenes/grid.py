"""Where a raster's pixels lie on the ground."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from affine import Affine
from rasterio import warp
from rasterio._err import CPLE_BaseError
from rasterio.control import GroundControlPoint
from rasterio.crs import CRS
from rasterio.windows import Window

from fourlens.errors import Mismatch
from fourlens.numeric.arrays import Floats, Integers, Mask, Numbers

LON_LAT = CRS.from_epsg(4326)
TURN = 360
"""Degrees around the Earth."""
_EQUAL_AREA = CRS.from_epsg(6933)
_AROUND = 34_735_060.89  # the width of that projection, in metres
_QUADRATIC_POINTS = 6  # from this many control points on, GDAL and QGIS bend a raster too
_SLIGHT_BEND = 0.25  # pixels; no label moves off its pixel's middle half
_INVERSION_ROUNDS = 20  # each gains about a digit
_MEASURED_ROWS = 256  # a pixel's area changes smoothly between them
_NOMINAL_WITHIN = 0.01  # UTM's own areas are this close to the ground's


class OffScene(Mismatch):
    """A file lies somewhere else than the scene."""


@dataclass(frozen=True)
class Grid:
    width: int
    height: int
    transform: Affine
    crs: CRS | None
    control_points: tuple[tuple[float, ...], ...] = ()
    """Column, row, x and y of each, where they bend the grid. `transform` is then only near."""

    @classmethod
    def of(cls, dataset: Any) -> Self:
        if not (dataset.transform.is_identity or dataset.transform.is_degenerate):
            return cls(dataset.width, dataset.height, dataset.transform, dataset.crs or None)
        plain = cls(dataset.width, dataset.height, Affine.identity(), None)
        found, crs = dataset.gcps
        points = np.array([(point.col, point.row, point.x, point.y) for point in found])
        if not (len(points) and np.isfinite(points).all()):
            return plain
        terms = np.column_stack([points[:, :2], np.ones(len(points))])
        weights, _, rank, _ = np.linalg.lstsq(terms, points[:, 2:])
        if rank < 3 or np.linalg.matrix_rank(weights[:2]) < 2:  # they lie on one line
            return plain
        straight = replace(plain, transform=Affine(*weights.T.ravel().tolist()), crs=crs or None)
        bent = replace(straight, control_points=tuple(map(tuple, points.tolist())))
        if len(points) < _QUADRATIC_POINTS:
            return straight
        return straight if np.abs(bent._bend(points[:, :2])).max() < _SLIGHT_BEND else bent

    @property
    def placement(self) -> dict[str, Any]:
        """The arguments of `rasterio.open` that put a new file on this grid."""
        if self.control_points:
            points = [GroundControlPoint(row, col, x, y) for col, row, x, y in self.control_points]
            return {"crs": self.crs or CRS(), "gcps": points}
        return {"crs": self.crs, "transform": self.transform if self.georeferenced else None}

    @property
    def georeferenced(self) -> bool:
        return not self.transform.is_identity

    @property
    def is_in_degrees(self) -> bool:
        return bool(self.crs and self.crs.is_geographic)

    @property
    def whole(self) -> Window:
        return Window(0, 0, self.width, self.height)

    @property
    def sides(self) -> list[Window]:
        """The outermost pixels: top, bottom, left and right."""
        return [
            *(Window(0, top, self.width, 1) for top in (0, self.height - 1)),
            *(Window(left, 0, 1, self.height) for left in (0, self.width - 1)),
        ]

    @property
    def corners(self) -> Floats:
        return self.to_map(np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (self.width, self.height))

    def part(self, window: Window) -> "Grid":
        moved = self.transform @ Affine.translation(window.col_off, window.row_off)
        points = tuple(
            (column - window.col_off, row - window.row_off, x, y)
            for column, row, x, y in self.control_points
        )
        return Grid(window.width, window.height, moved, self.crs, points)

    def to_map(self, pixels: Floats) -> Floats:
        """`(n, 2)` columns and rows to map coordinates."""
        if self.control_points:
            pixels = pixels + self._bend(pixels)
        return np.column_stack(self.transform @ tuple(pixels.T))

    def to_pixels(self, points: Floats, crs: CRS | None = None) -> Floats:
        """`(n, 2)` coordinates in `crs`, or else in the grid's own, to columns and rows."""
        points = reproject(points, crs, self.crs)
        if self.is_in_degrees:  # a grid may run past 180°, and -179° is then 181°
            middle, _ = self.transform @ (self.width / 2, self.height / 2)
            points = np.column_stack([turn_towards(points[:, 0], middle), points[:, 1]])
        return self.locate(points)

    def locate(self, points: Floats) -> Floats:
        """The same for the grid's own coordinates, taken just as they are."""
        pixels = straight = np.column_stack(~self.transform @ tuple(points.T))
        if self.control_points:
            for _ in range(_INVERSION_ROUNDS):
                pixels = straight - self._bend(pixels)
        return pixels

    def holds(self, pixels: Numbers) -> Mask:
        return np.asarray(((pixels >= 0) & (pixels < (self.width, self.height))).all(axis=1))

    def by_block(self, pixels: Integers, width: int, height: int) -> list[Integers]:
        """The indices of `(n, 2)` columns and rows, grouped by the blocks that they lie in."""
        blocks = pixels // (width, height) @ (1, self.width)
        order = np.argsort(blocks, kind="stable")
        return np.split(order, np.flatnonzero(np.diff(blocks[order])) + 1) if len(order) else []

    def row_areas(self) -> Floats | None:
        """The km² of a pixel in each row, or None without a coordinate system.

        A projection's nominal area is used where it is within 1% of the ground's, as in UTM,
        so that the figures agree with a GIS. In degrees or Web Mercator it is not.
        """
        if self.crs is None or not (self.crs.is_projected or self.crs.is_geographic):
            return None
        rows = np.linspace(0, self.height - 1, min(self.height, _MEASURED_ROWS))
        origins = np.column_stack([np.full_like(rows, self.width // 2), rows])
        a, b, c = (
            reproject(self.to_map(origins + step), self.crs, _EQUAL_AREA)
            for step in ((0, 0), (1, 0), (0, 1))
        )
        with np.errstate(invalid="ignore"):
            sides = np.stack([b - a, c - a], axis=1)
            # A pixel may lie across the 180th meridian.
            sides[..., 0] -= _AROUND * np.round(sides[..., 0] / _AROUND)
            ground = np.abs(np.linalg.det(sides))
        if self.crs.is_projected:
            nominal = abs(self.transform.determinant) * self.crs.linear_units_factor[1] ** 2
            if not (np.abs(ground / nominal - 1) > _NOMINAL_WITHIN).any():
                ground[:] = nominal
        return np.asarray(np.interp(range(self.height), rows, np.nan_to_num(ground)) / 1e6)

    def to_metres(self, pixels: Floats) -> Floats | None:
        """`(n, 2)` columns and rows on a plane that has the ground's distances, as `row_areas` has
        its areas. None without a coordinate system."""
        if (areas := self.row_areas()) is None:
            return None
        assert self.crs
        if self.crs.is_projected:
            metre = self.crs.linear_units_factor[1]
            if np.allclose(areas * 1e6, abs(self.transform.determinant) * metre**2, atol=0):
                return np.asarray(self.to_map(pixels) * metre)
        middle = self.to_map(np.array([[self.width / 2, self.height / 2]]))
        ((lon, lat),) = reproject(middle, self.crs, LON_LAT)
        local = CRS.from_dict(proj="aeqd", lon_0=lon, lat_0=lat, datum="WGS84")
        return reproject(self.to_map(pixels), self.crs, local)

    def _bend(self, pixels: Floats) -> Floats:
        """What the control points add to `transform`, in pixels. It grows no further off the grid."""
        on_grid = pixels.clip(0, (self.width, self.height))
        return np.asarray(self._quadratic_terms(on_grid) @ self._bend_weights)

    @cached_property
    def _bend_weights(self) -> Floats:
        pixels, places = np.hsplit(np.array(self.control_points), 2)
        errors = np.column_stack(~self.transform @ tuple(places.T)) - pixels
        return np.asarray(np.linalg.lstsq(self._quadratic_terms(pixels), errors)[0])

    def _quadratic_terms(self, pixels: Floats) -> Floats:
        x, y = (pixels / (self.width, self.height)).T
        return np.column_stack([np.ones_like(x), x, y, x * x, x * y, y * y])


def reproject(points: Floats, source: CRS | None, target: CRS | None) -> Floats:
    """Points that the target cannot represent come back as NaN."""
    if source is None or target is None or source == target or not len(points):
        return points
    try:
        moved = np.column_stack(warp.transform(source, target, *points.T))
    except CPLE_BaseError:
        if len(points) == 1:
            return np.full(points.shape, np.nan)
        return np.vstack([reproject(half, source, target) for half in np.array_split(points, 2)])
    return np.where(np.isfinite(moved), moved, np.nan)


def turn_towards(longitudes: Floats, middle: float) -> Floats:
    """Each as the number that is nearest to `middle`. One that is no longitude stays as it is."""
    turns = np.where(np.abs(longitudes) <= TURN, np.round((longitudes - middle) / TURN), 0)
    return np.asarray(longitudes - TURN * turns)


def describe_bounds(points: Floats, crs: CRS | None = None) -> str:
    (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
    code = crs.to_epsg() if crs else None
    system = f" (EPSG:{code})" if code else ""
    return f"x {left:.8g} to {right:.8g}, y {bottom:.8g} to {top:.8g}{system}"


def relative_to(window: Window, outer: Window) -> Window:
    """The window, counted from the corner of another."""
    left, top = window.col_off - outer.col_off, window.row_off - outer.row_off
    return Window(left, top, window.width, window.height)


def box_around(pixels: Integers) -> Window:
    """The smallest window that holds `(n, 2)` columns and rows."""
    low, high = pixels.min(axis=0), pixels.max(axis=0)
    return Window(*low.tolist(), *(high - low + 1).tolist())


def grow(window: Window, margin: int) -> Window:
    left, top, width, height = window.flatten()
    return Window(left - margin, top - margin, width + 2 * margin, height + 2 * margin)


def split_window(area: Window, width: int, height: int) -> Iterator[Window]:
    right, bottom = area.col_off + area.width, area.row_off + area.height
    for top in range(area.row_off, bottom, height):
        for left in range(area.col_off, right, width):
            yield Window(left, top, min(width, right - left), min(height, bottom - top))
