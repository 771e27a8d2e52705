"""A classified scene. It is worked out window by window each time that it is read."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np
from rasterio.windows import Window

from fourlens.io.pictures import check_area
from fourlens.landcover.algorithms.bayes_rule import CLASS_PLANE, UNOBSERVED, BayesRule
from fourlens.landcover.algorithms.context_rule import REACH
from fourlens.landcover.algorithms.majority_filter import filter_by_majority
from fourlens.landcover.algorithms.row_counts import count_by_row
from fourlens.landcover.algorithms.value_hash import hash_values
from fourlens.landcover.context import MOST_CLASSES, blank_planes, find_posteriors
from fourlens.landcover.legend import REJECTED
from fourlens.landcover.model import Classifier
from fourlens.landcover.options import ClassifyOptions
from fourlens.landcover.reports import Area, ClassArea, LabelCounts, MapReport
from fourlens.landcover.scenes.grid import Grid, relative_to
from fourlens.landcover.scenes.margins import each_with_margin
from fourlens.landcover.scenes.scene import Scene, Tile
from fourlens.numeric.arrays import Floats, Integers, Pixels
from fourlens.runtime.admission import need_memory
from fourlens.runtime.progress import track

_BYTES_A_PIXEL = 10  # of a whole map: its classes, their colours and the encoded picture
_FINGERPRINTS = 256  # a byte
_DIGEST_DIGITS = 16

_Extras: TypeAlias = tuple[Floats | None, Pixels | None]


@dataclass(frozen=True)
class Piece:
    window: Window
    """Within the map."""
    classes: Pixels
    """Class indices, `REJECTED` or `UNOBSERVED`."""
    confidence: Pixels
    backdrop: Floats | None
    fingerprints: Pixels | None
    """Of each pixel's own values."""


