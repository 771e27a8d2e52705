"""The bands of a raster file, and what the file says about them."""

import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from PIL import UnidentifiedImageError
from rasterio.crs import CRS
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import CRSError, RasterioError

from fourlens.errors import UnreadableFile
from fourlens.io.pictures import read_picture
from fourlens.io.sources import Source
from fourlens.landcover.scenes import band_names, formats, sidecars
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Numbers
from fourlens.runtime.scratch import Scratch

_NUMBERED = re.compile(r"(Band |Layer_)\d+")  # what ENVI and ERDAS call a band with no name
_WRITTEN_PRECISION = 1e-5  # of a number that was written with six digits
_OPAQUE = (1, 2**8 - 1, 2**16 - 1)
_OPAQUE_SHARE = 0.9  # the rest is room for soft edges
_ALPHA_BLOCKS = 8  # so that no one cloud or soft edge decides


@dataclass(frozen=True)
class Raster:
    name: str
    path: Path
    grid: Grid
    striped: bool
    masked: bool
    """Whether it has a mask of its own, beyond a nodata number."""
    alpha: int
    """The number of its alpha band, or 0."""


@dataclass(frozen=True)
class Band:
    raster: Raster
    index: int
    dtype: str
    name: str | None = None
    scale: float = 1
    offset: float = 0
    nodata: float | None = None


def read_bands(
    source: Source, scratch: Scratch, as_codes: bool = False, beside: Sequence[Source] = ()
) -> list[Band]:
    """A file's bands, without its alpha band.

    `as_codes` keeps a palette's numbers, not its colours. `beside` may hold the file's sidecars.
    """
    path = sidecars.on_disk(source, beside, scratch)
    formats.check_self_contained(source.name, path)
    if _is_plain_picture(path, as_codes):
        path = _from_picture(source, scratch)
    with formats.reading(source.name), formats.open_dataset(path) as dataset:
        formats.check_complete(source.name, path, dataset)
        if any("complex" in dtype for dtype in dataset.dtypes):
            raise UnreadableFile(
                f"{source.name} holds complex numbers. Save its amplitude.", "file"
            )
        alpha = dataset.count if _has_alpha(source.name, path, dataset) else 0
        flags = dataset.mask_flag_enums[0]
        masked = MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags
        striped = dataset.block_shapes[0][1] >= dataset.width
        raster = Raster(source.name, path, _grid(path, dataset), striped, masked, alpha)
        from_file = band_names.name_in(source.path.stem) if dataset.count == 1 else None
        return [
            Band(
                raster,
                i + 1,
                dataset.dtypes[i],
                from_file or _description(dataset, i),
                dataset.scales[i],
                dataset.offsets[i],
                _nodata(dataset.nodatavals[i]),
            )
            for i in range(dataset.count - 1 if alpha else dataset.count)
        ]


def read_scattered_blocks(name: str, path: Path, indexes: Sequence[int]) -> Iterator[Numbers]:
    """All of a file's blocks, in an order in which the first few stand for the whole."""
    with formats.reading(name), formats.open_dataset(path) as dataset:
        rows, columns = np.ceil(np.divide(dataset.shape, dataset.block_shapes[0])).astype(int)
        for number in np.random.default_rng(0).permutation(rows * columns):
            yield dataset.read(indexes, window=dataset.block_window(1, *divmod(number, columns)))


def _grid(path: Path, dataset: Any) -> Grid:
    """A world file has no coordinate system, and GDAL does not read the .prj that comes with it."""
    grid = Grid.of(dataset)
    if grid.georeferenced and grid.crs is None:
        with suppress(FileNotFoundError, CRSError), rasterio.Env():
            text = path.with_suffix(".prj").read_text("latin-1")
            return replace(grid, crs=CRS.from_wkt(text))
    return grid


def _description(dataset: Any, index: int) -> str | None:
    text: str | None = dataset.descriptions[index]
    unnamed = dataset.driver in ("ENVI", "HFA") and _NUMBERED.fullmatch(text or "")
    return None if unnamed else text


def _nodata(number: float | None) -> float | None:
    """The largest float32 is often written down with too few digits."""
    largest = float(np.finfo(np.float32).max)
    if number and abs(abs(number) / largest - 1) < _WRITTEN_PRECISION:
        return float(np.sign(number) * largest)
    return number


def _has_alpha(name: str, path: Path, dataset: Any) -> bool:
    """GDAL marks the fourth of four bytes as alpha, where it is usually infrared."""
    if dataset.colorinterp[-1] != ColorInterp.alpha:
        return False
    if dataset.driver == "PNG" or dataset.count != 4:
        return True
    # Transparent pixels and fill look the same in both, so only the others tell.
    telling = (
        block[3, (block[3] > 0) & (block != block[3]).any(axis=0)]
        for block in read_scattered_blocks(name, path, dataset.indexes)
    )
    found = list(itertools.islice(filter(len, telling), _ALPHA_BLOCKS))
    return not found or bool(np.isin(np.concatenate(found), _OPAQUE).mean() > _OPAQUE_SHARE)


def _is_plain_picture(path: Path, as_codes: bool) -> bool:
    """Pictures go through `read_picture`, which turns them upright and knows more formats."""
    try:
        with formats.open_dataset(path) as dataset:
            return (
                dataset.driver in ("PNG", "JPEG")
                and dataset.dtypes[0] == "uint8"
                and not (as_codes and dataset.count == 1)
                and MaskFlags.all_valid in dataset.mask_flag_enums[0]
                and not Grid.of(dataset).georeferenced
            )
    except RasterioError:
        return True


def _from_picture(source: Source, scratch: Scratch) -> Path:
    try:
        planes = np.moveaxis(read_picture(source).pixels, 2, 0)
    except UnreadableFile as error:
        if not isinstance(error.__cause__, UnidentifiedImageError):
            raise
        if source.path.suffix.lower() in sidecars.RAW_SUFFIXES:
            fix = "If it is an ENVI file, send its .hdr with it. If not, save it as a GeoTIFF."
        else:
            fix = "Save it as a GeoTIFF."
        message = f"{source.name} is not a GeoTIFF, JPEG 2000, ERDAS or ENVI scene, or a picture."
        raise UnreadableFile(f"{message} {fix}", "file") from error
    if (planes[0] == planes).all():
        planes = planes[:1]
    path = scratch.new_path(".tif")
    count, height, width = planes.shape
    with rasterio.MemoryFile() as memory:  # GDAL itself may not notice that a disk is full
        with memory.open("GTiff", width, height, count, dtype="uint8") as dataset:
            dataset.write(planes)
        path.write_bytes(memory.getbuffer())
    return path
