"""A page that was photographed on a desk: where its corners are, and the page alone, as if scanned."""

from collections.abc import Iterator

import cv2
import numpy as np

from fourlens.documents.scans.photographs import find_print
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.numeric.resizing import downscale
from fourlens.numeric.vectors import normalise

_WHITE, _BLACK = 250, 12  # as scanners and programs make them, and cameras do not
_LIGHTEST_DESK = 235
_SEARCH_SIDE = 400  # lengths below are in pixels of the photo at this size
_PRINT = np.ones((5, 5), np.uint8)  # closing with this takes the text off the paper
_DESK_AND_PAPER = (10, 97)  # percentiles of the photo's greys
_THRESHOLDS = 10  # tried between the desk's grey and the paper's
_EDGE_STEEPNESS = (16, 28, 60)  # Canny's thresholds, from a pale desk to a grainy one
_SNAP_REACH = 8  # how far a region's side may lie from the paper's edge
_AREAS = (0.08, 0.95)  # of the photo: from a receipt to a page that all but fills it
_LEAST_FILL = 0.93  # of its four-sided frame; paper curls a little
_PROBES, _PROBE_REACH = 24, 4  # along each side, and how far in and out of it
_LEAST_STEP = 8  # grey levels by which the paper is lighter than the desk just beside it
_LEAST_SUPPORT = 0.75  # the share of each side that shows that step
_MOST_SIDES_OUTSIDE = 1
_LEAST_SLANT = 0.02  # radians; a box that was printed or drawn is square with its page
_MOST_PRINT_OUTSIDE = 6  # tiles: a word or two, or what a desk's clutter passes for
_TRIM = 0.006  # of each side, so that no sliver of the desk stays
_LIGHT_SIDE, _LIGHT_WINDOW = 128, np.ones((9, 9), np.uint8)  # light varies slowly
_DEEPEST_SHADOW = 0.45  # of the paper's brightness; anything darker is print
_GRAIN = 0.93  # of the paper's brightness: what is lighter turns white


def may_show_desk(photo: Pixels) -> bool:
    """Quick, and false of nearly all scans."""
    rim = np.concatenate([photo[0], photo[-1], photo[:, 0], photo[:, -1]])
    return min(photo.shape) > _SEARCH_SIDE / 2 and bool(np.median(rim) < _LIGHTEST_DESK)


def find_corners(photo: Pixels) -> Floats | None:
    """`(4, 2)`: x and y as shares of the photo, clockwise from the top left. None if there is no page."""
    bare = cv2.morphologyEx(downscale(photo, _SEARCH_SIDE), cv2.MORPH_CLOSE, _PRINT)
    bare = np.asarray(cv2.GaussianBlur(bare, (0, 0), 1), np.uint8)
    frames = [_snap(bare, f) for region in _regions(bare) if (f := _frame(region)) is not None]
    judged = [(_support(bare, frame), frame) for frame in frames]
    # Support decides between outlines of one thing, and area between a page and a box on it.
    pages = [(s * cv2.contourArea(frame), frame) for s, frame in judged if s >= _LEAST_SUPPORT]
    if not pages:
        return None
    corners = max(pages, key=lambda page: page[0])[1]
    shares = np.asarray((corners + 0.5) / bare.shape[::-1], np.float32)
    return (
        shares
        if _is_photographed(bare, corners) and not _has_print_outside(photo, shares)
        else None
    )


def flatten(photo: Pixels, corners: Floats, long_side: int) -> Pixels:
    """The page with square corners and even light."""
    places = (corners * photo.shape[::-1]).astype(np.float32)
    top, right, bottom, left = np.linalg.norm(np.roll(places, -1, axis=0) - places, axis=1)
    shape = np.array([top + bottom, left + right])
    size = np.maximum(shape * long_side / shape.max(), 1).round()
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * (1 + 2 * _TRIM) - _TRIM
    matrix = cv2.getPerspectiveTransform(places, (square * size).astype(np.float32))
    page = cv2.warpPerspective(
        photo, matrix, size.astype(int).tolist(), None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE
    )
    return _even_light(np.asarray(page, np.uint8))


def _regions(bare: Pixels) -> Iterator[Pixels]:
    """Masks, of which one likely shows the page: by its brightness, or else as what edges enclose."""
    desk, paper = np.percentile(bare, _DESK_AND_PAPER)
    for threshold in np.linspace(desk, paper, _THRESHOLDS + 2)[1:-1]:
        yield (bare > threshold).view(np.uint8)
    for steepness in _EDGE_STEEPNESS:
        edges = cv2.dilate(cv2.Canny(bare, steepness / 2, steepness), _PRINT)
        yield (edges == 0).view(np.uint8)


