"""A sample's reference labels, from the files that someone has filled in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from rasterio.windows import Window

from fourlens.errors import Mismatch, UnusableExamples
from fourlens.io import folders
from fourlens.io.sources import Source
from fourlens.landcover.labels import marks, rasters, tables, vectors
from fourlens.landcover.labels.class_field import Columns, column_key, parse_integer, read_column
from fourlens.landcover.labels.labelled_pixels import collect_labels, name_key
from fourlens.landcover.options import EstimateOptions
from fourlens.landcover.reference.sample import CLASS, DRAW, POINT, Strata, draw_sample, parse_draw
from fourlens.landcover.reports import Stratum
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.scene import Reader
from fourlens.numeric.arrays import Floats, Integers

_UNKNOWN = ("?", "-", "na", "n/a", "nan", "null", "unknown")
_MOVED = 1.0  # pixels from its pixel's centre: more than rounded coordinates move a point


@dataclass(frozen=True)
class Answers:
    strata: list[Stratum]
    own_strata: Integers
    """Each point's, in the order in which they were drawn."""
    classes: Sequence[str | None]
    """What each point is on the ground, where that has been said."""
    notes: list[str]


@dataclass(frozen=True)
class _Row:
    origin: str
    point: str
    draw: str
    name: str
    place: Floats


def read_answers(strata: Strata, options: EstimateOptions) -> Answers:
    """The sample is drawn again, so only its own points, in their own places, can count."""
    sources = list(folders.gather(options.labels))
    mains = [source for source in sources if vectors.is_main(source)]
    rows = [row for one in mains for row in _read_rows(one, sources, strata.land.grid, options)]
    if not rows:
        return _read_foreign(strata, options)
    first = rows[0]
    if (design := parse_draw(first.draw)) is None:
        raise _not_drawn(first)
    sample = draw_sample(strata, design)
    if sample.report.draw != first.draw:
        raise Mismatch(
            f"{options.labels[0].name} was drawn from another map. Give that map, or draw a new "
            "sample from this one.",
            "labels",
        )
    classes: list[str | None] = [None] * len(sample.pixels)
    for row in rows:
        number = parse_integer(row.point) or 0
        if row.draw != first.draw or not 0 < number <= len(classes):
            raise _not_drawn(row)
        if not np.abs(row.place - sample.pixels[number - 1] - 0.5).max() <= _MOVED:
            raise UnusableExamples(
                f"Point {number}, on {row.origin}, is not where it was drawn. A point that is moved "
                "is no longer random. Put it back, and save coordinates with all of their digits.",
                "labels",
            )
        if row.name and name_key(classes[number - 1] or row.name) != name_key(row.name):
            message = (
                f"Point {number} is {classes[number - 1]!r}, but {row.name!r} on {row.origin}."
            )
            raise UnusableExamples(f"{message} Give it one class.", "labels")
        classes[number - 1] = row.name or classes[number - 1]
    notes = [note for source in mains for note in vectors.notes_on(source, sources)]
    return Answers(sample.report.strata, sample.strata, _name_codes(classes, strata), notes)


def _not_drawn(row: _Row) -> UnusableExamples:
    return UnusableExamples(
        f"The `{POINT}` and `{DRAW}` on {row.origin} are not of this sample. Remove points that were "
        "added, and leave those columns as they were written.",
        "labels",
    )


def _name_codes(classes: Sequence[str | None], strata: Strata) -> list[str | None]:
    """A class may be given by its code in the map, and a skipped point by a word for "unknown"."""
    legend = strata.land.legend
    names: dict[str, str | None] = dict.fromkeys(_UNKNOWN)
    names |= dict(zip(map(str, legend.codes), legend.names, strict=True))
    names |= {name.casefold(): name for name in legend.names}
    return [name and names.get(name.casefold(), name) for name in classes]


def _read_rows(
    source: Source, beside: Sequence[Source], grid: Grid, options: EstimateOptions
) -> Iterator[_Row]:
    """None of a file that lacks a sample's columns."""
    if rasters.is_raster(source):
        return
    if vectors.is_vector(source):
        for layer in vectors.read_file(source, beside, "labels"):
            if _is_sample(layer.columns):
                centres = shapely.centroid(layer.in_pixels(grid, "labels"))
                places = np.column_stack([shapely.get_x(centres), shapely.get_y(centres)])
                origins = [f"feature {n} of {layer.name}" for n in range(1, len(places) + 1)]
                yield from _to_rows(layer.name, layer.columns, origins, places, options)
    elif _is_sample((table := tables.read_table(source)).columns):
        places, system = marks.place_points(source.name, table, grid, options)
        origins = [f"line {line} of {source.name}" for line in table.lines]
        places = np.floor(places) + 0.5 if system == "pixels" else places
        yield from _to_rows(source.name, table.columns, origins, places, options)


def _is_sample(columns: Columns) -> bool:
    return {POINT, DRAW} <= set(map(column_key, columns))


def _to_rows(
    file: str, columns: Columns, origins: list[str], places: Floats, options: EstimateOptions
) -> Iterator[_Row]:
    texts = {column_key(title): read_column(values) for title, values in columns.items()}
    field = column_key(options.class_field or CLASS)
    if field not in texts:
        message = f"{file} has no column {field!r}. Set `class_field` to the one with the classes."
        raise UnusableExamples(message, "class_field")
    draws = map(str.lower, texts[DRAW])
    for cells in zip(origins, texts[POINT], draws, texts[field], places, strict=True):
        yield _Row(*cells)


def _read_foreign(strata: Strata, options: EstimateOptions) -> Answers:
    """Points that the user says another program drew at random."""
    if not options.drawn_at_random:
        raise UnusableExamples(
            f"{options.labels[0].name} is not a sample from `landcover sample`: it lacks the columns "
            f"`{POINT}` and `{DRAW}`. Labels that someone chose give no honest interval. Draw a "
            "sample and label that, or use `evaluate` for scores alone. If another program drew "
            "these at random, set `drawn_at_random`.",
            "labels",
        )
    land = strata.land
    labelled = collect_labels(options.labels, [land.scene], options, one_class_will_do=True)
    if len(np.unique(labelled.groups)) < len(labelled.groups):
        raise UnusableExamples(
            "The pixels of a polygon, a line or a raster are no random sample. Give single points.",
            "labels",
        )

    def look(reader: Reader, box: Window, inside: Integers) -> Floats:
        return land.read(reader, box)[inside[:, 1], inside[:, 0], None].astype(float)

    values = land.scene.look_up(labelled.pixels, look)
    is_in = values == strata.values
    is_mapped = is_in.any(axis=1)
    own = is_in[is_mapped].argmax(axis=1)
    classes = [labelled.legend.names[index] for index in labelled.classes[is_mapped]]
    notes = [*labelled.notes, "The intervals hold only if these points were drawn at random."]
    if dropped := labelled.counts.on_nodata + labelled.counts.off_scene:
        notes.append(f"{dropped} points lie off the map or on unobserved ground, and are left out.")
    described = strata.describe(np.bincount(own, minlength=len(strata.names)))
    return Answers(described, own, _name_codes(classes, strata), notes)
