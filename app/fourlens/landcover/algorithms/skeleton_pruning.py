"""A skeleton as lines between its tips and junctions, without the spurs that a rough outline makes.

Shaked and Bruckstein, "Pruning medial axes", 1998.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from fourlens.numeric.arrays import Floats, Integers, Mask

_BAY = 1.5  # times its own width: a side branch that reaches no further is a bay


@dataclass(frozen=True)
class Branch:
    pixels: Integers
    """`(n, 2)` columns and rows."""
    radii: Floats
    """Each one's distance from the outline."""
    tips: tuple[bool, bool]
    """Whether its start and its end are free, and not at a junction."""

    @property
    def along(self) -> Floats:
        return measure_along(self.pixels)

    def reverse(self) -> "Branch":
        return Branch(self.pixels[::-1], self.radii[::-1], (self.tips[1], self.tips[0]))


def measure_along(points: Floats | Integers) -> Floats:
    """How far along a line of `(n, 2)` points each of them is."""
    return np.asarray(np.r_[0, np.hypot(*np.diff(points, axis=0).T).cumsum()])


def trace_branches(skeleton: Mask, distances: Floats, shortest: float) -> list[Branch]:
    """A side branch stays if it reaches `shortest` pixels beyond the bank, and is no bay or corner."""
    lines = list(shapely.linestrings(_link_neighbours(skeleton)))
    while lines:
        lines = list(shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines))))
        branches = _describe(lines, distances)
        kept = [
            line
            for line, one in zip(lines, branches, strict=True)
            if not _is_spur(one, shortest, skeleton.shape)
        ]
        if len(kept) == len(lines):
            return branches
        lines = kept
    return []


def _link_neighbours(skeleton: Mask) -> Integers:
    """`(links, 2, 2)`. Corners are linked only where no pixel beside both links them already."""
    rows, columns = np.nonzero(skeleton)
    starts, links = np.column_stack([columns, rows]), []
    for across, down in ((1, 0), (0, 1), (1, 1), (-1, 1)):
        is_linked = skeleton[rows + down, columns + across]
        if across and down:
            is_linked &= ~skeleton[rows + down, columns] & ~skeleton[rows, columns + across]
        elif across:  # four pixels in a square are no loop
            is_linked &= ~(skeleton[rows - 1, columns] & skeleton[rows - 1, columns + 1])
        links.append(np.stack([starts[is_linked], starts[is_linked] + (across, down)], axis=1))
    return np.vstack(links)


def _describe(lines: Sequence[shapely.LineString], distances: Floats) -> list[Branch]:
    paths = [shapely.get_coordinates(line).astype(int) for line in lines]
    ends = [(tuple(path[0]), tuple(path[-1])) for path in paths]
    meeting = Counter(end for pair in ends for end in pair)
    return [
        Branch(path, distances[path[:, 1], path[:, 0]], (meeting[start] == 1, meeting[end] == 1))
        for path, (start, end) in zip(paths, ends, strict=True)
    ]


def _is_spur(branch: Branch, shortest: float, shape: tuple[int, ...]) -> bool:
    if branch.tips[0] == branch.tips[1]:
        return False
    branch = branch.reverse() if branch.tips[0] else branch
    along, bank = branch.along, branch.radii[0]
    if not (is_beyond := along > bank).any():
        return True
    reach, width = along[-1] + branch.radii[-1] - bank, 2 * np.median(branch.radii[is_beyond])
    to_edge = min(*branch.pixels[-1], *(np.subtract(shape[::-1], 1) - branch.pixels[-1]))
    if to_edge <= branch.radii[-1] + 1:  # it goes on beyond the picture, so it is no bay
        return bool(reach < bank)
    return bool(reach < max(shortest, bank, _BAY * width))
