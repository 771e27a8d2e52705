"""Areas and accuracies from a random sample that is stratified by a map's classes.

Olofsson et al., "Good practices for estimating area and assessing accuracy of land change", 2014.
"""

from dataclasses import dataclass

import numpy as np

from fourlens.numeric.arrays import Floats, Integers

_NORMAL_QUANTILE, _TAILS = 1.96, (0.025, 0.975)  # of a 95% interval


@dataclass(frozen=True)
class Proportion:
    value: float
    variance: float
    unit: float
    """What one point of the sample adds to it, on average."""

    @property
    def margin(self) -> float:
        """Half of the paper's 95% interval."""
        return _NORMAL_QUANTILE * float(np.sqrt(self.variance))

    @property
    def interval(self) -> tuple[float, float]:
        """A 95% interval that also holds for a rare class.

        A sample often has no point of such a class in the large strata, and the margin is then far
        too small. As in Jeffreys's interval, half a point is added on each side, and the ends are
        those of the beta distribution with that mean and variance.
        """
        from scipy.special import betaincinv

        mean = (self.value + self.unit / 2) / (1 + self.unit)
        variance = (self.variance + self.unit**2 / 2) / (1 + self.unit) ** 2
        points = max(mean * (1 - mean) / variance - 1, 1)
        low, high = betaincinv(mean * points, (1 - mean) * points, _TAILS)
        return min(float(low), self.value), max(float(high), self.value)


@dataclass(frozen=True)
class Estimates:
    cells: Floats
    """The error matrix, in shares of the map's area."""
    shares: list[Proportion]
    users: list[Proportion | None]
    """Of what the map gives each class, the share that is it. None where that is nothing."""
    producers: list[Proportion | None]
    """Of what is each class, the share that the map gives it. None where the sample has none."""
    overall: Proportion


def estimate(counts: Integers, areas: Floats) -> Estimates:
    """`counts` has a row for each class of the map, and a column for the same class on the ground.

    `areas` are the map's. A class that has any needs two points, or all of its pixels.
    """
    sizes, weights = counts.sum(axis=1), areas / areas.sum()
    within = counts / np.maximum(sizes, 1)[:, None]
    spreads = within * (1 - within) / np.maximum(sizes - 1, 1)[:, None]
    cells, variances = weights[:, None] * within, weights[:, None] ** 2 * spreads
    unit = float(weights @ (weights / np.maximum(sizes, 1)))
    shares, users, producers = [], [], []
    for i, (share, variance) in enumerate(
        zip(cells.sum(axis=0), variances.sum(axis=0), strict=True)
    ):
        shares.append(Proportion(share, variance, unit))
        users.append(Proportion(within[i, i], spreads[i, i], 1 / sizes[i]) if sizes[i] else None)
        found = cells[i, i] / share if share else 0
        spread = (1 - found) ** 2 * variances[i, i] + found**2 * (variance - variances[i, i])
        # One more point in the large strata would move it by this much.
        step = min(max(unit * found / share, 1 / counts[:, i].sum()), 1) if share else 0
        producers.append(Proportion(found, spread / share**2, step) if share else None)
    overall = Proportion(cells.trace(), variances.trace(), unit)
    return Estimates(cells, shares, users, producers, overall)
