"""Spectral signatures: the density of each class in the bands, which the Bayes rule compares."""

from dataclasses import dataclass

import numpy as np

from fourlens.landcover.algorithms.stretch import Stretch
from fourlens.numeric.arrays import Floats, Mask

_NORMAL_QUANTILE = 3.09  # at 99.9%
_UNLIKE_MARGIN = 3  # a few labels understate how much a class varies


@dataclass(frozen=True)
class Signatures:
    """A Gaussian or Student-t density of the features for each class."""

    stretch: Stretch
    degrees: float
    """Of the Student-t tails. Infinity makes them Gaussian."""
    means: Floats
    """`(classes, bands)`"""
    whiteners: Floats
    """`(classes, bands, bands)`: the inverse Cholesky factors of the covariances."""

    @property
    def covariances(self) -> Floats:
        return np.asarray(np.linalg.inv(self.whiteners.mT @ self.whiteners))

    @property
    def log_peaks(self) -> Floats:
        """Each class's log density at its mean, up to a constant."""
        return np.asarray(np.log(np.diagonal(self.whiteners, axis1=1, axis2=2)).sum(axis=1))

    @property
    def outer_distance(self) -> float:
        """The 99.9% point of chi-squared, by Wilson and Hilferty's formula."""
        bands = self.means.shape[1]
        variance = 2 / (9 * bands)
        cube_root = 1 - variance + _NORMAL_QUANTILE * np.sqrt(variance)
        return float(bands * cube_root**3)

    @property
    def unlike_distance(self) -> float:
        """The squared Mahalanobis distance past which a pixel is unlike a class."""
        return _UNLIKE_MARGIN * self.outer_distance

    def distances(self, values: Floats) -> Floats:
        """`(pixels, classes)`: squared Mahalanobis distances of `(pixels, bands)` values."""
        features = self.stretch(values)
        pairs = zip(self.means, self.whiteners, strict=True)
        whitened = ((features - mean) @ whitener.T for mean, whitener in pairs)
        return np.stack([np.einsum("ij,ij->i", one, one) for one in whitened]).T

    def is_familiar(self, distances: Floats) -> Mask:
        """Whether each pixel is like at least one class."""
        return np.asarray(distances.min(axis=1) < self.unlike_distance)

    def log_densities(self, distances: Floats) -> Floats:
        """`(pixels, classes)`, up to a constant."""
        if np.isfinite(self.degrees):
            distances = (self.degrees + self.means.shape[1]) * np.log1p(distances / self.degrees)
        return np.asarray(self.log_peaks - distances / 2)

    def log_likelihoods(self, values: Floats) -> Floats:
        """The same, of `(pixels, bands)` values."""
        return self.log_densities(self.distances(values))
