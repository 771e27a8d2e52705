"""One class of a map as rivers: centre lines with their lengths and widths."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import shapely

from fourlens.errors import InvalidOption
from fourlens.io.pictures import check_area
from fourlens.landcover.algorithms.centre_lines import CentreLine, trace_centre_lines
from fourlens.landcover.algorithms.skeleton_pruning import measure_along
from fourlens.landcover.legend import Legend
from fourlens.landcover.maps import layers
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.options import RiverOptions
from fourlens.landcover.reports import Reach, RiverReport
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Floats, Mask, Pixels
from fourlens.runtime.admission import need_memory, need_time

_BYTES_A_PIXEL, _SECONDS_A_PIXEL = 16, 1e-7  # the map is held whole, with distances and holes
_NARROW, _WIDE = 5, 95  # percentiles, so that no single boat or inlet sets them
_STRAIGHT_WITHIN = 0.2  # pixels; points that change a line by less are left out of it
_PICTURE_SIDE = 1600  # pixels: a screenful
_LAND_COLOUR, _WATER_COLOUR, _LINE_COLOUR = (238, 238, 232), (150, 196, 240), (190, 30, 45)


@dataclass(frozen=True)
class Rivers:
    report: RiverReport
    grid: Grid
    water: Mask
    lines: list[Floats]
    """In pixels, for each of the report's reaches."""

    def write_geojson(self, path: Path) -> None:
        layers.write_geojson(path, self.grid, self._list_features())

    def write_geopackage(self, path: Path) -> None:
        columns = dict.fromkeys(Reach.model_fields, float) | {"reach": int, "river": int}
        features = self._list_features()
        layers.write_geopackage(path, self.grid, features, "rivers", "LineString", columns)

    def draw(self) -> Pixels:
        scale = _PICTURE_SIDE / max(self.water.shape)
        size = np.ceil(np.multiply(self.water.shape[::-1], scale)).astype(int).tolist()
        shown = cv2.resize(self.water.view(np.uint8), size, interpolation=cv2.INTER_NEAREST_EXACT)
        picture: Pixels = np.array([_LAND_COLOUR, _WATER_COLOUR], np.uint8)[shown.astype(int)]
        lines = [(line * scale).astype(np.int32) for line in self.lines]
        cv2.polylines(picture, lines, False, _LINE_COLOUR, 2, cv2.LINE_AA)
        return picture

    def _list_features(self) -> Iterator[layers.Feature]:
        for line, reach in zip(self.lines, self.report.reaches, strict=True):
            simple = shapely.simplify(shapely.linestrings(line), _STRAIGHT_WITHIN)
            yield shapely.transform(simple, self.grid.to_map), dict(reach)


def trace_rivers(land: StoredMap, options: RiverOptions) -> Rivers:
    grid, index = land.grid, _choose_class(land.legend, options.label)
    check_area("The map", grid.width, grid.height)
    need_time(grid.width * grid.height * _SECONDS_A_PIXEL, "Tracing the rivers")
    need_memory(grid.width * grid.height * _BYTES_A_PIXEL)
    water = np.empty((grid.height, grid.width), bool)
    for window, classes in land.pieces():
        water[window.toslices()] = classes == index
    lines = trace_centre_lines(water, options.gap, options.shortest)
    is_measured = grid.row_areas() is not None
    measured = sorted(zip(_measure(lines, grid), lines, strict=True), key=lambda pair: -pair[0][0])
    paths = [line.points for _, line in measured]
    reaches = [
        Reach(
            reach=number,
            river=river,
            length=round(length, 2),
            width=round(widths.mean(), 2),
            narrowest=round(np.percentile(widths, _NARROW), 2),
            widest=round(np.percentile(widths, _WIDE), 2),
        )
        for number, (((length, widths), _), river) in enumerate(
            zip(measured, _number_rivers(paths), strict=True), 1
        )
    ]
    report = RiverReport(
        label=land.legend.names[index],
        unit="m" if is_measured else "pixels",
        length=round(sum(reach.length for reach in reaches), 2),
        rivers=len({reach.river for reach in reaches}),
        reaches=reaches,
    )
    return Rivers(report, grid, water, paths)


def _choose_class(legend: Legend, label: str | None) -> int:
    if label:
        return legend.index(label, "label")
    if len(found := legend.find_water()) != 1:
        message = f"Set `label` to the class of the rivers: one of {', '.join(legend.names)}."
        raise InvalidOption(message, "label")
    return found[0]


def _measure(lines: Sequence[CentreLine], grid: Grid) -> Iterator[tuple[float, Floats]]:
    """Each one's length and its sections' widths, on the ground if the grid tells that."""
    parts = []
    for line in lines:
        left, right = line.sections[:, 0], line.sections[:, 1]
        parts += [line.points, left, right, left + (right - left)[:, ::-1] * (-1, 1)]
    if not parts:
        return
    pixels = np.vstack(parts)
    metres = grid.to_metres(pixels)
    parts = np.split(pixels if metres is None else metres, np.cumsum([len(p) for p in parts])[:-1])
    for points, left, right, ahead in zip(*(parts[start::4] for start in range(4)), strict=True):
        # Where pixels are not square on the ground, a section is not at right angles there.
        across, along = right - left, ahead - left
        areas = np.abs(across[:, 0] * along[:, 1] - across[:, 1] * along[:, 0])
        yield (
            measure_along(points)[-1],
            areas / np.maximum(np.hypot(*along.T), np.finfo(float).tiny),
        )


def _number_rivers(paths: Sequence[Floats]) -> list[int]:
    """From 1, and the same for reaches that are connected."""
    from scipy.cluster.hierarchy import DisjointSet

    ends = [(tuple(path[0]), tuple(path[-1])) for path in paths]
    joined = DisjointSet(end for pair in ends for end in pair)
    for start, end in ends:
        joined.merge(start, end)
    numbers: dict[tuple[float, ...], int] = {}
    return [numbers.setdefault(joined[start], len(numbers) + 1) for start, _ in ends]
