"""Every kind of label file, brought to one form: pixels marked with a class."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any, TypeAlias

import numpy as np
import shapely
from affine import Affine
from rasterio.features import geometry_mask, rasterize
from rasterio.windows import Window

from fourlens.errors import Mismatch, UnreadableFile, UnusableExamples
from fourlens.io import folders
from fourlens.io.labels import tidy_label
from fourlens.io.sources import Source
from fourlens.landcover.labels import nodata, rasters, tables, vectors
from fourlens.landcover.labels.class_field import (
    ClassLabel,
    Columns,
    parse_integer,
    read_class_labels,
)
from fourlens.landcover.legend import Legend
from fourlens.landcover.options import LabelOptions
from fourlens.landcover.scenes import sidecars
from fourlens.landcover.scenes.grid import LON_LAT, Grid, OffScene, describe_bounds, split_window
from fourlens.landcover.scenes.scene import Scene
from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.runtime.deadline import checked

Masks: TypeAlias = Callable[[], Iterator[tuple[Window, Mask]]]

_POLYGON_PIXELS = 40_000  # more would not change a class's mean and covariance
_RASTER_BLOCK = 64  # pixels; neighbours are too alike to be tested against each other
_MASK_SIDE = 4096  # 16 MB at a time
_NOWHERE = np.empty((0, 2), int)


@dataclass(frozen=True)
class Mark:
    """A point, a polygon or a block of a label raster: what cross-validation keeps together."""

    label: ClassLabel
    pixels: Integers
    """`(n, 2)` columns and rows; none if the mark is off the scene."""
    origin: str
    weights: Floats | int = 1
    """How many labelled pixels each of `pixels` stands for."""
    unthinned: Masks | None = None
    """Gives every pixel of the polygon or raster, where `pixels` may be only some."""
    geometry: Any = None
    """A feature's own, in columns and rows."""


def read_marks(
    files: Sequence[Source],
    scene: Scene,
    options: LabelOptions,
    known: Legend | None = None,
    one_class_will_do: bool = False,
    misses: Mapping[Source, list[Mismatch]] | None = None,
) -> tuple[list[Mark], list[str]]:
    """The marks, and notes on how they were read.

    `known` and `one_class_will_do` help to tell what 0 means in a raster: see
    `nodata.infer_unlabelled`. With `misses`, a file that misses the scene is listed there and skipped.
    """
    sources, grid = list(folders.gather(files)), scene.grid
    mains = [s for s in sources if vectors.is_main(s) and not sidecars.is_sidecar(s)]
    if not mains:
        message = f"{files[0].name} holds no labels. Send the .shp, .gpkg or .tif with it."
        raise UnreadableFile(message, "labels")
    marks: list[Mark] = []
    notes: list[str] = []
    label_rasters, several = [], len(mains) > 1
    for source in mains:
        try:
            if rasters.is_raster(source):
                label_rasters.append(rasters.read_raster(source, sources, grid))
            elif vectors.is_vector(source):
                for layer in vectors.read_file(source, sources, "labels"):
                    marks += _from_layer(layer, grid, options, several)
                notes += vectors.notes_on(source, sources)
            else:
                marks += _from_table(source, grid, options, several)
        except OffScene as error:
            if misses is None:
                raise
            misses[source].append(error)
    undeclared = [raster for raster in label_rasters if not raster.declares_nodata]
    unlabelled, nodata_notes = nodata.infer_unlabelled(undeclared, scene, known, one_class_will_do)
    for raster in label_rasters:
        marks += _from_raster(raster, set() if raster.declares_nodata else unlabelled, grid)
    return marks, [*notes, *nodata_notes]


def _label_rows(
    file: str, columns: Columns, count: int, options: LabelOptions, several: bool
) -> list[ClassLabel]:
    if labels := read_class_labels(file, columns, options.class_field, several):
        return labels
    stem = tidy_label(PurePosixPath(file).stem)
    return [ClassLabel(stem, parse_integer(stem))] * count


def _from_table(source: Source, grid: Grid, options: LabelOptions, several: bool) -> Iterator[Mark]:
    table = tables.read_table(source)
    pixels, system = place_points(source.name, table, grid, options)
    inside = grid.holds(pixels)
    classes = _label_rows(source.name, table.columns, len(pixels), options, several)
    for i, line in enumerate(table.lines):
        origin = f"line {line} of {source.name}"
        # A survey may well reach past a scene, but pixels were read off the picture itself.
        if system == "pixels" and not inside[i]:
            raise Mismatch(
                f"The point {pixels[i, 0]:g},{pixels[i, 1]:g} on {origin} is outside the picture. "
                f"Columns run from 0 to {grid.width - 1} and rows from 0 to {grid.height - 1}.",
                "labels",
            )
        if not classes[i].name:
            raise UnusableExamples(f"There is no class on {origin}. Fill it in.", "labels")
        yield Mark(classes[i], pixels[i : i + 1].astype(int) if inside[i] else _NOWHERE, origin)


