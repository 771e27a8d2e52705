"""Maps as polygons: GeoJSON and GeoPackages."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import rasterio
import shapely
from rasterio import features
from rasterio.windows import Window

from fourlens.landcover.maps import layers
from fourlens.landcover.maps.geotiff import write_band
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Pixels
from fourlens.runtime.admission import need_time
from fourlens.runtime.deadline import checked
from fourlens.runtime.scratch import Scratch

_SECONDS_A_POLYGON = 2.5e-4
_SECONDS_A_CORNER = 3e-6  # at a top left, of which a slanting edge has one for each pixel
_BENT_SEGMENT = 16  # pixels; a longer edge would cut across the bend of a grid


def write_geojson(land: LandMap, path: Path) -> None:
    layers.write_geojson(path, land.grid, _trace_polygons(land))


def write_geopackage(land: LandMap, path: Path) -> None:
    columns = {"label": object, "code": int, "area_km2": float}
    layers.write_geopackage(path, land.grid, _trace_polygons(land), "landcover", "Polygon", columns)


def _trace_polygons(land: LandMap) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Each polygon in map coordinates, with its attributes."""
    legend, grid, areas = land.legend, land.grid, land.grid.row_areas()
    label = land.options.label
    wanted = [legend.index(label, "label")] if label else range(len(legend.names))
    numbered = np.zeros(256, np.uint8)  # from 1, since GDAL traces no polygon around 0
    numbered[wanted] = np.add(wanted, 1)
    scratch = Scratch()
    path = scratch.new_path(".tif")
    write_band(
        path,
        replace(grid, control_points=()),
        _number_pieces(land, numbered),
        np.uint8(0),
        {},
        {},
        cog=False,
    )
    with rasterio.open(path) as dataset:
        band = rasterio.band(dataset, 1)
        for geometry, number in checked(features.shapes(band, band, transform=grid.transform)):
            shape, index, km2 = shapely.geometry.shape(geometry), int(number) - 1, None
            pixels = shape.area / abs(grid.transform.determinant)
            if grid.control_points:
                shape = _bend(shape, grid)
            if areas is not None:
                row = int(grid.to_pixels(shapely.get_coordinates(shape.centroid))[0, 1])
                km2 = round(pixels * areas[min(max(row, 0), grid.height - 1)], 8)
            facts = {"label": legend.names[index], "code": legend.codes[index], "area_km2": km2}
            yield shape, facts


def _number_pieces(land: LandMap, numbered: Pixels) -> Iterator[tuple[Window, Pixels]]:
    """GDAL cannot be stopped while it traces, so its time is estimated first."""
    seconds = 0.0
    for piece in land.pieces():
        numbers = np.asarray(cv2.LUT(piece.classes, numbered), np.uint8)
        seconds += _SECONDS_A_POLYGON * _count_polygons(numbers)
        seconds += _SECONDS_A_CORNER * _count_corners(numbers)
        need_time(seconds, "Tracing so speckled a map, without more `smooth`,")
        yield piece.window, numbers


def _count_polygons(numbers: Pixels) -> int:
    """Pixels that touch only at a corner are apart, as they are for GDAL."""
    present = np.flatnonzero(np.bincount(numbers.ravel())[1:]) + 1
    masks = ((numbers == number).view(np.uint8) for number in present.tolist())
    # OpenCV counts the ground as a component.
    return sum(cv2.connectedComponents(mask, connectivity=4)[0] - 1 for mask in masks)


def _count_corners(numbers: Pixels) -> int:
    own, above, before = numbers[1:, 1:], numbers[:-1, 1:], numbers[1:, :-1]
    return int(np.count_nonzero((own != above) & (own != before) & (own > 0)))


def _bend(shape: Any, grid: Grid) -> Any:
    """A shape that the grid's `transform` placed, moved to where its control points put it."""
    in_pixels = shapely.transform(shape, replace(grid, control_points=()).to_pixels)
    return shapely.transform(shapely.segmentize(in_pixels, _BENT_SEGMENT), grid.to_map)
