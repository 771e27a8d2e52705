"""The tiles in a user's files, which may be Sentinel-2 or Landsat downloads."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from xml.etree import ElementTree

from fourlens.errors import UnreadableFile
from fourlens.io.sources import Source
from fourlens.landcover.scenes import band_names, landsat, loose_bands, quality, sentinel, sidecars
from fourlens.landcover.scenes.members import Member, list_members
from fourlens.landcover.scenes.offers import Contents, QualityLayer
from fourlens.runtime.scratch import Scratch

_LANDSAT_ENDING = "_mtl"


@dataclass(frozen=True)
class Download:
    title: str
    metadata: Source | None
    members: Sequence[Member]


def list_contents(
    files: Sequence[Source], scratch: Scratch, as_listed: bool = False
) -> list[Contents]:
    """One for each download, or for each place that loose rasters show.

    `as_listed` offers the bands that release 0.1.0 did, which its models count and name.
    """
    members = list_members(files, scratch)
    if as_listed:
        members = [one for one in members if not _is_newer_metadata(one)]
    downloads = [one for one in find_downloads(members) if one.metadata or not as_listed]
    if downloads:
        tiles = [_read_download(download, as_listed) for download in downloads]
    else:
        tiles = loose_bands.list_tiles(members, scratch, as_listed)
    empty = [tile.name for tile in tiles if not tile.offers] if tiles else [files[0].name]
    if empty:
        if sidecars.is_sidecar(files[0]) and len(files) == 1:
            fix = "Send the raster that it belongs to as well."
        else:
            fix = "Send GeoTIFFs or pictures."
        name = empty[0] if len(tiles) > 1 else files[0].name
        raise UnreadableFile(f"{name} holds no bands. {fix}", "file")
    return [replace(tile, layers=_keep_finest(tile.layers)) for tile in tiles]


def find_downloads(members: Sequence[Member], alone_takes_all: bool = True) -> list[Download]:
    """Each Landsat scene that has metadata, and each SAFE folder, which need not.

    With `alone_takes_all`, the only download has all of the files, wherever they lie.
    """
    found: dict[tuple[PurePosixPath, str], Source | None] = {}  # by folder and Landsat's prefix
    for member in members:
        if member.is_metadata:
            stem = member.source.path.stem
            prefix = stem[: -len(_LANDSAT_ENDING)] if _is_landsat(member.source) else ""
            found.setdefault((member.folder, prefix), member.source)
    for member in members:
        name = band_names.name_in(member.source.path.stem) or ""
        root = sentinel.find_root(member.folder)
        if root is not None and name.upper() in band_names.SENTINEL:
            is_known = any(f == root or f in member.folder.parents for f, _ in found)
            if not is_known and (member.folder, "") not in found:
                found[root, ""] = None
    if len(found) == 1 and alone_takes_all:
        return [Download(p or f.name, metadata, members) for (f, p), metadata in found.items()]
    return [
        Download(prefix or folder.name, metadata, [m for m in members if _is_in(m, folder, prefix)])
        for (folder, prefix), metadata in found.items()
    ]


def _is_in(member: Member, folder: PurePosixPath, prefix: str) -> bool:
    is_named = member.source.path.name.lower().startswith(prefix.lower())
    return is_named and member.folder.is_relative_to(folder)


def _is_landsat(metadata: Source) -> bool:
    return metadata.path.stem.lower().endswith(_LANDSAT_ENDING)


def _is_newer_metadata(member: Member) -> bool:
    is_text = member.source.path.suffix.lower() == ".txt"
    return member.is_metadata and _is_landsat(member.source) and not is_text


def _read_download(download: Download, as_listed: bool) -> Contents:
    metadata = download.metadata
    sources = [member.source for member in download.members if not member.is_metadata]
    try:
        if metadata and _is_landsat(metadata):
            offers = list(landsat.list_offers(metadata, sources, mss_as_tm=as_listed))
        else:
            offers = list(sentinel.list_offers(metadata, download.title, sources))
    except (
        *(ValueError, LookupError, AttributeError, ZeroDivisionError, RecursionError),
        *(TypeError, ElementTree.ParseError),
    ) as error:
        name = metadata.name if metadata else download.title
        message = f"{name} is damaged or of an unknown layout. Send the bands alone."
        raise UnreadableFile(message, "file") from error
    kinds = quality.identify_kinds([source.path.stem for source in sources])
    layers = [
        QualityLayer(source.path.name, kind, source)
        for source, kind in zip(sources, kinds, strict=True)
        if kind and kind != quality.OTHER
    ]
    return Contents(download.title, offers, layers, declares_fill=True)


def _keep_finest(layers: Sequence[QualityLayer]) -> list[QualityLayer]:
    """Sentinel-2 has its layers at several resolutions."""
    finest: dict[str, QualityLayer] = {}
    for layer in sorted(layers, key=lambda layer: layer.name):
        finest.setdefault(band_names.RESOLUTION.sub("", layer.name), layer)
    return list(finest.values())
