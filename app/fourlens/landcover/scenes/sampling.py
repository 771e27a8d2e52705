"""A sample of a scene's pixels, from which its range and its priors are estimated."""

import itertools
import math

import numpy as np
import shapely
from rasterio.windows import Window

from fourlens.landcover.scenes.grid import grow, split_window
from fourlens.landcover.scenes.scene import Reader, Scene
from fourlens.numeric.arrays import Floats, Integers

_PIXELS = 16_000  # they give a class's share to half a percent
_FEWEST_PIXELS = 2000  # with fewer, the chosen patches have mostly missed the ground
_PATCH = 256  # pixels; the smallest of the usual tiles
_MOST_PATCHES = 64  # a scene of up to so many is read whole
_PATCHES_ACROSS = 6  # and down, of a larger one


def sample_scene(scene: Scene) -> Floats:
    """`(pixels, bands)` observed values from all over the extent, whatever the files' layout."""
    if patches := _choose_patches(scene.extent):
        values = _sample_patches(scene, patches)
        if len(values) > _FEWEST_PIXELS:
            return values
    return _sample_patches(scene, list(split_window(scene.extent, _PATCH, _PATCH)))


def scatter_pixels(scene: Scene, count: int, margin: int) -> Integers:
    """`(n, 2)` columns and rows from all over the extent, which need not be observed.

    In a large scene they keep a `margin` inside a few patches, so that little must be read.
    """
    patches = [
        grow(patch, -margin)
        for patch in _choose_patches(scene.extent)
        if min(patch.width, patch.height) > 2 * margin
    ]
    boxes = np.array([patch.flatten() for patch in patches or [scene.extent]])
    rng = np.random.default_rng(0)
    boxes = boxes[rng.integers(len(boxes), size=count)]
    pixels = boxes[:, :2] + rng.integers(boxes[:, 2:])
    if scene.area is not None:
        pixels = pixels[shapely.contains_xy(scene.area, pixels + 0.5)]
    return np.asarray(pixels)


def _choose_patches(extent: Window) -> list[Window]:
    """Some from all over a large extent, and none for one that may as well be read whole."""
    rows, columns = math.ceil(extent.height / _PATCH), math.ceil(extent.width / _PATCH)
    if rows * columns <= _MOST_PATCHES:
        return []
    return [
        Window(
            extent.col_off + column * _PATCH, extent.row_off + row * _PATCH, _PATCH, _PATCH
        ).intersection(extent)
        for row, column in itertools.product(_space_evenly(rows), _space_evenly(columns))
    ]


def _space_evenly(count: int) -> list[int]:
    return sorted({int((i + 0.5) * count / _PATCHES_ACROSS) for i in range(_PATCHES_ACROSS)})


def _sample_patches(scene: Scene, patches: list[Window]) -> Floats:
    if scene.area is not None:
        touch_area = shapely.intersects(scene.area, list(map(_outline, patches)))
        patches = list(itertools.compress(patches, touch_area))
    pixels = sum(patch.width * patch.height for patch in patches)
    every = slice(None, None, max(round(math.sqrt(pixels / _PIXELS)), 1))

    def read(reader: Reader, window: Window) -> Floats:
        values = scene.values(reader.read(window), every, every)
        if (outside := scene.outside(window)) is not None:
            return values[~outside[every, every]]
        return values.reshape(-1, len(scene.bands))

    values = np.vstack([np.empty((0, len(scene.bands))), *scene.each(read, patches)])
    return np.asarray(values[~np.isnan(values[:, 0])])


def _outline(window: Window) -> shapely.Polygon:
    (top, bottom), (left, right) = window.toranges()
    return shapely.box(left, top, right, bottom)
