"""Raster files, opened with listed drivers only: others, such as VRT, name further files and URLs."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.env import set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from fourlens.errors import UnreadableFile
from fourlens.imaging.pictures import read_picture
from fourlens.landcover.scenes.grid import Grid
from fourlens.scratch import Scratch
from fourlens.sources import Source

SUFFIXES = (".tif", ".tiff", ".jp2", ".png", ".jpg", ".jpeg")
_DRIVERS = ["GTiff", "JP2OpenJPEG", "PNG", "JPEG"]
_NAMED = re.compile(
    r"(?:^|[\W_])(B\d{1,2}A?|coastal|blue|green|red|nir|swir[12]?)(?:_\d+m)?$", re.IGNORECASE
)

warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)  # plain pictures are welcome
set_gdal_config("GDAL_CACHEMAX", 48 * 2**20)  # by default it grows to a twentieth of the memory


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


def bands_of(source: Source, scratch: Scratch, as_codes: bool = False) -> list[Band]:
    """A file's bands, without its alpha band. `as_codes` keeps a palette's numbers, not its colours."""
    path = scratch.on_disk(source)
    if _is_plain_picture(path, as_codes):
        path = _from_picture(source, scratch)
    with reading(source.name), open_dataset(path) as dataset:
        if any("complex" in dtype for dtype in dataset.dtypes):
            raise UnreadableFile(
                f"{source.name} holds complex numbers. Save its amplitude.", "file"
            )
        # GDAL takes the fourth of four bytes for alpha, where it is usually infrared.
        alpha = dataset.colorinterp[-1] == ColorInterp.alpha and _looks_like_alpha(dataset)
        flags = dataset.mask_flag_enums[0]
        masked = MaskFlags.per_dataset in flags and MaskFlags.alpha not in flags
        striped = dataset.block_shapes[0][1] >= dataset.width
        raster = Raster(source.name, path, Grid.of(dataset), striped, masked, alpha * dataset.count)
        from_file = _NAMED.search(source.path.stem) if dataset.count == 1 else None
        return [
            Band(
                raster,
                i + 1,
                dataset.dtypes[i],
                from_file[1] if from_file else dataset.descriptions[i],
                dataset.scales[i],
                dataset.offsets[i],
                _nodata(dataset.nodatavals[i]),
            )
            for i in range(dataset.count - alpha)
        ]


def open_dataset(path: Path, to_resample: bool = False) -> Any:
    # Resampling looks for overviews, and a file's metadata may point anywhere for those.
    options = {"OVERVIEW_LEVEL": "NONE"} if to_resample else {}
    with rasterio.Env():
        return DatasetReader(path, driver=_DRIVERS, sharing=False, **options)


@contextmanager
def reading(name: str) -> Iterator[None]:
    try:
        yield
    except RasterioError as error:
        message = f"{name} is damaged or cut short. Download or export it again."
        raise UnreadableFile(message, "file") from error


def _nodata(number: float | None) -> float | None:
    """The largest float32 is often written down with too few digits."""
    largest = float(np.finfo(np.float32).max)
    return (
        float(np.sign(number) * largest)
        if number and abs(abs(number) / largest - 1) < 1e-5
        else number
    )


def _looks_like_alpha(dataset: Any) -> bool:
    if dataset.driver == "PNG" or dataset.count != 4:
        return True
    middle = dataset.height // 2
    row = dataset.read(dataset.count, window=((middle, middle + 1), (0, dataset.width)))
    return bool(np.isin(row, (0, 1, 255, 65535)).mean() > 0.9)


def _is_plain_picture(path: Path, as_codes: bool) -> bool:
    """Pictures go through `imaging`, which turns them upright and knows more formats."""
    try:
        with open_dataset(path) as dataset:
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
    planes = np.moveaxis(read_picture(source).pixels, 2, 0)
    if (planes[0] == planes).all():
        planes = planes[:1]
    path = scratch.new_path(".tif")
    count, height, width = planes.shape
    with rasterio.open(path, "w", "GTiff", width, height, count, dtype="uint8") as dataset:
        dataset.write(planes)
    return path
