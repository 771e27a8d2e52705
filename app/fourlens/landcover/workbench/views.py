"""A screenful of a kept scene, or of the map that its labels give."""

import math
from dataclasses import replace

import numpy as np
from rasterio.windows import Window

from fourlens.errors import InvalidOption
from fourlens.landcover.algorithms.bayes_rule import BayesRule
from fourlens.landcover.legend import UNLIKE_COLOUR
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.options import ViewOptions
from fourlens.landcover.scenes.composites import draw_composite
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.scene import Scene, Tile
from fourlens.landcover.workbench import mapping, pyramid
from fourlens.landcover.workbench.kept_scenes import KeptScene
from fourlens.numeric.arrays import Floats, Pixels

_MOST_VALUES = 2**25  # in one view, which bounds its memory however many bands there are
_MOST_EXACT_PIXELS = 2**23  # about half a second; a wider view shows the Bayes rule alone
_DOUBT_COLOUR = (255, 214, 0)
_DOUBTFUL = 60  # percent; up to this confidence, the colour of doubt is opaque


def draw_view(kept: KeptScene, options: ViewOptions) -> Pixels:
    scene, _, sample = pyramid.open_pyramid(kept.source)
    window = _choose_window(options.window, scene.grid)
    shape = _fit_shape(window, options.side, len(scene.bands))
    tile = pyramid.read_reduced(kept.raster_path, window, shape)
    if options.layer == "scene":
        return _draw_scene(scene, sample, tile, options.bands or kept.report.shown_bands)

    land = mapping.map_scene(kept, priors=options.priors)
    if land.classifier.context and window.width * window.height <= _MOST_EXACT_PIXELS:
        classes, confidence = _map_exactly(land, window, shape)
    else:
        rule = BayesRule(land.classifier.signatures, land.priors, *scene.calibration)
        classes, confidence = rule.classify(tile.numbers, graded=True)
    colours = land.legend.colour_table()
    picture = _draw_doubt(confidence) if options.layer == "doubt" else colours[classes]
    picture[confidence == 0] = *UNLIKE_COLOUR, 255
    picture[tile.hidden] = 0
    return picture


def _map_exactly(land: LandMap, window: Window, shape: tuple[int, int]) -> Pixels:
    """Classes and confidence. The second step needs every pixel, whatever the view's scale."""
    planes = np.empty((2, window.height, window.width), np.uint8)
    for piece in replace(land, scene=replace(land.scene, extent=window)).pieces(graded=True):
        planes[:, *piece.window.toslices()] = piece.classes, piece.confidence
    rows, columns = (
        ((np.arange(shown) + 0.5) * whole / shown).astype(int)
        for shown, whole in zip(shape, planes.shape[1:], strict=True)
    )
    return planes[:, rows[:, None], columns]


def _choose_window(numbers: list[int], grid: Grid) -> Window:
    if not numbers:
        return grid.whole
    if len(numbers) == 4:
        left, top, width, height = numbers
        if 0 < width <= grid.width - left and 0 < height <= grid.height - top:
            return Window(left, top, width, height)
    message = f"`window` must be x,y,width,height within {grid.width} × {grid.height}."
    raise InvalidOption(message, "window")


def _fit_shape(window: Window, side: int, band_count: int) -> tuple[int, int]:
    """The rows and columns of the picture."""
    width, height = window.width, window.height
    share = min(
        side / max(width, height), math.sqrt(_MOST_VALUES / (width * height * band_count)), 1
    )
    return max(round(height * share), 1), max(round(width * share), 1)


def _draw_scene(scene: Scene, sample: Floats, tile: Tile, band_numbers: list[int]) -> Pixels:
    if len(band_numbers) != 3 or max(band_numbers) > len(scene.bands):
        raise InvalidOption(f"`bands` takes three numbers from 1 to {len(scene.bands)}.", "bands")
    bands = [number - 1 for number in band_numbers]
    return draw_composite(scene.values(tile)[..., bands], sample[:, bands])


def _draw_doubt(confidence: Pixels) -> Pixels:
    picture = np.full((*confidence.shape, 4), (*_DOUBT_COLOUR, 0), np.uint8)
    picture[..., 3] = np.interp(confidence, (_DOUBTFUL, 100), (255, 0))
    return picture
