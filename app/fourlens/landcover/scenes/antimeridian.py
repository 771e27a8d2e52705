"""Shapes at the 180th meridian, where one longitude has two numbers."""

from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from fourlens.landcover.scenes.grid import LON_LAT, TURN, Grid, reproject, turn_towards
from fourlens.numeric.arrays import Floats

_HALF, _QUARTER = TURN / 2, TURN / 4


def to_degrees(shape: Any, grid: Grid) -> Any:
    """A shape in the grid's coordinates as GeoJSON has it: in degrees, and cut at 180° (RFC 7946)."""
    if grid.crs is None:
        return shape

    def move(points: Floats) -> Floats:
        moved = reproject(points, grid.crs, LON_LAT)
        return moved if grid.is_in_degrees else _unwrap(moved)

    shape = shapely.transform(shape, move)
    west, _, east, _ = shape.bounds
    if not (west < -_HALF or east > _HALF):
        return shape
    world = shapely.box(-_HALF, -_QUARTER, _HALF, _QUARTER)
    dimensions = shapely.get_dimensions(shape)
    copies = (translate(shapely.make_valid(shape), turn) for turn in (0, -TURN, TURN))
    parts = shapely.get_parts([shapely.intersection(copy, world) for copy in copies])
    parts = parts[(shapely.get_dimensions(parts) == dimensions) & ~shapely.is_empty(parts)]
    if len(parts) == 1:
        return parts[0]
    return (shapely.multipoints, shapely.multilinestrings, shapely.multipolygons)[dimensions](parts)


def move_onto(shape: Any, west: float, east: float) -> Any:
    """A shape in degrees, with the longitudes that a scene from `west` to `east` gives its ground."""
    copies = []
    for part in shapely.get_parts(shape):
        if (np.abs(shapely.get_coordinates(part)[:, 0]) > _QUARTER).all() and not _is_belt(part):
            part = shapely.transform(part, _unwrap)  # it may cross without having been cut
        left, _, right, _ = part.bounds
        turns = (t for t in (0, -TURN, TURN) if left + t <= east and west <= right + t)
        copies += [translate(part, turn) for turn in turns]
    if len(copies) < 2:
        return copies[0] if copies else shape
    return shapely.union_all(shapely.make_valid(copies))


def _is_belt(part: Any) -> bool:
    left, _, right, _ = part.bounds
    return bool(right - left >= TURN)


def _unwrap(points: Floats) -> Floats:
    """With no jump in longitude, for a shape that spans less than half of the Earth."""
    return np.column_stack([turn_towards(points[:, 0], points[0, 0]), points[:, 1]])
