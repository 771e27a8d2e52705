"""Maps as pictures."""

import math
from dataclasses import replace

import cv2
import numpy as np

from fourlens.errors import InvalidOption
from fourlens.io.drawing import contact_sheet
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.algorithms.em_priors import complete_priors
from fourlens.landcover.legend import UNLIKE_COLOUR
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.scenes import composites
from fourlens.numeric.arrays import Floats, Mask, Pixels

_PREVIEW_SIDE, _PANEL_SIDE = 1600, 640  # pixels: a screenful, and one of three across it
_MAP_OPACITY = 0.6  # the ground still shows through
_LEAST_PRIOR = 1e-12  # so that classes with a prior of 0 can share what a sweep leaves them


def draw_mask(land: LandMap) -> Mask:
    if not land.options.label:
        names = ", ".join(land.legend.names)
        raise InvalidOption(f"A mask shows one class. Set `label` to one of: {names}.", "label")
    return np.asarray(land.indices() == land.legend.index(land.options.label, "label"))


def draw_map(land: LandMap) -> Pixels:
    return land.legend.colour_table()[land.indices()]


def draw_over_scene(land: LandMap) -> Pixels:
    """The map over the scene, with pixels unlike every class in magenta."""
    bands = composites.choose_rgb(land.scene.band_names)
    classes, confidence, values = _thin(land, _PREVIEW_SIDE, bands)
    colours = land.legend.colour_table()[classes, :3]
    colours[confidence == 0] = UNLIKE_COLOUR
    backdrop = composites.draw_composite(values)
    blend = cv2.addWeighted(colours, _MAP_OPACITY, backdrop, 1 - _MAP_OPACITY, 0)
    return np.where((classes == UNOBSERVED)[..., None], backdrop, blend)


def draw_sweep(land: LandMap) -> Pixels:
    """The mask of one class, by default the rarest, under several priors side by side."""
    label = land.options.label or land.legend.names[land.priors.argmin()]
    index, panels = land.legend.index(label, "label"), []
    land = replace(land, classifier=replace(land.classifier, context=None))  # priors act alone
    for prior in land.options.sweep:
        priors = complete_priors({index: prior}, land.priors + _LEAST_PRIOR)
        classes, _, _ = _thin(replace(land, priors=priors), _PANEL_SIDE, [0])
        panels.append(np.where(classes == index, np.uint8(255), np.uint8(0)))
    return contact_sheet(panels, [f"{label}, prior {prior:g}" for prior in land.options.sweep])


def _thin(land: LandMap, side: int, bands: list[int]) -> tuple[Pixels, Pixels, Floats]:
    """Classes, confidence and some bands' values at every so many pixels, to fit in `side`."""
    step = math.ceil(max(land.grid.width, land.grid.height) / side)
    shape = math.ceil(land.grid.height / step), math.ceil(land.grid.width / step)
    classes, confidence = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    values = np.empty((*shape, len(bands)), np.float32)
    for piece in land.pieces(backdrop_step=step):
        assert piece.backdrop is not None
        left, top = piece.window.col_off, piece.window.row_off
        taken = np.s_[-top % step :: step, -left % step :: step]
        height, width, _ = piece.backdrop.shape
        y, x = math.ceil(top / step), math.ceil(left / step)
        placed = np.s_[y : y + height, x : x + width]
        classes[placed], confidence[placed] = piece.classes[taken], piece.confidence[taken]
        values[placed] = piece.backdrop[..., bands]
    return classes, confidence, values
