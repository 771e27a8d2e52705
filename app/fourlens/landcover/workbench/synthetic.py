"""A synthetic scene to try the service on: a river through fields and forest.

Its sizes and amplitudes were chosen by eye, and nothing else depends on them.
"""

import cv2
import numpy as np
import rasterio
from affine import Affine

from fourlens.io.sources import Source
from fourlens.landcover.reports import KeptLabels, Shape
from fourlens.numeric.arrays import Floats, Integers

_SIDE = 512
_BAND_NAMES = ("blue", "green", "red", "nir")
_SPECTRA = {
    "water": (620, 700, 520, 330),
    "forest": (330, 560, 380, 2900),
    "fields": (820, 1150, 1250, 2500),
}
_WATER, _FOREST, _FIELDS = range(len(_SPECTRA))
_CRS, _PLACE = "EPSG:32626", Affine(10, 0, 500_000, 0, -10, 10_000)  # in the open Atlantic
_POINTS_A_CLASS = 5
_PURE_SIDE = 7  # pixels around a labelled point that are all of its class


def make_scene() -> tuple[Source, KeptLabels]:
    """The scene, and a few labelled points of each class."""
    rng = np.random.default_rng(7)
    classes = _make_classes(rng)
    bands = _make_bands(classes, rng)
    with rasterio.MemoryFile() as file:
        with file.open("GTiff", _SIDE, _SIDE, len(_BAND_NAMES), _CRS, _PLACE, "uint16") as scene:
            scene.write(np.moveaxis(bands, 2, 0).astype(np.uint16))
            scene.descriptions = _BAND_NAMES
        source = Source("Synthetic river.tif", file.read())
    return source, _pick_labels(classes, rng)


def _make_classes(rng: np.random.Generator) -> Integers:
    y, x = np.indices((_SIDE, _SIDE))
    hills = _make_relief(7, rng) + 0.35 * _make_relief(30, rng) + 0.1 * _make_relief(120, rng)
    course = 250 + 90 * np.sin(y / 70) + 35 * np.sin(y / 29 + 1) + 5 * _make_relief(20, rng)
    is_river = np.abs(x - course) < 13 + 3 * _make_relief(9, rng)
    is_pond = _make_relief(14, rng) + 0.2 * _make_relief(60, rng) > 2.25
    return np.where(is_river | is_pond, _WATER, np.where(hills > 0.2, _FOREST, _FIELDS))


def _make_bands(classes: Integers, rng: np.random.Generator) -> Floats:
    """`(rows, columns, bands)`"""
    y, x = np.indices((_SIDE, _SIDE))
    crops = rng.normal(1, 0.16, (24, 24, 4)) @ (np.eye(4) * 0.4 + 0.15)  # their bands vary together
    plots = crops[(y + x // 5) // 38, (x - y // 5 + 110) // 27]  # on a slanted grid
    spectra = np.array(list(_SPECTRA.values()))[classes]
    ground = spectra * np.where(classes[..., None] == _FIELDS, plots, 1)
    texture = 1 + 0.06 * _make_relief(200, rng)
    return np.asarray(ground * texture[..., None] * rng.normal(1, 0.03, ground.shape))


def _make_relief(cells: int, rng: np.random.Generator) -> Floats:
    """Smooth noise, with about `cells` rises and dips across the scene."""
    coarse = rng.normal(size=(cells, cells))
    return np.asarray(cv2.resize(coarse, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC), float)


def _pick_labels(classes: Integers, rng: np.random.Generator) -> KeptLabels:
    shapes = []
    for index, name in enumerate(_SPECTRA):
        pure = cv2.erode((classes == index).view(np.uint8), np.ones((_PURE_SIDE, _PURE_SIDE)))
        for row, column in rng.choice(np.argwhere(pure), _POINTS_A_CLASS):
            shapes.append(Shape(label=name, points=[(column + 0.5, row + 0.5)]))
    return KeptLabels(classes=list(_SPECTRA), shapes=shapes)
