"""Label files as the points and polygons of a kept scene."""

from collections.abc import Iterator

import shapely

from fourlens.errors import TooLarge
from fourlens.landcover.labels.labelled_pixels import build_legend, name_key
from fourlens.landcover.labels.marks import Mark, read_marks
from fourlens.landcover.options import ImportOptions
from fourlens.landcover.reports import (
    LONGEST_NAME,
    ImportedLabels,
    KeptLabels,
    LabelChange,
    Labels,
    Shape,
)
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.workbench import pyramid
from fourlens.landcover.workbench.kept_scenes import KeptScene
from fourlens.landcover.workbench.label_changes import colours_of, find_new_shapes

_MOST_SHAPES = 20_000  # the map is fitted again to all of them at each click
_HALF_A_PIXEL = 0.5
_DECIMALS = 3  # of a pixel


def import_labels(kept: KeptScene, options: ImportOptions) -> ImportedLabels:
    """They join the scene's own. A class that it has, in any letter case, keeps its name and colour."""
    scene, before = pyramid.open_pyramid(kept.source).scene, kept.labels()
    marks, notes = read_marks(options.labels, scene, options)
    usable = [mark for mark in marks if mark.label.name and len(mark.pixels)]
    if dropped := len(marks) - len(usable):
        notes.append(f"Dropped {dropped:,} of {len(marks):,}: off the scene, or without a class.")
    legend, indices = build_legend(usable)
    spellings = {name_key(name): name for name in before.classes}
    names = [spellings.get(name_key(name), name)[:LONGEST_NAME].strip() for name in legend.names]
    shapes = [
        shape
        for mark, index in zip(usable, indices, strict=True)
        for shape in _to_shapes(mark, names[index], scene.grid)
    ]
    if len(shapes) > _MOST_SHAPES:
        raise TooLarge(
            f"That is {len(shapes):,} points and polygons, and {_MOST_SHAPES:,} can be imported. "
            "Import a part, or map the scene from its files.",
            "labels",
        )
    by_code = sorted(zip(legend.codes, names, legend.own_colours, strict=True))
    new = {name: colour for _, name, colour in by_code if name not in before.classes}
    added = Labels(classes=list(new), shapes=find_new_shapes(before, shapes))
    own_colours = {name: colour for name, colour in new.items() if colour}
    colours = colours_of(kept.change_labels(LabelChange(add=added, colours=own_colours)))
    coloured = KeptLabels(**dict(added), colours=[colours[name] for name in added.classes])
    return ImportedLabels(added=coloured, notes=notes)


def _to_shapes(mark: Mark, label: str, grid: Grid) -> Iterator[Shape]:
    """A line becomes a strip, and a raster's block the outlines of its pixels."""
    dimensions = shapely.get_dimensions(mark.geometry)
    if dimensions == 0 or len(mark.pixels) == 1:
        for centre in (mark.pixels + _HALF_A_PIXEL).tolist():
            yield Shape(label=label, points=[centre])
        return
    if mark.geometry is None:
        area = shapely.union_all(shapely.box(*mark.pixels.T, *(mark.pixels + 1).T)).simplify(0)
    elif dimensions == 1:
        area = mark.geometry.buffer(_HALF_A_PIXEL, cap_style="square", join_style="bevel")
    else:
        area = shapely.make_valid(mark.geometry)
    if not (whole := shapely.box(0, 0, grid.width, grid.height)).covers(area):
        area = area.intersection(whole)
    for part in shapely.get_parts(shapely.get_parts(area)):  # a collection may hold a multipolygon
        if part.area:
            rings = (shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(part))
            points, *holes = (ring.round(_DECIMALS).tolist() for ring in rings)
            yield Shape(label=label, points=points, holes=holes)