@dataclass
class LandMap:
    scene: Scene
    classifier: Classifier
    priors: Floats
    options: ClassifyOptions
    labels: LabelCounts | None = None

    def __post_init__(self) -> None:
        self.legend = self.classifier.legend
        self.grid: Grid = self.scene.grid.part(self.scene.extent)
        # Pixels and km² of each class, then of rejected, unobserved and unlike ground.
        self._totals: Floats | None = None

    @property
    def is_swayed(self) -> bool:
        """Whether a pixel's class depends on other pixels too."""
        return bool(self.classifier.context or self.options.smooth or self._has_scenes_priors)

    @property
    def digest(self) -> str:
        """The same for the maps of any scenes by one model, with the same options."""
        signatures, context = self.classifier.signatures, self.classifier.context
        numbers = (
            signatures.means,
            signatures.whiteners,
            () if self._has_scenes_priors else self.priors,
            context.intercepts if context else (),
            self.options.smooth,
            () if self.options.reject is None else self.options.reject,
        )
        content = b"|".join(np.asarray(part, "<f4").tobytes() for part in numbers)
        return hashlib.sha256(content).hexdigest()[:_DIGEST_DIGITS]

    def pieces(
        self, graded: bool = False, backdrop_step: int = 0, fingerprinted: bool = False
    ) -> Iterator[Piece]:
        """The map, and if asked graded confidence, fingerprints and every so many pixels' values."""
        rule = BayesRule(self.classifier.signatures, self.priors, *self.scene.calibration)
        graded = graded or self.options.reject is not None
        context, scene = self.classifier.context, self.scene
        areas = self.grid.row_areas()
        if areas is None:
            areas = np.zeros(self.grid.height)
        weights = np.stack([np.ones(self.grid.height), areas])
        values = np.array([*range(len(self.legend.names)), REJECTED, UNOBSERVED], np.uint8)

        def first(tile: Tile, window: Window) -> tuple[Pixels, _Extras]:
            planes = find_posteriors(rule, tile) if context else _classify(rule, tile, graded)
            fingerprints = self._take_fingerprints(tile, window, planes) if fingerprinted else None
            return planes, (self._take_backdrop(tile, window, backdrop_step), fingerprints)

        def second(window: Window, planes: Pixels, extras: _Extras) -> tuple[Piece, Floats]:
            classes, confidence = self._finish(planes)
            if (outside := scene.outside(window)) is not None:
                classes[outside] = confidence[outside] = UNOBSERVED
            piece = Piece(relative_to(window, scene.extent), classes, confidence, *extras)
            by_value = count_by_row(piece.classes, values)
            if outside is not None:  # it is drawn as unobserved, but is no part of the map
                by_value[:, -1] -= np.count_nonzero(outside, axis=1)
            unlike = count_by_row(piece.confidence, np.zeros(1, np.uint8))
            rows, _ = piece.window.toslices()
            return piece, weights[:, rows] @ np.hstack([by_value, unlike])

        totals = np.zeros((2, len(values) + 1))
        margin = self.options.smooth + (REACH if context else 0)
        blank = blank_planes(len(self.legend.names) if context else 0)
        results = each_with_margin(scene, margin, blank, first, second)
        for piece, counted in track(results, "Mapping", len(self.scene.windows())):
            totals += counted
            yield piece
        self._totals = totals

    def array(self) -> Integers:
        """The whole map in memory, with the codes of the report and the GeoTIFF."""
        return np.asarray(cv2.LUT(self.indices(), self.legend.code_table()))

    def indices(self) -> Pixels:
        """The whole map as places in the report's `classes`, or `REJECTED` or `UNOBSERVED`."""
        check_area("The map", self.grid.width, self.grid.height)
        need_memory(_BYTES_A_PIXEL * self.grid.width * self.grid.height)
        classes = np.empty((self.grid.height, self.grid.width), np.uint8)
        for piece in self.pieces():
            classes[piece.window.toslices()] = piece.classes
        return classes

    @cached_property
    def report(self) -> MapReport:
        if self._totals is None:
            for _ in self.pieces():
                pass
        assert self._totals is not None
        is_measured = bool(self._totals[1].any())
        areas = [Area.of(pixels, km2, is_measured) for pixels, km2 in self._totals.T]
        *classes, rejected, unobserved, unlike = areas
        observed = max(sum(area.pixels for area in (*classes, rejected)), 1)
        legend, codes = self.legend, self.legend.code_table()
        rows = zip(classes, legend.names, legend.codes, legend.colours(), self.priors, strict=True)
        return MapReport(
            method=self.classifier.method.name,
            context=self.classifier.context is not None,
            width=self.grid.width,
            height=self.grid.height,
            crs=self.grid.crs.to_string() if self.grid.crs else None,
            bands=self.scene.band_names,
            classes=[
                ClassArea(
                    **dict(area),
                    label=name,
                    code=code,
                    colour=colour,
                    prior=round(prior, 6),
                    share=round(area.pixels / observed, 6),
                )
                for area, name, code, colour, prior in rows
            ],
            unobserved=unobserved,
            rejected=rejected,
            unlike_share=round(unlike.pixels / observed, 6),
            nodata_code=codes[UNOBSERVED],
            rejected_code=codes[REJECTED],
            labels=self.labels,
            notes=[*self.scene.notes, *self._note_vanished(classes)],
        )

    def _note_vanished(self, areas: list[Area]) -> list[str]:
        """A saved model's class, or one outside a clip, may well be missing."""
        if not self.labels or self.scene.area is not None:
            return []
        return [
            f"No pixel is mapped as {name!r}. Label more of it, or merge it with a class like it."
            for name, area in zip(self.legend.names, areas, strict=True)
            if not area.pixels
        ]

    @property
    def _has_scenes_priors(self) -> bool:
        return self.classifier.estimates_priors(self.options.priors)

    def _finish(self, planes: Pixels) -> tuple[Pixels, Pixels]:
        """Classes and confidence, without the margin that the planes have."""
        context, radius = self.classifier.context, self.options.smooth
        classes, confidence = context.classify(planes) if context else planes
        if self.options.reject is not None:
            classes[confidence < max(round(100 * self.options.reject), 1)] = REJECTED
        if radius:
            inner = np.s_[radius:-radius, radius:-radius]
            classes = filter_by_majority(classes, len(self.legend.names), radius)[inner]
            confidence = confidence[inner]
        return np.ascontiguousarray(classes), np.ascontiguousarray(confidence)

    def _take_fingerprints(self, tile: Tile, window: Window, planes: Pixels) -> Pixels:
        """Each of the Bayes rule's classes has its own, so that no plain change can hide."""
        count, (scale, offset, _) = len(self.legend.names), self.scene.calibration
        if self._has_scenes_priors or count > MOST_CLASSES:
            fingerprints = hash_values(tile.numbers, scale, offset, _FINGERPRINTS)
        else:
            each = (_FINGERPRINTS - 1) // count
            fingerprints = hash_values(tile.numbers, scale, offset, each)
            fingerprints += planes[CLASS_PLANE] * each
        return np.ascontiguousarray(fingerprints[relative_to(window, tile.window).toslices()])

    def _take_backdrop(self, tile: Tile, window: Window, step: int) -> Floats | None:
        if not step:
            return None
        placed = relative_to(window, self.scene.extent)
        rows, columns = relative_to(window, tile.window).toslices()
        # Every piece keeps to the same lattice of the whole map.
        rows = slice(rows.start + -placed.row_off % step, rows.stop, step)
        columns = slice(columns.start + -placed.col_off % step, columns.stop, step)
        return self.scene.values(tile, rows, columns)


def _classify(rule: BayesRule, tile: Tile, graded: bool) -> Pixels:
    planes = rule.classify(tile.numbers, graded)
    if tile.hidden is not None:
        np.copyto(planes, UNOBSERVED, where=tile.hidden)
    return planes
