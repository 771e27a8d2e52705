"""A stratified random sample of a map, which can be drawn again to show that it is one."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import shapely
from pydantic import ValidationError

from fourlens.errors import Mismatch
from fourlens.io.spreadsheets import csv_bytes
from fourlens.landcover.algorithms import stratified_sampling
from fourlens.landcover.algorithms.row_counts import count_by_row
from fourlens.landcover.legend import REJECTED
from fourlens.landcover.maps import layers
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.options import SampleOptions
from fourlens.landcover.reports import Area, SampleReport, Stratum
from fourlens.landcover.scenes.grid import LON_LAT, Grid, reproject, split_window, turn_towards
from fourlens.numeric.arrays import Floats, Integers

POINT, DRAW, CLASS = "point", "draw", "class"
"""The columns of a sample's file."""

_DRAW = re.compile(r"n(\d{1,9})-m(\d{1,9})-s(\d{1,12})-[0-9a-f]+")
_DIGEST_DIGITS = 8  # no two maps of one scene share so many by chance
_STRIP = 64  # rows that are read at once
_AREA_DECIMALS = 6  # of a pixel's area, as a share of the largest
_DEGREE_DECIMALS = 8  # a millimetre


@dataclass(frozen=True)
class Strata:
    """A map's classes, and after them the ground that it saw and rejected, if there is any."""

    land: StoredMap
    names: list[str]
    values: Integers
    """What the map reads as in each."""
    counts: Integers
    """`(rows, strata)`"""
    row_areas: Floats | None

    @classmethod
    def of(cls, land: StoredMap) -> Self:
        names = [*land.legend.names, "rejected"]
        values = np.array([*range(len(land.legend.names)), REJECTED], np.uint8)
        counts = np.zeros((land.grid.height, len(values)), np.int64)
        for window, classes in land.pieces():
            counts[window.toslices()[0]] += count_by_row(classes, values)
        if (row_areas := land.grid.row_areas()) is not None:
            counts[row_areas == 0] = 0  # off the Earth
        if not counts.any():
            raise Mismatch("The map has no observed pixel. Give one that has classes.", "file")
        kept = slice(None if counts[:, -1].any() else -1)
        return cls(land, names[kept], values[kept], counts[:, kept], row_areas)

    @property
    def row_weights(self) -> Floats:
        return np.ones(len(self.counts)) if self.row_areas is None else self.row_areas

    def describe(self, points: Integers) -> list[Stratum]:
        """With so many points in each."""
        areas, is_measured = self.row_weights @ self.counts, self.row_areas is not None
        return [
            Stratum(
                **dict(Area.of(pixels, area, is_measured)),
                label=name,
                share=area / areas.sum(),
                points=count,
            )
            for name, pixels, area, count in zip(
                self.names, self.counts.sum(axis=0), areas, points, strict=True
            )
        ]


@dataclass(frozen=True)
class Sample:
    land: StoredMap
    report: SampleReport
    pixels: Integers
    """`(points, 2)` columns and rows, in the order of their numbers."""
    strata: Integers
    """Each one's place in the report's."""
    answers: Sequence[str | None] = ()
    """The classes that it has been given so far."""

    @property
    def grid(self) -> Grid:
        return self.land.grid

    def encode_csv(self) -> bytes:
        places = [{"col": column, "row": row} for column, row in self.pixels.tolist()]
        if self.grid.crs:
            lon, lat = reproject(self._centres, self.grid.crs, LON_LAT).T
            degrees = np.column_stack([turn_towards(lon, 0), lat]).round(_DEGREE_DECIMALS)
            places = [{"lon": x, "lat": y} for x, y in degrees.tolist()]
        rows = zip(self._list_features(), places, strict=True)
        return csv_bytes([{POINT: facts[POINT], **place, **facts} for (_, facts), place in rows])

    def write_geojson(self, path: Path) -> None:
        layers.write_geojson(path, self.grid, self._list_features())

    def write_geopackage(self, path: Path) -> None:
        columns = {POINT: int, CLASS: object, DRAW: object}
        layers.write_geopackage(path, self.grid, self._list_features(), "sample", "Point", columns)

    @cached_property
    def _centres(self) -> Floats:
        return self.grid.to_map(self.pixels + 0.5)

    def _list_features(self) -> Iterator[layers.Feature]:
        """Without the map's class, which would sway whoever labels them."""
        answers = self.answers or [None] * len(self.pixels)
        for number, (centre, answer) in enumerate(zip(self._centres, answers, strict=True), 1):
            yield (
                shapely.Point(centre),
                {POINT: number, CLASS: answer or "", DRAW: self.report.draw},
            )


def draw_sample(strata: Strata, options: SampleOptions) -> Sample:
    counts, weights = strata.counts, strata.row_weights
    sizes = stratified_sampling.allocate(
        weights @ counts, counts.sum(axis=0), options.size, options.fewest
    )
    # Rounded, so that the last digits of a projection's areas cannot move a point.
    chances = np.maximum((weights / weights.max()).round(_AREA_DECIMALS), 10.0**-_AREA_DECIMALS)
    own, rows, ranks = stratified_sampling.draw(counts, chances, sizes, options.seed).T

    columns, width = np.empty_like(rows), strata.land.grid.width
    strips = list(split_window(strata.land.grid.whole, width, _STRIP))
    needed = [strips[number] for number in np.unique(rows // _STRIP)]
    for window, classes in strata.land.pieces(needed):
        for point in np.flatnonzero(rows // _STRIP == window.row_off // _STRIP):
            row = classes[rows[point] - window.row_off]
            columns[point] = np.flatnonzero(row == strata.values[own[point]])[ranks[point]]

    digest = hashlib.sha256(counts.astype("<i8").tobytes()).hexdigest()[:_DIGEST_DIGITS]
    draw = f"n{options.size}-m{options.fewest}-s{options.seed}-{digest}"
    report = SampleReport(draw=draw, points=len(rows), strata=strata.describe(sizes))
    return Sample(strata.land, report, np.column_stack([columns, rows]), own)


def parse_draw(draw: str) -> SampleOptions | None:
    """The options that a sample was drawn with."""
    if not (found := _DRAW.fullmatch(draw)):
        return None
    try:
        return SampleOptions(size=int(found[1]), fewest=int(found[2]), seed=int(found[3]))
    except ValidationError:
        return None
