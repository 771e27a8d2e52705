"""Which pixels have the same values on two dates, from the scenes or from their maps' records."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import TypeAlias

import cv2
import numpy as np
from rasterio.windows import Window

from fourlens.landcover.maps.fingerprints import open_record
from fourlens.landcover.maps.stored_map import StoredMap
from fourlens.landcover.scenes.resampling import find_nearest
from fourlens.landcover.scenes.scene import Reader, Scene
from fourlens.numeric.arrays import Integers, Mask, Pixels

Dates: TypeAlias = tuple[Scene, Scene]

_RUN = 12  # pixels in a row; so many fingerprints do not agree by chance


def open_records(earlier: StoredMap, later: StoredMap) -> Dates | None:
    """Two maps' fingerprints on the earlier's grid, if both have them and one model made them."""
    if earlier.digest != later.digest:
        return None
    one, other = (open_record(m.raster.path, m.raster.name, earlier.grid) for m in (earlier, later))
    return (one, other) if one and other else None


def share_ground(records: Dates, pairs: Iterable[tuple[Window, Pixels]], class_count: int) -> bool:
    """Whether some observed ground is the same on both dates. If not, fingerprints agree by chance."""
    run = np.ones((1, _RUN), np.uint8)
    with reading(records) as readers:
        for window, classes in pairs:
            one, other = (reader.read(window).numbers[0] for reader in readers)
            agrees = (one == other) & (classes < class_count).all(axis=0)
            if cv2.erode(agrees.view(np.uint8), run, borderValue=(0,)).any():
                return True
    return False


@contextmanager
def reading(scenes: Dates) -> Iterator[tuple[Reader, Reader]]:
    with closing(scenes[0].open_reader()) as one, closing(scenes[1].open_reader()) as other:
        yield one, other


def find_same(scenes: Dates, readers: tuple[Reader, Reader], window: Window, asked: Mask) -> Mask:
    """Which of the `asked` pixels of a window of the earlier scene have their values in the later."""
    before, after = scenes
    is_same = np.zeros_like(asked)
    rows: Integers
    columns: Integers
    if after.grid == before.grid:
        box, (rows, columns) = window, np.nonzero(asked)
    elif nearest := find_nearest(after.grid, before.grid, window):
        box, is_asked = nearest.box, asked[nearest.inside]
        asked = asked & nearest.inside
        rows = nearest.rows[is_asked]
        columns = nearest.columns[is_asked]
    else:
        return is_same
    earlier = before.values(readers[0].read(window), *np.nonzero(asked))
    is_same[asked] = (earlier == after.values(readers[1].read(box), rows, columns)).all(axis=1)
    return is_same
