"""A record in a map's file, by which two dates' maps tell the pixels whose values are the same.

A map needs it if a pixel's class depends on other pixels. It is a GeoTIFF of a byte for each pixel,
and follows the map's own last byte, where no other program looks: as a second band or picture, it
would show in a GIS.
"""

import os
import shutil
import struct
from collections.abc import Generator, Iterable
from pathlib import Path

import numpy as np
import rasterio

from fourlens.io.sources import Source
from fourlens.landcover.maps.land_map import Piece
from fourlens.landcover.maps.write_checks import check_written, checksum, storing
from fourlens.landcover.scenes.alignment import open_on_grid
from fourlens.landcover.scenes.grid import Grid
from fourlens.landcover.scenes.scene import Scene
from fourlens.runtime.scratch import Scratch

_MARK = b"fourlens fingerprints 1\n"
_FOOTER = struct.Struct(f"<Q{len(_MARK)}s")  # the record's length, and the mark
_BLOCK = 128  # pixels; hashes do not compress, so a small map must not get a large block


def record(path: Path, grid: Grid, pieces: Iterable[Piece]) -> Generator[Piece, None, None]:
    """Passes the pieces on, and writes their fingerprints to a file of their own."""
    layout = {"tiled": True, "blockxsize": _BLOCK, "blockysize": _BLOCK}
    profile = {"dtype": np.uint8, **grid.placement, **layout}
    total = 0
    with rasterio.open(path, "w", "GTiff", grid.width, grid.height, 1, **profile) as dataset:
        for piece in pieces:
            assert piece.fingerprints is not None
            dataset.write(piece.fingerprints[None], window=piece.window)
            total += checksum(piece.fingerprints)
            yield piece
    check_written(path, total)


def append(recorded: Path, map_path: Path) -> None:
    with storing(map_path), recorded.open("rb") as source, map_path.open("ab") as target:
        shutil.copyfileobj(source, target)
        target.write(_FOOTER.pack(source.tell(), _MARK))


def open_record(map_path: Path, name: str, grid: Grid) -> Scene | None:
    """To be read on a grid. None if the map has none, as after another program has saved it."""
    scratch = Scratch()
    with map_path.open("rb") as file:
        end = file.seek(-_FOOTER.size, os.SEEK_END)
        length, mark = _FOOTER.unpack(file.read())
        if mark != _MARK or length > end:
            return None
        file.seek(end - length)
        with (path := scratch.new_path(".tif")).open("wb") as copy:
            shutil.copyfileobj(file, copy)
    return open_on_grid(Source(name, path), grid, "file", scratch)
