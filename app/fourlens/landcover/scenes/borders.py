"""Whether a flat area at a scene's edge is fill: it ends as a cut does, not as a shore or cloud."""

from dataclasses import replace

import cv2
import numpy as np
import shapely
from rasterio.windows import Window

from fourlens.landcover.scenes.flood_fill import edge_pixels, flood
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.packed_mask import PackedMask
from fourlens.landcover.scenes.sampling import sample_scene
from fourlens.landcover.scenes.scene import Scene
from fourlens.numeric.arrays import Floats, Integers, Numbers
from fourlens.runtime.admission import need_time

NEAR = 0.1
"""Of the way from the fill's value to the far end of the ground's values."""
FAR_END = 90
"""The percentile of the ground's values that stands for their far end, whatever cloud there is."""

_SECONDS_A_VALUE = 1e-8  # on one core, if all of the scene is fill
_COMPARED_RIM_PIXELS = 300  # enough to tell the shares below apart
_STRAIGHT_WITHIN = 0.01  # of the length of edge that is fill, since any short line is straight
_JPEG_BLOCK = 16  # how far compression spreads a straight edge
_STRAIGHT_SHARE = 0.8  # of the rim: a mosaic's outline has a few steps
_FADING_SHARE = 0.03  # of the rim: mixed pixels are spread evenly, so about a tenth are near
_RAGGED_SHARE = 0.03  # of the rim: a polygon has a few sharp corners


def trace(scene: Scene, value: Numbers) -> PackedMask | None:
    """The pixels of this value that are joined to the scene's edge, unless they look like ground."""
    grid = scene.grid
    need_time(grid.width * grid.height * len(value) * _SECONDS_A_VALUE, "Tracing the scene's fill")
    region, rim = flood(scene, value)
    ground = sample_scene(replace(scene, borders=[region]))
    if not len(rim) or not len(ground) or not np.ptp(ground, axis=0).any():
        return None  # a blank scene, or a drawing in two flat colours
    is_cut = _is_straight(grid, region, rim) or (
        _is_smooth(region, rim) and _is_abrupt(scene, value, rim, ground)
    )
    return region if is_cut else None


def _is_straight(grid: Grid, region: PackedMask, rim: Integers) -> bool:
    """Whether most of the rim lies on the convex hull of the ground."""
    is_fill = np.concatenate([region.read(side).ravel() for side in grid.sides])
    hull = cv2.convexHull(np.vstack([rim, edge_pixels(grid)[~is_fill]]).astype(np.int32))[:, 0]
    outline = shapely.linestrings(np.vstack([hull, hull[:1]]))
    distances = shapely.distance(outline, shapely.points(_some_of(rim)))
    # A slanted line is a staircase of pixels.
    within = np.clip(_STRAIGHT_WITHIN * np.count_nonzero(is_fill), np.sqrt(2), _JPEG_BLOCK)
    return bool(np.mean(distances <= within) >= _STRAIGHT_SHARE)


def _is_smooth(region: PackedMask, rim: Integers) -> bool:
    """Noise leaves specks and spikes, which have the region on opposite sides."""
    around = np.array([region.read(Window(x - 1, y - 1, 3, 3)) for x, y in _some_of(rim).tolist()])
    is_spike = (around[:, 0, 1] & around[:, 2, 1]) | (around[:, 1, 0] & around[:, 1, 2])
    return bool(is_spike.mean() < _RAGGED_SHARE)


def _is_abrupt(scene: Scene, value: Numbers, rim: Integers, ground: Floats) -> bool:
    """Ground that reaches a sensor's limit has neighbours just short of it, and fill has none."""
    level = scene.calibrate(value)
    reach = np.percentile(np.abs(ground - level), FAR_END, axis=0)
    is_near = (np.abs(scene.at(_some_of(rim)) - level) <= NEAR * reach).all(axis=1)
    return bool(is_near.mean() < _FADING_SHARE)


def _some_of(rim: Integers) -> Integers:
    return np.random.default_rng(0).permutation(rim)[:_COMPARED_RIM_PIXELS]
