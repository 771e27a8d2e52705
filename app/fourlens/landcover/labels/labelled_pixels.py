"""Labelled pixels with their band values."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from fourlens.errors import UnusableExamples
from fourlens.io.sources import Source
from fourlens.landcover.labels.marks import Mark, Masks
from fourlens.landcover.labels.pairing import read_marks_of_scenes
from fourlens.landcover.legend import Legend
from fourlens.landcover.options import LabelOptions
from fourlens.landcover.reports import LabelCounts
from fourlens.landcover.scenes.scene import Scene
from fourlens.numeric.arrays import Floats, Integers, Mask


@dataclass(frozen=True)
class LabelledPixels:
    legend: Legend
    values: Floats
    """`(pixels, bands)`"""
    classes: Integers
    pixels: Integers
    scene_numbers: Integers
    """Which of the scenes each pixel is in."""
    weights: Floats
    """How many labelled pixels each one stands for, since large areas are thinned."""
    groups: Integers
    """The number of the mark that each pixel came from, in order. It is one in all scenes."""
    origins: list[str]
    """Where each mark is in the user's files."""
    unthinned: list[list[Masks]]
    """For each scene. Each gives all pixels of a polygon or raster that was thinned."""
    counts: LabelCounts
    notes: list[str]

    def part(self, chosen: Mask | Integers) -> Self:
        names = ("values", "classes", "pixels", "scene_numbers", "weights", "groups")
        return replace(self, **{name: getattr(self, name)[chosen] for name in names})


def collect_labels(
    files: Sequence[Source],
    scenes: Sequence[Scene],
    options: LabelOptions,
    known: Legend | None = None,
    one_class_will_do: bool = False,
) -> LabelledPixels:
    """`known` has the classes of the map that the labels are to judge, if they are not to teach."""
    by_scene, notes = read_marks_of_scenes(files, scenes, options, known, one_class_will_do)
    marks = _number_marks(by_scene)
    named = [mark for _, _, mark in marks if mark.label.name]
    numbers, homes = (
        np.array([(n, s) for n, s, mark in marks if mark.label.name], int).reshape(-1, 2).T
    )
    legend, indices = build_legend(named)
    sizes = [len(mark.pixels) for mark in named]
    if not any(sizes):
        raise UnusableExamples(f"{files[0].name} labels no pixel of the scene.", "labels")
    pixels = np.vstack([mark.pixels for mark in named])
    if len(named) > 2 and np.ptp(pixels, axis=0).max() <= 1:
        raise UnusableExamples(
            f"All labels fall on the pixel {pixels[0, 0]},{pixels[0, 1]}. If they are in degrees, the scene "
            "needs a coordinate system, and a table needs the header `class,lon,lat`.",
            "labels",
        )
    groups, scene_numbers = np.repeat(numbers, sizes), np.repeat(homes, sizes)
    weights = np.concatenate([np.full(len(mark.pixels), mark.weights, float) for mark in named])
    values = np.empty((len(pixels), len(scenes[0].bands)))
    for number, scene in enumerate(scenes):
        if not (here := scene_numbers == number).any():
            message = f"No label lies on {scene.name}. Label it, or leave it out."
            raise UnusableExamples(message, "labels")
        values[here] = scene.at(pixels[here])
    seen = ~np.isnan(values[:, 0])
    classes = np.repeat(indices, sizes)[seen]
    totals = np.bincount(classes, weights[seen], len(legend.names))
    used = dict(zip(legend.names, map(round, totals), strict=True))
    if empty := [name for name, count in used.items() if not count]:
        raise UnusableExamples(
            f"The class {empty[0]!r} has no usable labels: all are off the scene, or on nodata or "
            "cloud. Label it on observed ground, leave it out, or drop a band with gaps from `bands`.",
            "labels",
        )
    counts = LabelCounts(
        used=used,
        on_nodata=round(weights[~seen].sum()),
        off_scene=len(set(numbers.tolist()) - set(groups.tolist())),
        without_class=len({number for number, _, mark in marks if not mark.label.name}),
    )
    return LabelledPixels(
        legend=legend,
        values=values[seen],
        classes=classes,
        pixels=pixels[seen],
        scene_numbers=scene_numbers[seen],
        weights=weights[seen],
        groups=groups[seen],
        origins=list({number: mark.origin for number, _, mark in marks}.values()),
        unthinned=[
            list(dict.fromkeys(m.unthinned for m in own if m.unthinned and m.label.name))
            for own in by_scene
        ],
        counts=counts,
        notes=notes,
    )


def _number_marks(by_scene: Sequence[Sequence[Mark]]) -> list[tuple[int, int, Mark]]:
    """Each mark with its number and its scene's, in order.

    A polygon has one number on all dates, so that it is never tested against itself.
    """
    numbers: dict[tuple[str, str, int], int] = {}
    found = []
    for scene_number, marks in enumerate(by_scene):
        met: Counter[tuple[str, str]] = Counter()  # a raster's blocks share their origin
        for mark in marks:
            met[key := (mark.origin, mark.label.name)] += 1
            found.append((numbers.setdefault((*key, met[key]), len(numbers)), scene_number, mark))
    return sorted(found, key=lambda entry: entry[0])


def build_legend(named: Sequence[Mark]) -> tuple[Legend, Integers]:
    """The classes in order of appearance, and each mark's. "Water." and "water" are one class."""
    spellings: dict[str, str] = {}
    for name, _ in Counter(mark.label.name for mark in named).most_common():
        spellings.setdefault(name_key(name), name)
    names = [spellings[name_key(mark.label.name)] for mark in named]
    ids: dict[str, int | None] = dict.fromkeys(names)
    colours: dict[str, str | None] = dict.fromkeys(names)
    for name, mark in zip(names, named, strict=True):
        code = mark.label.code
        if code is not None and ids[name] not in (None, code):
            message = f"The class {name!r} has the id {ids[name]}, but {code} on {mark.origin}."
            raise UnusableExamples(f"{message} Give it one id.", "labels")
        ids[name] = ids[name] if code is None else code
        colours[name] = colours[name] or mark.label.colour
    order = {name: index for index, name in enumerate(ids)}
    return Legend.of(ids, list(colours.values())), np.array([order[name] for name in names], int)


def name_key(name: str) -> str:
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFKC", name)))
    return printable.casefold().rstrip(".")
