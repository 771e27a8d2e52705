"""The ground that a classifier was trained on, so that it is not judged on the same."""

import base64
import hashlib
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from affine import Affine
from rasterio.crs import CRS
from rasterio.windows import Window

from fourlens.landcover.labels.labelled_pixels import LabelledPixels
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.scene import Scene
from fourlens.numeric.arrays import Integers, Mask

_MOST_STORED_BYTES = 2**18  # a manifest is read whenever models are listed
_DIGEST_PIXELS = 64  # no two pictures agree on so many by chance
# Just inside a pixel, so that its corners do not count as its neighbours'.
_CORNERS = np.array([[0.01, 0.01], [0.99, 0.01], [0.01, 0.99], [0.99, 0.99]])


@dataclass(frozen=True)
class Footprint:
    grid: Grid
    runs: Integers
    """`(n, 2)`: the starts and stops of runs of labelled pixels, numbered row by row. In order."""
    picture: str | None
    """A digest that stands for the place, where the scene has no georeferencing."""

    @classmethod
    def of(cls, labelled: LabelledPixels, scene: Scene, number: int) -> Self:
        """In the scene of this number among the labels'."""
        starts = labelled.pixels[labelled.scene_numbers == number] @ (1, scene.grid.width)
        runs = [np.column_stack([starts, starts + 1])]
        for masks in labelled.unthinned[number]:
            runs += [_encode_runs(mask, window, scene.grid) for window, mask in masks()]
        return cls(scene.grid, _merge_runs(np.vstack(runs)), _digest(scene))

    def to_record(self) -> dict[str, Any] | None:
        """For a model's manifest; None if it is too intricate to keep."""
        gaps = np.diff(self.runs.ravel(), prepend=0).astype("<i8")
        packed = zlib.compress(gaps.tobytes())
        if len(packed) > _MOST_STORED_BYTES:
            return None
        return {
            "size": [self.grid.width, self.grid.height],
            "transform": list(self.grid.transform)[:6],
            "crs": self.grid.crs.to_wkt() if self.grid.crs else None,
            "control_points": self.grid.control_points,
            "picture": self.picture,
            "runs": base64.b64encode(packed).decode(),
        }

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> Self:
        width, height = record["size"]
        crs = CRS.from_wkt(record["crs"]) if record["crs"] else None
        try:
            gaps = np.frombuffer(zlib.decompress(base64.b64decode(record["runs"])), "<i8")
        except zlib.error as error:
            raise ValueError("the footprint is damaged") from error
        control_points = tuple(map(tuple, record["control_points"]))
        grid = Grid(width, height, Affine(*record["transform"]), crs, control_points)
        return cls(grid, gaps.cumsum().reshape(-1, 2), record["picture"])

    def overlaps(self, pixels: Integers, scene: Scene) -> Mask | None:
        """Whether each pixel of a scene shares ground with the footprint; None if nothing tells."""
        if _digest(scene) != self.picture:
            return None
        corners = scene.grid.to_map((pixels[:, None] + _CORNERS).reshape(-1, 2))
        corners = np.floor(self.grid.to_pixels(corners, scene.grid.crs)).reshape(-1, 4, 2)
        left, top = np.maximum(corners.min(axis=1), 0).T
        right, bottom = np.minimum(corners.max(axis=1) + 1, (self.grid.width, self.grid.height)).T
        starts, stops = self.runs.T
        found = np.zeros(len(pixels), bool)
        # A coarser pixel spans several of the footprint's rows.
        while (pending := (top < bottom) & (left < right)).any():
            row = top[pending] * self.grid.width
            begun = np.searchsorted(starts, row + right[pending])
            ended = np.searchsorted(stops, row + left[pending], "right")
            found[pending] |= begun > ended
            top = top + 1
        return found


def _encode_runs(mask: Mask, window: Window, grid: Grid) -> Integers:
    rows, columns = np.nonzero(np.diff(mask, prepend=False, append=False))
    places = (rows + window.row_off) * grid.width + columns + window.col_off
    return np.asarray(places).reshape(-1, 2)


def _merge_runs(runs: Integers) -> Integers:
    starts, stops = np.sort(runs, axis=0).T
    apart = starts[1:] > stops[:-1]
    return np.column_stack([starts[np.r_[True, apart]], stops[np.r_[apart, True]]])


def _digest(scene: Scene) -> str | None:
    if scene.grid.georeferenced:
        return None
    last = scene.grid.width - 1, scene.grid.height - 1
    diagonal = np.linspace((0, 0), last, _DIGEST_PIXELS).astype(int)
    values = np.nan_to_num(scene.at(diagonal))
    return hashlib.sha256(diagonal.tobytes() + values.tobytes()).hexdigest()
