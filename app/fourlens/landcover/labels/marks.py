"""Every kind of label file, brought to one form: pixels marked with a class."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import shapely
from affine import Affine
from rasterio.features import rasterize
from rasterio.windows import Window

from fourlens import folders
from fourlens.arrays import Array
from fourlens.errors import Mismatch, UnreadableFile, UnusableExamples
from fourlens.landcover.labels import tables, vectors
from fourlens.landcover.labels.classes import Class, Columns, classes_of, integer
from fourlens.landcover.legend import Legend
from fourlens.landcover.options import LabelOptions
from fourlens.landcover.scenes.grid import LON_LAT, Grid, extent
from fourlens.landcover.scenes.opening import on_grid
from fourlens.landcover.scenes.scene import Reader
from fourlens.scratch import Scratch
from fourlens.sources import Source

_RASTER_HEADS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"\x89PNG", b"\0\0\0\x0c")
_POLYGON_PIXELS = 40_000
_RASTER_CLASS_PIXELS = 50_000
_RASTER_BLOCK = 64
_NOWHERE = np.empty((0, 2), int)


@dataclass(frozen=True)
class Mark:
    """A point, a polygon or a block of a label raster: what cross-validation keeps together."""

    label: Class
    pixels: Array
    """`(n, 2)` columns and rows; none if the mark is off the scene."""
    origin: str


def read(files: Sequence[Source], grid: Grid, options: LabelOptions) -> Iterator[Mark]:
    sources = list(folders.gather(files))
    if not any(map(vectors.is_main, sources)):
        message = f"{files[0].name} holds no labels. For a shapefile, send the .shp too."
        raise UnreadableFile(message, "labels")
    several = sum(map(vectors.is_main, sources)) > 1
    for source in filter(vectors.is_main, sources):
        if source.read(4) in _RASTER_HEADS:
            yield from _from_raster(source, grid)
        elif vectors.is_vector(source):
            for layer in vectors.layers_of(source, sources, "labels"):
                yield from _from_layer(layer, grid, options, several)
        else:
            yield from _from_table(source, grid, options, several)


def _classes(
    file: str, columns: Columns, count: int, options: LabelOptions, several: bool
) -> list[Class]:
    stem = folders.tidy_label(PurePosixPath(file).stem)
    return (
        classes_of(file, columns, options.class_field, several) or [(stem, integer(stem))] * count
    )


def _from_table(source: Source, grid: Grid, options: LabelOptions, several: bool) -> Iterator[Mark]:
    table = tables.read(source)
    system = table.system or options.coordinates or _fitting_system(source.name, table.points, grid)
    if system == "lonlat" and grid.crs is None:
        raise Mismatch(
            f"{source.name} gives longitude and latitude, but the scene has no coordinate system. "
            "Give `col,row` pixels, or a georeferenced scene.",
            "labels",
        )
    crs = LON_LAT if system == "lonlat" else None
    pixels = table.points if system == "pixels" else grid.to_pixels(table.points, crs)
    inside = grid.holds(pixels)
    if not inside.any() and grid.georeferenced:
        raise Mismatch(
            f"{source.name} covers {extent(table.points, crs)}, which misses the scene: "
            f"{grid.width} × {grid.height} pixels at {extent(grid.corners, grid.crs)}. "
            "Head its columns `col,row` for pixels, `lon,lat` for degrees or `x,y` for map units.",
            "labels",
        )
    classes = _classes(source.name, table.columns, len(pixels), options, several)
    for i, line in enumerate(table.lines):
        origin = f"line {line} of {source.name}"
        # A survey may well reach past a scene, but pixels were read off the picture itself.
        if system == "pixels" and not inside[i]:
            raise Mismatch(
                f"The point {pixels[i, 0]:g},{pixels[i, 1]:g} on {origin} is outside the picture. "
                f"Columns run from 0 to {grid.width - 1} and rows from 0 to {grid.height - 1}.",
                "labels",
            )
        if not classes[i][0]:
            raise UnusableExamples(f"There is no class on {origin}. Fill it in.", "labels")
        yield Mark(classes[i], pixels[i : i + 1].astype(int) if inside[i] else _NOWHERE, origin)


def _fitting_system(file: str, points: Array, grid: Grid) -> tables.System:
    if not grid.georeferenced:
        return "pixels"
    as_pixels, as_map = grid.holds(points).sum(), grid.holds(grid.to_pixels(points)).sum()
    if (
        as_pixels > as_map
        and (points % 1).any()
        and grid.crs
        and grid.holds(grid.to_pixels(points, LON_LAT)).any()
    ):
        raise Mismatch(
            f"The x and y of {file} fit the scene both as pixels and as degrees. "
            "Set `coordinates` to `pixels` or `lonlat`, or head the columns `lon,lat` for degrees.",
            "coordinates",
        )
    if as_pixels and as_pixels == as_map:
        raise Mismatch(
            f"The x and y of {file} fit the scene both as pixels and as map units. "
            "Set `coordinates` to `pixels` or `map`, or head the columns `col,row` for pixels.",
            "coordinates",
        )
    return "pixels" if as_pixels > as_map else "map"


def _from_layer(
    layer: vectors.Layer, grid: Grid, options: LabelOptions, several: bool
) -> Iterator[Mark]:
    shapes = layer.in_pixels(grid, "labels")
    classes = _classes(layer.name, layer.columns, len(shapes), options, several)
    for number, (label, shape) in enumerate(zip(classes, shapes, strict=True), 1):
        pixels = _NOWHERE if shape is None else _covered(shape, grid)
        yield Mark(label, pixels[grid.holds(pixels)], f"feature {number} of {layer.name}")


def _covered(shape: Any, grid: Grid) -> Array:
    """The pixels whose centres are in a shape; evenly spread ones, if it is large."""
    if shapely.get_dimensions(shape) == 0:
        return np.asarray(np.floor(shapely.get_coordinates(shape)), int)
    low = np.floor(shape.bounds[:2]).clip(0).astype(int)
    size = np.minimum(np.floor(shape.bounds[2:]) + 1, (grid.width, grid.height)) - low
    area = size.prod()
    step = math.ceil(math.sqrt(max(min(shape.area, area) / _POLYGON_PIXELS, area / 2**24))) | 1
    cells = Affine.translation(*low) @ Affine.scale(step)
    columns, rows = np.ceil(size / step).astype(int)
    found = np.argwhere(rasterize([shape], (rows, columns), transform=cells, dtype="uint8"))
    if not len(found):  # it lies between the centres
        return _covered(shapely.point_on_surface(shape), grid)
    return np.asarray(low + found[:, ::-1] * step + step // 2)


def _from_raster(source: Source, grid: Grid) -> Iterator[Mark]:
    raster = on_grid(source, grid, "labels", Scratch())
    unlabelled = 0 if raster.bands[0].nodata is None else np.nan
    windows = raster.windows()

    def look(reader: Reader, window: Window) -> dict[float, Array]:
        codes = raster.values(reader.read(window), slice(None), slice(None))[..., 0]
        present = np.unique(codes[~np.isnan(codes) & (codes != unlabelled)])
        if (present % 1).any():
            message = f"{source.name} holds fractions. A label raster needs whole class codes."
            raise UnusableExamples(message, "labels")
        Legend.of(dict.fromkeys(map(str, present)))  # refuses a picture sent as labels
        found = {}
        for code in present:
            pixels = np.argwhere(codes == code)[:, ::-1] + (window.col_off, window.row_off)
            found[code] = pixels[:: len(pixels) * len(windows) // _RASTER_CLASS_PIXELS + 1]
        return found

    parts = list(raster.each(look, windows))
    for code in sorted({code for part in parts for code in part}):
        pixels = np.vstack([part[code] for part in parts if code in part])
        blocks = pixels // _RASTER_BLOCK @ (1, grid.width)
        order = np.argsort(blocks, kind="stable")
        for block in np.split(pixels[order], np.flatnonzero(np.diff(blocks[order])) + 1):
            yield Mark((str(int(code)), int(code)), block, source.name)
