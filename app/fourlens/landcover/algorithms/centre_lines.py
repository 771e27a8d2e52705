"""Rivers' centre lines, and their widths along sections at right angles to those.

Pavelsky and Smith, "RivWidth: a software tool for the calculation of river widths from remotely
sensed imagery", 2008.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from fourlens.landcover.algorithms.homotopic_thinning import thin
from fourlens.landcover.algorithms.skeleton_pruning import Branch, measure_along, trace_branches
from fourlens.numeric.arrays import Floats, Mask, Pixels
from fourlens.numeric.kernels import kernel

_LAND, _WATER, _BRIDGE = range(3)
_STEP = 0.25  # pixels, along a section or a ray
_SPECK = 4  # pixels; a hole no larger is noise
_BOAT_WITHIN, _BOAT_WATER = 4, 0.7  # so much of a square of so many times a boat's size is water
_SLENDER = 3  # times its width: a body of water that is shorter is a pond
_POINTING, _SHORTEST_POINTING = 2, 5  # times its width, and pixels: a shorter piece points nowhere
_TAPER, _TAPER_WITHIN = 0.85, 3  # a tip this much narrower than so many radii on is in a corner
_LEAST_SMOOTHING = 2.0  # pixels; a staircase of pixels is up to 8% longer than its line
_TURNS = np.radians([0, 15, -15, 30, -30])  # that a river may make under a bridge
_OPENING = 2  # times the distance to the nearest bank: a longer half section runs into a side arm
_SUBPIXEL_BITS = 4  # of the corners that OpenCV draws


@dataclass(frozen=True)
class CentreLine:
    points: Floats
    """`(n, 2)` columns and rows, in which the first pixel's centre is 0.5, 0.5."""
    sections: Floats
    """`(m, 2, 2)`: the two banks, at about every pixel of its length."""


@dataclass(frozen=True)
class _Course:
    """A branch without the tips that bend into corners, and the smooth line through it."""

    branch: Branch
    points: Floats

    def find_end(self, ground: Pixels) -> tuple[Floats, Floats]:
        """Where the water ends straight ahead of the last point, and that direction."""
        behind = min(int(2 * self.branch.radii[-1]) + _SHORTEST_POINTING, len(self.points) - 1)
        ahead = _to_unit(self.points[-1] - self.points[-1 - behind])
        run = _march(ground, self.points[-1:].copy(), ahead[None], np.array([np.inf]), True)[0]
        return self.points[-1] + run * ahead, ahead

    def reverse(self) -> "_Course":
        return _Course(self.branch.reverse(), self.points[::-1])


def trace_centre_lines(water: Mask, gap: int, shortest: int) -> list[CentreLine]:
    """One for each reach between tips and confluences of a `(rows, columns)` mask.

    gap: the widest bridge, in pixels, that a river is joined across.
    shortest: side arms and separate pieces of fewer pixels' length are left out.
    """
    ground = np.pad(water, 1).view(np.uint8)
    _fill_boats(ground)
    courses = _trace_courses(ground, shortest)
    if gap and _span_bridges(ground, courses, gap):
        _fill_boats(ground)
        courses = _trace_courses(ground, shortest)
    lines = []
    for course in courses:
        points, (is_free_start, is_free_end) = course.points, course.branch.tips
        if is_free_start:
            points = np.vstack([course.reverse().find_end(ground)[0], points])
        if is_free_end:
            points = np.vstack([points, course.find_end(ground)[0]])
        sections = _cut_sections(ground, course)
        width = np.hypot(*(sections[:, 0] - sections[:, 1]).T).mean()
        is_alone = is_free_start and is_free_end
        if not (is_alone and measure_along(points)[-1] < max(shortest, _SLENDER * width)):
            lines.append(CentreLine(points - 1, sections - 1))  # without the padding
    return lines


def _fill_boats(ground: Pixels) -> None:
    """Holes that are small beside the water around them are no islands."""
    is_land = (ground == _LAND).view(np.uint8)
    _, holes, facts, centres = cv2.connectedComponentsWithStats(is_land, connectivity=4)
    size = facts[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1, keepdims=True)
    reach, centres = size * (_BOAT_WITHIN / 2), np.nan_to_num(centres) + 0.5
    (left, top), (right, bottom) = (
        np.round(corner).clip(0, ground.shape[::-1]).astype(int).T
        for corner in (centres - reach, centres + reach)
    )
    sums = cv2.integral(is_land)
    land = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    is_boat = land < (1 - _BOAT_WATER) * (right - left) * (bottom - top)
    is_boat |= facts[:, cv2.CC_STAT_AREA] <= _SPECK
    is_boat[[0, holes[0, 0]]] = False  # the water itself, and the land outside
    ground[is_boat[holes]] = _WATER


def _trace_courses(ground: Pixels, shortest: int) -> list[_Course]:
    distances = np.asarray(cv2.distanceTransform(ground, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), "f4")
    branches = trace_branches(thin(distances), distances, shortest)
    trimmed = (_trim_end(_trim_end(branch).reverse()) for branch in branches)
    return [_Course(branch, _smooth(branch)) for branch in trimmed]