def _frame(mask: Pixels) -> Floats | None:
    """The corners of the largest region with four sides, clockwise from the top left."""
    opened = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _PRINT)
    outlines = cv2.findContours(opened, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    for outline in sorted(outlines, key=cv2.contourArea, reverse=True):
        area, hull = cv2.contourArea(outline), cv2.convexHull(outline).astype(np.float32)
        if not _AREAS[0] < area / mask.size < _AREAS[1] or len(hull) < 4:
            continue
        corners = np.reshape(cv2.approxPolyN(hull, 4, ensure_convex=True), (-1, 2))
        if len(corners) == 4 and area > _LEAST_FILL * cv2.contourArea(corners):
            across, down = (corners - corners.mean(axis=0)).T
            clockwise = corners[np.argsort(np.arctan2(down, across))]
            return np.asarray(
                np.roll(clockwise, -clockwise.sum(axis=1).argmin(), axis=0), np.float32
            )
    return None


def _snap(bare: Pixels, corners: Floats) -> Floats:
    """With each side moved to the line along which the paper falls off most steeply."""
    lines, steps = [], np.arange(-_SNAP_REACH, _SNAP_REACH + 1)
    for along, inward in _probe_sides(corners):
        rises = np.diff([_grey_at(bare, along + step * inward) for step in steps], axis=0)
        if not np.isnan(rises).all(axis=0).any() and not np.isnan(rises[_SNAP_REACH // 2]).all():
            along = along + (steps[np.nanargmax(rises, axis=0), None] + 0.5) * inward
        across, down, x, y = cv2.fitLine(
            along.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.01
        ).ravel()
        lines.append(np.cross([x, y, 1], [x + across, y + down, 1]))
    meetings = np.cross(np.roll(lines, 1, axis=0), lines)
    if not meetings[:, 2].all():  # two sides in a row are parallel
        return corners
    return np.asarray(meetings[:, :2] / meetings[:, 2:], np.float32)


def _probe_sides(corners: Floats) -> Iterator[tuple[Floats, Floats]]:
    """For each side, places along it, and the direction to the inside."""
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        yield np.linspace(start, end, _PROBES + 2)[1:-1], normalise((end - start)[::-1] * (-1, 1))


def _support(bare: Pixels, corners: Floats) -> float:
    """The share of its weakest side along which the inside is lighter than the outside."""
    shares = []
    for along, direction in _probe_sides(corners):
        inward = _PROBE_REACH * direction
        inside, outside = _grey_at(bare, along + inward), _grey_at(bare, along - inward)
        seen = ~np.isnan(inside - outside)
        if seen.mean() > 0.5:
            shares.append(np.mean((inside - outside)[seen] >= _LEAST_STEP))
    return float(min(shares)) if len(shares) >= 4 - _MOST_SIDES_OUTSIDE else 0


def _grey_at(photo: Pixels, places: Floats) -> Floats:
    """NaN outside the photo."""
    x, y = places.round().astype(int).T
    is_inside = (x >= 0) & (x < photo.shape[1]) & (y >= 0) & (y < photo.shape[0])
    return np.where(is_inside, photo[y % photo.shape[0], x % photo.shape[1]], np.nan)


def _is_photographed(bare: Pixels, corners: Floats) -> bool:
    """Its paper is not pure white, or else it lies aslant on a ground that is not pure black.

    That rules out a slide with a white box on it, and a scan with a black rim.
    """
    inside = cv2.fillConvexPoly(np.zeros_like(bare), corners.round().astype(np.int32), (1,)) > 0
    if np.median(bare[inside]) < _WHITE:
        return True
    sides = np.abs(np.roll(corners, -1, axis=0) - corners)
    slant = (sides.min(axis=1) / sides.max(axis=1)).max()
    return bool(slant > _LEAST_SLANT and np.median(bare[~inside]) > _BLACK)


def _has_print_outside(photo: Pixels, corners: Floats) -> bool:
    """Then the frame is a box on a tinted form, or one slip of several, and cropping would lose words."""
    printed = find_print(photo)
    frame = (corners * printed.shape[::-1]).astype(np.int32)
    inside = cv2.fillConvexPoly(np.zeros(printed.shape, np.uint8), frame, (1,))
    inside = cv2.dilate(inside, np.ones((3, 3), np.uint8))
    return int(np.count_nonzero(printed & (inside == 0))) > _MOST_PRINT_OUTSIDE


def _even_light(page: Pixels) -> Pixels:
    paper = cv2.morphologyEx(downscale(page, _LIGHT_SIDE), cv2.MORPH_CLOSE, _LIGHT_WINDOW)
    light = np.maximum(cv2.GaussianBlur(paper, (0, 0), 2), round(_DEEPEST_SHADOW * paper.max()))
    evened = cv2.divide(page, cv2.resize(light, page.shape[::-1]), scale=255 / _GRAIN)
    return np.asarray(evened, np.uint8)