def place_points(
    file: str, table: tables.Table, grid: Grid, options: LabelOptions
) -> tuple[Floats, tables.System]:
    """A table's points as columns and rows, and what its coordinates were taken for."""
    system = table.system or options.coordinates or _guess_system(file, table.points, grid)
    if system == "lonlat" and grid.crs is None:
        raise Mismatch(
            f"{file} gives longitude and latitude, but the scene has no coordinate system. "
            "Give `col,row` pixels, or a georeferenced scene.",
            "labels",
        )
    crs = LON_LAT if system == "lonlat" else None
    pixels = table.points if system == "pixels" else grid.to_pixels(table.points, crs)
    if not grid.holds(pixels).any() and grid.georeferenced:
        raise OffScene(
            f"{file} covers {describe_bounds(table.points, crs)}, which misses the scene: "
            f"{grid.width} × {grid.height} pixels at {describe_bounds(grid.corners, grid.crs)}. "
            "Head its columns `col,row` for pixels, `lon,lat` for degrees or `x,y` for map units.",
            "labels",
        )
    return pixels, system


def _guess_system(file: str, points: Floats, grid: Grid) -> tables.System:
    if not grid.georeferenced:
        return "pixels"
    as_pixels = np.count_nonzero(grid.holds(points))
    as_map = np.count_nonzero(grid.holds(grid.to_pixels(points)))
    if as_pixels > as_map and _fit_as_degrees(points, grid):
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


def _fit_as_degrees(points: Floats, grid: Grid) -> bool:
    if not (grid.crs and (points % 1).any()):
        return False
    return bool(grid.holds(grid.to_pixels(points, LON_LAT)).any())


def _from_layer(
    layer: vectors.Layer, grid: Grid, options: LabelOptions, several: bool
) -> Iterator[Mark]:
    shapes = layer.in_pixels(grid, "labels")
    classes = _label_rows(layer.name, layer.columns, len(shapes), options, several)
    for number, (label, shape) in enumerate(checked(zip(classes, shapes, strict=True)), 1):
        pixels, step = (_NOWHERE, 1) if shape is None else _rasterise(shape, grid)
        pixels, origin = pixels[grid.holds(pixels)], f"feature {number} of {layer.name}"
        if step == 1:
            yield Mark(label, pixels, origin, geometry=shape)
        else:
            weight = step ** int(shapely.get_dimensions(shape))
            yield Mark(label, pixels, origin, weight, partial(_masks, shape, grid), shape)


def _rasterise(shape: Any, grid: Grid) -> tuple[Integers, int]:
    """The pixels whose centres are in a shape, and the step between them: over 1 if it is large."""
    if shapely.get_dimensions(shape) == 0:
        return np.asarray(np.floor(shapely.get_coordinates(shape)), int), 1
    box = _box(shape, grid)
    low, size = np.reshape(box.flatten(), (2, 2))
    area = size.prod()
    crowding = max(min(shape.area, area) / _POLYGON_PIXELS, area / _MASK_SIDE**2)
    step = math.ceil(math.sqrt(crowding)) | 1  # odd, so that a cell's centre is a pixel's
    cells = Affine.translation(*low) @ Affine.scale(step)
    columns, rows = np.ceil(size / step).astype(int)
    found = np.argwhere(rasterize([shape], (rows, columns), transform=cells, dtype="uint8"))
    if not len(found):  # it lies between the centres
        return _rasterise(shapely.point_on_surface(shape), grid)
    return np.asarray(low + found[:, ::-1] * step + step // 2), step


def _box(shape: Any, grid: Grid) -> Window:
    low = np.floor(shape.bounds[:2]).clip(0).astype(int)
    high = np.minimum(np.floor(shape.bounds[2:]) + 1, (grid.width, grid.height)).astype(int)
    return Window(*low.tolist(), *(high - low).tolist())


def _masks(shape: Any, grid: Grid) -> Iterator[tuple[Window, Mask]]:
    for window in split_window(_box(shape, grid), _MASK_SIDE, _MASK_SIDE):
        placed = Affine.translation(window.col_off, window.row_off)
        yield window, geometry_mask([shape], (window.height, window.width), placed, invert=True)


def _from_raster(raster: rasters.LabelRaster, unlabelled: set[int], grid: Grid) -> Iterator[Mark]:
    samples = {code: sample for code, sample in raster.samples.items() if code not in unlabelled}
    masks = partial(raster.masks, list(samples))
    for code, sample in samples.items():
        for block in grid.by_block(sample.pixels, _RASTER_BLOCK, _RASTER_BLOCK):
            pixels, weights = sample.pixels[block], sample.weights[block]
            yield Mark(ClassLabel(str(code), code), pixels, raster.name, weights, masks)
