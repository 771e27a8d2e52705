"""The second step of a map, which looks at each pixel's neighbourhood: reading it, and learning it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasterio.windows import Window

from fourlens.landcover.algorithms import context_estimation
from fourlens.landcover.algorithms.bayes_rule import (
    FIRST_POSTERIOR,
    UNOBSERVED,
    BayesRule,
    log_priors,
)
from fourlens.landcover.algorithms.context_estimation import Examples
from fourlens.landcover.algorithms.context_rule import REACH, SCALES, ContextRule, shares_at
from fourlens.landcover.algorithms.signatures import Signatures
from fourlens.landcover.labels.labelled_pixels import LabelledPixels
from fourlens.landcover.methods import Method
from fourlens.landcover.scenes.grid import grow
from fourlens.landcover.scenes.margins import assemble
from fourlens.landcover.scenes.sampling import scatter_pixels
from fourlens.landcover.scenes.scene import Reader, Scene, Tile
from fourlens.numeric import splits
from fourlens.numeric.arrays import Floats, Integers, Pixels
from fourlens.numeric.vectors import softmax

MOST_CLASSES = 32
"""Its slopes grow with their square, and a window's posteriors must fit in memory."""

_FOLDS = 5  # the usual number: each model still sees most of the labels
_MOST_LABELS = 5000  # more would not move the slopes
_FEWEST_OF_A_CLASS = 30  # of those, so that a rare one still has a covariance
_SCENE_PIXELS = 3000  # they give a class's share to one percent
_FEWEST_SCENE_PIXELS = 100  # with fewer, the labels stand for the scene
_LEAST_ERROR_RATE = 0.01  # mending less is not worth the time that the second step takes
_FEWEST_ERRORS = 3  # mending fewer could not show that it helps


def blank_planes(class_count: int) -> Pixels:
    """What `find_posteriors` gives for an unobserved pixel."""
    return np.array([UNOBSERVED] * FIRST_POSTERIOR + [0] * class_count, np.uint8)


def find_posteriors(rule: BayesRule, tile: Tile) -> Pixels:
    planes = rule.posteriors(tile.numbers)
    if tile.hidden is not None:
        np.copyto(
            planes, blank_planes(len(planes) - FIRST_POSTERIOR)[:, None, None], where=tile.hidden
        )
    return planes


def choose_folds(labelled: LabelledPixels) -> Integers:
    """Each pixel's fold, or -1 for a class of one point or polygon, which cannot be held back."""
    classes, groups = labelled.classes, labelled.groups
    _, firsts = np.unique(groups, return_index=True)
    is_lone = np.bincount(classes[firsts]) == 1
    return np.where(is_lone[classes], -1, splits.folds(classes, _FOLDS, groups))


@dataclass(frozen=True)
class FirstStep:
    """A Bayes rule, and the scenes that it is applied to."""

    scenes: Sequence[Scene]
    signatures: Signatures
    priors: Floats

    def read_shares(self, pixels: Integers, scene_numbers: Integers) -> Floats:
        """As `shares_at` gives them, for pixels that each lie in the scene of their number."""
        numbers = np.unique(scene_numbers)
        parts = [self._read(self.scenes[n], pixels[scene_numbers == n]) for n in numbers]
        return np.vstack(parts)[np.argsort(np.argsort(scene_numbers, kind="stable"))]

    def sample_shares(self) -> Floats:
        """Those of observed pixels from all over the scenes."""
        count = _SCENE_PIXELS // len(self.scenes) + 1
        shares = np.vstack(
            [self._read(scene, scatter_pixels(scene, count, REACH)) for scene in self.scenes]
        )
        return np.asarray(shares[shares[:, 0].any(axis=1)])

    def _read(self, scene: Scene, pixels: Integers) -> Floats:
        rule = BayesRule(self.signatures, self.priors, *scene.calibration)
        blank = blank_planes(len(self.priors))

        def look(reader: Reader, window: Window, inside: Integers) -> Floats:
            wide = grow(window, REACH)
            tile = reader.read(wide.intersection(scene.grid.whole))
            planes = assemble(wide, [(tile.window, find_posteriors(rule, tile))], blank)
            return shares_at(planes, inside)

        if not len(pixels):
            return np.empty((0, 1 + len(SCALES), len(self.priors)), np.float32)
        return scene.look_up(pixels, look)


def learn_context(
    first: FirstStep, method: Method, labelled: LabelledPixels, sample: Floats, always: bool
) -> ContextRule | None:
    """The second step, if cross-validation says that it helps, or `always`."""
    labelled = _thin(labelled)
    values, classes, folds = labelled.values, labelled.classes, choose_folds(labelled)
    scores = first.signatures.log_likelihoods(values) + log_priors(first.priors)
    errors = np.count_nonzero(scores.argmax(axis=1) != classes)
    if not always and errors < max(_FEWEST_ERRORS, _LEAST_ERROR_RATE * len(classes)):
        return None
    # The Bayes rule is surer of its own labels than of the pixels that it will map.
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        signatures = method.fit(values[~held], classes[~held], sample)
        scores[held] = signatures.log_likelihoods(values[held]) + log_priors(first.priors)
    shares = first.read_shares(labelled.pixels, labelled.scene_numbers)
    shares[:, 0] = softmax(scores)
    scene = first.sample_shares()
    examples = Examples(shares, classes, scene if len(scene) >= _FEWEST_SCENE_PIXELS else shares)
    rule, worth = context_estimation.estimate_context(examples, examples.are_random())
    is_wanted = always or context_estimation.helps(examples, folds, labelled.groups, worth)
    return context_estimation.keep_classes(rule, examples) if is_wanted else None


def _thin(labelled: LabelledPixels) -> LabelledPixels:
    """Some of each class, in proportion to the pixels that they stand for."""
    classes = labelled.classes
    if len(classes) <= _MOST_LABELS:
        return labelled
    rng, totals = np.random.default_rng(0), np.bincount(classes, labelled.weights)
    taken = []
    for index, total in enumerate(totals):
        members = np.flatnonzero(classes == index)
        count = max(round(_MOST_LABELS * total / totals.sum()), _FEWEST_OF_A_CLASS)
        chances = labelled.weights[members] / total
        taken.append(rng.choice(members, min(count, len(members)), replace=False, p=chances))
    return labelled.part(np.sort(np.concatenate(taken)))
