"""The ways to learn classes from labels. They share the Bayes rule, and differ in its densities."""

from typing import Protocol

import numpy as np

from fourlens.landcover.algorithms.em_priors import estimate_priors
from fourlens.landcover.algorithms.signature_estimation import estimate_signatures
from fourlens.landcover.algorithms.signatures import Signatures
from fourlens.numeric.arrays import Floats, Integers


class Method(Protocol):
    name: str
    takes_context: bool
    """Whether a second step may follow, which looks at the neighbourhood."""
    estimates_priors: bool
    """Whether they depend on the scene."""

    def fit(self, values: Floats, classes: Integers, sample: Floats) -> Signatures:
        """From `(points, bands)` labelled values, and a `(pixels, bands)` sample of the scene."""

    def find_priors(self, signatures: Signatures, sample: Floats) -> Floats:
        """`(classes,)`, in proportion to the priors for the scene of this sample."""


class Robust:
    """Student-t densities of the bands' logarithms, and priors estimated from the scene."""

    name = "robust"
    takes_context = True
    estimates_priors = True

    def fit(self, values: Floats, classes: Integers, sample: Floats) -> Signatures:
        return estimate_signatures(
            values,
            classes,
            sample,
            logarithmic=True,
            degrees=4,  # tails so heavy that mixed pixels and stray labels do little harm
            borrowed=3,  # enough for a class with fewer points than bands
            least_spread=0.08,  # labels are purer than the ground that they stand for
            unlabelled=15,  # fills out a few labels, and cannot outvote many
        )

    def find_priors(self, signatures: Signatures, sample: Floats) -> Floats:
        distances = signatures.distances(sample)
        familiar = distances[signatures.is_familiar(distances)]
        priors, _ = estimate_priors(signatures.log_densities(familiar))
        return priors


class Textbook:
    """One Gaussian a class, and equal priors."""

    name = "textbook"
    takes_context = False
    estimates_priors = False

    def fit(self, values: Floats, classes: Integers, sample: Floats) -> Signatures:
        return estimate_signatures(
            values,
            classes,
            sample,
            logarithmic=False,
            degrees=np.inf,
            borrowed=0,
            least_spread=1e-3,  # only so that a singular covariance has an inverse
            unlabelled=0,
        )

    def find_priors(self, signatures: Signatures, sample: Floats) -> Floats:
        return np.ones(len(signatures.means))


METHODS: dict[str, Method] = {Robust.name: Robust(), Textbook.name: Textbook()}


def choose_method(name: str | None) -> Method:
    return METHODS[name or Robust.name]
