"""Maps as pictures."""

import math
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
from rasterio.windows import Window

from fourlens.errors import InvalidOption
from fourlens.io.drawing import contact_sheet
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.algorithms.em_priors import complete_priors
from fourlens.landcover.legend import UNLIKE_COLOUR
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.scenes import composites
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Floats, Integers, Mask, Pixels

_PREVIEW_SIDE, _PANEL_SIDE = 1600, 640  # pixels: a screenful, and one of three across it
_MAP_OPACITY = 0.6  # the ground still shows through
_LEAST_PRIOR = 1e-12  # so that classes with a prior of 0 can share what a sweep leaves them
_PAPER = (238, 238, 232)  # where a map has no class
_DOT_RINGS = ((7, (255, 255, 255)), (4, (0, 0, 0)))  # radius and colour: plain on any class


class Panel(NamedTuple):
    """One class's mask under one prior."""

    label: str
    prior: float
    mask: Pixels
    share: float
    """Of the observed ground."""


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
    panels = sweep_priors(land)
    captions = [f"{panel.label}\nprior {panel.prior:g}" for panel in panels]
    return contact_sheet([panel.mask for panel in panels], captions)


def sweep_priors(land: LandMap) -> list[Panel]:
    """The mask of one class, by default the rarest, under several priors."""
    label, panels = land.options.label, []
    index = land.legend.index(label, "label") if label else int(land.priors.argmin())
    land = replace(land, classifier=replace(land.classifier, context=None))  # priors act alone
    for prior in land.options.sweep:
        priors = complete_priors({index: prior}, land.priors + _LEAST_PRIOR)
        classes, _, _ = _thin(replace(land, priors=priors), _PANEL_SIDE, [0])
        mask = np.where(classes == index, np.uint8(255), np.uint8(0))
        observed = int(np.count_nonzero(classes != UNOBSERVED))
        share = np.count_nonzero(mask) / max(observed, 1)
        panels.append(Panel(land.legend.names[index], prior, mask, float(share)))
    return panels


def draw_points(land: StoredMap, pixels: Integers) -> Pixels:
    """The map at a screen's size, with a dot at each of `(n, 2)` columns and rows."""
    step, shape = _choose_lattice(land.grid, _PREVIEW_SIDE)
    classes = np.empty(shape, np.uint8)
    for window, piece in land.pieces():
        taken, placed = _on_lattice(window, step)
        classes[placed] = piece[taken]
    colours = land.legend.colour_table()[:, :3]
    colours[UNOBSERVED] = _PAPER
    zoom = _PREVIEW_SIDE // max(shape)
    picture = colours[classes].repeat(zoom, axis=0).repeat(zoom, axis=1)
    for x, y in ((pixels + 0.5) * zoom / step).astype(int).tolist():
        for radius, colour in _DOT_RINGS:
            cv2.circle(picture, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA)
    return np.asarray(picture)


def _thin(land: LandMap, side: int, bands: list[int]) -> tuple[Pixels, Pixels, Floats]:
    """Classes, confidence and some bands' values at every so many pixels, to fit in `side`."""
    step, shape = _choose_lattice(land.grid, side)
    classes, confidence = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
    values = np.empty((*shape, len(bands)), np.float32)
    for piece in land.pieces(backdrop_step=step):
        assert piece.backdrop is not None
        taken, placed = _on_lattice(piece.window, step)
        classes[placed], confidence[placed] = piece.classes[taken], piece.confidence[taken]
        values[placed] = piece.backdrop[..., bands]
    return classes, confidence, values


def _choose_lattice(grid: Grid, side: int) -> tuple[int, tuple[int, int]]:
    """The step between the pixels that fit in `side`, and their rows and columns."""
    step = math.ceil(max(grid.width, grid.height) / side)
    return step, (math.ceil(grid.height / step), math.ceil(grid.width / step))


def _on_lattice(window: Window, step: int) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Which of a window's pixels are on it, and where those go."""
    spans = window.toranges()
    taken = tuple(slice(-start % step, None, step) for start, _ in spans)
    placed = tuple(slice(math.ceil(start / step), math.ceil(stop / step)) for start, stop in spans)
    return taken, placed
