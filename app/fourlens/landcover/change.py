"""What changed between two dates' maps."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from rasterio.windows import Window

from fourlens.errors import Mismatch
from fourlens.io.pictures import check_area
from fourlens.io.sources import Source
from fourlens.landcover import unchanged
from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.legend import Legend
from fourlens.landcover.maps import geotiff
from fourlens.landcover.maps.land_map import LandMap
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.reports import Area, ChangeReport, ClassChange
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Floats, Pixels
from fourlens.runtime.scratch import Scratch

_NEITHER, _GAINED, _LOST, _KEPT = range(4)
_UNTOLD = (
    "In these maps a change can sway pixels whose own values stayed the same. To leave those out, "
    "compare two maps of one `model` and the same options as fourlens wrote them, or the two scenes."
)
_CHANGES = Legend(["neither", "gained", "lost", "kept"], [_NEITHER, _GAINED, _LOST, _KEPT])
CHANGE_COLOURS = dict(zip(_CHANGES.names, _CHANGES.colours(), strict=True))


@dataclass(frozen=True)
class Change:
    grid: Grid
    notes: list[str]
    names: list[str]
    shown: int
    """The place in `names` of the class whose change the pictures show."""
    read_pairs: Callable[[], Iterator[tuple[Window, Pixels]]]
    """Gives windows of both dates as places in `names`, with `len(names)` where there is no class."""
    scratch: Scratch | None = None
    """Holds the maps, if they were made for this."""

    @cached_property
    def report(self) -> ChangeReport:
        areas, size = self.grid.row_areas(), len(self.names) + 1
        table = np.zeros((2, size, size))  # pixels and km², from each class to each
        for window, (before, after) in self.read_pairs():
            cells = (before.astype(np.intp) * size + after).ravel()
            table[0] += np.bincount(cells, minlength=size**2).reshape(size, size)
            if areas is not None:
                weights = np.repeat(areas[window.toslices()[0]], window.width)
                table[1] += np.bincount(cells, weights, size**2).reshape(size, size)

        def area(total: Floats) -> Area:
            return Area.of(total[0], total[1], is_measured=areas is not None)

        seen = table[:, :-1, :-1]
        classes = [
            ClassChange(
                label=name,
                gained=area(seen[:, :, i].sum(axis=1) - seen[:, i, i]),
                lost=area(seen[:, i].sum(axis=1) - seen[:, i, i]),
                kept=area(seen[:, i, i]),
                unobserved=area(table[:, i, -1] + table[:, -1, i]),
            )
            for i, name in enumerate(self.names)
        ]
        unobserved = area(table.sum(axis=(1, 2)) - seen.sum(axis=(1, 2)))
        label = self.names[self.shown]
        return ChangeReport(label=label, classes=classes, unobserved=unobserved, notes=self.notes)

    def write_geotiff(self, path: Path) -> None:
        geotiff.write_classes(path, self.grid, _CHANGES, self._find_changes())

    def draw(self) -> Pixels:
        grid = self.grid
        check_area("The map", grid.width, grid.height)
        picture = np.empty((grid.height, grid.width, 4), np.uint8)
        for window, changes in self._find_changes():
            picture[window.toslices()] = _CHANGES.colour_table()[changes]
        return picture

    def _find_changes(self) -> Iterator[tuple[Window, Pixels]]:
        for window, classes in self.read_pairs():
            before, after = classes == self.shown
            changes = np.full(before.shape, _NEITHER, np.uint8)
            changes[after] = _GAINED
            changes[before] = _LOST
            changes[before & after] = _KEPT
            changes[(classes == len(self.names)).any(axis=0)] = UNOBSERVED
            yield window, changes


def detect_change(before: Source, after: Source, label: str | None) -> Change:
    """Between two maps. A pixel whose values were the same keeps its class, if they tell which."""
    earlier = StoredMap.open(before)
    later = StoredMap.open(after, earlier.grid)
    change = _pair(earlier, later, label)
    if not (earlier.digest or later.digest):
        return change
    if records := unchanged.open_records(earlier, later):
        if not unchanged.share_ground(records, change.read_pairs(), len(change.names)):
            return change
        return _hold(change, records)
    return replace(change, notes=[*change.notes, _UNTOLD])


def compare_lands(before: LandMap, after: LandMap, label: str | None) -> Change:
    """Two dates under one classifier."""
    scratch = Scratch()

    def store(land: LandMap, grid: Grid | None = None) -> StoredMap:
        pieces = ((piece.window, piece.classes) for piece in land.pieces())
        path = scratch.new_path(".tif")
        geotiff.write_classes(path, land.grid, land.legend, pieces, cog=False)
        return StoredMap.open(Source(land.scene.name, path), grid)

    earlier = store(before)
    change = _pair(earlier, store(after, earlier.grid), label)
    notes = [*change.notes, *dict.fromkeys([*before.scene.notes, *after.scene.notes])]
    change = replace(change, notes=notes, scratch=scratch)
    return _hold(change, (before.scene, after.scene))


def _hold(change: Change, scenes: unchanged.Dates) -> Change:
    """A pixel that is the same in both scenes keeps its earlier class."""

    def read_pairs() -> Iterator[tuple[Window, Pixels]]:
        with unchanged.reading(scenes) as readers:
            for window, classes in change.read_pairs():
                is_seen = (classes < len(change.names)).all(axis=0)
                if (differs := is_seen & (classes[0] != classes[1])).any():
                    is_same = unchanged.find_same(scenes, readers, window, differs)
                    classes[1][is_same] = classes[0][is_same]
                yield window, classes

    return replace(change, read_pairs=read_pairs)


def _pair(earlier: StoredMap, later: StoredMap, label: str | None) -> Change:
    """Classes are matched by name, so the two maps may number them differently."""
    maps, grid = [earlier, later], earlier.grid
    before, after = earlier.raster, later.raster
    legends = [dict(zip(one.legend.codes, one.legend.names, strict=True)) for one in maps]
    keys = list(dict.fromkeys(name.casefold() for legend in legends for name in legend.values()))
    spelling = {name.casefold(): name for legend in legends[::-1] for name in legend.values()}
    if len(keys) == sum(map(len, legends)):
        raise Mismatch(
            f"{before.name} and {after.name} have no class in common. Map both with the same names.",
            "file",
        )
    merged = Legend.of(dict.fromkeys(spelling[key] for key in keys))
    indices = [[keys.index(name.casefold()) for name in one.legend.names] for one in maps]
    notes = [f"{before.name} is taken as the earlier map, and {after.name} as the later."]
    if after.grid != grid:
        notes.append(f"{after.name} was resampled to the grid of {before.name}.")
    for index in set(indices[0]) ^ set(indices[1]):
        notes.append(
            f"Only one of the maps has the class {merged.names[index]!r}. Was it named otherwise?"
        )
    if label and label.casefold() not in keys:  # it may be a code of the earlier map
        label = {str(code): name for code, name in legends[0].items()}.get(label, label)
    tables = np.full((2, 256), len(keys), np.uint8)
    for table, own in zip(tables, indices, strict=True):
        table[: len(own)] = own

    def read_pairs() -> Iterator[tuple[Window, Pixels]]:
        dates = (one.pieces(earlier.scene.windows()) for one in maps)
        for (window, first), (_, second) in zip(*dates, strict=True):
            yield window, np.stack([tables[0][first], tables[1][second]])

    return Change(
        grid, notes, merged.names, merged.index(label, "label") if label else 0, read_pairs
    )
