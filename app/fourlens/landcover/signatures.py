"""What each class looks like in the bands: the densities that the Bayes rule compares."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fourlens.arrays import Array

DARK_KNEE = 0.15
"""What is added to a band, as a share of its range, before the logarithm."""


@dataclass(frozen=True)
class Recipe:
    logarithmic: bool
    """Brighter surfaces vary more; logarithms even that out."""
    degrees: float
    """Of the Student-t tails. Infinity makes them Gaussian."""
    borrowed: float
    """How many points' worth of the pooled covariance each class is given."""
    least_spread: float
    """In any direction, as a share of the scene's spread."""
    splits: int
    """How many times over a class may be split into parts that lie far apart."""
    estimates_priors: bool


RECIPES = {
    "textbook": Recipe(False, np.inf, 0, 1e-3, 0, estimates_priors=False),
    "robust": Recipe(True, 4, 3, 0.08, 2, estimates_priors=True),
}


@dataclass(frozen=True)
class Stretch:
    """Turns band values into features on which a band's scale and offset have no effect."""

    gain: Array
    bias: Array
    logarithmic: bool

    @classmethod
    def over(cls, values: Array, logarithmic: bool) -> Self:
        low, high = np.percentile(values, [0.1, 99.9], axis=0)
        gain = 1 / np.where(high > low, high - low, np.inf) / (DARK_KNEE if logarithmic else 1)
        return cls(gain, -low * gain, logarithmic)

    def __call__(self, values: Array) -> Array:
        linear = values * self.gain + self.bias
        if not self.logarithmic:
            return np.asarray(linear)
        return np.asarray(np.log1p(np.maximum(linear, 0)) + np.minimum(linear, 0))


@dataclass(frozen=True)
class Signatures:
    """One or more parts for each class, each a Gaussian or Student-t density of the features."""

    stretch: Stretch
    degrees: float
    owners: Array
    """`(parts,)`: the class of each part, in ascending order."""
    means: Array
    """`(parts, bands)`"""
    whiteners: Array
    """`(parts, bands, bands)`: the inverse Cholesky factors of the covariances."""
    log_peaks: Array
    """`(parts,)`: each part's log density at its mean, times its share of its class."""

    @property
    def class_count(self) -> int:
        return int(self.owners[-1]) + 1

    @property
    def unlike_distance(self) -> float:
        """The squared Mahalanobis distance past which a pixel is unlike a class.

        Three times the 99.9% point of chi-squared (by Wilson and Hilferty's formula), since
        a few labels understate how much a class varies.
        """
        bands = self.means.shape[1]
        return float(3 * bands * (1 - 2 / (9 * bands) + 3.09 * np.sqrt(2 / (9 * bands))) ** 3)

    def distances(self, values: Array) -> Array:
        """`(pixels, parts)`: squared Mahalanobis distances of `(pixels, bands)` values."""
        features = self.stretch(values)
        parts = zip(self.means, self.whiteners, strict=True)
        whitened = ((features - mean) @ whitener.T for mean, whitener in parts)
        return np.column_stack([np.einsum("ij,ij->i", part, part) for part in whitened])

    def log_densities(self, values: Array) -> Array:
        """`(pixels, classes)`, up to a constant. A class is judged by its likeliest part."""
        distances = self.distances(values)
        if np.isfinite(self.degrees):
            distances = (self.degrees + values.shape[1]) * np.log1p(distances / self.degrees)
        firsts = np.searchsorted(self.owners, range(self.class_count))
        return np.maximum.reduceat(self.log_peaks - distances / 2, firsts, axis=1)


def fit(values: Array, classes: Array, scene: Array, recipe: Recipe) -> Signatures:
    """Signatures from labelled pixels.

    `values` is `(points, bands)`, `classes` numbers their classes from 0 with none skipped,
    and `scene` is a `(pixels, bands)` sample of the scene, which sets the scale of each band.
    """
    low, high = values.min(axis=0), values.max(axis=0)
    # Cloud and undeclared fill must not set the scale.
    familiar = scene[((scene >= 2 * low - high) & (scene <= 2 * high - low)).all(axis=1)]
    familiar = np.vstack([familiar, values[:: len(values) // 2000 + 1]])
    stretch = Stretch.over(familiar, recipe.logarithmic)
    spread = np.maximum(stretch(familiar).std(axis=0), 1e-3)
    points = stretch(values) / spread

    parts = [
        (owner, part)
        for owner in range(classes.max() + 1)
        for part in _split(points[classes == owner], recipe.splits)
    ]
    owners, sizes = np.array([(owner, len(part)) for owner, part in parts]).T
    means = np.stack([part.mean(axis=0) for _, part in parts])
    scatters = np.stack([_scatter(part) for _, part in parts])
    pooled = scatters.sum(axis=0) / max(len(points) - len(parts), 1)
    pooled = 0.7 * pooled + 0.3 * np.diag(pooled.diagonal())
    covariances = (scatters + recipe.borrowed * pooled) / (sizes + recipe.borrowed)[:, None, None]

    variances, axes = np.linalg.eigh(covariances)
    variances = np.maximum(variances, recipe.least_spread**2)
    factors = np.linalg.cholesky((axes * variances[:, None]) @ axes.mT)
    log_peaks = np.log(sizes / np.bincount(classes)[owners]) - np.log(variances).sum(axis=1) / 2
    whiteners = np.tril(np.linalg.inv(factors)) / spread
    return Signatures(stretch, recipe.degrees, owners, means * spread, whiteners, log_peaks)


def _scatter(points: Array) -> Array:
    centred = points - points.mean(axis=0)
    return np.asarray(centred.T @ centred)


def _split(points: Array, times: int, least: int = 8, gap: float = 6) -> list[Array]:
    """Two-means along the main axis, kept only where the halves are `gap` spreads apart.

    Splitting classes that are merely wide made maps worse.
    """
    if not times or len(points) < 2 * least:
        return [points]
    along = points @ np.linalg.eigh(_scatter(points))[1][:, -1]
    cut = along.mean()
    for _ in range(10):
        upper = along > cut
        if not least <= upper.sum() <= len(points) - least:
            return [points]
        cut = (along[upper].mean() + along[~upper].mean()) / 2
    spread = np.sqrt((along[upper].var() + along[~upper].var()) / 2)
    if along[upper].mean() - along[~upper].mean() <= gap * spread:
        return [points]
    return _split(points[upper], times - 1) + _split(points[~upper], times - 1)
