"""Work that needs a margin around each window, without reading any part of a file twice.

A margin reaches into eight more of a file's blocks, so reading each window with its own would
decode a JPEG 2000 scene nine times. What was worked out for a window is kept for its neighbours.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import TypeAlias, TypeVar

import numpy as np
from rasterio.windows import Window

from fourlens.landcover.scenes.grid import grow, relative_to
from fourlens.landcover.scenes.scene import Reader, Scene, Tile
from fourlens.numeric.arrays import Pixels
from fourlens.runtime.threads import on_cluster, parallel_map

Extra = TypeVar("Extra")
T = TypeVar("T")
Cell: TypeAlias = tuple[Window, Pixels]
"""A part of the scene, and its `(planes, rows, columns)`."""

_HELD_BYTES = 60 * 2**20  # for one row of windows; a wider scene is taken in panels


def each_with_margin(
    scene: Scene,
    margin: int,
    blank: Pixels,
    first: Callable[[Tile, Window], tuple[Pixels, Extra]],
    second: Callable[[Window, Pixels, Extra], T],
) -> Iterator[T]:
    """`second` of each window, with the planes that `first` gave for it and its margin.

    `first` gets a tile that holds a window, and gives the tile's planes and whatever else `second`
    needs of that window. Beyond the scene, each plane has its value in `blank`.
    """

    def alone(reader: Reader, window: Window) -> T:
        tile = reader.read(grow(window, margin).intersection(scene.grid.whole))
        planes, extra = first(tile, window)
        if margin:
            planes = assemble(grow(window, margin), [(tile.window, planes)], blank)
        return second(window, planes, extra)

    if not margin or on_cluster():
        yield from scene.each_anywhere(alone)
        return

    def finish(task: tuple[Window, list[Cell], Extra]) -> T:
        window, cells, extra = task
        return second(window, assemble(grow(window, margin), cells, blank), extra)

    for windows in _split_into_panels(scene.windows(), len(blank)):
        yield from parallel_map(finish, _gather_neighbours(scene, windows, margin, first))


def _split_into_panels(windows: Sequence[Window], planes: int) -> Iterator[list[Window]]:
    corner = windows[0]
    width = corner.width * max(_HELD_BYTES // (planes * corner.width * corner.height), 1)

    def panel_of(window: Window) -> int:
        return int((window.col_off - corner.col_off) // width)

    for _, panel in itertools.groupby(sorted(windows, key=panel_of), panel_of):
        yield list(panel)


def _gather_neighbours(
    scene: Scene,
    windows: list[Window],
    margin: int,
    first: Callable[[Tile, Window], tuple[Pixels, Extra]],
) -> Iterator[tuple[Window, list[Cell], Extra]]:
    """Each window of a panel, as soon as the cells that cover its margin are there."""
    panel_top, _, panel_left, _ = _edges(windows[0])
    _, panel_bottom, _, panel_right = _edges(windows[-1])

    def work(reader: Reader, window: Window) -> tuple[Window, Cell, Extra]:
        top, bottom, left, right = _edges(window)
        cell = Window.from_slices(  # the outermost reach past the panel
            (
                max(top - margin, 0) if top == panel_top else top,
                bottom + margin if bottom == panel_bottom else bottom,
            ),
            (
                max(left - margin, 0) if left == panel_left else left,
                right + margin if right == panel_right else right,
            ),
        ).intersection(scene.grid.whole)
        planes, extra = first(reader.read(cell), window)
        return window, (cell, planes), extra

    held: list[Cell] = []
    waiting: list[tuple[Window, Extra]] = []
    for newest, cell, extra in scene.each(work, windows):
        held.append(cell)
        waiting.append((newest, extra))
        _, reached_bottom, _, reached_right = _edges(newest)
        while waiting:
            _, bottom, _, right = _edges(grow(waiting[0][0], margin))
            if (
                min(bottom, panel_bottom) > reached_bottom
                or min(right, panel_right) > reached_right
            ):
                break
            window, extra = waiting.pop(0)
            yield window, list(held), extra
            held = list(_still_needed(held, window, margin))


def _still_needed(held: list[Cell], done: Window, margin: int) -> Iterator[Cell]:
    """Of a cell that the windows have passed, only its lowest rows are, for the row below."""
    done_top, done_bottom, _, done_right = _edges(done)
    for cell, planes in held:
        top, bottom, left, right = _edges(cell)
        if bottom <= done_top - margin:
            continue
        lowest = done_bottom - margin
        if right <= done_right - margin and top < lowest < bottom <= done_bottom:
            cell = Window.from_slices((lowest, bottom), (left, right))
            planes = planes[:, lowest - top :].copy()
        yield cell, planes


def assemble(window: Window, cells: Sequence[Cell], blank: Pixels) -> Pixels:
    planes = np.empty((len(blank), window.height, window.width), np.uint8)
    planes[:] = blank[:, None, None]
    top, bottom, left, right = _edges(window)
    for cell, own in cells:
        cell_top, cell_bottom, cell_left, cell_right = _edges(cell)
        if cell_top < bottom and top < cell_bottom and cell_left < right and left < cell_right:
            shared = cell.intersection(window)
            part = own[:, *relative_to(shared, cell).toslices()]
            planes[:, *relative_to(shared, window).toslices()] = part
    return planes


def _edges(window: Window) -> tuple[int, int, int, int]:
    """Top, bottom, left and right."""
    left, top = window.col_off, window.row_off
    return top, top + window.height, left, left + window.width
