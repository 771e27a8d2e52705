"""The small files beside a raster that hold its nodata number, its mask or its place."""

from collections.abc import Sequence
from pathlib import Path

from fourlens.io.sources import Source
from fourlens.runtime.scratch import Scratch

PICTURE_SUFFIXES = (".tif", ".tiff", ".jp2", ".png", ".jpg", ".jpeg")
RAW_SUFFIXES = (".img", ".dat", ".bsq", ".bil", ".bip", ".raw", ".bin", "")
"""Those that ENVI's data files usually have."""

_WORLD_FILES = (
    ".tfw",
    ".tifw",
    ".tiffw",
    ".j2w",
    ".jp2w",
    ".pgw",
    ".pngw",
    ".jgw",
    ".jpgw",
    ".jpegw",
    ".wld",
)
_AFTER_THE_NAME = (".aux.xml", ".msk", ".hdr")
_AFTER_THE_STEM = (*_WORLD_FILES, ".prj", ".hdr")
# Overviews, statistics and styles change no pixel, and some of them can name other files.
_UNUSED = (".ovr", ".rrd", ".aux", ".ige", ".enp", ".sta", ".xml", ".qml", ".vat.dbf", ".vat.cpg")
TIFF_HEADS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")


def is_sidecar(source: Source) -> bool:
    return source.name.lower().endswith((*_AFTER_THE_NAME, *_AFTER_THE_STEM, *_UNUSED))


def has_envi_header(source: Source, beside: Sequence[Source]) -> bool:
    return any(name.endswith(".hdr") for name in _belonging_to(source, beside))


def on_disk(source: Source, beside: Sequence[Source], scratch: Scratch) -> Path:
    """A path to the raster, with those of `beside` that belong to it where GDAL looks for them."""
    path, found = source.on_disk(scratch), _belonging_to(source, beside)
    if all(_lies_in(path.parent, sidecar) for sidecar in found.values()):
        return path
    folder = scratch.new_path()
    folder.mkdir()
    for name, sidecar in found.items():
        # GDAL opens a mask with any of its drivers.
        if not name.endswith(".msk") or sidecar.read(4) in TIFF_HEADS:
            sidecar.copy_to(folder / name)
    link = folder / _plain_name(source)
    link.symlink_to(path)
    return link


def _lies_in(folder: Path, source: Source) -> bool:
    content = source.content
    return isinstance(content, Path) and content.resolve() == folder / source.path.name


def _plain_name(source: Source) -> str:
    """The suffix decides which world file GDAL looks for. No other part of the name is used."""
    suffix = source.path.suffix.lower()
    return "raster" + (suffix if suffix in PICTURE_SUFFIXES else ".dat")


def _belonging_to(source: Source, beside: Sequence[Source]) -> dict[str, Source]:
    """A raster's sidecars, under the names that they have beside its plain name."""
    wanted = list_names(source)
    return {wanted[key]: other for other in beside if (key := other.name.lower()) in wanted}


def list_names(source: Source) -> dict[str, str]:
    """Those that its sidecars may have, in lower case, each with its name beside the plain one."""
    name, suffix = source.name.lower(), source.path.suffix.lower()
    stem, plain = name.removesuffix(suffix), Path(_plain_name(source))
    wanted = {name + end: plain.name + end for end in _AFTER_THE_NAME}
    wanted |= {stem + end: plain.stem + end for end in _AFTER_THE_STEM}
    if suffix not in RAW_SUFFIXES:  # it is the header of another file with this stem
        del wanted[stem + ".hdr"]
    return wanted
