"""A shape's skeleton, by taking pixels away in order of their distance from its outline.

Pudney, "Distance-ordered homotopic thinning", 1998.
"""

import numpy as np

from fourlens.numeric.arrays import Floats, Integers, Mask
from fourlens.numeric.kernels import kernel


def thin(distances: Floats) -> Mask:
    """Lines one pixel wide, with the shape's parts, holes and tips.

    `distances` is `(rows, columns)`, and 0 outside the shape and all along the array's edge.
    """
    skeleton = distances > 0
    # In reading order, equally distant pixels would wear a line away from its end.
    places = np.random.default_rng(0).permutation(np.flatnonzero(skeleton))
    places = places[np.argsort(distances.ravel()[places], kind="stable")]
    while _take_away(skeleton.ravel(), places, skeleton.shape[1]):
        places = places[skeleton.ravel()[places]]
    return skeleton


@kernel
def _take_away(shape: Mask, places: Integers, width: int) -> int:
    steps = (1, 1 - width, -width, -1 - width, -1, width - 1, width, width + 1)
    taken = 0
    for place in places:
        neighbours = pieces = 0
        for turn in range(8):
            if shape[place + steps[turn]]:
                neighbours += 1
            elif turn % 2 == 0 and (
                shape[place + steps[turn + 1]] or shape[place + steps[(turn + 2) % 8]]
            ):
                pieces += 1  # Yokoi's connectivity number
        if pieces == 1 and neighbours > 1:
            shape[place] = False
            taken += 1
    return taken
