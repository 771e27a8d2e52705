"""Whether rasters show the same place, or lie side by side."""

from collections.abc import Sequence

import numpy as np

from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Floats, Mask

# Of the smaller one. Neighbouring Landsat scenes share less, except near the poles.
_SAME_PLACE = 0.8
_EDGE_POINTS = 9  # along each side, which another projection bends


def find_boxes(grids: Sequence[Grid], on: Grid) -> Floats:
    """`(n, 4)`: each one's left, top, right and bottom in another grid's pixels, or NaN."""
    steps = np.linspace(0, 1, _EDGE_POINTS)
    outline = np.array([p for t in steps for p in ((t, 0), (t, 1), (0, t), (1, t))])
    places = (on.to_pixels(g.to_map(outline * (g.width, g.height)), g.crs) for g in grids)
    return np.array([[*one.min(axis=0), *one.max(axis=0)] for one in places]).reshape(-1, 4)


def measure_areas(boxes: Floats) -> Floats:
    return np.asarray(np.maximum(boxes[..., 2:] - boxes[..., :2], 0).prod(axis=-1))


def are_at(boxes: Floats, box: Floats) -> Mask:
    """Whether each shows the same place as one more."""
    shared = np.hstack([np.maximum(boxes, box)[:, :2], np.minimum(boxes, box)[:, 2:]])
    smaller = np.minimum(measure_areas(boxes), measure_areas(box))
    return np.asarray(measure_areas(shared) >= _SAME_PLACE * smaller)


def group_by_place(
    grids: Sequence[Grid], masks: Sequence[Grid] = ()
) -> list[tuple[list[int], list[int]]]:
    """For each place, the numbers of its grids, and of the `masks` that belong to it."""
    if len(grids) == 1 or not all(grid.georeferenced for grid in (*grids, *masks)):
        return [(list(range(len(grids))), list(range(len(masks))))]
    boxes, mask_boxes = find_boxes(grids, grids[0]), find_boxes(masks, grids[0])
    is_left, places = np.ones(len(grids), bool), []
    for number, box in enumerate(boxes):
        if is_left[number]:
            is_here = is_left & are_at(boxes, box)
            is_here[number] = True
            is_left &= ~is_here
            own_masks = np.flatnonzero(are_at(mask_boxes, box)).tolist()
            places.append((np.flatnonzero(is_here).tolist(), own_masks))
    return places
