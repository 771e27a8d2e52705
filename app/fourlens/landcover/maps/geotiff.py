"""Maps as GeoTIFFs."""

from collections.abc import Iterable, Mapping
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
import rasterio
import rasterio.shutil
from rasterio.windows import Window

from fourlens.landcover.algorithms.bayes_rule import UNOBSERVED
from fourlens.landcover.legend import REJECTED, Legend
from fourlens.landcover.maps import fingerprints
from fourlens.landcover.maps.land_map import LandMap, Piece
from fourlens.landcover.maps.write_checks import check_written, checksum, storing
from fourlens.landcover.scenes.grid import Grid
from fourlens.numeric.arrays import Integers, Pixels
from fourlens.runtime.scratch import Scratch
from fourlens.runtime.threads import cores

CLASS_TAG, REJECTED_TAG, MODEL_TAG = "CLASS_", "REJECTED", "MODEL"
_BLOCK = 512  # pixels; GDAL's own choice for a COG
_DEFLATE_LEVEL = 2  # on a map's long runs of one class, it is up to twice as fast as 1


def write_classes(
    path: Path,
    grid: Grid,
    legend: Legend,
    pieces: Iterable[tuple[Window, Pixels]],
    cog: bool = True,
    digest: str | None = None,
) -> None:
    """A GeoTIFF of class codes with their colours and names."""
    codes, colours = legend.code_table(), legend.colour_table()
    used = [*range(len(legend.names)), REJECTED, UNOBSERVED]
    tags = {
        f"{CLASS_TAG}{code}": name for code, name in zip(legend.codes, legend.names, strict=True)
    }
    tags[REJECTED_TAG] = str(codes[REJECTED])
    if digest:
        tags[MODEL_TAG] = digest
    has_palette = codes.dtype in (np.uint8, np.uint16)  # TIFF allows none for other types
    palette = {int(codes[i]): tuple(colours[i]) for i in used} if has_palette else {}
    coded = (
        (window, np.asarray(cv2.LUT(classes, codes), codes.dtype)) for window, classes in pieces
    )
    write_band(path, grid, coded, codes[UNOBSERVED], tags, palette, cog)


def write_map(land: LandMap, path: Path, cog: bool = True) -> None:
    """With the fingerprints that `compare` needs, where pixels sway one another."""

    def write(pieces: Iterable[Piece], digest: str | None) -> None:
        classes = ((piece.window, piece.classes) for piece in pieces)
        write_classes(path, land.grid, land.legend, classes, cog, digest)

    if not land.is_swayed:
        write(land.pieces(), None)
        return
    scratch = Scratch()
    recorded = scratch.new_path(".tif")
    with closing(
        fingerprints.record(recorded, land.grid, land.pieces(fingerprinted=True))
    ) as pieces:
        write(pieces, land.digest)
    fingerprints.append(recorded, path)


def write_confidence(land: LandMap, path: Path) -> None:
    pieces = ((piece.window, piece.confidence) for piece in land.pieces(graded=True))
    tags = {"MEANING": "confidence in percent; 0 is unlike every class"}
    write_band(path, land.grid, pieces, np.uint8(UNOBSERVED), tags, {}, cog=True)


def write_band(
    path: Path,
    grid: Grid,
    pieces: Iterable[tuple[Window, Integers]],
    nodata: np.generic,
    tags: Mapping[str, str],
    colours: Mapping[int, tuple[int, ...]],
    cog: bool,
) -> None:
    """A tiled GeoTIFF. A COG must be laid out from a whole one, which is left uncompressed."""
    scratch = Scratch()
    first = scratch.new_path(".tif") if cog else path
    packing = {"compress": "deflate", "bigtiff": "if_safer", "num_threads": cores()}
    layout = {"tiled": True, "blockxsize": _BLOCK, "blockysize": _BLOCK}
    profile = {"dtype": nodata.dtype, "nodata": nodata, **grid.placement, **layout}
    if not cog:
        profile |= {**packing, "zlevel": _DEFLATE_LEVEL}
    total = 0
    with storing(path):
        with rasterio.open(first, "w", "GTiff", grid.width, grid.height, 1, **profile) as dataset:
            if colours:
                dataset.write_colormap(1, colours)
            dataset.update_tags(1, **tags)
            for window, values in pieces:
                dataset.write(values[None], window=window)
                total += checksum(values)
        if cog:
            with rasterio.Env(COG_TMP_COMPRESSION="NONE", CPL_TMPDIR=str(scratch.path)):
                rasterio.shutil.copy(
                    first, path, "COG", level=_DEFLATE_LEVEL, resampling="nearest", **packing
                )
        check_written(path, total)
