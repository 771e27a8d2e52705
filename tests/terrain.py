"""Scenes and maps with known answers, for the tests of several modules."""

import numpy as np
from scipy import ndimage

import made
from fourlens import landcover
from fourlens.landcover.maps.geotiff import write_map

WATER, FOREST, CROP = range(3)
NAMES = ("water", "forest", "crop")
STREAMS = {1: np.s_[20:21], 2: np.s_[45:47], 3: np.s_[70:73], 5: np.s_[95:100]}


def valley(pond=2):
    """Forest and crops above a lake, crossed by `STREAMS` of each width; and a mask of its ponds."""
    truth = np.full((200, 200), FOREST)
    truth[:, 100:], truth[160:] = CROP, WATER
    for rows in STREAMS.values():
        truth[rows] = WATER
    ponds = np.zeros(truth.shape, bool)
    for left in range(10, 190, 20):
        ponds[125 : 125 + pond, left : left + pond] = True
    truth[ponds] = WATER
    return truth, ponds


def optical(truth, seed=0):
    """Water is plain to see, and forest and crops are easily confused."""
    means = np.array([(300, 400, 250, 300), (350, 600, 400, 2600), (385, 650, 440, 2800)])[truth]
    noise = np.random.default_rng(seed).normal(1, 0.12, means.shape)
    return np.moveaxis(means * noise, 2, 0).astype(np.uint16)


def radar(truth, seed=0):
    """Speckle, through which a single pixel of water or land is often mistaken."""
    means = np.array([(1, 1), (2.5, 2), (2.5, 2)])[truth]
    speckle = np.random.default_rng(seed).gamma(4, 0.25, means.shape)
    return np.moveaxis(means * speckle, 2, 0).astype(np.float32)


def clicks(truth, each=40, seed=0, names=NAMES):
    """Points that all lie well inside large areas."""
    rng, rows = np.random.default_rng(seed), []
    for index in np.unique(truth):
        inside = np.argwhere(ndimage.distance_transform_edt(truth == index) > 7)
        rows += [(names[index], x, y) for y, x in rng.permutation(inside)[:each]]
    return made.table(rows)


def classify(files, **options):
    return landcover.classify(files, landcover.ClassifyOptions(**options))


def train(files, labels, name="m", **options):
    return landcover.train(
        files, landcover.TrainOptions(name=name, labels=labels, **options)
    ).report


def saved(land, path):
    write_map(land, path, cog=False)
    return path


def class_map(codes, names, **profile):
    """A GeoTIFF of codes from 0, with 255 for unobserved."""

    def tag(dataset):
        dataset.update_tags(1, **{f"CLASS_{code}": name for code, name in enumerate(names)})

    return made.geotiff(codes.astype(np.uint8), "map.tif", edit=tag, nodata=255, **profile)
