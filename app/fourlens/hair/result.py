"""The hair of one photo, in each form that is asked for."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from fourlens.hair.algorithms.contours import trace_polygons, trace_rows
from fourlens.hair.algorithms.dominant_colours import find_dominant_colours
from fourlens.hair.algorithms.foreground_estimation import estimate_foreground
from fourlens.hair.algorithms.guided_filter import estimate_matte
from fourlens.hair.algorithms.head_grouping import Heads, group_heads
from fourlens.hair.algorithms.logits import to_probability
from fourlens.hair.algorithms.recolouring import FAINT, Rgb, measure_hair, recolour
from fourlens.hair.algorithms.territories import find_territories
from fourlens.hair.reports import HairReport, Head, Point, Shade
from fourlens.io.pictures import Picture, read_picture
from fourlens.io.sources import Source
from fourlens.numeric.arrays import Floats, Integers, Mask, Pixels

_RADII_A_SIDE = 30  # the network's error at an edge grows with the hair, and so does the filter
_SOFTNESS = 6  # in grey levels: fainter edges are noise
_STRAND_REACH = 0.25  # of a head's box, to each side: loose strands are looked for this far out
_TINT = np.array([0, 200, 190])  # a colour that hair and skin seldom have
_TINT_SHARE, _PHOTO_SHARE = 0.45, 0.55
_NO_HAIR = "No hair was found: nobody is there, or they are bald or covered."


@dataclass
class Hair:
    source: Source
    picture: Picture
    """Reduced, if the photo is large: only the outputs that need it decode all of it."""
    logits: Floats
    """At the size of `picture`."""
    follows_edges: bool
    """Whether the mask is cut from the matte, or straight from the logits."""
    new_colour: Rgb
    strength: float
    """Of the new colour, from 0 to 1."""

    @cached_property
    def photo(self) -> Pixels:
        is_whole = self.picture.scale == (1, 1)
        return self.picture.pixels if is_whole else read_picture(self.source).pixels

    @cached_property
    def matte(self) -> Pixels:
        """From 0 to 255, at the photo's size."""
        return self._matte_on(self.photo)

    @property
    def mask(self) -> Mask:
        """At the photo's size."""
        if self.follows_edges:
            return self.matte > 127
        levels = cv2.convertScaleAbs(self._probability, alpha=255)
        return np.asarray(cv2.resize(levels, self.picture.size) > 127, bool)

    def cutout(self) -> Pixels:
        return np.dstack([estimate_foreground(self.photo, self.matte), self.matte])

    def recoloured(self) -> Pixels:
        """Each head is dyed by itself, so that fair and dark ones come out alike."""
        size = self.picture.size
        # The matte leaves out strands that the network only suspects.
        suspected = cv2.convertScaleAbs(self._probability, alpha=255).clip(max=FAINT)
        alpha = np.maximum(self.matte, cv2.resize(suspected, size))
        heads = group_heads(self.logits > 0)
        territories = find_territories(heads, size)
        result = self.photo.copy()
        for number, box in enumerate(heads.boxes, 1):
            around = self._around(box)
            own = np.where(territories[around] == number, alpha[around], 0)
            statistics = measure_hair(self.photo[around], own)
            if statistics is not None:
                result[around] = recolour(
                    result[around], own, statistics, self.new_colour, self.strength
                )
        return result

    def overlay(self) -> Pixels:
        blend = np.column_stack([_PHOTO_SHARE * np.eye(3), _TINT_SHARE * _TINT])
        tinted = cv2.transform(self.photo, blend)
        return np.asarray(cv2.copyTo(tinted, self.mask.view(np.uint8), self.photo.copy()), np.uint8)

    def reduced(self) -> "Hair":
        """As if the photo had the size at which its hair was found."""
        height, width = self.logits.shape
        return replace(self, picture=Picture(self.picture.pixels, (width, height)))

    def preview(self) -> Pixels:
        """Reduced, side by side: the hair marked, and the hair recoloured."""
        small = self.reduced()
        return np.hstack([small.overlay(), small.recoloured()])

    def svg(self) -> bytes:
        width, height = self.picture.size
        path = "".join(_svg_ring(ring) for piece in self.report.polygons for ring in piece)
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
            f'height="{height}"><path fill-rule="evenodd" d="{path}"/></svg>'
        ).encode()

    @cached_property
    def report(self) -> HairReport:
        """Found at the size of `picture`, and given at that of the photo."""
        mask = self._matte_on(self.picture.pixels) > 127 if self.follows_edges else self.logits > 0
        heads = self._describe_heads(group_heads(mask))
        return HairReport(
            width=self.picture.size[0],
            height=self.picture.size[1],
            found=bool(heads),
            share=round(np.count_nonzero(mask) / mask.size, 5),
            message=None if heads else _NO_HAIR,
            heads=heads,
            boundary=self._in_photo(trace_rows(mask)),
            polygons=[[self._in_photo(ring) for ring in piece] for piece in trace_polygons(mask)],
        )

    def _describe_heads(self, heads: Heads) -> list[Head]:
        described = []
        for number, box in enumerate(heads.boxes, 1):
            x, y, width, height = box
            every_other = np.s_[y : y + height : 2, x : x + width : 2]
            pixels = self.picture.pixels[every_other][heads.numbers[every_other] == number]
            shades = [
                Shade(colour=colour, share=round(share, 3))
                for colour, share in find_dominant_colours(pixels)
            ]
            scaled = (box * np.tile(self.picture.scale, 2)).round().astype(int)
            described.append(Head(box=tuple(scaled.tolist()), colours=shades))
        return described

    def _around(self, box: Integers) -> tuple[slice, slice]:
        """The photo's rows and columns in and near this box of `picture`."""
        start, sides = box[:2], box[2:]
        margin = _STRAND_REACH * sides.max()
        corners = np.array([start - margin, start + sides + margin]) * self.picture.scale
        (left, top), (right, bottom) = np.ceil(corners).clip(min=0).astype(int)
        return slice(top, bottom), slice(left, right)

    def _in_photo(self, points: Integers) -> list[Point]:
        """The photo's own pixels under the centres of these pixels of `picture`."""
        scaled = ((points + 0.5) * self.picture.scale).astype(int)
        return [(x, y) for x, y in scaled.tolist()]

    @cached_property
    def _probability(self) -> Floats:
        return to_probability(self.logits)

    def _matte_on(self, photo: Pixels) -> Pixels:
        area = np.count_nonzero(self.logits > 0)
        if not area:
            return np.zeros(photo.shape[:2], np.uint8)
        return estimate_matte(photo, self._probability, np.sqrt(area) / _RADII_A_SIDE, _SOFTNESS)


def _svg_ring(ring: list[Point]) -> str:
    """A closed path through the centres of these pixels."""
    return "M" + " ".join(f"{x + 0.5},{y + 0.5}" for x, y in ring) + "Z"
