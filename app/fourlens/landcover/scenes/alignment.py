"""Rasters of different size or place, brought onto one grid."""

from collections.abc import Sequence

import numpy as np
from rasterio.enums import Resampling

from fourlens.errors import Mismatch, TooLarge
from fourlens.io.sources import Source
from fourlens.landcover.scenes import rasters
from fourlens.landcover.scenes.grid import Grid, OffScene, describe_bounds
from fourlens.landcover.scenes.rasters import Band, Raster
from fourlens.landcover.scenes.scene import Scene
from fourlens.runtime.scratch import Scratch
from fourlens.settings import settings

_CORNER_TOLERANCE = 1.5  # of the coarser band's pixels: each band is clipped to whole ones


def open_on_grid(
    source: Source, grid: Grid, field: str, scratch: Scratch, beside: Sequence[Source] = ()
) -> Scene:
    """A raster of codes, to be read on another raster's grid. `beside` may hold its sidecars."""
    return open_codes(rasters.read_bands(source, scratch, True, beside), grid, field, scratch)


def open_codes(bands: list[Band], grid: Grid | None, field: str, scratch: Scratch) -> Scene:
    """The same from a file's bands, and on its own grid where none is given."""
    raster = bands[0].raster
    if len(bands) > 1:
        message = f"{raster.name} has {len(bands)} bands. Save one band of class codes."
        raise Mismatch(message, field)
    grid = grid or raster.grid
    check_scene_size(raster.name, grid)
    check_overlap(raster, grid, field)
    return Scene(grid, bands, grid.whole, scratch, resampling=Resampling.nearest)


def check_overlap(raster: Raster, grid: Grid, field: str) -> None:
    own = raster.grid
    if not (own.georeferenced and grid.georeferenced):
        if (own.width, own.height) != (grid.width, grid.height) or own.georeferenced:
            raise _size_mismatch(raster, "the scene", grid, field)
        return
    outline = grid.to_pixels(own.corners, own.crs)
    if not ((outline.max(axis=0) > 0) & (outline.min(axis=0) < (grid.width, grid.height))).all():
        raise OffScene(
            f"{raster.name} covers {describe_bounds(own.corners, own.crs)}, which misses the scene at "
            f"{describe_bounds(grid.corners, grid.crs)}. Check that they show the same place.",
            field,
        )


def check_scene_size(name: str, grid: Grid) -> None:
    if grid.width * grid.height > settings().max_scene_megapixels * 1e6:
        raise TooLarge(
            f"{name} is {grid.width} × {grid.height} pixels. Map it in parts, or raise "
            "FOURLENS_MAX_SCENE_MEGAPIXELS.",
            "file",
        )


def find_common_grid(files: list[Raster]) -> tuple[Grid, list[str]]:
    """The finest band's grid, and a note for each file that must be resampled to it."""
    finest = max(files, key=lambda raster: raster.grid.width * raster.grid.height)
    grid, notes = finest.grid, []
    check_scene_size(finest.name, grid)
    for raster in dict.fromkeys(files):
        own = raster.grid
        if own == grid:
            continue
        if not (own.georeferenced and grid.georeferenced):
            raise _size_mismatch(raster, finest.name, grid, "file")
        coarseness = grid.width / own.width
        gap = np.abs(grid.to_pixels(own.corners, own.crs) - grid.to_pixels(grid.corners)).max()
        if own.crs == grid.crs and gap > _CORNER_TOLERANCE * coarseness:
            raise Mismatch(
                f"{raster.name} covers {describe_bounds(own.corners)} but {finest.name} covers "
                f"{describe_bounds(grid.corners)}. Send bands of one scene, cut to the same extent, "
                "or tiles that each have the same bands.",
                "file",
            )
        check_overlap(raster, grid, "file")
        method = "by nearest pixel" if own.control_points or grid.control_points else "bilinearly"
        notes.append(
            f"{raster.name.rpartition('/')[2]} ({own.width} × {own.height}) was resampled {method} "
            f"to the grid of {finest.name.rpartition('/')[2]} ({grid.width} × {grid.height})."
        )
    return grid, notes


def _size_mismatch(raster: Raster, other: str, grid: Grid, field: str) -> Mismatch:
    return Mismatch(
        f"{raster.name} is {raster.grid.width} × {raster.grid.height} pixels and {other} is "
        f"{grid.width} × {grid.height}, and they are not both georeferenced, so they cannot be "
        "aligned. Save them at the same size, all with georeferencing or all without.",
        field,
    )
