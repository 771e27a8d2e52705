"""A context rule from labelled pixels, which people seldom draw at random.

Labels that were clicked hold each class in any proportion, and lie inside large areas. Taken as they
are, they teach that a pixel is whatever surrounds it, and so erase streams and ponds.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from fourlens.landcover.algorithms.context_rule import SCALES, ContextRule, expand
from fourlens.landcover.algorithms.em_priors import estimate_priors
from fourlens.landcover.algorithms.logistic_regression import fit_logistic
from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.vectors import softmax

_RIDGE = 10  # lets 150 labels fit the 200 slopes of seven classes
_OWN, _NEAREST, _MIDDLE = range(3)  # levels of the shares
_RANDOM_WITHIN = 4  # Hotelling's T² a dimension, which is about 1 for a random sample
_LEAST_VARIANCE = 1e-4  # of a share: a class may be missing from the scene's sample
_ENOUGH_EDGES = 0.1  # of the labels; where fewer lie among other classes, edges are made up
_STRIP_WIDTHS = (1, 2, 3)  # pixels
_MOST_STRIPS = 1000  # of each width
_TRUSTED_PRECISION, _FEWEST_TRUSTED = 0.98, 5  # the neighbourhood could mend next to nothing
_NEVER = 2.0  # above any posterior
_KEPT_PART = 0.25  # of a class; where its ground is a guess, more costs others too much
_LEAST_GAIN = 0.5  # standard errors; little, since a needless second step does next to no harm


@dataclass(frozen=True)
class Examples:
    shares: Floats
    """`(n, 1 + scales, classes)`. Their own posteriors are from a Bayes rule fitted without them."""
    classes: Integers
    scene: Floats
    """The same shares, of pixels from all over the scene."""

    def are_random(self) -> bool:
        """Whether their surroundings hold the classes as the scene does, and as purely."""
        ours, scene = (
            np.column_stack([around[:, 1:], around.max(axis=1)])
            for around in (self.shares[:, _MIDDLE], self.scene[:, _MIDDLE])
        )
        gap = ours.mean(axis=0) - scene.mean(axis=0)
        covariance = np.cov(scene.T, bias=True) + _LEAST_VARIANCE * np.eye(len(gap))
        t_squared = gap @ np.linalg.solve(covariance, gap) / (1 / len(ours) + 1 / len(scene))
        return bool(t_squared < _RANDOM_WITHIN * len(gap))


def estimate_context(examples: Examples, are_random: bool) -> tuple[ContextRule, Floats]:
    """The rule, and for each class how much of the scene one of its labels stands for."""
    shares, classes = examples.shares, examples.classes
    count, weights = shares.shape[2], np.ones(len(classes))
    labelled = np.bincount(classes, minlength=count) / len(classes)
    at_edges = np.mean(shares[:, _MIDDLE].argmax(axis=1) != classes)
    if not are_random or at_edges < _ENOUGH_EDGES:
        strips, own = _make_strips(shares, classes)
        shares, classes = np.vstack([shares, strips]), np.r_[classes, own]
        each = len(weights) / min(len(weights), _MOST_STRIPS) / len(_STRIP_WIDTHS)
        weights = np.r_[weights, np.full(len(own), each)]
    slopes, intercepts = fit_logistic(expand(shares), classes, weights, count, _RIDGE)

    intercepts = intercepts - np.log(np.bincount(classes, weights, count))
    priors: Floats = labelled
    if not are_random:
        priors, _ = estimate_priors(expand(examples.scene) @ slopes + intercepts)
    trusted = _find_trusted(examples, priors / labelled)
    return ContextRule(slopes, intercepts + np.log(priors), trusted), priors / labelled


def keep_classes(rule: ContextRule, examples: Examples) -> ContextRule:
    """The rule, with ground for a class that is seldom or never the likeliest.

    Its intercept rises until it gets most of its own labels, or a part of the ground that the rule
    expects it to have, whichever comes first. So it goes where it is likeliest, and does not spread.
    """
    expected = softmax(rule.scores(examples.scene)).sum(axis=0)
    of_labels, of_scene = (_find_shortfalls(rule, s) for s in (examples.shares, examples.scene))
    lifts = np.zeros(len(expected))
    for index, pixels in enumerate(expected):
        own = np.sort(of_labels[examples.classes == index, index])
        lifts[index] = min(
            own[len(own) // 2], np.sort(of_scene[:, index])[int(_KEPT_PART * pixels)]
        )
    return replace(rule, intercepts=rule.intercepts + np.where(np.isfinite(lifts), lifts, 0))


def _find_shortfalls(rule: ContextRule, shares: Floats) -> Floats:
    """`(n, classes)`: by how much each intercept must rise for its class to win a pixel."""
    scores = rule.scores(shares)
    shortfalls = scores.max(axis=1, keepdims=True) - scores
    return np.where(rule.stands(shares)[:, None] & (shortfalls > 0), np.inf, shortfalls)


def helps(examples: Examples, folds: Integers, groups: Integers, worth: Floats) -> bool:
    """Whether the rule gets more of the labels that it has not seen right than the Bayes rule.

    A fold of -1 is never held back. A group's pixels count as one piece of evidence, and each
    class's labels by its `worth`.
    """
    shares, classes, are_random = examples.shares, examples.classes, examples.are_random()
    alone = shares[:, _OWN].argmax(axis=1)
    said = alone.copy()
    for fold in np.unique(folds[folds >= 0]):
        held = folds == fold
        others = Examples(shares[~held], classes[~held], examples.scene)
        rule, _ = estimate_context(others, are_random)
        said[held] = rule.scores(shares[held]).argmax(axis=1)
    gains = np.where(said == classes, worth[classes], 0)
    gains -= np.where(alone == classes, worth[classes], 0)
    by_group = np.bincount(groups, gains)
    return bool(by_group.sum() > _LEAST_GAIN * np.linalg.norm(by_group))


def _make_strips(shares: Floats, classes: Integers) -> tuple[Floats, Integers]:
    """Labels as they would look in a narrow strip of their class through another's ground."""
    rng, strips, own = np.random.default_rng(0), [], []
    for width in _STRIP_WIDTHS:
        inner, outer = (rng.permutation(len(classes))[:_MOST_STRIPS] for _ in range(2))
        differ = classes[inner] != classes[outer]
        inner, outer = inner[differ], outer[differ]
        covered = np.c_[[math.erf(width / (2 * math.sqrt(2) * scale)) for scale in SCALES]]
        around = covered * shares[inner, _NEAREST, None] + (1 - covered) * shares[outer, _NEAREST:]
        strips.append(np.concatenate([shares[inner, _OWN, None], around], axis=1))
        own.append(classes[inner])
    return np.vstack(strips), np.concatenate(own)


def _find_trusted(examples: Examples, worth: Floats) -> Floats:
    """For each class, the lowest posterior from which the Bayes rule is nearly always right."""
    own = examples.shares[:, _OWN]
    trusted = np.full(own.shape[1], _NEVER)
    for index in range(len(trusted)):
        called = np.flatnonzero(own.argmax(axis=1) == index)
        called = called[np.argsort(-own[called, index], kind="stable")]
        truth, posteriors = examples.classes[called], own[called, index]
        right = np.cumsum(np.where(truth == index, worth[truth], 0))
        is_safe = right >= _TRUSTED_PRECISION * np.cumsum(worth[truth])
        is_safe[: _FEWEST_TRUSTED - 1] = False
        is_safe[:-1] &= posteriors[:-1] > posteriors[1:]  # a threshold cannot part equals
        if is_safe.any():
            trusted[index] = 0 if is_safe[-1] else posteriors[is_safe].min()
    return trusted
