"""One-vs-rest least-squares support vector machines, which give leave-out scores for nothing.

Suykens and Vandewalle, "Least squares support vector machine classifiers", Neural Processing Letters
1999; Rifkin and Klautau, "In defense of one-vs-all classification", JMLR 2004.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourlens.numeric.arrays import Floats, Integers
from fourlens.numeric.pca import principal_axes

# Features are scaled so that the squared distance between two examples is 2 on average.
_GAMMA = 0.5  # one over that average
_DUPLICATE_DISTANCE = 0.03  # squared; a page that was saved again lies nearer to itself than this
_RBF_RIDGE = 0.1  # a tenth of the kernel's diagonal
_LINEAR_RIDGE = 0.5  # firmer: there are far more terms than examples, so any labels can be fitted
_VARIANCE_FLOOR = 1e-4  # keeps a block that hardly varies from being scaled up to noise


class Block(NamedTuple):
    """A run of features that are scaled together."""

    size: int
    weight: float
    """Its share of all variance is in proportion to this."""


class Decision(NamedTuple):
    scores: Floats
    """`(labels,)`"""
    distances: Floats
    """`(examples,)`, squared."""
    duplicate_of: int | None
    """The example that the features are a copy of."""


@dataclass(frozen=True)
class RbfSvm:
    """A Gaussian kernel on features, which are kept as their leading principal components."""

    mean: Floats
    scale: Floats
    axes: Floats
    """`(dimensions, features)`"""
    points: Floats
    """`(examples, dimensions)`"""
    lengths: Floats
    """`(examples,)`: squared, before the reduction."""
    weights: Floats
    """`(examples, labels)`"""

    def decide(self, features: Floats) -> Decision:
        centred = (features - self.mean) * self.scale
        point, length = self.axes @ centred, centred @ centred
        distances = self.lengths + length - 2 * (self.points @ point)
        nearest = int(distances.argmin())
        # `distances` takes what the axes miss to be unrelated, which it is not in a copy.
        gap = np.square(self.points[nearest] - point).sum() + abs(self.lengths[nearest] - length)
        scores = np.exp(-_GAMMA * distances) @ self.weights
        return Decision(scores, distances, nearest if gap < _DUPLICATE_DISTANCE else None)


class RbfFit(NamedTuple):
    svm: RbfSvm
    left_out_scores: Floats
    """`(examples, labels)`: each example's, with its group left out."""
    distances: Floats
    """`(examples, examples)`, squared."""


@dataclass(frozen=True)
class Solution:
    weights: Floats
    """`(examples, labels)`: the dual ones."""
    inverse: Floats
    targets: Floats

    def leave_out(self, groups: Integers) -> Floats:
        """`(examples, labels)`: each example's scores, had its group not been learned."""
        scores, order = self.targets.copy(), np.argsort(groups, kind="stable")
        for members in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            own = self.inverse[np.ix_(members, members)]
            scores[members] -= np.linalg.solve(own, self.weights[members])
        return scores


def fit_rbf(
    features: Floats, blocks: Sequence[Block], labels: Integers, groups: Integers, dimensions: int
) -> RbfFit:
    """`features` is `(examples, features)`, is made of `blocks`, and is overwritten.

    Up to `dimensions` principal components of it are kept.
    """
    mean = features.mean(axis=0)
    features -= mean
    scale = _balance_blocks(features, blocks)
    features *= scale

    axes = principal_axes(features, dimensions)
    points, lengths = features @ axes.T, np.einsum("ij,ij->i", features, features)
    distances = lengths[:, None] + lengths - 2 * (points @ points.T)
    np.fill_diagonal(distances, 0)
    solution = solve(np.exp(-_GAMMA * distances), _RBF_RIDGE, labels, labels.max() + 1)
    svm = RbfSvm(mean, scale, axes, points, lengths, solution.weights)
    return RbfFit(svm, solution.leave_out(groups), distances)


def fit_linear(features: Floats, labels: Integers, groups: Integers) -> tuple[Floats, Floats]:
    """`(features, labels)` weights, and each example's scores with its group left out."""
    solution = solve(features @ features.T, _LINEAR_RIDGE, labels, labels.max() + 1)
    return features.T @ solution.weights, solution.leave_out(groups)


def solve(
    gram: Floats, ridge: float, labels: Integers, count: int, prior: Floats | float = 0
) -> Solution:
    """For `count` labels. It learns what the examples' `prior` scores miss. `gram` is overwritten."""
    sizes = np.bincount(labels)
    targets = np.eye(count, dtype=np.float32)[labels] - np.float32(1 / count)
    # An error on a rare label costs more, so that every label weighs the same in all.
    gram[np.diag_indices_from(gram)] += (
        ridge * sizes[labels] * np.count_nonzero(sizes) / len(labels)
    )
    inverse = np.linalg.inv(gram)
    return Solution(inverse @ (targets - prior), inverse, targets)


def _balance_blocks(centred: Floats, blocks: Sequence[Block]) -> Floats:
    """A factor for each feature that gives each block its share of a total variance of 1."""
    sizes = np.array([block.size for block in blocks])
    weights = np.array([block.weight for block in blocks])
    starts = np.cumsum(sizes) - sizes
    variances = np.add.reduceat(np.einsum("ij,ij->j", centred, centred), starts) / len(centred)
    factors = np.sqrt(weights / weights.sum() / (variances + _VARIANCE_FLOOR))
    return np.repeat(factors, sizes).astype(np.float32)