def _trim_end(branch: Branch) -> Branch:
    """Where a river is cut off at a slant, its skeleton ends in the sharp corner."""
    if not branch.tips[1]:
        return branch
    radii, count = branch.radii, len(branch.radii)
    for last in range(count - 1, max(count // 2, 1) - 1, -1):
        behind = radii[max(last - int(_TAPER_WITHIN * radii[last]) - 1, 0) : last + 1]
        # Half a pixel is no more than the roughness of a drawn bank.
        if radii[last] + 0.5 >= _TAPER * behind.max() and radii[last] >= _TAPER * behind.mean():
            break
    return Branch(branch.pixels[: last + 1], radii[: last + 1], branch.tips)


def _smooth(branch: Branch) -> Floats:
    """The ends stay where they are, so that reaches still meet."""
    points = branch.pixels + 0.5
    spread = max(_LEAST_SMOOTHING, float(np.median(branch.radii)) / 2)
    reach = min(int(3 * spread), len(points) - 1)
    weights = np.exp(-0.5 * np.square(np.arange(-reach, reach + 1) / spread))
    longer = np.pad(points, ((reach, reach), (0, 0)), "reflect", reflect_type="odd")
    smooth = np.column_stack(
        [np.convolve(axis, weights / weights.sum(), "valid") for axis in longer.T]
    )
    smooth[[0, -1]] = points[[0, -1]]
    return smooth


def _span_bridges(ground: Pixels, courses: list[_Course], gap: int) -> bool:
    """Draw water from each tip to the water that lies just ahead of it, and say if there was any."""
    spans = []
    for course in (*courses, *map(_Course.reverse, courses)):
        branch = course.branch
        width = 2 * np.median(branch.radii[-int(_SLENDER * branch.radii[-1]) :]) - 1
        length = branch.along[-1] + branch.radii[0] + branch.radii[-1]
        is_pond = branch.tips[0] and length < max(_POINTING * width, _SHORTEST_POINTING)
        if branch.tips[1] and not is_pond:
            tip, ahead = course.find_end(ground)
            if (landing := _look_across(ground, tip, ahead, gap)) is not None:
                spans.append((tip, landing, width))
    drawn = np.zeros_like(ground)
    for tip, landing, width in spans:
        ahead = _to_unit(landing - tip)
        side = np.array([-ahead[1], ahead[0]]) * max(width - 1, 0) / 2
        start, end = tip - ahead - 0.5, landing + ahead - 0.5
        corners = np.array([start - side, start + side, end + side, end - side]) * 2**_SUBPIXEL_BITS
        cv2.fillConvexPoly(drawn, corners.round().astype(np.int32), (1,), shift=_SUBPIXEL_BITS)
    inside = np.s_[1:-1, 1:-1]
    ground[inside][(drawn[inside] > 0) & (ground[inside] == _LAND)] = _BRIDGE
    return bool(spans)


def _look_across(ground: Pixels, tip: Floats, ahead: Floats, gap: int) -> Floats | None:
    """The water beyond at most `gap` pixels of land, as straight ahead as there is any."""
    angles = np.arctan2(ahead[1], ahead[0]) + _TURNS
    rays = np.column_stack([np.cos(angles), np.sin(angles)])
    limits = np.full(len(rays), gap + 1.0)  # a slanted edge is up to a pixel further off
    starts = tip + _march(ground, np.tile(tip, (len(rays), 1)), rays, limits, True)[:, None] * rays
    runs = _march(ground, starts, rays, limits, False)
    landings = (starts + runs[:, None] * rays)[(runs > 0) & (runs < limits)]
    return np.array(landings[0], float) if len(landings) else None


def _cut_sections(ground: Pixels, course: _Course) -> Floats:
    """Those that measure this reach alone, if there are any: not at confluences, or on bridges."""
    branch, tangents = course.branch, _to_unit(np.gradient(course.points, axis=0))
    # Sections through the pixels' very centres would meet a diagonal bank only at its corners.
    shifts = np.random.default_rng(0).uniform(-1, 1, (len(tangents), 1)) * np.sqrt(0.5)
    centres, normals = branch.pixels + 0.5 + shifts * tangents, tangents[:, ::-1] * (-1, 1)
    limits = _OPENING * branch.radii.astype(float) + 1
    left, right = (_march(ground, centres, side, limits, True) for side in (normals, -normals))
    sections = np.stack([centres + left[:, None] * normals, centres - right[:, None] * normals], 1)
    is_own = (np.maximum(left, right) < limits) & (ground[*branch.pixels.T[::-1]] == _WATER)
    is_own &= left + right > 0
    along = branch.along
    if not branch.tips[0]:
        is_own &= along > branch.radii[0]
    if not branch.tips[1]:
        is_own &= along[-1] - along > branch.radii[-1]
    if is_own.any():
        return np.asarray(sections[is_own])
    across = (branch.radii - 0.5)[:, None] * normals
    return np.stack([centres + across, centres - across], axis=1)


def _to_unit(vectors: Floats) -> Floats:
    """One of no length points along the rows."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 0, vectors / np.maximum(lengths, np.finfo(float).tiny), (1.0, 0.0))


@kernel
def _march(ground: Pixels, starts: Floats, rays: Floats, limits: Floats, on_water: bool) -> Floats:
    """How far each ray stays on water, or else on land, up to its limit. Land has no edge."""
    runs = np.zeros(len(starts))
    for ray in range(len(starts)):
        while runs[ray] < limits[ray]:
            x = starts[ray, 0] + (runs[ray] + _STEP / 2) * rays[ray, 0]
            y = starts[ray, 1] + (runs[ray] + _STEP / 2) * rays[ray, 1]
            is_inside = 0 <= x < ground.shape[1] and 0 <= y < ground.shape[0]
            if (is_inside and ground[int(y), int(x)] != _LAND) != on_water:
                break
            runs[ray] += _STEP
    return runs
